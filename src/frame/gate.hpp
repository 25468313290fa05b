#pragma once

#include <functional>

#include "frame/body_parser.hpp"
#include "frame/ledger.hpp"
#include "frame/tag_list.hpp"

namespace arc::detail {

/// The data frames that a closing signature holds for, and what to say of any other.
struct SignedFrames {
  Error refusal;
  TagList tags = {};
};

/// An archive whose header is settled, and the nonces of the chunks that were read from it.
struct Unlocked {
  const Parameters& parameters;
  const FileKey& key;
  AttemptLedger& ledger;
  const SignedFrames* signed_frames = nullptr;
};

/// Plaintext that a gate has let through. It knows its own offset and keeps its own memory, so
/// whatever holds it for later can neither move nor change it.
class Released {
 public:
  std::uint64_t offset() const { return offset_; }
  std::uint64_t end() const { return offset_ + bytes_.size(); }
  /// Empty unless it holds the byte at `offset`.
  Bytes from(std::uint64_t offset) const {
    if (offset < offset_ || offset >= end()) return {};
    return bytes_.subspan(static_cast<std::size_t>(offset - offset_));
  }

 private:
  friend class Gate;
  Released(std::uint64_t offset, Bytes bytes, std::shared_ptr<const Buffer> memory)
      : offset_(offset), bytes_(bytes), memory_(std::move(memory)) {}
  Released within(Range range) const;

  std::uint64_t offset_;
  Bytes bytes_;
  std::shared_ptr<const Buffer> memory_;
};

/// The only way from frames to plaintext, and the only judge of success. Each byte of the range
/// goes out once, in order, from the place that its tag vouches for. Whatever it is given, and in
/// whatever order, it can be made to fail but not to lie.
class Gate {
 public:
  /// What to do about lost plaintext. With a hole, no read is a success.
  enum class Holes {
    refuse,  ///< throw
    fill,    ///< list it, write zeros, and give all else that is authentic, of whichever attempt
    skip,    ///< go on after it. This is not for a sink, which could not tell
  };

  /// A gate lets one of these through, and never the other. The annex has no offsets of its own, so
  /// its chunk K counts from K times the chunk size.
  enum class Content { plaintext, annex };

  Gate(const Unlocked& archive, Range range, Holes holes = Holes::refuse,
       Content content = Content::plaintext);

  /// Until one of these is called, the plaintext is checked and dropped.
  void deliver_to(Sink& sink);
  void deliver_to(std::function<void(const Released&)> keeper);
  /// What lies outside `window` is still checked, but does not go out.
  void show_only(Range window) { window_ = window; }
  /// With compression: comes before each run of frames, and says who takes its blocks.
  void hand_blocks_to(BodyListener& listener);

  /// Is shown each frame of either content that fits those before it.
  std::function<void(const OpenedFrame&)> witness;

  void pass(const OpenedFrame& frame);
  void pass(const Block& block);

  bool reads_annex() const { return reads_annex_; }
  bool skips_holes() const { return on_hole_ == Holes::skip; }
  /// Set once a frame has been kept out because it was not signed.
  const std::optional<Error>& refusal() const { return refusal_; }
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
  bool is_signed(const OpenedFrame& frame);
  void put(const Released& text);
  void skip_to(std::uint64_t offset);
  void note_loss();

  Unlocked archive_;
  bool reads_annex_;
  Holes on_hole_;
  std::uint64_t position_;
  std::uint64_t end_;
  Range window_;
  Sink* sink_ = nullptr;
  std::function<void(const Released&)> keeper_;
  std::optional<BodyParser> parser_;
  std::optional<std::uint64_t> size_;
  std::vector<Range> holes_;
  std::optional<std::uint64_t> first_loss_;
  std::optional<Error> refusal_;
};

}  // namespace arc::detail
