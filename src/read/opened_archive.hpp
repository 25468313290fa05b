#pragma once

#include "base/recent_cache.hpp"
#include "read/annex_check.hpp"
#include "read/index_source.hpp"
#include "read/loss_map.hpp"
#include "read/range_read.hpp"

namespace arc::detail {

/// An archive whose plaintext may be read: every reader starts from one. Where its storage can seek
/// it is safe to share among threads, and otherwise it serves for one `Delivery`.
class OpenedArchive {
 public:
  /// Settles which archive it is. With signers, and where it can seek, it checks the closing
  /// signature too.
  OpenedArchive(const Archive& archive, const Keys& keys, const Context& context);

  ReadSession& session() { return session_; }
  SeekIndex& seeks() { return seeks_; }
  bool can_seek() const { return session_.volumes().seekable(); }
  /// Whether the signature's verdict comes only at the end, as in a pipe. All of the archive then
  /// goes through the gate, whatever the range.
  bool awaits_verdict() const { return session_.authorship() != nullptr && !can_seek(); }
  /// What deliveries that skip holes have found.
  LossMap& losses() { return losses_; }
  /// The frame, or with compression the block, that holds this offset.
  Range unit_around(std::uint64_t offset) const;
  /// Once the end has been authenticated.
  std::optional<std::uint64_t> known_size() const;

  // These need storage that can seek.

  /// Reads no more than it must, and small ranges through a cache.
  void deliver(Range range, Sink& sink);
  /// The plaintext of the unit in which `needed` starts. It reaches the unit's end, the archive's
  /// end, or at least that of `needed`.
  std::shared_ptr<const ByteVector> unit_at(Range needed, Gate::Holes holes);
  std::uint64_t size();
  std::unique_ptr<Source> index() { return open_index(session_, seeks_, signed_index_); }

 private:
  friend class Delivery;

  ReadSession session_;
  SeekIndex seeks_;
  SignedIndex signed_index_;
  LossMap losses_;
  std::size_t unit_size_;
  RecentCache<std::uint64_t, ByteVector> units_;     ///< by their offsets
  std::atomic<std::uint64_t> size_ = Range::to_end;  ///< until the end has been authenticated
};

/// One range of an opened archive, on its way through a gate.
class Delivery {
 public:
  Delivery(OpenedArchive& archive, Range range, Gate::Holes holes = Gate::Holes::refuse,
           bool with_progress = false);

  Gate& gate() { return gate_; }
  /// Has about `pause_after` bytes delivered. Returns false only once `conclude` has passed.
  bool run(std::uint64_t pause_after = Range::to_end);
  /// Throws unless the read is a success.
  void conclude();

 private:
  OpenedArchive& archive_;
  Gate gate_;
  std::optional<AnnexCheck> annex_check_;
  RangeRead work_;
  bool has_succeeded_ = false;
};

}  // namespace arc::detail
