#include "arc/info.hpp"
#include "arc/verify.hpp"
#include "base/names.hpp"
#include "media.hpp"
#include "specimen.hpp"
#include "write/encoder.hpp"
#include "write/new_archive.hpp"

namespace arc::fuzz {
namespace {

struct Recipe {
  explicit Recipe(Script& script) : tiny(tiny_parameters(script)) {
    const std::uint32_t kind = script.below(3);
    keys = {kind == 0   ? Key::generate_symmetric()
            : kind == 1 ? Key::generate_identity()
                        : Key::passphrase("open sesame")};
    options.kdf = {static_cast<Kdf>(script.below(kdf_names.size())), 1};
    if (Stretching{options.kdf.kdf.value()}.uses_memory()) options.kdf.memory = 8 * KiB;
    options.cipher = tiny.cipher;
    options.compression = tiny.compression;
    if (tiny.level != 0) options.compression_level = tiny.level = 1 + script.below(12);
    plaintext = plaintext_at(0, tiny_plaintext_size(script, tiny));
    uses_writer = script.byte() == 255;
    if (uses_writer) options.parity_percent = script.below(21);
  }

  Parameters tiny;
  WriteOptions options;
  Keys keys;
  ByteVector plaintext;
  /// The public `Writer` has large frames, which make it slow to fuzz.
  bool uses_writer;
};

template <class AnyWriter>
void write_in_portions(Script& script, AnyWriter&& writer, Bytes plaintext) {
  for (int left = 24; left != 0 && !script.ended(); --left) {
    const std::size_t step = script.byte();
    const Bytes portion = plaintext.first(at_most(script.below(3000), plaintext.size()));
    plaintext = plaintext.subspan(portion.size());
    Trickle pipe(portion, step);
    step < 128 ? writer.write(portion) : void(writer.write_from(pipe));
  }
  writer.write(plaintext);
  writer.finish();
}

ByteVector archive_from(const Recipe& recipe, Script& portions) {
  restart_randomness();
  ByteVector stored;
  VectorSink sink(stored);
  const Context context = single_threaded();
  if (recipe.uses_writer) {
    write_in_portions(portions, Writer(sink, recipe.keys, recipe.options, context),
                      recipe.plaintext);
    return stored;
  }
  const FileKey key = new_file_key();
  const Header header = new_header(recipe.tiny, key, recipe.keys, recipe.options, context);
  JoinedChunks chunks(sink);
  write_in_portions(portions, Encoder(header, key, chunks, context), recipe.plaintext);
  return stored;
}

}  // namespace

void fuzz_round_trip(Script& script) {
  const Recipe recipe(script);
  const std::size_t read_step = script.byte();
  const ByteVector stored = archive_from(recipe, script);
  Script all_at_once({});
  require(stored == archive_from(recipe, all_at_once), "the sizes of writes do not show");

  const Outcome outcome = read_range(Trickle(stored, 4000), recipe.keys, {}, read_step);
  require(outcome.succeeded && !outcome.warned && outcome.released == recipe.plaintext,
          "what was written is read back");
  const Disk disk(stored);
  const Archive archive(disk);
  require(!verify(archive, recipe.keys, {}, single_threaded()).failure, "a new archive verifies");
  require(info(archive, recipe.keys, single_threaded()).plaintext_size == recipe.plaintext.size(),
          "the size is found from the archive's end");
}

}  // namespace arc::fuzz
