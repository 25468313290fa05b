#pragma once

#include "scan/checker.hpp"
#include "scan/scanner.hpp"

namespace arc::detail {

/// Hands out a region's records one at a time, checked without a key, on the caller's thread. It is
/// for looking around: probes, header copies, and the second copy of a merge.
class RecordCursor {
 public:
  RecordCursor(Volumes& volumes, const Parameters& parameters, const Region& region,
               const Mender* mender = nullptr)
      : scanner_(volumes, parameters, region, mender, 1),
        checker_(parameters, Depth::checksum, nullptr, mender) {}

  std::optional<Record> next() {
    if (taken_ == batch_.records.size()) {
      taken_ = 0;
      if (!scanner_.next(batch_)) return std::nullopt;
      checker_.check(batch_);
    }
    return std::move(batch_.records[taken_++]);
  }

 private:
  Scanner scanner_;
  Checker checker_;
  Batch batch_;
  std::size_t taken_ = 0;
};

}  // namespace arc::detail
