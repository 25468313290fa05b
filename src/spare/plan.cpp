#include "spare/plan.hpp"

#include "crypto/crc64.hpp"
#include "spare/text.hpp"

namespace arc::detail {
namespace {

std::uint64_t length_of_all(const std::vector<CoveredChunk>& chunks) {
  std::uint64_t length = 0;
  for (const CoveredChunk& chunk : chunks) length += chunk.length;
  return length;
}

bool is_prime(std::uint32_t number) {
  for (std::uint32_t factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

/// A prime from 7 on, so that the files of one disk in 2 to 6 spread evenly over the groups.
std::uint32_t groups_for(std::uint64_t files, std::uint64_t spares) {
  const auto fit = [&](std::uint32_t groups) {
    return divide_up(files, groups) + divide_up(spares, groups) <= most_in_spare_group;
  };
  if (fit(1)) return 1;
  std::uint32_t groups = 7;
  while (!fit(groups) || !is_prime(groups)) ++groups;
  return groups;
}

}  // namespace

std::uint64_t SparePlan::segments(const std::vector<CoveredChunk>& covered) const {
  return is_set() ? covered.size() : divide_up(length_of_all(covered), segment_size);
}

ByteArray<8> checksum_of_nonces(const std::vector<CoveredChunk>& chunks) {
  std::uint64_t crc = 0;
  for (const CoveredChunk& chunk : chunks) crc = crc64(chunk.nonce, crc);
  ByteArray<8> bytes{};
  store_big_endian(crc, bytes.data());
  return bytes;
}

SpareOrder order_spares(const Parameters& parameters, const std::vector<CoveredChunk>& chunks,
                        std::uint32_t files, unsigned percent) {
  // One spare is one percent. The cut does not depend on how many there are, so those of an
  // interrupted run go on working with those that they were to replace.
  constexpr unsigned segments_of_one_file = 100;
  SparePlan plan{parameters.id, parameters.header_size, files,
                 static_cast<std::uint32_t>(chunks.size()), checksum_of_nonces(chunks)};
  const std::uint64_t longest = plan.is_set()
                                    ? std::ranges::max(chunks, {}, &CoveredChunk::length).length
                                    : divide_up(length_of_all(chunks), segments_of_one_file);
  plan.block_size = longest >= 2 * MiB ? most_spare_block : 16 * KiB;
  plan.segment_size = divide_up(longest, plan.block_size) * plan.block_size;

  std::uint64_t spares = divide_up(plan.segments(chunks) * percent, 100);
  if (plan.is_set()) {
    plan.groups = groups_for(files, spares);
    spares = divide_up(spares, plan.groups) * plan.groups;
  } else if (plan.stripes() < 8) {
    // A stretch can cost one block more than its length, which is much of so short a spare.
    spares = std::max<std::uint64_t>(spares, 2);
  }
  return {plan, static_cast<std::uint32_t>(spares), std::string(spare_description)};
}

}  // namespace arc::detail
