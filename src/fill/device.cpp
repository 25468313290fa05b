#include "fill/claimed_device.hpp"
#include "fill/targets.hpp"

namespace arc::detail {

void fill_device(FillRun& run, const std::string& path) {
  const ClaimedDevice device(path);
  run.report.target = device.target();
  device.confirm(run);
  run.plan(device.facts.flash.value_or(false) ? 2 : 1, device.size);
  while (run.next_pass()) {
    NoiseFile whole = device.whole(run);
    whole.pour(device.size);
    whole.sync();
    run.report.unreached = device.size - whole.written();
    if (!run.options.verify) continue;
    run.begin_step("verifying");
    whole.verify();
  }
  run.report.unreached_is_exact = true;
  if (run.report.unreached != 0U)
    run.caveat("size", "FillOptions::size stopped the fill before the end");
  add_device_caveats(run, device.facts);
}

}  // namespace arc::detail
