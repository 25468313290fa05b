#pragma once

#include <array>
#include <future>
#include <vector>

#include "tar/draft.hpp"

namespace arc::tar {

/// Has a second thread fill a batch of small files while the next batch is being created. All that
/// touches names stays on the caller's thread, and in order.
class WriteBehind {
 public:
  static constexpr std::size_t max_file_size = std::size_t{4} << 20;

  struct File {
    std::string path;
    std::string member_name;
    std::vector<std::uint8_t> contents;
    std::unique_ptr<Draft> draft;
    /// What `Draft::complete` gave or threw.
    std::future<std::string> outcome = {};
  };
  using Settle = std::function<void(File& file)>;

  explicit WriteBehind(Settle settle) : settle_(std::move(settle)) {}

  /// For the draft of the file that is added next.
  EntryWriter& next_writer() { return filling().writers[filling().files.size()]; }
  /// Earlier files may be settled meanwhile.
  void add(File file);
  bool holds(const std::string& path) const;
  void settle_all();

 private:
  static constexpr std::size_t files_in_batch = UnfinishedPath::most_at_once / 2;

  struct Batch {
    std::array<EntryWriter, files_in_batch> writers;
    std::vector<File> files;
    std::size_t bytes = 0;
    /// It is destroyed first, and that waits for it.
    std::future<void> work;
  };

  Batch& filling() { return batches_[filling_]; }
  void turn();

  Settle settle_;
  std::array<Batch, 2> batches_;
  std::size_t filling_ = 0;
};

}  // namespace arc::tar
