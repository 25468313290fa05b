#include "io/gentle_stop.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "arc/error.hpp"

namespace arc::cli {
namespace {

constexpr std::array stop_signals = {SIGHUP, SIGINT, SIGTERM};
std::array<struct sigaction, stop_signals.size()> actions_before_arming;
std::atomic<int> held_signal = 0;

}  // namespace

GentleStop::~GentleStop() {
  if (!armed_) return;
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    sigaction(stop_signals[i], &actions_before_arming[i], nullptr);
  }
  if (held_signal != 0) static_cast<void>(raise(held_signal));
}

void GentleStop::arm() {
  if (std::exchange(armed_, true)) return;
  struct sigaction action {};
  action.sa_handler = [](int signal) { held_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (std::size_t i = 0; i < stop_signals.size(); ++i) {
    sigaction(stop_signals[i], nullptr, &actions_before_arming[i]);
    if (actions_before_arming[i].sa_handler != SIG_IGN)
      sigaction(stop_signals[i], &action, nullptr);
  }
}

bool GentleStop::was_asked() {
  return held_signal != 0;
}

void GentleStop::throw_if_asked() {
  if (was_asked()) throw Error(Code::io, "interrupted");
}

}  // namespace arc::cli
