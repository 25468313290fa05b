#pragma once

#include "io/child.hpp"
#include "io/keeper.hpp"
#include "os/posix/unfinished.hpp"

namespace arc::detail {

/// A command that runs under a keeper. Unless it is released, all that it started is stopped with
/// it, however this process ends.
class KeptChild final : public Child {
 public:
  /// `feed` is the other end of the command's input, for one that must never see a false end.
  KeptChild(const std::vector<std::string>& arguments, const ChildOptions& options,
            std::optional<int> feed = {});
  ~KeptChild() override;

  bool has_ended() noexcept override;
  void await_end(const Cancellation& cancellation) override;
  void release() noexcept override;
  /// Has the keeper let go of `feed`.
  void allow_end_of_input() noexcept;

 private:
  void order(KeeperOrder order) const noexcept;
  std::optional<int> next_report() const noexcept;
  void dismiss_keeper(KeeperOrder last) noexcept;

  Descriptor line_;
  pid_t keeper_ = 0;
  std::optional<Unfinished> running_;
  bool ended_ = false;
};

}  // namespace arc::detail
