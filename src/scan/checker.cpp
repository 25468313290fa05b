#include "scan/checker.hpp"

#include "volume/window.hpp"

namespace arc::detail {
namespace {

void read_records(Batch& batch) {
  Record& first = batch.records.front();
  const MutableBytes all(first.bytes.data(), first.bytes.size() * batch.records.size());
  std::vector<Range> unreadable;
  const std::size_t count = read_around_faults(*batch.unread, first.at.offset, all, unreadable);
  // The file has shrunk, and the buffer's old contents must not pass for its own.
  std::fill(all.begin() + static_cast<std::ptrdiff_t>(count), all.end(), 0);
  for (Record& record : batch.records) {
    record.clues.unreadable = overlaps_any(unreadable, record.stored());
  }
  batch.unread.reset();
}

}  // namespace

void Checker::check(Batch& batch) {
  if (batch.unread) read_records(batch);
  for (Record& record : batch.records) {
    if (record.kind == Record::Kind::unchecked) check_crc(record);
  }
  if (!authenticates()) return;

  std::vector<Record*> same_keys;
  for (Record& record : batch.records) {
    if (!record.is_data()) continue;
    if (!batch.keys || !batch.keys->serves(record.prefix)) {
      if (batch.keys) open(same_keys, *batch.keys);
      same_keys.clear();
      batch.keys.emplace(*key_, parameters_, record.prefix);
    }
    same_keys.push_back(&record);
  }
  if (batch.keys) open(same_keys, *batch.keys);
}

void Checker::check_crc(Record& record) const {
  record.mended = record.clues.unreadable;
  const bool sound = frame_crc_matches(record.bytes) ? accept_frame(record, parameters_)
                                                     : mender_ && mender_->mend(record);
  if (!sound) record.reject();
}

void Checker::open(std::span<Record* const> frames, const ChunkKeys& keys) {
  if (frames.empty()) return;
  // Parity needs the ciphertext until the group ends. Otherwise the plaintext takes its place.
  std::shared_ptr<Buffer> apart;
  if (depth_ == Depth::plaintext && parameters_.has_parity()) {
    const bool usual = frames.size() == frames_per_batch(parameters_);
    apart = usual ? plaintexts_.borrow() : std::make_shared<Buffer>();
    apart->reserve(frames.size() * parameters_.frame_size);
  }
  std::vector<OpenedFrame::Task> tasks;
  for (const Record* frame : frames) {
    OpenedFrame::Task task{frame->bytes};
    if (apart) {
      task = {frame->bytes, apart->data() + tasks.size() * parameters_.frame_size, apart};
    } else if (depth_ == Depth::plaintext) {
      task = {frame->bytes, frame->view().text().data(), frame->memory};
    }
    tasks.push_back(std::move(task));
  }
  auto opened = OpenedFrame::open(parameters_, keys, tasks);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i]->opened = std::move(opened[i]);
    if (frames[i]->opened) continue;
    frames[i]->clues.forged = true;
    frames[i]->reject();
  }
}

}  // namespace arc::detail
