#pragma once

#include "scan/findings.hpp"
#include "scan/frame_selector.hpp"

namespace arc::detail {

/// A piece of the archive as it was written. Together and in order, the pieces are the archive.
struct Piece {
  enum class State { intact, restored, lost };

  Damage::Kind kind = Damage::Kind::data;
  State state = State::lost;
  std::uint64_t chunk = 0;
  std::uint64_t chunk_count = 1;
  std::optional<std::uint64_t> size;  ///< unknown for some that are lost
  std::optional<Range> plaintext;
  Record record;               ///< its bytes, unless it is lost
  std::optional<Location> at;  ///< where it belongs in the storage, unless bytes have shifted
};

class AuditListener {
 public:
  virtual ~AuditListener() = default;
  virtual void on_piece(const Piece& /*piece*/) {}
  virtual void on_finding(const Finding& finding) = 0;
};

/// Holds the frames that count against the layout, and accounts for every byte between them: what
/// should have been there, what was, and whether the storage ends where the archive does.
class LayoutCheck {
 public:
  /// Unless it begins at the start of `first_chunk`, what comes before the first frame is not
  /// judged.
  LayoutCheck(const Parameters& parameters, const Volumes& volumes,
              std::optional<std::uint64_t> first_chunk, AuditListener& listener)
      : parameters_(parameters),
        volumes_(volumes),
        listener_(listener),
        anchored_(first_chunk.has_value()),
        chunk_(first_chunk.value_or(0)) {}

  void add(const Arrival& arrival);

 private:
  void expect_frame(const Prefix& prefix);
  void expect_missing_before(std::uint64_t chunk);
  void expect_until(std::uint64_t offset, const Prefix& known, std::uint32_t data_end);
  void expect_chunk_end(const Prefix& last);
  void expect_lost(std::optional<std::uint64_t> size, std::uint32_t data_end);
  void expect_header();
  std::uint64_t expected_size() const;

  void settle_before_frame(const Stretch& stretch, Location frame);
  void settle_part_end(const Stretch& stretch, bool last_part);
  bool end_is_doubtful(const Stretch& stretch) const;
  void settle_cut_chunk(const Stretch& stretch);
  void settle_unfinished(const Stretch& stretch, Range rest, bool last_part);
  void place_expected(const Stretch& stretch, std::optional<Location> start);
  void publish_expected(const Stretch& stretch, std::uint64_t judge_before = Range::to_end);
  void report_extra(const Stretch& stretch, Range stored, std::uint64_t chunk);
  Finding finding_for(const Piece& piece, const Stretch& stretch) const;
  void report(Finding finding);

  Range plaintext_of(std::uint64_t chunk, std::uint32_t first_frame, std::uint64_t body_end) const;
  bool goes_on_past_the_end(const Prefix& stray) const;
  bool archive_ended() const { return last_ && last_->ends_archive(); }

  const Parameters& parameters_;
  const Volumes& volumes_;
  AuditListener& listener_;
  bool anchored_;

  std::optional<Prefix> last_;
  bool in_chunk_ = false;
  std::uint64_t chunk_;       ///< the one that is open, or else the one that is due
  std::uint64_t offset_ = 0;  ///< within that chunk, after all that has been expected
  std::uint32_t next_frame_ = 0;
  std::uint64_t annex_from_ = Range::to_end;  ///< the first chunk known to be of the annex
  std::vector<Piece> expected_;               ///< since the last frame that is stored here
};

}  // namespace arc::detail
