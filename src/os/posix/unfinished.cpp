#include "os/unfinished.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>

#include "arc/files.hpp"
#include "os/posix/descriptor.hpp"

namespace arc::os {

// A signal handler on any thread may walk the list at any moment. So there are no locks, and
// entries are used again but never freed.
struct UnfinishedEntry {
  enum class State { vacant, being_filled, listed, being_abandoned, abandoned };

  bool change(State from, State to) { return state.compare_exchange_strong(from, to); }

  std::atomic<State> state = State::being_filled;
  Abandonable* work = nullptr;
  pid_t process = 0;
  int directory = -1;
  int file = -1;
  std::array<char, 64> name{};
  UnfinishedEntry* next = nullptr;
};

namespace {

using EntryState = UnfinishedEntry::State;
static_assert(std::atomic<EntryState>::is_always_lock_free);

std::atomic<UnfinishedEntry*>& unfinished_entries() {
  static constinit std::atomic<UnfinishedEntry*> first = nullptr;
  return first;
}

UnfinishedEntry* claim_unfinished_entry() {
  for (UnfinishedEntry* entry = unfinished_entries(); entry != nullptr; entry = entry->next) {
    if (!entry->change(EntryState::vacant, EntryState::being_filled)) continue;
    entry->work = nullptr;
    return entry;
  }
  auto entry = std::make_unique<UnfinishedEntry>();
  while (!unfinished_entries().compare_exchange_weak(entry->next, entry.get())) {
  }
  return entry.release();
}

void flush_and_unlink(int directory, const char* name, int file) noexcept {
  // Closing a copy flushes the file, and leaves other threads their descriptor.
  if (const int copy = ::fcntl(file, F_DUPFD_CLOEXEC, 0); copy >= 0) ::close(copy);
  ::unlinkat(directory, name, 0);
}

}  // namespace

void remove_open_file(const File& folder, const std::string& leaf, const File& file) noexcept {
  flush_and_unlink(number_of(folder), leaf.c_str(), number_of(file));
}

Unfinished::Unfinished(const File& folder, const std::string& leaf, const File& file)
    : entry_(claim_unfinished_entry()) {
  entry_->process = 0;
  entry_->directory = number_of(folder);
  entry_->file = number_of(file);
  entry_->name = {};
  leaf.copy(entry_->name.data(), entry_->name.size() - 1);
  entry_->state = EntryState::listed;
}

Unfinished::Unfinished(long process) : entry_(claim_unfinished_entry()) {
  entry_->process = static_cast<pid_t>(process);
  entry_->state = EntryState::listed;
}

Unfinished::~Unfinished() {
  entry_->change(EntryState::listed, EntryState::vacant);
}

UnfinishedWork::UnfinishedWork(Abandonable& work) : entry_(claim_unfinished_entry()) {
  entry_->work = &work;
  entry_->state = EntryState::listed;
}

UnfinishedWork::~UnfinishedWork() {
  if (entry_->change(EntryState::listed, EntryState::vacant)) return;
  while (entry_->state == EntryState::being_abandoned) std::this_thread::yield();
}

}  // namespace arc::os

void arc::abandon_unfinished_work() noexcept {
  using os::EntryState;
  const int interrupted_errno = errno;
  for (auto* entry = os::unfinished_entries().load(); entry != nullptr; entry = entry->next) {
    if (!entry->change(EntryState::listed, EntryState::being_abandoned)) continue;
    if (entry->work != nullptr) {
      entry->work->abandon();
    } else if (entry->process > 0) {
      ::kill(entry->process, SIGTERM);
    } else {
      os::flush_and_unlink(entry->directory, entry->name.data(), entry->file);
    }
    entry->state = EntryState::abandoned;
  }
  errno = interrupted_errno;
}
