#include <algorithm>
#include <utility>

#include "base/options.hpp"
#include "fill/device_pass.hpp"
#include "fill/targets.hpp"

namespace arc::detail {
namespace {

void add_unwritable(FillReport& report, std::vector<Range> ranges) {
  for (const Range known : std::exchange(report.unwritable, {})) ranges.push_back(known);
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.offset < b.offset; });
  for (const Range range : ranges) add_in_order(report.unwritable, range);
}

}  // namespace

void fill_device(FillRun& run, const std::string& path) {
  const ClaimedDevice device(path);
  run.report.target = device.target();
  device.confirm(run);
  run.plan(device.facts.flash.value_or(false) ? 2 : 1, device.size);
  std::optional<Error> mismatch;
  while (run.next_pass()) {
    DevicePass pass(run, device);
    pass.write();
    run.report.unreached = pass.unreached();
    add_unwritable(run.report, pass.unwritable());
    if (!run.options.verify) continue;
    run.begin_step("verifying");
    try {
      pass.verify();
    } catch (const Error& error) {
      if (error.code() != Code::damaged) throw;
      if (!mismatch) mismatch = error;  // A failing drive needs its other passes all the more.
    }
  }
  run.report.unreached_is_exact = true;
  if (run.options.size.value_or(device.size) < device.size) {
    run.caveat("size", option::fill_size + " stopped the fill before the end");
  }
  add_device_caveats(run, device.facts);
  if (run.report.unwritable.empty()) {
    if (mismatch) throw Error(*mismatch);
    return;
  }
  const Error failure(
      Code::damaged,
      describe_unwritable(path, run.report.unwritable) + "; " +
          (mismatch ? mismatch->what() : "arc went on past them"),
      "old data may remain there: try " + option::sanitize + ", or destroy the drive");
  throw FillError(failure, run.finish());
}

}  // namespace arc::detail
