#include "io/processors.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "io/affinity.hpp"
#include "os/posix/descriptor.hpp"
#include "io/platform.hpp"

namespace arc::detail {
namespace {

constexpr unsigned no_quota = std::numeric_limits<unsigned>::max();

/// The text without its last newline, or nothing if there is no such file.
std::string read_kernel_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 4 * KiB> text{};
  const ssize_t count = file ? ::read(file.get(), text.data(), text.size()) : 0;
  return {text.data(), count > 0 ? static_cast<std::size_t>(count) - 1 : 0};
}

/// "max" and "-1", which mean no limit, are not numbers here.
unsigned processors_for(std::string_view quota_text, std::string_view period_text) {
  const std::uint64_t quota = whole_number<std::uint64_t>(quota_text).value_or(0);
  const std::uint64_t period = whole_number<std::uint64_t>(period_text).value_or(0);
  if (quota == 0 || period == 0) return no_quota;
  return static_cast<unsigned>(at_most(divide_up(quota, period), no_quota));
}

unsigned quota_in_version_1(const std::string& folder) {
  return processors_for(read_kernel_file(folder + "/cpu.cfs_quota_us"),
                        read_kernel_file(folder + "/cpu.cfs_period_us"));
}

unsigned quota_in_version_2(const std::string& folder) {
  const std::string text = read_kernel_file(folder + "/cpu.max");
  std::string_view period = text;
  const std::string_view quota = take_until(period, ' ');
  return processors_for(quota, period);
}

bool controls_cpu(std::string_view controllers) {
  while (!controllers.empty()) {
    if (take_until(controllers, ',') == "cpu") return true;
  }
  return false;
}

}  // namespace

std::optional<unsigned> processor_quota(const std::string& root) {
  const std::string groups = read_kernel_file(root + "proc/self/cgroup");
  unsigned tightest = no_quota;
  for (std::string_view rest = groups; !rest.empty();) {
    std::string_view group = take_until(rest, '\n');  // "NUMBER:CONTROLLERS:PATH"
    take_until(group, ':');
    const std::string_view controllers = take_until(group, ':');
    if (!controllers.empty() && !controls_cpu(controllers)) continue;
    const auto quota_in = controllers.empty() ? quota_in_version_2 : quota_in_version_1;
    const std::string mount = root + (controllers.empty() ? "sys/fs/cgroup" : "sys/fs/cgroup/cpu");
    // A container may see its own group at the top, under a path that it does not have.
    for (; group.size() > 1 && group.starts_with('/'); group = group.substr(0, group.rfind('/'))) {
      tightest = std::min(tightest, quota_in(mount + std::string(group)));
    }
    tightest = std::min(tightest, quota_in(mount));
  }
  if (tightest == no_quota) return std::nullopt;
  return tightest;
}

unsigned usable_processors() {
  const Unpinned unpinned;
  const unsigned allowed = platform::allowed_processors();
  if (allowed <= 1) return 1;
  return std::min(allowed, processor_quota("/").value_or(allowed));
}

}  // namespace arc::detail
