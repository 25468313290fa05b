#include "storage/rclone.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "io/platform.hpp"
#include "storage/names.hpp"

namespace arc::detail {
namespace {

/// Any flag of rclone can be set in the environment. These would mix text into the data, hide
/// objects or skip steps, and no flag can switch them off again.
std::vector<std::string> meddling_variables() {
  std::vector<std::string> prefixes;
  for (const char* flag : {"PROGRESS",
                           "DRY_RUN",
                           "INTERACTIVE",
                           "INCLUDE",
                           "EXCLUDE",
                           "FILTER",
                           "FILES_FROM",
                           "HASH_FILTER",
                           "MIN_AGE",
                           "MAX_AGE",
                           "MIN_SIZE",
                           "MAX_SIZE",
                           "MAX_DEPTH",
                           "CSV",
                           "ABSOLUTE",
                           "SEPARATOR",
                           "IGNORE_EXISTING",
                           "UPDATE",
                           "COMPARE_DEST",
                           "COPY_DEST",
                           "NO_CHECK_DEST",
                           "NAME_TRANSFORM",
                           "ERROR_ON_NO_TRANSFER"}) {
    prefixes.push_back(std::string("RCLONE_") + flag);
  }
  return prefixes;
}

}  // namespace

// The log is a file, not a pipe, so that rclone can never block on it.
Rclone::Rclone(Call call) : call_(std::move(call)), log_(platform::open_scratch_file()) {
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  if (!log_ || !nothing) throw system_failure(call_.purpose);
  std::vector<std::string> arguments{"rclone"};
  arguments.insert(arguments.end(), call_.command.begin(), call_.command.end());
  // A prompt would be unseen, and would take the data for its answer.
  arguments.insert(arguments.end(), {"--ask-password=false", "--"});
  arguments.insert(arguments.end(), call_.paths.begin(), call_.paths.end());
  try {
    process_ = std::make_unique<Process>(
        arguments,
        ProcessOptions{call_.input.value_or(nothing.get()), log_.get(), meddling_variables()});
  } catch (const Error& error) {
    if (error.system_error() != ENOENT) throw failure(error.what());
    throw Error(Code::io, "cannot " + call_.purpose + ": rclone was not found",
                "install rclone, or add its folder to PATH (cron's PATH is short)");
  }
}

std::size_t Rclone::read(MutableBytes out) {
  try {
    return process_->read(out);
  } catch (const Error& error) {
    if (error.code() != Code::command_failed) throw;
    if (process_->exit_status() == call_.tolerated) return 0;
    const auto reason = logged_reason();
    throw failure(error.what() + (reason ? ": " + *reason : ""));
  }
}

void Rclone::cancel() noexcept {
  process_->cancel();
}

Rclone::Status Rclone::finish() {
  ByteArray<4 * KiB> discarded{};
  while (read(discarded) > 0) {
  }
  return process_->exit_status() == success ? success : call_.tolerated;
}

Error Rclone::failure(const std::string& cause) const {
  return {Code::io, "cannot " + call_.purpose + ": " + cause,
          "check the remote with rclone itself, then try again"};
}

/// The line in which rclone sums up its failure, or else its last line.
std::optional<std::string> Rclone::logged_reason() const {
  constexpr off_t most = 16 * KiB;
  std::string tail(most, '\0');
  const off_t start = std::max<off_t>(log_.status("rclone's log").st_size - most, 0);
  tail.resize(std::max<ssize_t>(::pread(log_.get(), tail.data(), tail.size(), start), 0));
  tail.erase(tail.find_last_not_of('\n') + 1);
  if (tail.empty()) return std::nullopt;
  const std::size_t summary = tail.rfind("Failed to ");
  std::string_view reason = tail;
  reason.remove_prefix(summary != std::string::npos ? summary : tail.rfind('\n') + 1);
  return std::string(take_until(reason, '\n'));
}

}  // namespace arc::detail
