#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/file.hpp"

// What the system knows of a disk. Its `directory` is the one under /sys, and is empty where the
// system tells nothing.
namespace arc::detail {

struct DeviceFacts {
  std::string model;
  std::string serial;
  std::string firmware;
  std::optional<bool> flash;
  /// Certainly a drive, with no volume manager or hypervisor in between.
  bool physical = false;
  /// The devices that it is a part of, or is made of. A drive has none.
  std::vector<std::string> lies_on;
  std::size_t sector_size = 512;  ///< the least that it can write
  /// The bytes that it discards at a time, or 0 if it does not discard.
  std::uint64_t discard_unit = 0;
};
/// Of a disk, or of the disk that holds a file.
std::string device_directory(const os::Status& status);
DeviceFacts examine_device(const std::string& directory);
/// Another process or a loop device that has this device open, or a partition of it, or the disk
/// that it is part of. Those that the kernel has claimed make an exclusive open fail instead.
std::optional<std::string> find_device_user(const std::string& directory);

}  // namespace arc::detail
