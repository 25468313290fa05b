#pragma once

#include "scan/frame_scan.hpp"

namespace arc::detail {

struct Sighting {
  Location at;
  Prefix prefix;
};

/// Finds the way in storage that can seek, without a key. All that it says is a hint: a wrong one
/// makes a read fail, never succeed wrongly.
class Locator {
 public:
  /// A wary one reads more, so that a frame that has strayed from its place does not mislead it.
  enum class Care { usual, wary };

  Locator(Volumes& volumes, const Parameters& parameters, Care care = Care::usual)
      : volumes_(volumes), parameters_(parameters), care_(care) {}

  // These trust prefixes, and read as little as they can.

  std::optional<Location> chunk_start(std::uint32_t chunk) const;
  /// The frame that ends the chunk, if its prefix and those on the way are in place.
  std::optional<Prefix> chunk_end(std::uint32_t chunk, Location start) const;

  // These check each frame that they go by, and so find their way through damage.

  std::optional<Sighting> last_at_or_before(Place place) const;
  std::optional<Sighting> last_frame() const;
  std::optional<Sighting> first_frame() const;
  /// `seen` itself, or if that is in the annex, the last frame before the annex.
  std::optional<Sighting> before_annex(std::optional<Sighting> seen) const;
  /// Runs of chunks that should lie before or between the files, by number and count.
  std::vector<Range> missing_chunks() const;
  /// That of the sound frame which starts there.
  std::optional<Prefix> frame_at(Location at) const;
  bool frame_is_sound(Location at, const Prefix& prefix) const { return frame_at(at) == prefix; }
  /// Starts at `place` or as little before it as can be found.
  Scope scope_from(Place place) const;
  /// All of one chunk. In a pipe, that takes reading up to it.
  Scope scope_of_chunk(std::uint64_t chunk) const;

 private:
  std::optional<Prefix> prefix_at(Location at) const;
  std::optional<Sighting> first_marker(std::size_t part, Range range) const;
  std::optional<Sighting> scan_for_frame(std::size_t part, Range range) const;
  std::optional<Sighting> first_sound(std::size_t part, Range range) const;
  std::optional<Sighting> last_near(Location end) const;
  std::optional<Sighting> bisect(Place place, Location end) const;
  std::optional<Location> end_of_contradiction(const Sighting& seen) const;
  std::optional<std::size_t> last_part_up_to(std::uint64_t chunk) const;

  Volumes& volumes_;
  const Parameters& parameters_;
  Care care_;
};

}  // namespace arc::detail
