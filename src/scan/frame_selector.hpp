#pragma once

#include <deque>
#include <functional>

#include "format/layout.hpp"
#include "scan/record.hpp"

namespace arc::detail {

/// All that lies between two frames that count, within one part. In a sound archive it is nothing,
/// or header copies. Its memory is bounded, however long it is.
struct Stretch {
  explicit Stretch(Location start = {}) : at(start), solid_end(start.offset) {}

  /// Takes what directly follows. A frame is taken as one that is out of place.
  void add(const Record& record);
  void add(const Stretch& next);

  std::uint64_t end() const { return at.offset + size; }
  /// Whether it is what a cut leaves: headers, then at most the start of a record, then NULs.
  bool looks_cut() const;

  Location at;
  std::uint64_t size = 0;
  std::uint64_t solid_end;      ///< after the last byte that is not NUL
  std::vector<Record> headers;  ///< the first few and the last few
  std::optional<Prefix> stray;  ///< the first frame that is out of place
  Clues clues;

 private:
  void add_header(const Record& header);

  std::optional<Range> first_garbage_;  ///< its offset, and the size that it claims
  bool header_after_garbage_ = false;
};

/// A frame that counts, or the end of a part, with what came before it.
struct Arrival {
  Stretch before;
  Record record;
  /// False for a frame that was rebuilt, or taken from another copy.
  bool stored_here = true;
};

/// Decides which sound frames count, so that their places only ever rise. Where the frame that is
/// due does not come, it looks a few frames ahead before it accepts the loss: a misdirected write
/// can leave sound frames in the wrong place.
class FrameSelector {
 public:
  using Output = std::function<void(Arrival)>;

  /// Frames before `from` do not count.
  FrameSelector(const Parameters& parameters, const Volumes& volumes, Location start, Place from,
                bool look_ahead, Output output);

  void add(Record record);
  /// What has come since the last sound frame.
  const Stretch& tail() const { return tail_; }

 private:
  bool could_count(const Record& frame) const;
  bool has_strayed_from_later_file(const Record& frame) const;
  bool is_misnamed(std::size_t part) const;
  bool is_in_place(const Record& frame) const;
  bool parity_can_spare(const Prefix& passed, const Prefix& next) const;
  std::size_t first_needed_up_to(std::size_t in_place) const;
  std::size_t start_of_longest_order() const;
  std::optional<std::size_t> choose(bool final) const;
  void decide(bool final);
  void reject_first();

  const Parameters& parameters_;
  const Volumes& volumes_;
  std::size_t window_;
  Output output_;
  Place due_;
  std::optional<Prefix> last_;
  Location last_at_;
  std::deque<Arrival> waiting_;
  Stretch tail_;
  mutable std::optional<std::pair<std::size_t, bool>> misnamed_;  ///< the last answer
};

}  // namespace arc::detail
