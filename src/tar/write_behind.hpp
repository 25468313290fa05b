#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "tar/new_entry.hpp"

namespace arc::tar {

/// Has other threads make small files, in batches. The members of a batch are neighbours in the
/// tar, so that two threads seldom wait for the lock of one folder.
class WriteBehind {
 public:
  static constexpr std::size_t max_file_size = std::size_t{1} << 20;
  /// What the batches of one thread may keep open.
  static constexpr std::size_t handles_per_thread = 64;

  /// Told of each entry that was made or has failed, on the caller's thread.
  using Settle = std::function<void(NewEntry& entry)>;

  WriteBehind(std::size_t threads, Settle settle);
  WriteBehind(const WriteBehind&) = delete;
  WriteBehind& operator=(const WriteBehind&) = delete;
  ~WriteBehind();

  /// False while the threads have enough to do. The caller then makes the entry itself.
  bool has_room();
  /// `contents` gives the data without holes, and is used at once.
  void add(NewEntry entry, const NewEntry::Contents& contents);
  void settle_all();

 private:
  struct Batch {
    std::vector<NewEntry> entries;
    std::vector<std::uint8_t> data;
    std::size_t folders = 0;
    std::exception_ptr failure;
  };
  using Batches = std::list<Batch>;

  void hand_over();
  void settle_done();
  void work();
  /// Makes the batch that has waited longest.
  void make_next(std::unique_lock<std::mutex>& lock);

  Settle settle_;
  Batches spare_;  ///< the first is being filled
  std::size_t unsettled_ = 0;

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_done_;
  Batches waiting_;
  Batches done_;
  bool is_ending_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace arc::tar
