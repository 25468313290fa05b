#include "tar/troubles.hpp"

#include <algorithm>
#include <array>

namespace arc::tar {

void Troubles::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (said_.insert(message).second) say_warning_(message);
}

void Troubles::fail(const Error& error) {
  const std::lock_guard lock(mutex_);
  if (said_.insert(error.what()).second) say_error_(error.what());
  keep_if_gravest(error);
}

void Troubles::fail_member(const Error& error) {
  const std::lock_guard lock(mutex_);
  ++failed_members_;
  say_error_(error.what());
  keep_if_gravest(error);
}

void Troubles::refuse_member(const std::string& name, const Error& cause) {
  fail_member({cause.code(), name + " is not restored: " + cause.what(), cause.hint()});
}

std::uint64_t Troubles::failed_members() const {
  const std::lock_guard lock(mutex_);
  return failed_members_;
}

std::uint64_t Troubles::failures() const {
  const std::lock_guard lock(mutex_);
  return failures_;
}

bool Troubles::has_loss() const {
  const std::lock_guard lock(mutex_);
  return gravest_ && is_loss(*gravest_);
}

std::optional<Error> Troubles::gravest() const {
  const std::lock_guard lock(mutex_);
  return gravest_;
}

void Troubles::keep_if_gravest(const Error& error) {
  static constexpr std::array gravest_first = {Code::damaged, Code::truncated, Code::io,
                                               Code::unsupported};
  const auto rank = [](const Error& of) { return std::ranges::find(gravest_first, of.code()); };
  ++failures_;
  if (!gravest_ || rank(error) < rank(*gravest_)) gravest_ = error;
}

}  // namespace arc::tar
