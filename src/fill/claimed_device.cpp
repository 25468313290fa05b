#include "fill/claimed_device.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "base/errors.hpp"

namespace arc::detail {
namespace {

Error device_in_use(const std::string& path, const std::string& how) {
  return {Code::io, path + " is in use: " + how,
          "unmount it and its partitions, and stop what uses them; lsblk shows what does",
          std::nullopt, EBUSY};
}

/// The kernel refuses an exclusive open while the device or a partition of it is mounted, or is
/// part of swap, RAID or a mapped device. The claim then keeps all of those away.
Descriptor claim_device(const std::string& path) {
  Descriptor device(::open(path.c_str(), O_RDWR | O_EXCL | O_CLOEXEC));
  if (!device && errno == EBUSY) {
    throw device_in_use(path, "it, or a partition of it, is mounted or claimed");
  }
  if (!device) throw system_failure("open " + path);
  if (!S_ISBLK(device.status(path).st_mode)) throw system_failure("open " + path, ENOTBLK);
  return device;
}

/// udev looks at a device for a moment whenever it changes, so a user has to persist.
void refuse_other_users(const std::string& path, const std::string& directory) {
  for (int tries = 1; const auto user = find_device_user(directory); ++tries) {
    if (tries == 5) throw device_in_use(path, *user + " has it, or a part of it, open");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

ClaimedDevice::ClaimedDevice(std::string given_path)
    : path(std::move(given_path)),
      descriptor(claim_device(path)),
      directory(device_directory(descriptor.status(path).st_rdev)),
      facts(examine_device(directory)) {
  refuse_other_users(path, directory);
  const off_t end = ::lseek(descriptor.get(), 0, SEEK_END);
  if (end <= 0) throw system_failure("find the size of " + path, end == 0 ? ENXIO : errno);
  size = static_cast<std::uint64_t>(end);
}

void ClaimedDevice::confirm(const FillRun& run) const {
  run.confirm("overwriting " + path + " was not confirmed",
              "type its name when asked, or add FillOptions::confirm in a script");
  refuse_other_users(path, directory);
}

}  // namespace arc::detail
