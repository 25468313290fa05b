#include "os/linux/processors.hpp"

#include <sched.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "base/sizes.hpp"
#include "base/text.hpp"
#include "os/posix/descriptor.hpp"
#include "os/processors.hpp"

namespace arc::os {
namespace {

using detail::at_most, detail::divide_up, detail::KiB, detail::take_until, detail::whole_number;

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

cpu_set_t* set_of(Affinity& affinity) {
  return reinterpret_cast<cpu_set_t*>(affinity.mask.data());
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
  Affinity own = Affinity::of_this_thread();
  const unsigned allowed = CPU_COUNT_S(sizeof own.mask, set_of(own));
  if (allowed <= 1) return 1;
  return std::min(allowed, processor_quota("/").value_or(allowed));
}

void on_each_processor(const std::function<void()>& action) {
  Affinity allowed = Affinity::of_this_thread();
  if (CPU_COUNT_S(sizeof allowed.mask, set_of(allowed)) == 0) return action();
  const auto restore = [](Affinity* own) { own->give_to_this_thread(); };
  const std::unique_ptr<Affinity, decltype(restore)> afterwards(&allowed, restore);
  for (std::size_t processor = 0; processor < 8 * sizeof allowed.mask; ++processor) {
    if (!CPU_ISSET_S(processor, sizeof allowed.mask, set_of(allowed))) continue;
    Affinity one;
    CPU_SET_S(processor, sizeof one.mask, set_of(one));
    if (::sched_setaffinity(0, sizeof one.mask, set_of(one)) == 0) action();
  }
}

Affinity Affinity::of_this_thread() noexcept {
  Affinity own;
  ::sched_getaffinity(0, sizeof own.mask, set_of(own));
  return own;
}

void Affinity::give_to_this_thread() const noexcept {
  ::sched_setaffinity(0, sizeof mask, reinterpret_cast<const cpu_set_t*>(mask.data()));
}

std::optional<Affinity> Affinity::without_openmp_pin() {
#if !defined(_OPENMP) || defined(KMP_VERSION_MAJOR)
  // LLVM's runtime pins only the threads that call it, so asking would do the harm.
  return std::nullopt;
#else
  const int places = omp_get_num_places();
  if (places == 0) return std::nullopt;
  const Affinity own = of_this_thread();
  Affinity everywhere;
  bool is_pinned = false;
  for (int place = 0; place < places; ++place) {
    std::vector<int> processors(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, processors.data());
    Affinity here;
    for (Affinity* set : {&here, &everywhere}) {
      for (const int processor : processors) {
        CPU_SET_S(processor, sizeof mask, set_of(*set));
      }
    }
    is_pinned |= here.mask == own.mask;
  }
  if (!is_pinned) return std::nullopt;
  return everywhere;
#endif
}

}  // namespace arc::os
