#include "repair/updater.hpp"

#include "arc/error.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"
#include "crypto/crc64.hpp"
#include "volume/window.hpp"

namespace arc::detail {
namespace {

Error changed_meanwhile(const std::string& name) {
  return {Code::io, name + " is not what was read from it: it was replaced or changed meanwhile",
          "run the command again, on the archive's own name, when nothing else is writing it"};
}

}  // namespace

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
    file_.emplace(volumes_.parts()[part].name, File::Access::update);
  } catch (const Error& error) {
    throw Error(error.code(), error.what(), alternative_, {}, error.system_error());
  }
  // The name may lead elsewhere by now, or the reading have begun in the middle of a descriptor.
  const auto read = std::dynamic_pointer_cast<const File>(volumes_.open(part));
  if (read && read->is(*file_)) return *file_;
  file_.reset();
  throw changed_meanwhile(volumes_.parts()[part].name);
}

void Updater::patch(Location at, Bytes bytes, std::optional<std::uint64_t> old_crc) {
  File& file = open(at.part);
  ByteVector old(bytes.size());
  std::vector<Range> unreadable;
  old.resize(read_around_faults(file, at.offset, old, unreadable));
  if (old_crc && crc64(old) != old_crc) throw changed_meanwhile(file.name());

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
