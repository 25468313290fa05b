#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "base/errors.hpp"
#include "fill/noise_file.hpp"
#include "fill/targets.hpp"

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

void fill_device(FillRun& run, const std::string& path) {
  const Descriptor device = claim_device(path);
  const std::string directory = device_directory(device.status(path).st_rdev);
  refuse_other_users(path, directory);
  const off_t end = ::lseek(device.get(), 0, SEEK_END);
  if (end <= 0) throw system_failure("find the size of " + path, end == 0 ? ENXIO : errno);
  const auto size = static_cast<std::uint64_t>(end);

  const DeviceFacts facts = examine_device(directory);
  run.report.target = {FillTarget::Kind::device, path, facts.model, facts.flash, size};
  run.confirm("overwriting " + path + " was not confirmed",
              "type its name when asked, or add FillOptions::confirm in a script");
  refuse_other_users(path, directory);
  run.plan(facts.flash.value_or(false) ? 2 : 1, size);
  while (run.next_pass()) {
    NoiseFile whole(run, nullptr, Descriptor::duplicate(device.get()), path);
    whole.pour(size);
    whole.sync();
    run.report.unreached = size - whole.written();
    if (!run.options.verify) continue;
    run.begin_step("verifying");
    whole.verify();
  }
  run.report.unreached_is_exact = true;
  if (run.report.unreached != 0U)
    run.caveat("size", "FillOptions::size stopped the fill before the end");
  add_device_caveats(run, facts);
}

}  // namespace arc::detail
