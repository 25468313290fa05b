#include "scan/intact_batch.hpp"

namespace arc::detail {

bool open_if_intact(Batch& batch, const Parameters& parameters, const FileKey& key,
                    FrameOpener& opener, bool hands_over) {
  std::vector<Record>& records = batch.records;
  std::vector<MutableBytes> stored;
  for (const Record& record : records) {
    if (record.kind != Record::Kind::unchecked || record.clues.unreadable ||
        record.memory != records.front().memory) {
      return false;
    }
    const auto prefix = parse_prefix(record.bytes, parameters);
    if (!prefix || prefix->parity) return false;
    if (stored.empty() && !(batch.keys && batch.keys->serves(*prefix))) {
      batch.keys.emplace(key, parameters, *prefix);
    }
    stored.push_back(record.bytes);
  }
  if (stored.empty()) return false;

  std::shared_ptr<Buffer> memory;
  if (hands_over) {
    for (Record& record : records) memory = std::move(record.memory);
  }
  FrameOpener::Frames opened = opener.open_intact(*batch.keys, stored, memory);
  for (std::size_t i = 0; i < records.size(); ++i) {
    Record& record = records[i];
    if (opened.empty()) {
      if (hands_over) record.memory = memory;
      continue;
    }
    record.kind = Record::Kind::frame;
    record.opened = std::move(opened[i]);
    record.prefix = record.opened->prefix();
    if (hands_over) record.forget_bytes();
  }
  return !opened.empty();
}

}  // namespace arc::detail
