#include "tar/write_behind.hpp"

#include <algorithm>
#include <utility>

namespace arc::tar {
namespace {

constexpr std::size_t bytes_in_batch = std::size_t{1} << 20;

void fill(std::vector<WriteBehind::File>& files) {
  for (WriteBehind::File& file : files) {
    std::packaged_task<std::string()> task([&] {
      return file.draft->complete([&](const EntryWriter::Take& take) {
        if (!file.contents.empty()) take(0, file.contents);
      });
    });
    file.outcome = task.get_future();
    task();
  }
}

}  // namespace

void WriteBehind::add(File file) {
  Batch& batch = filling();
  batch.bytes += file.contents.size();
  batch.files.push_back(std::move(file));
  if (batch.files.size() == files_in_batch || batch.bytes >= bytes_in_batch) turn();
}

bool WriteBehind::holds(const std::string& path) const {
  return std::ranges::any_of(batches_, [&](const Batch& batch) {
    return std::ranges::find(batch.files, path, &File::path) != batch.files.end();
  });
}

void WriteBehind::settle_all() {
  turn();
  turn();
}

/// Starts the batch that was being filled, and settles the other.
void WriteBehind::turn() {
  if (Batch& full = filling(); !full.files.empty()) {
    // Where no thread can be had, the batch is written when it is waited for.
    full.work = std::async(std::launch::async | std::launch::deferred, fill, std::ref(full.files));
  }
  filling_ = 1 - filling_;
  Batch& earlier = filling();
  if (earlier.work.valid()) earlier.work.get();
  earlier.bytes = 0;
  for (File& file : std::exchange(earlier.files, {})) settle_(file);
}

}  // namespace arc::tar
