#pragma once

#include "format/annex.hpp"
#include "read/range_read.hpp"

namespace arc::detail {

/// One reading of the annex into a parser. It is found from the end alone, so that the data may lie
/// in cold storage.
class AnnexRead {
 public:
  /// Throws if there is no annex. The arguments must outlive it.
  AnnexRead(ReadSession& session, SeekIndex& seeks, AnnexParser& parser);

  /// Has about `pause_after` bytes parsed, and returns whether any are left. Throws unless the
  /// annex is whole.
  bool run(std::uint64_t pause_after = Range::to_end);

 private:
  ReadSession& session_;
  AnnexParser& parser_;
  Gate gate_;
  RangeRead work_;
};

}  // namespace arc::detail
