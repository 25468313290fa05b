#pragma once

#include "format/annex.hpp"
#include "read/range_read.hpp"

namespace arc::detail {

/// One reading of the annex into a parser. It is found from the end alone, so that the data may lie
/// in cold storage.
class AnnexRead {
 public:
  /// Throws if the storage does not end with an annex. The arguments must outlive it.
  AnnexRead(ReadSession& session, SeekIndex& seeks, AnnexParser& parser);

  /// Has about `pause_after` bytes parsed, and returns whether any are left. Throws unless the
  /// annex is whole.
  bool run(std::uint64_t pause_after = Range::to_end);

 private:
  void start_at(std::uint32_t chunk);
  void take(const Released& piece);

  ReadSession& session_;
  SeekIndex* seeks_;
  AnnexParser& parser_;
  std::uint32_t chunk_ = 0;  ///< the first, unless it turns out not to be
  Nonce link_{};
  bool has_begun_ = false;
  std::optional<Gate> gate_;
  std::optional<RangeRead> work_;
};

}  // namespace arc::detail
