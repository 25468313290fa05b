#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace arc::detail {

/// Keeps the few values that were used last. Safe to share among threads.
template <class Key, class Value>
class RecentCache {
 public:
  using Pointer = std::shared_ptr<const Value>;

  explicit RecentCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null if it is not kept.
  Pointer find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const auto& entry) { return entry.first == key; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  Pointer add(const Key& key, Pointer value) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(key, value);
    if (entries_.size() > capacity_) entries_.pop_back();
    return value;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    entries_.clear();
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::list<std::pair<Key, Pointer>> entries_;
};

}  // namespace arc::detail
