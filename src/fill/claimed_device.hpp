#pragma once

#include <string>

#include "fill/noise_file.hpp"

namespace arc::detail {

/// A block device that nothing else uses, and that cannot be mounted for as long as this lives.
class ClaimedDevice {
 public:
  /// Throws if it is in use.
  explicit ClaimedDevice(std::string given_path);

  FillTarget target() const {
    return {FillTarget::Kind::device, path, facts.model, facts.flash, size};
  }
  /// Throws unless the user agrees to the run's target, and it is still unused then.
  void confirm(const FillRun& run) const;

  std::string path;
  os::File file;
  std::string directory;  ///< under /sys
  DeviceFacts facts;
  std::uint64_t size = 0;
};

}  // namespace arc::detail
