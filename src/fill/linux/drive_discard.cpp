#include "fill/linux/drive.hpp"

namespace arc::detail {
namespace {

constexpr const char* no_drive_command = "it has no NVMe or ATA command, and no secure discard";

/// A piece at a time, so that there is progress to show and a place to stop.
class SecureDiscardEraser final : public Eraser {
 public:
  /// Without --force, blkdiscard would find the drive claimed by arc.
  SecureDiscardEraser(const std::string& path, std::uint64_t size, std::uint64_t unit)
      : Eraser("secure-discard", {"blkdiscard", "util-linux 2.36 or later"},
               {"--secure", "--force", path}),
        size_(size),
        piece_(divide_up(std::clamp<std::uint64_t>(size / 100, MiB, GiB), unit) * unit) {}

  /// The kernel does not list the drives that have it, but refuses the others untouched.
  void try_out(FillRun& run) override {
    run.begin_step("trying secure discard");
    const ProgramResult result = discard(0);
    run.show_progress();
    if (result.succeeded()) return;
    // glibc's words for EOPNOTSUPP, and musl's.
    if (result.errors.ends_with("not supported") || result.errors.ends_with("Not supported")) {
      throw no_erase_command(path(), no_drive_command);
    }
    throw program_failure(program(), call_with_words("try secure discard on " + path(), {}),
                          result);
  }

  void erase(FillRun& run) override {
    for (std::uint64_t offset = 0; offset < size_; offset += piece_) {
      set_state("the drive is overwritten, but only its first " + readable_size(offset) +
                " are erased, and the result is not checked");
      run.show_share(static_cast<double>(offset) / static_cast<double>(size_));
      if (const ProgramResult result = discard(offset); !result.succeeded()) throw refusal(result);
    }
  }

 private:
  ProgramResult discard(std::uint64_t offset) const {
    return send({"--offset=" + std::to_string(offset),
                 "--length=" + std::to_string(std::min(piece_, size_ - offset))});
  }

  std::uint64_t size_;
  std::uint64_t piece_;
};

}  // namespace

Drive examine_discarding_drive(const std::string& path, const ClaimedDevice& device) {
  const DeviceFacts& facts = device.facts;
  if (facts.discard_unit == 0) throw no_erase_command(path, no_drive_command);
  return {facts.model,
          facts.serial,
          facts.firmware,
          device.size,
          std::make_unique<SecureDiscardEraser>(path, device.size, facts.discard_unit),
          {{"discard",
            "secure discard erases what these sectors held, and not the boot or "
            "replay-protected areas of an eMMC chip"}}};
}

}  // namespace arc::detail
