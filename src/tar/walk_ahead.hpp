#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "tar/walk.hpp"

namespace arc::tar {

/// A sighting that has been looked at. A small file has been read too, and a larger one is open.
struct Examined : Sighting {
  std::string contents;  ///< or a symlink's text
  std::optional<os::Node> file;
};

inline constexpr std::string_view changed_while_read =
    "changed while it was read, so its copy may be a mix of old and new";

/// Examines what a walk finds, some way ahead of the one who takes it. It has no threads of its
/// own: any number of others may lend a hand.
class WalkAhead {
 public:
  /// At most `reach` entries wait, each with at most one open file or folder.
  WalkAhead(Walk walk, std::size_t reach);

  /// In the walk's order, to one thread at a time. It holds until the next call. Null at the end.
  Examined* next();
  /// Returns once it is as far ahead as it may be.
  void help();

 private:
  struct Batch {
    std::vector<Examined> entries;
    std::exception_ptr failure;
    bool is_ready = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  bool may_add_batch() const { return !has_ended_ && batches_.size() < most_batches_; }
  /// Does that, or waits for its turn to walk, or for a batch to be ready.
  void work_or_wait(Lock& lock);

  Walk walk_;
  std::size_t batch_size_;
  std::size_t most_batches_;
  std::vector<Examined> taken_;
  std::size_t next_taken_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Batch> batches_;
  bool is_walking_ = false;
  bool has_ended_ = false;
};

}  // namespace arc::tar
