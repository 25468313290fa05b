#include "scratch_archive.hpp"
#include "write/parity_sum.hpp"

namespace arc::test {
namespace {

/// Changes a frame as someone without the key could, so that every keyless check still passes.
void forge(const Sample& sample, Data& stored, Dice& dice) {
  const Parameters& p = sample.parameters();
  const std::size_t index = dice.below(sample.frames.size());
  const StoredFrame& target = sample.frames[index];
  const std::size_t at = dice.one_in(2) ? dice.between(16, 63) : dice.below(target.size);
  stored[target.offset + at] ^= static_cast<std::uint8_t>(1 << dice.below(dice.one_in(2) ? 2 : 8));
  detail::set_frame_crc(bytes_of_frame(stored, target));
  if (!p.has_parity() || target.prefix.parity || dice.one_in(3)) return;

  std::vector<detail::FrameView> data;
  std::size_t next = index - target.prefix.frame % p.group_data;
  for (; !sample.frames[next].prefix.parity; ++next) {
    data.push_back({sample.frames[next].prefix, bytes_of_frame(stored, sample.frames[next])});
  }
  detail::Pool<detail::Buffer> buffers;
  detail::ParitySum sum(p, buffers);
  sum.add(data);
  const Prefix last = parse_prefix(data.back().stored, p).value_or(data.back().prefix);
  detail::copy_bytes(sum.finish(last), &stored[sample.frames[next].offset]);
}

std::size_t any_offset(const Sample& sample, const Data& stored, Dice& dice) {
  const StoredFrame& frame =
      dice.one_in(4) ? sample.frames.back() : sample.frames[dice.below(sample.frames.size())];
  const std::array<std::size_t, 5> choices = {dice.below(sample.stored.size()), frame.offset,
                                              frame.offset + dice.below(64),
                                              frame.offset + frame.size - dice.between(1, 40),
                                              sample.headers[dice.below(sample.headers.size())]};
  return choices[dice.below(choices.size())] % stored.size();
}

void decay(const Sample& sample, Data& stored, Dice& dice) {
  const std::size_t at = any_offset(sample, stored, dice);
  const std::size_t size =
      std::min(dice.between(1, dice.one_in(3) ? 9000 : 600), stored.size() - at);
  const Data before = slice(stored, {0, at});
  const Data elsewhere = slice(stored, {any_offset(sample, stored, dice), size});
  switch (dice.below(8)) {
    case 0:
      stored[at] ^= static_cast<std::uint8_t>(1 << dice.below(8));
      break;
    case 1:
      overwrite(stored, at, size, at);
      break;
    case 2:
      std::fill_n(&stored[at], size, 0);
      break;
    case 3:
      stored = joined({before, slice(stored, {at + size})});
      break;
    case 4:
      stored = joined({before, random_data(size, at), slice(stored, {at})});
      break;
    case 5:
      stored = joined({before, elsewhere, slice(stored, {at})});
      break;
    case 6:
      detail::copy_bytes(elsewhere, &stored[at]);
      break;
    default:
      stored = dice.one_in(2) ? before : joined({before, Data(size)});
  }
}

void require_honest_read(const Sample& sample, const Outcome& outcome, Range range) {
  const Data expected = slice(sample.plaintext, range);
  CAPTURE(range.offset, range.length, outcome.message);
  REQUIRE(starts_with(expected, outcome.output));
  if (outcome.status == 0) REQUIRE(outcome.output.size() == expected.size());
}

std::size_t bytes_recovered(const Outcome& outcome) {
  std::size_t count = outcome.output.size();
  for (const Range hole : outcome.holes) {
    if (hole.length != Range::to_end) count -= static_cast<std::size_t>(hole.length);
  }
  return count;
}

}  // namespace

TEST_CASE("over 12,000 random faults: never a wrong byte, and never success with too few") {
  const ScratchArchive file;
  int successes = 0;
  int failures = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const Sample sample(any_parameters(dice),
                        mixed_data(dice.one_in(10) ? 0 : dice.below(25000), seed));
    for (int trial = 0; trial < 40; ++trial) {
      CAPTURE(seed, trial);
      Data stored = sample.stored;
      const bool forged = dice.one_in(3);
      if (forged) forge(sample, stored, dice);
      for (std::size_t more = dice.below(3) + (forged ? 0 : 1); more > 0 && !stored.empty();
           --more) {
        decay(sample, stored, dice);
      }
      const Via via = dice.one_in(2) ? Via::file : Via::pipe;
      const unsigned threads = dice.one_in(10) ? 3 : 1;
      const Outcome whole = decrypt(stored, via, {}, test_keys(), threads);
      require_honest_read(sample, whole, {});
      ++(whole.status == 0 ? successes : failures);
      const bool is_unchanged = starts_with(stored, sample.stored) &&
                                detail::length_before_nuls(stored) == sample.stored.size();
      if (whole.status == 0 && !forged && !is_unchanged) REQUIRE_FALSE(whole.warnings.empty());

      const Range range{dice.below(sample.plaintext.size() + 100), dice.below(9000)};
      require_honest_read(sample, decrypt(stored, via, range), range);

      const Outcome rescue = salvaged(stored, via, {}, threads);
      if (rescue.status != 0 && rescue.holes.empty() && rescue.output.empty()) continue;
      REQUIRE(rescue.output == with_holes(sample.plaintext, rescue.holes));
      REQUIRE((rescue.holes.empty() || rescue.status != 0));
      REQUIRE(bytes_recovered(rescue) >= whole.output.size());
      REQUIRE(verified(stored, test_keys()).damage.empty() == is_unchanged);

      if (trial % 8 != 0 || forged) continue;
      file.store(stored);
      const Report report = repair(Archive(file.path()), {}, {.threads = 1});
      const Data repaired = file.contents();
      if (!report.failure) REQUIRE(starts_with(repaired, sample.stored));
      REQUIRE(bytes_recovered(salvaged(repaired)) >= bytes_recovered(rescue));
    }
  }
  CHECK(successes > 1000);
  CHECK(failures > 1000);
}

TEST_CASE("a flood of false markers costs a bounded share of work, and hides no frame") {
  Parameters shape = detail::parameters_for({.parity_percent = 0});
  const Sample sample(shape, random_data(600'000, 1));
  const std::size_t start = sample.frames[1].offset;
  const std::size_t marker_size = GENERATE(16, 64, 72);
  const std::size_t source = GENERATE_COPY(std::size_t{0}, start);
  const Data marker = slice(sample.stored, {source, marker_size});
  Data stored = slice(sample.stored, {0, start});
  // Checking each of these half a million markers would take hours, not a moment.
  while (stored.size() < 32 << 20) detail::append(stored, marker);
  detail::append(stored, slice(sample.stored, {start}));
  for (const Via via : {Via::file, Via::pipe}) {
    CHECK((salvaged(stored, via).output == sample.plaintext));
  }
  const MemoryFile file(stored);
  CHECK(status_of_report(verify(Archive(file))) == 4);
  CHECK(file.bytes_read < 3 * stored.size());
}

}  // namespace arc::test
