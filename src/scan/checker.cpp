#include "scan/checker.hpp"

#include "scan/intact_batch.hpp"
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
  if (depth_ == Depth::plaintext && !batch.records.empty()) {
    const bool hands_over = !parameters_.has_parity() || (forgets_ && batch.records[0].is_in_file);
    if (open_if_intact(batch, parameters_, *key_, opener_, hands_over)) return;
  }
  for (Record& record : batch.records) {
    if (record.kind == Record::Kind::unchecked) check_crc(record);
    if (!record.is_data() && may_forget(record)) record.forget_bytes();
  }
  if (authenticates()) open_all(batch);
  for (Record& record : batch.records) {
    if (may_forget(record)) record.forget_bytes();
  }
}

bool Checker::may_forget(const Record& record) const {
  return forgets_ && record.is_in_file && record.kind == Record::Kind::frame && !record.mended;
}

void Checker::open_all(Batch& batch) {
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

void Checker::check_crc(Record& record) {
  record.mended = record.clues.unreadable;
  const bool sound = frame_crc_matches(record.bytes) ? accept_frame(record, parameters_)
                                                     : mender_ && mender_->mend(record);
  if (!sound) record.reject();
  // It may be held for long, and must not keep its neighbours' memory from being used again.
  if (forgets_ && record.is_in_file && !may_forget(record)) lend_memory(record);
}

// Moves what bytes it has to memory that no other record shares.
void Checker::lend_memory(Record& frame) {
  std::shared_ptr<Buffer> memory = frames_.borrow();
  const MutableBytes bytes = memory->reserve(static_cast<std::size_t>(frame.size));
  copy_bytes(frame.bytes, bytes.data());
  frame.bytes = bytes;
  frame.memory = std::move(memory);
}

void Checker::open(std::span<Record* const> frames, const ChunkKeys& keys) {
  if (frames.empty()) return;
  std::vector<MutableBytes> stored;
  // Parity may need the ciphertext until the group ends. Otherwise its memory is handed over.
  const bool hands_over =
      depth_ == Depth::plaintext &&
      (!parameters_.has_parity() ||
       std::ranges::all_of(frames, [&](const Record* frame) { return may_forget(*frame); }));
  std::shared_ptr<Buffer> memory = hands_over ? frames.front()->memory : nullptr;
  for (Record* frame : frames) {
    stored.push_back(frame->bytes);
    if (memory && frame->memory == memory) frame->forget_bytes();
  }
  auto opened = depth_ == Depth::plaintext ? opener_.open(keys, stored, std::move(memory))
                                           : opener_.check(keys, stored);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    frames[i]->opened = std::move(opened[i]);
    if (frames[i]->opened) continue;
    frames[i]->clues.forged = true;
    frames[i]->reject();
  }
}

bool Checker::read_again(Record& frame, const Volumes& volumes) {
  if (!frame.bytes.empty()) return true;
  lend_memory(frame);
  std::vector<Range> unreadable;
  const std::size_t count =
      read_around_faults(*volumes.open(frame.at.part), frame.at.offset, frame.bytes, unreadable);
  std::ranges::fill(frame.bytes.subspan(count), 0);
  return frame_crc_matches(frame.bytes);
}

std::optional<OpenedFrame> Checker::open_again(Record frame, const Volumes& volumes,
                                               std::optional<ChunkKeys>& keys) {
  if (!frame.bytes.empty()) lend_memory(frame);
  if (!read_again(frame, volumes)) return std::nullopt;
  if (!keys || !keys->serves(frame.prefix)) keys.emplace(*key_, parameters_, frame.prefix);
  const std::span stored(&frame.bytes, 1);
  auto opened = depth_ == Depth::plaintext ? opener_.open(*keys, stored, std::move(frame.memory))
                                           : opener_.check(*keys, stored);
  if (opened[0] && opened[0]->prefix() != frame.prefix) return std::nullopt;
  return std::move(opened[0]);
}

}  // namespace arc::detail
