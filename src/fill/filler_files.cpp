#include "fill/filler_files.hpp"

#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "fill/side_by_side.hpp"
#include "os/memory.hpp"
#include "os/tree.hpp"

namespace arc::detail {

// Half of the files that the process may open are left to the rest of it.
FillerFiles::FillerFiles(const FillSite& site, Coverage& coverage, Write write)
    : site_(site),
      coverage_(coverage),
      write_(write),
      most_open_(std::max<std::size_t>(2, at_most(os::handle_limit() / 2, 512))),
      request_(4 * MiB) {}

/// The first files stay open and are verified last, since a drive with less room than it claims
/// overwrites them.
bool FillerFiles::park_last() {
  if (files_.empty()) return false;
  std::shared_ptr<void> hold = os::hold_file(files_.back().file());
  if (!hold) return false;
  parked_.push_back(std::move(hold));
  if (verifying_) files_.back().verify();
  files_.pop_back();
  return true;
}

NoiseFile* FillerFiles::add_file() {
  if (files_.size() >= most_open_) park_last();
  os::File file = site_.scratch.nameless_file();
  if (file.failure() == std::errc::too_many_files_open) {
    if (!park_last()) throw system_failure("hold more files", EMFILE, "raise ulimit -n");
    most_open_ = files_.size() + 1;
    file = site_.scratch.nameless_file();
  }
  if (os::means_no_room(file.failure())) return nullptr;
  if (!file) throw system_failure("create a file in " + site_.space.path(), file.failure());
  return &files_.emplace_back(site_.run, &site_.space, std::move(file),
                              "the fill in " + site_.space.path());
}

NoiseFile::Stop FillerFiles::grow(NoiseFile& file, std::uint64_t length) {
  if (write_ == Write::everywhere) return file.pour(length);
  const NoiseFile::Stop stop = file.claim(length);
  file.sync();
  for (const Range part : coverage_.unwritten_parts(file.file())) file.overwrite(part);
  return stop;
}

std::uint64_t FillerFiles::settle_last() {
  NoiseFile& file = files_.back();
  file.sync();
  coverage_.add(file.file());
  const std::uint64_t size = file.written();
  if (size == 0) files_.pop_back();
  return size;
}

void FillerFiles::drain_side_by_side() {
  const std::size_t wanted = std::min(files_side_by_side(site_.run), most_open_ / 4 * 2);
  for (std::size_t count = 0; count < wanted; ++count) add_file();
  if (wanted < 4 || files_.size() != wanted) return;
  pour_side_by_side(site_.run, site_.space, files_);
  for (NoiseFile& file : files_) file.sync();
}

std::uint64_t FillerFiles::drain_once(bool exactly) {
  std::uint64_t gained = 0;
  while (NoiseFile* file = add_file()) {
    if (exactly || write_ == Write::where_unreached) {
      file->allocate_exactly(request_);
    } else if (site_.space.is(FilesystemFacts::Kind::ext)) {
      file->look_long();
    }
    const NoiseFile::Stop stop = grow(*file, Range::to_end);
    const std::uint64_t size = settle_last();
    gained += size;
    if (stop != NoiseFile::Stop::too_big || size == 0) break;
  }
  return gained;
}

void FillerFiles::drain(bool verify) {
  // A sync returns what was set aside for the worst case, so a disk is full only once two rounds
  // gain nothing. The limit is for btrfs, which goes on taking tiny files into its metadata.
  constexpr int most_rounds = 16;
  const bool maps_blocks =
      site_.space.is(FilesystemFacts::Kind::ext) || site_.space.is(FilesystemFacts::Kind::xfs);
  verifying_ = verify;
  if (site_.space.is(FilesystemFacts::Kind::memory)) drain_side_by_side();
  for (int round = 0, idle = 0; round < most_rounds && idle < 2; ++round) {
    idle = drain_once(maps_blocks && !files_.empty()) == 0 ? idle + 1 : 0;
    if (site_.run.allowance() == 0) break;
    site_.space.sync();
  }
  verifying_ = false;
  if (!verify) return;
  site_.run.begin_step("verifying");
  for (NoiseFile& file : files_) file.verify();
}

void FillerFiles::retake(std::size_t request) {
  request_ = request;
  drain();
}

void FillerFiles::take_crumbs(std::uint64_t amount) {
  // ext4 places a file of up to 16 blocks near its inode, and a longer one wherever the last went.
  const std::size_t block = at_most(site_.space.counts().block, MiB);
  const std::uint64_t crumb = 16 * std::uint64_t{block};
  most_open_ = 1;
  for (std::uint64_t taken = 0; taken < amount; taken += crumb) {
    NoiseFile* file = add_file();
    if (file == nullptr) return;
    file->allocate_exactly(block);
    grow(*file, crumb);
    if (settle_last() < crumb) return;
  }
}

bool FillerFiles::scatter_holes(std::uint64_t amount, std::uint64_t hole, unsigned round) {
  std::uint64_t held = 0;
  for (const NoiseFile& file : files_) held += file.end();
  const std::uint64_t period = std::max<std::uint64_t>(2, held / std::max(amount, hole));
  bool punched = false;
  // The count runs on from file to file, so that short files give their share.
  std::uint64_t skip = round % period;
  for (const NoiseFile& file : files_) {
    const std::uint64_t places = file.end() / hole;
    for (; skip < places; skip += period) {
      punched = !os::punch_hole(file.file(), {skip * hole, hole}) || punched;
      site_.run.show_progress();
    }
    skip -= places;
  }
  site_.space.sync();
  return punched;
}

bool FillerFiles::open_gap(std::uint64_t amount, double position) {
  constexpr std::size_t most_extents = 200'000;
  struct Held {
    std::uint64_t on_device;
    Range in_file;
    const os::File* file;
  };
  std::vector<Held> extents;
  std::uint64_t held = 0;
  for (const NoiseFile& file : files_) {
    visit_file_extents(file.file(), [&](const FileExtent& extent) {
      if (extents.size() == most_extents) return;
      const Range place = extent.on_device;
      extents.push_back({place.offset, {extent.in_file, place.length}, &file.file()});
      held += place.length;
    });
  }
  std::sort(extents.begin(), extents.end(),
            [](const Held& a, const Held& b) { return a.on_device < b.on_device; });
  const double slack = static_cast<double>(held - std::min(held, amount));
  std::uint64_t skip = static_cast<std::uint64_t>(slack * position) / MiB * MiB;
  bool punched = false;
  for (const Held& extent : extents) {
    const std::uint64_t skipped = std::min(skip, extent.in_file.length);
    const Range part{extent.in_file.offset + skipped,
                     std::min(amount, extent.in_file.length - skipped)};
    skip -= skipped;
    amount -= part.length;
    if (part.length != 0) punched = !os::punch_hole(*extent.file, part) || punched;
  }
  site_.space.sync();
  return punched;
}

void FillerFiles::cut(std::uint64_t amount) {
  const std::uint64_t block = site_.space.counts().block;
  const auto shorter = [](const NoiseFile& a, const NoiseFile& b) { return a.end() < b.end(); };
  const auto file = std::max_element(files_.begin(), files_.end(), shorter);
  if (file == files_.end()) return;
  file->cut((file->end() - std::min(amount, file->end())) / block * block);
  site_.space.sync();
}

void FillerFiles::release() {
  close_side_by_side(site_.run, std::exchange(files_, {}));
  parked_.clear();
  site_.space.sync();
}

}  // namespace arc::detail
