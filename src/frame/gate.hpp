#pragma once

#include <functional>

#include "frame/body_parser.hpp"
#include "frame/ledger.hpp"

namespace arc::detail {

/// An archive whose identity is settled, and the nonces of the chunks that were read from it.
struct Unlocked {
  const Parameters& parameters;
  const FileKey& key;
  AttemptLedger& ledger;
};

/// The only way from frames to plaintext, and the only judge of success. Each byte of the range
/// goes out once, in order, from the place that its tag vouches for. Whatever it is given, and in
/// whatever order, it can be made to fail but not to lie.
class Gate {
 public:
  /// What to do about lost plaintext: throw, or write zeros and list them.
  enum class Holes { refuse, fill };

  /// A gate lets one of these through, and never the other. The annex has no offsets of its own, so
  /// its chunk K counts from K times the chunk size.
  enum class Content { plaintext, annex };

  Gate(const Unlocked& archive, Range range, Holes holes = Holes::refuse,
       Content content = Content::plaintext);

  /// With no sink, the plaintext is checked and dropped.
  void deliver_to(Sink* sink) { sink_ = sink; }
  /// With compression: comes before each run of frames, and says who takes its blocks.
  void hand_blocks_to(BodyListener& listener);

  /// Is shown each frame of either content that fits those before it.
  std::function<void(const OpenedFrame&)> witness;

  void pass(const OpenedFrame& frame);
  void pass(const Block& block);

  bool reads_annex() const { return reads_annex_; }
  /// What is still to come.
  Range rest() const { return range_between(std::min(position_, end_), end_); }
  const std::vector<Range>& holes() const { return holes_; }
  /// The plaintext's size, once its end has been authenticated.
  std::optional<std::uint64_t> size() const { return size_; }
  /// Whether it has come to the end of the range or of the plaintext, with holes or without.
  bool is_through() const { return position_ >= std::min(end_, size_.value_or(Range::to_end)); }
  /// Throws unless all of the range was delivered.
  void require_success() const;

 private:
  void put(std::uint64_t offset, Bytes text);
  void skip_to(std::uint64_t offset);
  void note_loss();

  Unlocked archive_;
  bool reads_annex_;
  bool fills_holes_;
  bool is_probe_;  ///< the range is empty, and one byte at its offset stands in for it
  std::uint64_t position_;
  std::uint64_t end_;
  Sink* sink_ = nullptr;
  std::optional<BodyParser> parser_;
  std::optional<std::uint64_t> size_;
  std::vector<Range> holes_;
  std::optional<std::uint64_t> first_loss_;
};

}  // namespace arc::detail
