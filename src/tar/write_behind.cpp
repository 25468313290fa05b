#include "tar/write_behind.hpp"

#include <system_error>

namespace arc::tar {
namespace {

constexpr std::size_t batches_per_thread = 3;
constexpr std::size_t entries_in_batch = 128;
constexpr std::size_t bytes_in_batch = std::size_t{512} << 10;
/// Each may have a draft folder too.
constexpr std::size_t folders_in_batch = WriteBehind::handles_per_thread / batches_per_thread / 2;

}  // namespace

WriteBehind::WriteBehind(std::size_t threads, Settle settle) : settle_(std::move(settle)) {
  try {
    while (threads_.size() < threads) threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    // Fewer threads do the same work.
  }
}

WriteBehind::~WriteBehind() {
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool WriteBehind::has_room() {
  const std::size_t most = batches_per_thread * threads_.size();
  if (unsettled_ != 0 && unsettled_ == most) settle_done();
  return unsettled_ < most;
}

void WriteBehind::add(NewEntry entry, const NewEntry::Contents& contents) {
  Batch& batch = spare_.empty() ? spare_.emplace_back() : spare_.front();
  const std::size_t start = batch.data.size();
  try {
    contents([&](std::uint64_t /*offset*/, Bytes bytes) {
      batch.data.insert(batch.data.end(), bytes.begin(), bytes.end());
    });
  } catch (...) {
    batch.data.resize(start);
    throw;
  }
  if (batch.entries.empty() || batch.entries.back().folder != entry.folder) ++batch.folders;
  entry.node->is_pending = true;
  batch.entries.push_back(std::move(entry));
  if (batch.entries.size() == entries_in_batch || batch.data.size() >= bytes_in_batch ||
      batch.folders == folders_in_batch) {
    hand_over();
    has_work_.notify_one();
    settle_done();
  }
}

void WriteBehind::hand_over() {
  if (spare_.empty() || spare_.front().entries.empty()) return;
  const std::lock_guard lock(mutex_);
  waiting_.splice(waiting_.end(), spare_, spare_.begin());
  ++unsettled_;
}

void WriteBehind::settle_all() {
  hand_over();
  {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) make_next(lock);
    has_done_.wait(lock, [&] { return done_.size() == unsettled_; });
  }
  settle_done();
}

void WriteBehind::settle_done() {
  Batches done;
  {
    const std::lock_guard lock(mutex_);
    done.swap(done_);
  }
  unsettled_ -= done.size();
  for (Batch& batch : done) {
    if (batch.failure) std::rethrow_exception(batch.failure);
    for (NewEntry& entry : batch.entries) settle_(entry);
    batch.entries.clear();
    batch.data.clear();
    batch.folders = 0;
  }
  spare_.splice(spare_.end(), done);
}

void WriteBehind::work() {
  for (std::unique_lock lock(mutex_);;) {
    has_work_.wait(lock, [&] { return is_ending_ || !waiting_.empty(); });
    if (is_ending_) return;
    make_next(lock);
    has_done_.notify_one();
  }
}

void WriteBehind::make_next(std::unique_lock<std::mutex>& lock) {
  Batches own;
  own.splice(own.end(), waiting_, waiting_.begin());
  lock.unlock();
  Batch& batch = own.front();
  try {
    Bytes rest = batch.data;
    for (NewEntry& entry : batch.entries) {
      const auto size =
          static_cast<std::size_t>(entry.member.kind == Kind::file ? entry.member.size : 0);
      entry.make([&](const NewEntry::Take& take) { take(0, rest.first(size)); });
      rest = rest.subspan(size);
    }
  } catch (...) {
    batch.failure = std::current_exception();
  }
  lock.lock();
  done_.splice(done_.end(), own);
}

}  // namespace arc::tar
