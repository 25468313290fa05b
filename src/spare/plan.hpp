#pragma once

#include <vector>

#include "format/prefix.hpp"

// How an archive is cut into segments, and how those are dealt to spares. See spec/spares.md.
namespace arc::detail {

/// Segments and spares together, which is what GF(2^8) allows.
inline constexpr std::uint32_t most_in_spare_group = 255;
inline constexpr std::size_t least_spare_block = 256;
inline constexpr std::size_t most_spare_block = 64 * KiB;
/// Each has a line in every spare of an archive that is one file.
inline constexpr std::size_t most_covered_chunks = 100'000;

/// One writing of a chunk, as it is stored.
struct CoveredChunk {
  std::uint32_t number = 0;
  Nonce nonce{};
  std::uint64_t length = 0;
  std::uint64_t middle_header = 0;  ///< 0 if it has only the copies at its ends

  bool operator==(const CoveredChunk&) const = default;
};

/// What all spares that work together have in common.
struct SparePlan {
  ArchiveId id{};
  std::size_t header_size = 0;
  std::uint32_t files = 1;
  std::uint32_t chunks = 1;
  ByteArray<8> nonces{};  ///< a checksum of those of all chunks
  std::uint32_t groups = 1;
  std::uint64_t segment_size = 0;
  std::size_t block_size = 0;

  bool is_set() const { return files > 1; }
  std::uint64_t stripes() const { return segment_size / block_size; }
  /// Of the group that has these chunks.
  std::uint64_t segments(const std::vector<CoveredChunk>& covered) const;

  bool operator==(const SparePlan&) const = default;
};

/// A plan, how many spares it is to have, and the explanation in each.
struct SpareOrder {
  SparePlan plan;
  std::uint32_t spares = 0;
  std::string description;
};

ByteArray<8> checksum_of_nonces(const std::vector<CoveredChunk>& chunks);

/// arc's own choice, for all of an archive's chunks in `files` files.
SpareOrder order_spares(const Parameters& parameters, const std::vector<CoveredChunk>& chunks,
                        std::uint32_t files, unsigned percent);

}  // namespace arc::detail
