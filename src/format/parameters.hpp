#pragma once

#include <optional>
#include <set>
#include <string>

#include "arc/algorithms.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"

namespace arc::detail {

using ArchiveId = ByteArray<16>;

inline constexpr unsigned newest_format = 2;

inline constexpr std::size_t header_unit = 4 * KiB;
inline constexpr std::size_t max_header_size = 64 * KiB;
inline constexpr std::uint64_t max_chunk_size = 64 * GiB;
inline constexpr std::size_t max_group_bytes = 64 * MiB;
inline constexpr int max_compression_level = 22;

inline constexpr std::size_t prefix_size = 64;
inline constexpr std::size_t tag_size = 32;
inline constexpr std::size_t crc_size = 8;
inline constexpr std::size_t frame_overhead = prefix_size + tag_size + crc_size;

/// Keyed digests that tie a planned archive to its input.
struct PlannedInput {
  ByteArray<16> sample{};
  ByteArray<16> time{};

  bool operator==(const PlannedInput&) const = default;
};

/// The words by which a header says what its annex holds. Readers pass over any others.
inline constexpr const char* annex_index = "index";
inline constexpr const char* annex_signature = "signature";

/// What is fixed for the life of an archive.
struct Parameters {
  std::size_t header_size = 2 * header_unit;
  ArchiveId id{};
  Cipher cipher = Cipher::aes_256_ctr;
  Mac mac = Mac::hmac_sha256;
  std::uint64_t chunk_size = GiB;
  std::size_t frame_size = 256 * KiB;
  Compression compression = Compression::none;
  int level = 0;
  std::size_t block_size = 0;
  std::uint32_t group_data = 0;
  std::uint32_t group_parity = 0;
  std::optional<PlannedInput> planned;
  std::set<std::string> annex;  ///< empty if there is none

  /// The oldest format that has every feature in use, so that the most readers can open it.
  unsigned format() const { return mac == Mac::gmac || has_annex() ? 2 : 1; }
  bool has_annex() const { return !annex.empty(); }
  bool is_signed() const { return annex.contains(annex_signature); }
  /// The number of the last chunk of so much plaintext.
  std::uint64_t last_chunk_of(std::uint64_t size) const {
    return size == 0 ? 0 : (size - 1) / chunk_size;
  }
  bool compressed() const { return compression != Compression::none; }
  bool has_parity() const { return group_parity != 0; }
  /// The stored size of a full frame.
  std::size_t stride() const { return frame_size + frame_overhead; }
  std::size_t max_compressed_block() const { return block_size + block_size / 128 + 512; }
  /// Offsets in the plaintext stay below 2^62.
  std::uint32_t max_chunk() const {
    return static_cast<std::uint32_t>(
        std::min<std::uint64_t>((std::uint64_t{1} << 62) / chunk_size - 1, UINT32_MAX));
  }

  bool operator==(const Parameters&) const = default;
};

}  // namespace arc::detail
