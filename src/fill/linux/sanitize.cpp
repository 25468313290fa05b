#include "arc/sanitize.hpp"

#include "base/errors.hpp"
#include "base/options.hpp"
#include "fill/device_pass.hpp"
#include "fill/linux/drive.hpp"
#include "fill/linux/noise_search.hpp"

namespace arc::detail {
namespace {

void check_sanitize_request(const std::string& path, const FillOptions& options) {
  const auto refuse = [](bool given, const std::string& option) {
    if (given) throw Error(Code::usage, option + " does not apply to " + option::sanitize);
  };
  refuse(options.size.has_value(), spelled(option::fill_size));
  refuse(options.reserve != 0, spelled(option::fill_reserve));
  refuse(options.passes.has_value(), spelled(option::fill_passes));
  refuse(options.quick, spelled(option::fill_quick));
  refuse(options.directories, spelled(option::fill_directories));
  refuse(options.keep, spelled(option::fill_keep));
  const os::Status status = os::examine(path);
  if (status.kind == os::FileKind::disk) return;
  if (!status && status.failure != std::errc::no_such_file_or_directory)
    throw system_failure("open " + path, status.failure);
  throw Error(Code::usage, path + (status ? " is not a block device" : " does not exist"),
              "name a whole drive, such as /dev/nvme0n1 or /dev/sdx; lsblk lists them");
}

/// The steps that change the drive. The report always has the state that it would be left in.
class Sanitizer {
 public:
  Sanitizer(FillRun& run, const ClaimedDevice& device, Eraser& eraser, SanitizeReport& report)
      : run_(run), size_(device.size), pass_(run, device), eraser_(eraser), report_(report) {}

  void write_noise();
  void erase();
  void check();

 private:
  FillRun& run_;
  std::uint64_t size_;
  DevicePass pass_;
  Eraser& eraser_;
  SanitizeReport& report_;
  /// Why the noise is not on every sector.
  std::optional<std::string> gap_in_noise_;
};

/// Adds the time until its end to a count, however the step ends.
class StepTimer {
 public:
  explicit StepTimer(double& seconds) : seconds_(seconds) {}
  StepTimer(const StepTimer&) = delete;
  StepTimer& operator=(const StepTimer&) = delete;
  ~StepTimer() { seconds_ += watch_.seconds(); }

 private:
  double& seconds_;
  Stopwatch watch_;
};

/// Its absence afterwards proves nothing unless it was there before, so it is read back. A failing
/// drive needs erasing all the more, so that does not stop the run.
void Sanitizer::write_noise() {
  const StepTimer timer(report_.seconds_writing);
  report_.state = "the drive is partly overwritten, and not erased";
  run_.plan(1, size_);
  run_.expect(3 * size_);
  run_.next_pass();
  try {
    pass_.write();
    if (!pass_.unwritable().empty()) {
      throw Error(Code::damaged, describe_unwritable(report_.target.path, pass_.unwritable()));
    }
    report_.state = "the drive is overwritten, but not erased";
    run_.begin_step("verifying");
    pass_.verify();
  } catch (const Error& error) {
    const std::error_code cause = cause_of(error);
    if (error.code() != Code::damaged && !os::means_bad_sector(cause) &&
        cause != std::errc::no_space_on_device)
      throw;
    gap_in_noise_ = error.what();
    warn(run_.context, *gap_in_noise_ + "; erasing it all the same");
  }
}

void Sanitizer::erase() {
  const StepTimer timer(report_.seconds_erasing);
  run_.begin_step("erasing");
  try {
    eraser_.erase(run_);
  } catch (const Error&) {
    report_.state = eraser_.state();
    // Ctrl-C ends the outside program too, and is then the better explanation.
    run_.show_progress();
    throw;
  }
}

void Sanitizer::check() {
  using Result = SanitizeReport::Result;
  const StepTimer timer(report_.seconds_reading);
  const std::string& path = report_.target.path;
  report_.state = "the drive says that it is erased, but that is not checked";
  run_.begin_step("searching for the fingerprint");
  const ErasedSectors found = search_for_noise(run_, pass_.noise(), size_);
  report_.bytes_read = found.read;
  report_.fingerprint_left = found.with_noise;
  if (found.not_blank != 0) {
    run_.caveat("not-blank", readable_size(found.not_blank) +
                                 " reads as neither blank nor the fingerprint, as on a drive that "
                                 "changed its key: no software can see that the old key is gone");
  }
  const std::string advice = "do not trust this drive's erase command; destroy the drive";
  if (found.with_noise != 0) {
    report_.result = Result::fingerprint_left;
    report_.state = "the drive is overwritten, but not erased";
    throw Error(Code::damaged,
                path + " said that it was erased, but " + readable_size(found.with_noise) + " of " +
                    readable_size(size_) + " still holds the fingerprint, from byte " +
                    std::to_string(found.first_with_noise),
                advice);
  }
  if (gap_in_noise_ || found.read != size_) {
    report_.result = Result::unproven;
    report_.state = "the drive says that it is erased, but that cannot be proved";
    throw Error(Code::damaged,
                gap_in_noise_.value_or(readable_size(size_ - found.read) + " of " + path +
                                       " could not be read after the erase"),
                "run this again; if it fails again, destroy the drive");
  }
  report_.result = Result::erased;
  report_.state = "the drive says that it is erased, and no sector holds the fingerprint";
}

void add_sanitize_caveats(FillRun& run, const ClaimedDevice& device, const Drive& drive) {
  run.caveat("hidden-cells",
             "no software can read a drive's spare, retired or cached blocks: that those are "
             "erased rests on the drive's word");
  for (const FillCaveat& caveat : drive.caveats) run.caveat(caveat.topic, caveat.message);
  if (!device.facts.physical) {
    run.caveat("thin-provisioning",
               "the drive is virtual or unknown: the storage beneath it may keep old blocks and "
               "snapshots");
  }
}

}  // namespace
}  // namespace arc::detail

namespace arc {

SanitizeReport sanitize(const std::string& device, const FillOptions& options,
                        const Context& context) {
  detail::check_sanitize_request(device, options);
  const detail::ClaimedDevice claimed(device);
  const detail::Drive drive = detail::examine_drive(claimed);
  detail::FillRun run(options, context);
  run.report.target = claimed.target();
  run.report.target.model = drive.model;
  detail::add_sanitize_caveats(run, claimed, drive);
  claimed.confirm(run);

  SanitizeReport report;
  report.target = run.report.target;
  report.serial = drive.serial;
  report.firmware = drive.firmware;
  report.method = drive.eraser->method();
  report.command = drive.eraser->command_line();
  report.started = std::chrono::system_clock::now();
  const auto finish = [&]() -> const SanitizeReport& {
    report.finished = std::chrono::system_clock::now();
    report.caveats = run.report.caveats;
    return report;
  };
  try {
    report.state = "at most the start of the drive is erased";
    drive.eraser->try_out(run);
    detail::Sanitizer sanitizer(run, claimed, *drive.eraser, report);
    sanitizer.write_noise();
    sanitizer.erase();
    sanitizer.check();
  } catch (const Error& error) {
    const bool nothing_was_sent = run.report.passes == 0 && (error.code() == Code::unsupported ||
                                                             error.system_error() == ENOENT);
    if (nothing_was_sent) throw;
    throw SanitizeError(error, finish());
  }
  return finish();
}

}  // namespace arc
