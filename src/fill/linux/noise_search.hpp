#pragma once

#include "fill/noise_file.hpp"

namespace arc::detail {

/// What a drive reads as after an erase, in bytes of whole sectors.
struct ErasedSectors {
  std::uint64_t read = 0;
  std::uint64_t with_noise = 0;
  std::uint64_t first_with_noise = 0;  ///< an offset
  /// Neither the noise nor one byte repeated.
  std::uint64_t not_blank = 0;
};

/// Reads `size` bytes of `drive`, past the cache, for any block of the noise that was poured
/// into it. It knows them wherever they now lie, since a drive that only lost its map can move
/// them.
ErasedSectors search_for_noise(FillRun& run, NoiseFile& drive, std::uint64_t size);

}  // namespace arc::detail
