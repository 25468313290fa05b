#pragma once

#include <atomic>
#include <mutex>

#include "tar/indexer.hpp"

namespace arc::tar {

/// Gives the bytes of a source as they are, and indexes them on the way. A tar that stops inside
/// a member does not end: `read` throws.
class WatchedInput final : public Source, RandomAccess {
 public:
  WatchedInput(std::unique_ptr<Source> input, std::function<void(const std::string&)> warn)
      : input_(std::move(input)), indexer_(std::move(warn)) {}

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override { input_->cancel(); }
  RandomAccess* random_access() override;

  /// Call once, after the input has ended.
  void write_index_to(Sink& sink);

 private:
  void skip(std::uint64_t count) override;
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override;
  std::uint64_t size() const override { return file_->size(); }
  std::uint64_t position() const override { return file_->position(); }
  std::string name() const override { return file_->name(); }
  bool is_stored_at(const std::string& path) const override { return file_->is_stored_at(path); }
  bool has_changed() const override { return file_->has_changed(); }
  /// Watches these bytes, after the headers of any that were missed before them.
  void watch_at(std::uint64_t offset, Bytes bytes) const;

  std::unique_ptr<Source> input_;
  RandomAccess* file_ = input_->random_access();
  /// The offset after all that was read or skipped.
  std::atomic<std::uint64_t> passed_ = file_ != nullptr ? file_->position() : 0;
  mutable std::mutex mutex_;
  mutable std::uint64_t watched_ = passed_;
  mutable Indexer indexer_;
};

}  // namespace arc::tar
