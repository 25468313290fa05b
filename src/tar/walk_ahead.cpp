#include "tar/walk_ahead.hpp"

#include <algorithm>

namespace arc::tar {
namespace {

/// A file up to this size costs less to copy than to keep open.
constexpr std::uint64_t small_file_size = 8192;

void open_or_look(Examined& entry) {
  const bool was_listed_as_file = entry.status.kind == os::FileKind::regular;
  if (!was_listed_as_file) entry.status = entry.parent->status_of(entry.leaf);
  if (entry.status.kind != os::FileKind::regular) return;
  try {
    entry.status = entry.file.emplace(entry.parent->open_file(entry.leaf)).status();
  } catch (const os::TreeError&) {
    entry.status = entry.parent->status_of(entry.leaf);
    if (entry.status.kind == os::FileKind::regular) throw;
  }
  // Other kinds may be mounted over a file.
  if (entry.status.kind == os::FileKind::symlink) entry.complaint = was_replaced;
}

bool has_a_hole(const Examined& entry) {
  if (!entry.status.may_have_holes()) return false;
  const auto data = entry.file.value().data_from(0);
  return !data || data->offset != 0 || data->length < entry.status.size;
}

// A file in /sys claims a page and holds less, which is no change.
void read_small_file(Examined& entry) {
  std::string& contents = entry.contents;
  contents.resize(static_cast<std::size_t>(entry.status.size));
  const os::Node& file = entry.file.value();
  contents.resize(
      file.read_at(0, {reinterpret_cast<std::uint8_t*>(contents.data()), contents.size()}));
  if (!has_same_contents(entry.status, file.status())) entry.complaint = changed_while_read;
  entry.status.size = contents.size();
}

void examine_entry(Examined& entry) {
  std::string_view outcome = "is left out";
  bool stays_open = false;
  entry.step = Sighting::Step::skip;
  try {
    open_or_look(entry);
    const os::NodeStatus& status = entry.status;
    if (status.kind == os::FileKind::regular) {
      stays_open = status.size > small_file_size || has_a_hole(entry);
      if (!stays_open) read_small_file(entry);
    } else if (status.kind == os::FileKind::symlink) {
      entry.contents = entry.parent->link_text_of(entry.leaf);
    } else if (status.kind == os::FileKind::folder) {
      entry.complaint = was_replaced;
    }
    entry.step = Sighting::Step::store;
    outcome = "is stored without its attributes";
    entry.attributes =
        entry.file ? entry.file->attributes() : entry.parent->attributes_of(entry.leaf, entry.path);
  } catch (const os::TreeError& error) {
    entry.complain(outcome, error);
  }
  entry.parent.reset();
  if (!stays_open) entry.file.reset();
}

}  // namespace

WalkAhead::WalkAhead(Walk walk, std::size_t reach)
    : walk_(std::move(walk)),
      batch_size_(std::clamp<std::size_t>(reach / 8, 1, 32)),
      most_batches_(std::max<std::size_t>(reach / batch_size_, 2) - 1) {}

Examined* WalkAhead::next() {
  while (next_taken_ == taken_.size()) {
    taken_.clear();
    next_taken_ = 0;
    Lock lock(mutex_);
    while (batches_.empty() || !batches_.front().is_ready) {
      if (batches_.empty() && has_ended_) return nullptr;
      work_or_wait(lock);
    }
    if (batches_.front().failure) std::rethrow_exception(batches_.front().failure);
    taken_ = std::move(batches_.front().entries);
    batches_.pop_front();
  }
  return &taken_[next_taken_++];
}

void WalkAhead::help() {
  Lock lock(mutex_);
  // One who would have to wait for the walk has frames to seal instead.
  while (may_add_batch() && !is_walking_) work_or_wait(lock);
}

void WalkAhead::work_or_wait(Lock& lock) {
  if (!may_add_batch() || is_walking_) return changed_.wait(lock);
  Batch& batch = batches_.emplace_back();
  const auto without_lock = [&](const auto& work) {
    lock.unlock();
    try {
      work();
    } catch (...) {
      batch.failure = std::current_exception();
    }
    lock.lock();
    changed_.notify_all();
  };

  is_walking_ = true;
  without_lock([&] {
    batch.entries.reserve(batch_size_);
    while (batch.entries.size() < batch_size_) {
      auto found = walk_.next();
      if (!found) break;
      batch.entries.push_back({std::move(*found)});
    }
  });
  is_walking_ = false;
  has_ended_ = batch.entries.size() < batch_size_;

  without_lock([&] {
    for (Examined& entry : batch.entries) {
      if (entry.step == Sighting::Step::examine) examine_entry(entry);
    }
  });
  batch.is_ready = true;
}

}  // namespace arc::tar
