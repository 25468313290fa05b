#include "fill/linux/drive.hpp"

#include <filesystem>

#include "base/errors.hpp"
#include "base/options.hpp"

namespace arc::detail {
namespace {

/// The kernel hands an erase command on from a partition or a mapped device to the whole drive.
void refuse_part_of_drive(const ClaimedDevice& device) {
  if (device.directory.empty()) {
    throw Error(Code::unsupported, "cannot tell whether " + device.path + " is a whole drive",
                "this needs Linux, with /sys mounted");
  }
  if (device.facts.lies_on.empty()) return;
  std::string lower;
  for (const std::string& name : device.facts.lies_on) lower += (lower.empty() ? "" : ", ") + name;
  throw Error(Code::usage,
              device.path + " is a partition or a volume on " + lower +
                  ", and an erase command would reach all of the drive",
              "name a whole drive; to overwrite only this part, leave out " + option::sanitize);
}

/// A name that no program takes for an option, and that udev does not point elsewhere meanwhile.
std::string name_for_programs(const ClaimedDevice& device) {
  std::error_code error;
  std::string path = std::filesystem::canonical(device.path, error);
  if (error) throw system_failure("find " + device.path, error.value());
  return path;
}

}  // namespace

Drive examine_drive(const ClaimedDevice& device) {
  refuse_part_of_drive(device);
  const std::string path = name_for_programs(device);
  const std::string kernel_name = std::filesystem::path(device.directory).filename();
  const bool nvme = kernel_name.starts_with("nvme");
  const bool scsi = kernel_name.starts_with("sd");
  std::optional<Drive> drive;
  if (!scsi) drive = examine_nvme_drive(path, nvme);
  if (!drive) drive = examine_ata_drive(path, scsi);
  // Linux has secure discard for neither of those.
  if (!drive) drive = examine_discarding_drive(path, device);
  if (drive->size != device.size) {
    throw Error(Code::usage,
                device.path + " has " + std::to_string(device.size) +
                    " bytes, but the drive that its erase command would reach has " +
                    std::to_string(drive->size),
                "connect the drive itself, with no enclosure or RAID controller in between");
  }
  return std::move(*drive);
}

std::optional<ProgramResult> run_if_installed(const Program& program, const ProgramCall& call,
                                              bool needed) {
  try {
    return run_program(program, call);
  } catch (const Error& error) {
    if (needed || error.system_error() != ENOENT) throw;
    return std::nullopt;
  }
}

std::string unpadded_name(std::string_view name) {
  constexpr std::string_view padding(" \0", 2);
  name.remove_prefix(std::min(name.find_first_not_of(padding), name.size()));
  return std::string(name.substr(0, name.find_last_not_of(padding) + 1));
}

}  // namespace arc::detail
