#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "arc/error.hpp"

namespace arc::tar {

/// Whether some bytes are lost, so that others may still be read.
inline bool is_loss(const Error& error) {
  return error.code() == Code::damaged || error.code() == Code::truncated;
}

/// What went wrong in work that goes on regardless. Safe to use from several threads.
class Troubles {
 public:
  using Say = std::function<void(const std::string& message)>;

  Troubles(Say say_warning, Say say_error)
      : say_warning_(std::move(say_warning)), say_error_(std::move(say_error)) {}

  /// A message that was said before is not said again.
  void warn(const std::string& message);
  void fail(const Error& error);
  /// The same, for what befell one member.
  void fail_member(const Error& error);
  void refuse_member(const std::string& name, const Error& cause);

  std::uint64_t failed_members() const;
  /// How often a failure was told, be it the same one.
  std::uint64_t failures() const;
  bool has_loss() const;
  /// The first of the gravest kind.
  std::optional<Error> gravest() const;

 private:
  void keep_if_gravest(const Error& error);

  Say say_warning_;
  Say say_error_;
  mutable std::mutex mutex_;
  std::set<std::string> said_;
  std::optional<Error> gravest_;
  std::uint64_t failed_members_ = 0;
  std::uint64_t failures_ = 0;
};

}  // namespace arc::tar
