#include "arc/fill.hpp"

#include <array>

#include "arc/sanitize.hpp"
#include "base/errors.hpp"
#include "base/options.hpp"
#include "base/sizes.hpp"
#include "fill/noise.hpp"
#include "fill/targets.hpp"

namespace arc {
namespace {

using detail::FillRun;

void check_fill_options(const FillOptions& options, FillTarget::Kind kind) {
  using Kind = FillTarget::Kind;
  const auto refuse = [&](bool given, const std::string& option) {
    if (given)
      throw Error(Code::usage, option + " does not apply to a " + std::string(name_of(kind)));
  };
  if (options.size == 0U) throw Error(Code::usage, option::fill_size + " must be more than 0");
  if (options.passes == 0U) throw Error(Code::usage, option::fill_passes + " must be at least 1");
  refuse(options.keep && kind != Kind::file, spelled(option::fill_keep));
  refuse(options.directories && kind != Kind::directory, spelled(option::fill_directories));
  refuse(options.reserve != 0 && (kind == Kind::device || kind == Kind::stream),
         spelled(option::fill_reserve));
  refuse(options.verify && kind == Kind::stream, spelled(option::fill_verify));
  refuse(options.passes > 1U && kind == Kind::stream, spelled(option::fill_passes));
}

FillTarget::Kind kind_of_fill_target(const std::string& path, const FillOptions& options) {
  const os::Status status = os::examine(path);
  if (!status) {
    if (status.failure != std::errc::no_such_file_or_directory)
      throw detail::system_failure("fill " + path, status.failure);
    if (options.keep) return FillTarget::Kind::file;
    throw Error(Code::usage, path + " does not exist",
                "name a directory or a device, or add " + option::fill_keep +
                    " to write a file and leave it");
  }
  if (status.kind == os::FileKind::folder) return FillTarget::Kind::directory;
  if (status.kind == os::FileKind::disk) return FillTarget::Kind::device;
  if (status.kind != os::FileKind::regular) {
    throw Error(Code::usage, path + " is not a directory, a file or a block device",
                "to write to it, use " + option::fill_stream);
  }
  if (!options.keep) {
    throw Error(Code::usage, path + " is not a directory or a device",
                "name its directory to overwrite the free space there; arc does not wipe files");
  }
  if (!options.append)
    throw Error(Code::usage, path + " exists", "add " + option::fill_append + " to append to it");
  return FillTarget::Kind::file;
}

}  // namespace

std::string_view name_of(FillTarget::Kind kind) {
  static constexpr std::array<std::string_view, 4> names = {"directory", "file", "device",
                                                            "stream"};
  return names.at(static_cast<std::size_t>(kind));
}

FillError::FillError(const Error& cause, FillReport report)
    : Error(cause), report_(std::make_shared<FillReport>(std::move(report))) {}

std::string_view name_of(SanitizeReport::Result result) {
  static constexpr std::array<std::string_view, 4> names = {"erased", "fingerprint-left",
                                                            "unproven", "unfinished"};
  return names.at(static_cast<std::size_t>(result));
}

SanitizeError::SanitizeError(const Error& cause, const SanitizeReport& report)
    : Error(cause.code(), cause.what() + ("; " + report.state), cause.hint(), cause.position(),
            cause.system_error()),
      report_(std::make_shared<SanitizeReport>(report)) {}

FillReport fill(const std::string& path, const FillOptions& options, const Context& context) {
  const FillTarget::Kind kind = kind_of_fill_target(path, options);
  check_fill_options(options, kind);
  FillRun run(options, context);
  run.report.target.kind = kind;
  run.report.target.path = path;
  if (kind == FillTarget::Kind::directory) detail::fill_free_space(run, path);
  if (kind == FillTarget::Kind::file) detail::fill_kept_file(run, path);
  if (kind == FillTarget::Kind::device) detail::fill_device(run, path);
  return run.finish();
}

FillReport fill(Sink& sink, const FillOptions& options, const Context& context) {
  // Small enough to be still in the processor's cache when it is written.
  constexpr std::size_t piece = 256 * detail::KiB;
  check_fill_options(options, FillTarget::Kind::stream);
  FillRun run(options, context);
  run.plan(1, std::nullopt);
  run.next_pass();
  const detail::Stopwatch watch;
  detail::pour_noise(run, run.new_stream(), {0, run.allowance()}, piece, [&](Bytes bytes) {
    try {
      sink.write(bytes);
    } catch (const Error& error) {
      const std::error_code cause = detail::cause_of(error);
      if (options.size || !(os::means_no_room(cause) || cause == std::errc::broken_pipe)) throw;
      return false;
    }
    run.count_written(bytes.size());
    return true;
  });
  run.count_writing_time(watch);
  return run.finish();
}

}  // namespace arc
