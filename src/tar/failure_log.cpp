#include "tar/failure_log.hpp"

#include <algorithm>
#include <array>

namespace arc::tar {

void FailureLog::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (said_.insert(message).second && on_warning_) on_warning_(message);
}

void FailureLog::fail(const Error& error) {
  const std::lock_guard lock(mutex_);
  if (said_.insert(error.what()).second) tell(error);
  keep_if_gravest(error);
}

void FailureLog::fail_member(const Error& error) {
  const std::lock_guard lock(mutex_);
  ++failed_members_;
  tell(error);
  keep_if_gravest(error);
}

void FailureLog::refuse_member(const std::string& name, const Error& cause) {
  fail_member({cause.code(), name + " is not restored: " + cause.what(), cause.hint()});
}

std::uint64_t FailureLog::failures() const {
  const std::lock_guard lock(mutex_);
  return failures_;
}

bool FailureLog::has_loss() const {
  const std::lock_guard lock(mutex_);
  return gravest_ && is_loss(*gravest_);
}

std::optional<Error> FailureLog::gravest() const {
  const std::lock_guard lock(mutex_);
  return gravest_;
}

void FailureLog::throw_if_any(const std::string& outcome) const {
  const std::lock_guard lock(mutex_);
  if (!gravest_) return;
  const std::string members =
      std::to_string(failed_members_) + (failed_members_ == 1 ? " member was " : " members were ");
  throw Error(gravest_->code(),
              failed_members_ == 0 ? std::string("not all went well: ") + gravest_->what()
                                   : members + outcome,
              gravest_->hint());
}

void FailureLog::tell(const Error& failure) const {
  if (on_failure_) return on_failure_(failure);
  if (on_warning_) on_warning_(failure.what());
}

void FailureLog::keep_if_gravest(const Error& error) {
  static constexpr std::array gravest_first = {Code::damaged, Code::truncated, Code::io,
                                               Code::unsupported};
  const auto rank = [](const Error& of) { return std::ranges::find(gravest_first, of.code()); };
  ++failures_;
  if (!gravest_ || rank(error) < rank(*gravest_)) gravest_ = error;
}

}  // namespace arc::tar
