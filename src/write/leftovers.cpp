#include "write/leftovers.hpp"

#include <utility>

#include "base/options.hpp"
#include "io/file.hpp"
#include "read/extraction.hpp"
#include "scan/locator.hpp"
#include "volume/first_frame.hpp"
#include "volume/header_search.hpp"

namespace arc::detail {
namespace {

/// Takes what a gate salvages, and compares all of it but the holes.
class SalvagedComparison final : public Sink {
 public:
  SalvagedComparison(const Gate& gate, InputComparison& input)
      : gate_(gate), input_(input), offset_(gate.rest().offset) {}

  bool has_compared() const { return has_compared_; }

  void write(Bytes bytes) override {
    const std::uint64_t start = std::exchange(offset_, offset_ + bytes.size());
    if (!gate_.holes().empty() && start < end_of(gate_.holes().back())) return;
    input_.pass_to(start);
    input_.write(bytes);
    has_compared_ = true;
  }

 private:
  const Gate& gate_;
  InputComparison& input_;
  std::uint64_t offset_;
  bool has_compared_ = false;
};

}  // namespace

Error not_the_input(const std::string& name, const std::string& how, std::uint64_t offset) {
  return {Code::usage,
          "the input has changed since " + name + " was begun: it " + how + " at offset " +
              std::to_string(offset),
          "nothing was written; to start again, use " + option::overwrite + " in place of " +
              option::resume,
          offset};
}

Error unfinished_rekey(const std::string& name) {
  return {Code::usage, "a rekey of " + name + " did not finish",
          "nothing was written; run that rekey again first"};
}

Bytes InputComparison::take(std::size_t count) {
  const MutableBytes room = buffer_.reserve(count).first(count);
  return room.first(read_fully(input_, room));
}

void InputComparison::write(Bytes stored) {
  const Bytes fresh = take(stored.size());
  if (!same_bytes(fresh, stored)) {
    const auto parting = std::mismatch(fresh.begin(), fresh.end(), stored.begin()).first;
    throw not_the_input(name_, parting == fresh.end() ? "ends" : "differs",
                        offset_ + (parting - fresh.begin()));
  }
  if (copy_ != nullptr) copy_->write(fresh);
  offset_ += fresh.size();
}

void InputComparison::pass_to(std::uint64_t offset) {
  while (offset_ < offset) {
    const Bytes fresh = take(at_most(offset - offset_, MiB));
    if (fresh.empty()) throw not_the_input(name_, "ends", offset_);
    if (copy_ != nullptr) copy_->write(fresh);
    offset_ += fresh.size();
  }
}

void InputComparison::require_end() {
  if (!take(1).empty()) throw not_the_input(name_, "goes on", offset_);
}

Leftovers::Leftovers(ReadSession& session, std::uint64_t first) : session_(session) {
  const std::vector<Part>& parts = session.volumes().parts();
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].chunk >= first && parts[part].size != 0) examine(part);
  }
}

void Leftovers::examine(std::size_t part) {
  Volumes& volumes = session_.volumes();
  const Parameters& p = session_.parameters();
  const Part& file = volumes.parts()[part];
  const std::uint32_t chunk = file.chunk.value();
  std::optional<ArchiveId> owner;
  search_headers(Volumes(*volumes.open(part)), Reach::ends, [&](const HeaderCopy& copy) {
    if (owner.value_or(p.id) == p.id) owner = copy.header.parameters.id;
    if (copy.header.generation > session_.copy().header.generation &&
        session_.is_other_generation(copy.bytes)) {
      throw unfinished_rekey(volumes.name());
    }
    return false;
  });
  const auto frame = first_frame_in(volumes, part, {0, file.size}, owner);
  const auto prefix = frame ? parse_prefix(frame->prefix, p) : std::nullopt;
  if (!owner && frame) owner = frame->id;
  hold_frames_ = hold_frames_ || file.size > p.header_size;
  if (owner != p.id || (prefix && prefix->chunk != chunk)) {
    if (!stranger_) stranger_ = file.name;
    return;
  }
  const bool is_annex = prefix && prefix->annex;
  if (!is_annex) data_chunks_.push_back(chunk);
  if (is_annex || show_end_) {
    show_end_ = true;
    return;
  }
  const Locator locator(volumes, p);
  auto last = locator.chunk_end(chunk, {part, 0});
  if (!last) {
    if (const auto seen = locator.last_at_or_before({chunk, Range::to_end})) last = seen->prefix;
  }
  show_end_ = last && last->ends_content();
}

bool Leftovers::compare_with(InputComparison& input, unsigned threads) const {
  const Parameters& p = session_.parameters();
  bool has_compared = false;
  for (const std::uint64_t chunk : data_chunks_) {
    const std::uint64_t start = std::max(input.offset(), chunk * p.chunk_size);
    const std::uint64_t end = (chunk + 1) * p.chunk_size;
    if (start >= end) continue;
    Gate gate(session_.unlocked(), range_between(start, end), Gate::Holes::fill);
    SalvagedComparison comparison(gate, input);
    gate.deliver_to(comparison);
    Extraction(session_, Locator(session_.volumes(), p).scope_of_chunk(chunk), gate,
               {.whole_scope = true, .salvage = true}, threads)
        .run();
    has_compared = has_compared || comparison.has_compared();
    if (const auto size = gate.size()) {
      input.pass_to(*size);
      input.require_end();
    }
  }
  return has_compared;
}

}  // namespace arc::detail
