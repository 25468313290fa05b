#pragma once

#include <string>
#include <vector>

#include "fill/claimed_device.hpp"

namespace arc::detail {

/// One pass over a whole device, which goes on past sectors that cannot be written.
class DevicePass {
 public:
  DevicePass(FillRun& run, const ClaimedDevice& device);

  /// Writes and syncs as much as `FillOptions::size` allows.
  void write();
  /// Reads back all that was written, and throws if any of it differs.
  void verify();

  NoiseFile& noise() { return noise_; }
  std::uint64_t unreached() const;
  /// In order, and with none touching the next.
  const std::vector<Range>& unwritable() const { return unwritable_; }

 private:
  void retry_unwritable();

  FillRun& run_;
  const ClaimedDevice& device_;
  NoiseFile noise_;
  std::uint64_t length_;
  std::vector<Range> unwritable_;
};

/// Adds a range that starts no earlier than the last of `ranges`, and joins the two if they meet.
void add_in_order(std::vector<Range>& ranges, Range range);
/// "4 KiB of /dev/sdx could not be written: bytes 512 to 4607", with the first few ranges.
std::string describe_unwritable(const std::string& path, const std::vector<Range>& ranges);

}  // namespace arc::detail
