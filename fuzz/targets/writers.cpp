#include "arc/verify.hpp"
#include "arc/writer.hpp"
#include "keys/unlock.hpp"
#include "media.hpp"
#include "past.hpp"

// The writers that store chunk files. Those that go on with an archive take its settings, so tiny
// ones reach them too.
namespace arc::fuzz {
namespace {

void require_set_holds(const std::string& name, const Keys& keys, const ByteVector& text) {
  const Outcome outcome = read_range(name, keys, {});
  require(outcome.succeeded && outcome.released == text,
          "a writer that succeeded has stored its input");
}

/// Over whatever the past has left, in whatever state.
void write_over_decay(Script& script, const Shelf& shelf) {
  const Past past(script, shelf);
  const Decayed decayed = decay(script, past);
  tally.faults += decayed.faults;
  ByteVector text = past.meant().plaintexts.back();
  const std::uint32_t change = script.below(8);
  if (change == 1 && !text.empty()) text[script.below(text.size())] ^= 0x80;
  if (change == 2) text.resize(script.below(text.size() + 1));
  if (change == 3) append(text, plaintext_at(0, 1 + script.below(3000)));

  Destination set{shelf.put("a", decayed.medium), script.flag(), true, script.below(8) != 1};
  if (set.resume && script.flag()) set.expect = past.fingerprint;
  const Keys keys{past.keys.back()};
  const WriteOptions options = options_for(past.meant().parameters, text.size());
  Trickle input(text, 1 + script.below(5000));
  try {
    if (failure_of([&] { encrypt(input, set, keys, options, single_threaded()); })) {
      require(shelf.get("a", past.split) == decayed.medium,
              "a writer that refuses changes nothing");
      require(!set.resume || !past.split || past.meant().parameters.planned ||
                  decayed.medium != past.pristine || text != past.meant().plaintexts.back(),
              "a finished set can be resumed");
    } else {
      require_set_holds(set.name, keys, text);
    }
  } catch (const std::exception& error) {
    throw std::logic_error(error.what() + ("\n" + past.diary + decayed.diary));
  }
}

/// A plan's digests do not depend on its sizes, so it can be given tiny ones.
ByteVector tiny_plan(const std::string& input_name, const Keys& keys, Parameters tiny) {
  ByteVector planned;
  VectorSink sink(planned);
  InputFile input(input_name);
  plan_chunks(input, sink, keys, {}, single_threaded());
  Header header = parse_header(planned);
  const FileKey key = Unlocker(keys, Context{}.kdf_budget).unlock(header).value();
  tiny.id = header.parameters.id;
  tiny.planned = header.parameters.planned;
  header.parameters = tiny;
  header.description.clear();
  sign_header(header, key);
  return encode_header(header);
}

/// In any order, and some more than once.
void write_planned(Script& script, const Shelf& shelf) {
  const Parameters p = tiny_parameters(script);
  const ByteVector text = plaintext_at(0, tiny_plaintext_size(script, p));
  const Keys keys{Key::generate_symmetric()};
  const std::string input_name = shelf.put("input", text);
  const Archive plan(shelf.put("plan", tiny_plan(input_name, keys, p)));
  const Destination set{shelf.path("a"), true, true};
  const std::uint64_t chunks = p.last_chunk_of(text.size()) + 1;
  std::set<std::uint64_t> written;
  for (int left = 8; left != 0 && written.size() < chunks; --left) {
    const std::uint32_t chunk = script.below(chunks + 1);
    InputFile input(input_name);
    const auto failure =
        failure_of([&] { encrypt_chunk(input, plan, chunk, set, keys, single_threaded()); });
    if (failure && chunk != chunks) throw Error(*failure);
    require(failure.has_value() == (chunk == chunks), "just the planned chunks can be written");
    if (!failure) written.insert(chunk);
  }
  if (written.size() == chunks) return require_set_holds(set.name, keys, text);
  require(written.empty() || !read_range(set.name, keys, {}).succeeded,
          "a plan with a chunk to go is not whole");
}

}  // namespace

void fuzz_writers(Script& script) {
  const Shelf shelf;
  script.below(4) == 3 ? write_planned(script, shelf) : write_over_decay(script, shelf);
}

}  // namespace arc::fuzz
