#pragma once

#include "read/seek_index.hpp"

namespace arc::detail {

/// The index, pinned in pieces. Its digests are taken while the closing signature is checked, so
/// that a later reading cannot be given other bytes.
class SignedIndex final : public Sink {
 public:
  static constexpr std::size_t piece_size = MiB;

  void write(Bytes index) override;
  /// A piece that is not full must be the last. There is always one, which may be empty.
  bool holds(std::size_t number, Bytes piece) const;

 private:
  std::vector<ByteArray<32>> full_pieces_;
  RunningDigest last_piece_;
  std::size_t last_size_ = 0;
};

/// Null if the header announces none. With signers it gives only what `signed_index` holds. The
/// arguments must outlive it.
std::unique_ptr<Source> open_index(ReadSession& session, SeekIndex& seeks,
                                   const SignedIndex& signed_index);

}  // namespace arc::detail
