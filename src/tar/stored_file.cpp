#include "tar/stored_file.hpp"

#include <algorithm>

namespace arc::tar {
namespace {

/// Readers hold a file's map in memory. Past so many extents, its holes are stored as zeros.
constexpr std::size_t most_stored_extents = std::size_t{1} << 19;
/// A failed read is tried again in such pieces, so that a bad sector costs no more than itself.
constexpr std::size_t rescue_size = 4096;

}  // namespace

StoredFile::StoredFile(Examined& entry, FileWatch& watch)
    : file_(std::move(entry.file.value())),
      status_(entry.status),
      path_(entry.path),
      watch_(watch) {
  if (status_.may_have_holes()) {
    find_extents();
  } else {
    extents_.push_back({0, status_.size});
  }
  for (const Range& extent : extents_) unread_ += extent.length;
  has_holes_ = unread_ != status_.size;
  if (unread_ == 0) check_unchanged();
  ++watch_.open;
}

// GNU tar reads each extent in whole blocks.
void StoredFile::find_extents() {
  for (std::uint64_t end = 0; end < status_.size;) {
    const auto data = file_.data_from(end);
    if (!data || data->offset >= status_.size) return;
    const std::uint64_t start = data->offset / block_size * block_size;
    end = extents_.size() + 1 == most_stored_extents
              ? status_.size
              : std::min(padded(data->offset + data->length), status_.size);
    extents_.push_back({start, end - start});
  }
}

void StoredFile::read_at(std::uint64_t offset, MutableBytes out) {
  std::size_t step = out.size();
  for (std::size_t done = 0; done < out.size();) {
    const std::size_t size = step == rescue_size ? step - (offset + done) % step : step;
    const MutableBytes part = out.subspan(done, std::min(size, out.size() - done));
    std::size_t count = 0;
    try {
      count = file_.read_at(offset + done, part);
      if (count < part.size()) spoil("became shorter while it was read, so its copy ends in zeros");
    } catch (const os::TreeError& error) {
      if (std::exchange(step, rescue_size) != rescue_size) continue;
      spoil(std::string("is stored with zeros for what is lost: ") + error.what());
    }
    std::ranges::fill(part.subspan(count), 0);
    done += part.size();
  }
  if ((unread_ -= out.size()) == 0) check_unchanged();
}

void StoredFile::check_unchanged() {
  try {
    if (!has_same_contents(status_, file_.status())) spoil(changed_while_read);
  } catch (const os::TreeError& error) {
    spoil(std::string("may have changed: ") + error.what());
  }
}

void StoredFile::spoil(std::string_view words) {
  if (!is_spoiled_.exchange(true)) watch_.spoil(path_, words);
}

}  // namespace arc::tar
