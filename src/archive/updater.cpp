#include "archive/updater.hpp"

#include "arc/error.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"
#include "scan/window.hpp"

namespace arc::detail {

Updater::Updater(const Volumes& volumes, const std::string& alternative)
    : volumes_(volumes), alternative_(alternative) {
  if (!volumes.has_local_paths()) {
    throw Error(Code::usage, volumes.name() + " cannot be changed in place", alternative);
  }
  open(0);
  lock_.emplace(volumes.parts().front().name, File::Access::update);
  lock_->lock();
}

File& Updater::open(std::size_t part) {
  if (file_ && part == part_) return *file_;
  sync();
  part_ = part;
  try {
    return file_.emplace(volumes_.parts()[part].name, File::Access::update);
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), alternative_, {}, error.system_error());
  }
}

void Updater::patch(Location at, Bytes bytes) {
  File& file = open(at.part);
  ByteVector old(bytes.size());
  std::vector<Range> unreadable;
  old.resize(read_around_faults(file, at.offset, old, unreadable));

  constexpr std::size_t sector = 4 * KiB;
  std::size_t run = 0;
  const auto flush = [&](std::size_t end) {
    if (run == end) return;
    unsynced_ = true;
    file.write_at(at.offset + run, bytes.subspan(run, end - run));
  };
  for (std::size_t begin = 0, size = 0; begin < bytes.size(); begin += size) {
    size = at_most(sector - (at.offset + begin) % sector, bytes.size() - begin);
    const bool is_right = begin + size <= old.size() &&
                          same_bytes(Bytes(old).subspan(begin, size), bytes.subspan(begin, size)) &&
                          !overlaps_any(unreadable, {at.offset + begin, size});
    if (!is_right) continue;
    flush(begin);
    run = begin + size;
  }
  flush(bytes.size());
}

void Updater::sync() {
  if (file_ && unsynced_) file_->sync();
  unsynced_ = false;
}

}  // namespace arc::detail
