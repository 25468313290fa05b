#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "base/errors.hpp"

namespace arc::tar {

using detail::is_loss;

/// What went wrong in work that goes on regardless. Safe to use from several threads.
class FailureLog {
 public:
  using OnWarning = decltype(Context::on_warning);
  using OnFailure = std::function<void(const Error& failure)>;

  /// Without `on_failure`, failures are told as warnings.
  explicit FailureLog(OnWarning on_warning, OnFailure on_failure = {})
      : on_warning_(std::move(on_warning)), on_failure_(std::move(on_failure)) {}

  /// A message that was said before is not said again.
  void warn(const std::string& message);
  void fail(const Error& error);
  /// The same, for what befell one member.
  void fail_member(const Error& error);
  void refuse_member(const std::string& name, const Error& cause);

  /// How often a failure was told, be it the same one.
  std::uint64_t failures() const;
  bool has_loss() const;
  /// The first of the gravest kind.
  std::optional<Error> gravest() const;
  /// Throws if there was any failure, with the gravest code. `outcome` is such as "not restored".
  void throw_if_any(const std::string& outcome) const;

 private:
  void tell(const Error& failure) const;
  void keep_if_gravest(const Error& error);

  OnWarning on_warning_;
  OnFailure on_failure_;
  mutable std::mutex mutex_;
  std::set<std::string> said_;
  std::optional<Error> gravest_;
  std::uint64_t failed_members_ = 0;
  std::uint64_t failures_ = 0;
};

}  // namespace arc::tar
