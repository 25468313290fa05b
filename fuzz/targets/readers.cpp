#include "arc/info.hpp"
#include "arc/verify.hpp"
#include "media.hpp"
#include "specimen.hpp"

namespace arc::fuzz {
namespace {

bool is_original_but_for_nuls(const Specimen& specimen, Bytes stored) {
  return same_bytes(stored.first(length_before_nuls(stored)), joined(specimen.original));
}

void check_verify(const Specimen& specimen, Bytes stored, const Keys& keys) {
  const Disk disk(stored);
  bool clean = false;
  is_refused([&] { clean = !verify(Archive(disk), keys, {}, single_threaded()).failure; });
  const bool intact = is_original_but_for_nuls(specimen, stored);
  require(clean || !intact, "verify passes an intact archive");
  require(!clean || intact || specimen.harm >= Harm::intrusion, "verify notices all damage");
  if (clean && !keys.empty()) {
    require(read_range(disk, keys, {}).succeeded, "what verifies with a key can be read");
  }
}

void check_read_at(const Specimen& specimen, const SeekableReader& reader, Range range,
                   bool intact) {
  ByteVector buffer(at_most(range.length, 10 * KiB));
  range.length = buffer.size();
  const bool refused = is_refused([&] { buffer.resize(reader.read_at(range.offset, buffer)); });
  require(!refused || !intact, "any part of an intact archive can be read");
  if (!refused) specimen.check_read(range, buffer, true);
}

}  // namespace

void fuzz_reader(Script& script) {
  Specimen specimen(script);
  const bool from_pipe = script.flag();
  const std::size_t pipe_step = 1 + script.below(5000);
  const std::size_t read_step = script.byte();
  const Range range = from_pipe ? range_near(script, specimen.size) : Range{};
  const Keys& keys = specimen.vault.keys;
  const Keys verifying_keys = script.flag() ? keys : Keys{};
  apply_edits(script, specimen);
  const ByteVector stored = joined(specimen.units);

  const Outcome outcome = from_pipe ? read_range(Trickle(stored, pipe_step), keys, range, read_step)
                                    : read_range(Disk(stored), keys, range, read_step);
  specimen.check_read(range, outcome.released, outcome.succeeded);
  const bool quiet = outcome.succeeded && !outcome.warned;
  if (is_original_but_for_nuls(specimen, stored)) {
    require(quiet, "an intact archive reads without a warning");
  } else if (range == Range{} && specimen.harm < Harm::intrusion) {
    require(!quiet, "damage is never silent");
  }
  check_verify(specimen, stored, verifying_keys);
}

void fuzz_seeking(Script& script) {
  Specimen specimen(script);
  const std::uint32_t medium = script.below(4);
  const std::uint32_t bad_byte = script.below(64 * KiB);
  apply_edits(script, specimen);
  const ByteVector stored = joined(specimen.units);
  Disk disk(stored);
  disk.remote = medium == 2;
  if (medium == 3 && bad_byte < stored.size()) disk.unreadable = bad_byte;
  const bool intact = specimen.harm == Harm::none && !disk.unreadable;
  const Keys& keys = specimen.vault.keys;

  std::optional<SeekableReader> reader;
  if (is_refused([&] { reader.emplace(Archive(disk), keys, single_threaded()); })) {
    return require(!intact, "an intact archive opens");
  }
  const auto check_size = [&](auto&& measure) {
    std::optional<std::uint64_t> size;
    is_refused([&] { size = measure(); });
    require(size ? specimen.ends.contains(*size) : !intact, "a size is never a guess");
  };
  for (int left = 6; left != 0 && !script.ended(); --left) {
    const std::uint32_t action = script.below(6);
    const Range range = range_near(script, specimen.size);
    if (action == 0) {
      check_size([&] { return reader->size(); });
    } else if (action == 1) {
      check_size([&] { return info(Archive(disk), keys, single_threaded()).plaintext_size; });
    } else if (action == 2) {
      const Outcome outcome = read_range(disk, keys, range);
      require(outcome.succeeded || !intact, "any range of an intact archive can be read");
      specimen.check_read(range, outcome.released, outcome.succeeded);
    } else {
      check_read_at(specimen, *reader, range, intact);
    }
  }
}

}  // namespace arc::fuzz
