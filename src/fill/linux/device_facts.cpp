#include "fill/device_facts.hpp"

#include <sys/sysmacros.h>

#include <filesystem>
#include <vector>

#include "base/text.hpp"
#include "fill/linux/kernel_files.hpp"

namespace arc::detail {
namespace {

using SystemPath = std::filesystem::path;

std::vector<SystemPath> system_entries(const SystemPath& directory) {
  std::vector<SystemPath> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator at(directory, error); at != end(at);
       at.increment(error)) {
    paths.push_back(at->path());
  }
  return paths;
}

SystemPath disk_holding(const SystemPath& device) {
  return read_attribute(device / "partition").empty() ? device : device.parent_path();
}

/// Whether `path` names the device, a partition of it, or the disk that it is a partition of.
bool overlaps_device(const std::string& path, const SystemPath& device) {
  // Looking at anything else could hang on a dead network mount.
  if (!path.starts_with("/dev/")) return false;
  const os::Status status = os::examine(path);
  if (status.kind != os::FileKind::disk) return false;
  const SystemPath other = device_directory(status);
  return other == device || disk_holding(other) == device || other == disk_holding(device);
}

std::string first_attribute(const SystemPath& disk, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = read_attribute(disk / name); !value.empty()) return value;
  }
  return {};
}

bool is_emulated(const SystemPath& disk, const std::string& model) {
  for (const char* sign : {"/virtual/block/", "/virtio", "/vbd-", "/rbd", "/session", "VMBUS"}) {
    if (disk.string().find(sign) != std::string::npos) return true;
  }
  for (const char* sign : {"QEMU", "VMware", "VBOX", "Virtual", "Elastic Block", "Google"}) {
    if (model.find(sign) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

std::string device_directory(const os::Status& status) {
  const std::uint64_t device = status.id.device;
  std::error_code error;
  const std::string number = std::to_string(major(device)) + ":" + std::to_string(minor(device));
  return std::filesystem::canonical("/sys/dev/block/" + number, error);
}

DeviceFacts examine_device(const std::string& directory) {
  if (directory.empty()) return {};
  const SystemPath disk = disk_holding(directory);
  DeviceFacts facts;
  facts.model =
      first_attribute(disk, {"device/model", "device/name", "dm/name", "loop/backing_file"});
  facts.serial = first_attribute(disk, {"device/serial", "serial"});
  facts.firmware = first_attribute(disk, {"device/firmware_rev", "device/fwrev", "device/rev"});
  if (disk != directory) facts.lies_on.push_back("/dev" / disk.filename());
  for (const SystemPath& lower : system_entries(disk / "slaves")) {
    facts.lies_on.push_back("/dev" / lower.filename());
  }
  if (read_attribute(disk / "queue/discard_max_bytes") != "0") {
    facts.discard_unit =
        whole_number<std::uint64_t>(read_attribute(disk / "queue/discard_granularity")).value_or(0);
  }
  facts.sector_size = whole_number<std::size_t>(read_attribute(disk / "queue/logical_block_size"))
                          .value_or(facts.sector_size);
  const std::string rotational = read_attribute(disk / "queue/rotational");
  // Memory sticks and card readers commonly claim to rotate.
  if (!rotational.empty()) {
    facts.flash = rotational == "0" || read_attribute(disk / "removable") == "1";
  }
  facts.physical = !is_emulated(disk, read_attribute(disk / "device/vendor") + facts.model);
  return facts;
}

std::optional<std::string> find_device_user(const std::string& directory) {
  if (directory.empty()) return std::nullopt;
  for (const SystemPath& disk : system_entries("/sys/block")) {
    if (overlaps_device(read_attribute(disk / "loop/backing_file"), directory)) {
      return "/dev/" + disk.filename().string();
    }
  }
  std::error_code error;
  const std::string own = std::filesystem::read_symlink("/proc/self", error);
  for (const SystemPath& process : system_entries("/proc")) {
    const std::string number = process.filename();
    if (number == own || number.find_first_not_of("0123456789") != std::string::npos) continue;
    for (const SystemPath& link : system_entries(process / "fd")) {
      if (overlaps_device(std::filesystem::read_symlink(link, error), directory)) {
        return "process " + number + " (" + read_attribute(process / "comm") + ")";
      }
    }
  }
  return std::nullopt;
}

}  // namespace arc::detail
