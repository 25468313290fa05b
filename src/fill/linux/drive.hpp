#pragma once

#include <memory>
#include <optional>

#include "fill/claimed_device.hpp"
#include "fill/linux/eraser.hpp"

namespace arc::detail {

/// What a drive says of itself, and the strongest command that erases it and nothing else.
struct Drive {
  std::string model;
  std::string serial;
  std::string firmware;
  std::uint64_t size = 0;
  std::unique_ptr<Eraser> eraser;
  std::vector<FillCaveat> caveats{};
};

/// Changes nothing. Throws if there is no such command.
Drive examine_drive(const ClaimedDevice& device);

// For one kind of drive each. They give nothing if the device does not answer as that kind, unless
// it is `certain` to be one.
std::optional<Drive> examine_nvme_drive(const std::string& path, bool certain);
std::optional<Drive> examine_ata_drive(const std::string& path, bool certain);
/// Whether it has secure discard shows only in `Eraser::try_out`.
Drive examine_discarding_drive(const std::string& path, const ClaimedDevice& device);

/// Runs a program that only asks. Gives nothing if it is not installed, unless it is `needed`.
std::optional<ProgramResult> run_if_installed(const Program& program, const ProgramCall& call,
                                              bool needed);
/// Drives pad their names with spaces.
std::string unpadded_name(std::string_view name);

}  // namespace arc::detail
