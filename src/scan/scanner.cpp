#include "scan/scanner.hpp"

#include "arc/error.hpp"
#include "format/header.hpp"
#include "os/search.hpp"

namespace arc::detail {
namespace {

/// Whether `bytes` is `whole` or its start, or goes on from it.
bool agrees_with(Bytes bytes, Bytes whole) {
  const std::size_t common = std::min(bytes.size(), whole.size());
  return same_bytes(bytes.first(common), whole.first(common));
}

}  // namespace

std::uint64_t claimed_size(Bytes garbage, const Parameters& parameters) {
  const Bytes start = garbage.first(std::min(garbage.size(), prefix_size));
  if (const auto prefix = parse_prefix(start, parameters)) return stored_size(*prefix, parameters);
  const Bytes solid = start.first(length_before_nuls(start));
  if (solid.empty()) return 0;
  if (agrees_with(solid, bytes_of(header_marker))) return parameters.header_size;
  return agrees_with(solid, parameters.id) ? prefix_size : 0;
}

Scanner::Scanner(Volumes& volumes, const Parameters& parameters, const Region& region,
                 const Mender* mender, std::size_t batch_frames)
    : volumes_(volumes),
      parameters_(parameters),
      region_(region),
      mender_(mender),
      batch_frames_(batch_frames),
      at_(region.begin) {}

bool Scanner::next(Batch& batch) {
  batch.records.clear();
  batch.unread.reset();
  if (ended_) return false;
  if (!window_) open_part();
  if (window_->peek(at_.offset, prefix_size).empty()) {
    end_part(batch);
  } else if (!take_run(batch)) {
    take_irregular(batch);
  }
  return true;
}

void Scanner::cancel() noexcept {
  const std::lock_guard lock(window_mutex_);
  cancelled_ = true;
  if (window_) window_->cancel();
}

void Scanner::open_part() {
  const std::lock_guard lock(window_mutex_);
  if (cancelled_) throw Error(Code::io, "reading was cancelled");
  if (volumes_.seekable()) {
    const bool stops_here = region_.stop && region_.stop->part == at_.part;
    const std::uint64_t end = stops_here ? region_.stop->offset : Range::to_end;
    window_.emplace(volumes_.open_to_scan(at_.part),
                    range_between(at_.offset, std::max(end, at_.offset)));
  } else {
    window_.emplace(volumes_.claim_stream());
  }
  anchor_ = at_.offset;
  searched_to_ = {};
}

void Scanner::end_part(Batch& batch) {
  Record& end = batch.records.emplace_back();
  end.at = at_;
  end.kind = Record::Kind::part_end;
  if (at_.part == region_.last_part.value_or(volumes_.parts().size() - 1)) {
    end.kind = Record::Kind::last_part_end;
  }
  if (region_.stop && region_.stop->part == at_.part) end.kind = Record::Kind::stop;
  ended_ = end.kind != Record::Kind::part_end;
  at_ = {at_.part + 1, 0};
  const std::lock_guard lock(window_mutex_);
  window_.reset();
}

void Scanner::move_to(std::uint64_t offset) {
  passed_ += offset - at_.offset;
  at_.offset = offset;
  window_->move_to(offset);
}

// If the prefix after `count` frames is the one that belongs there, those in between are full and
// in place, or else damaged in place.
bool Scanner::run_continues(std::uint64_t offset, const Prefix& first, std::size_t count) {
  const Parameters& p = parameters_;
  ByteArray<prefix_size> bytes{};
  const std::size_t size = count * p.stride();
  const auto next = parse_prefix({bytes.data(), window_->glimpse(offset + size, bytes)}, p);
  return next && next->chunk == first.chunk && may_follow(first, *next, p) &&
         (next->frame < p.group_data) == (first.frame < p.group_data) &&
         stored_offset(*next, p) == stored_offset(first, p) + size;
}

bool Scanner::take_run(Batch& batch) {
  const Parameters& p = parameters_;
  const auto first = parse_prefix(window_->peek(at_.offset, prefix_size), p);
  if (!first || (first->ends_chunk() && !p.has_parity())) return false;
  std::size_t count = batch_frames_;
  if (!p.compressed() && !p.has_parity()) {
    count = at_most(last_of_full_chunk(p).frame - first->frame, count);
  }
  const auto buffer_for = [&](std::size_t frames) {
    // Mending keeps many frames back, and then short runs must not hold large buffers.
    const bool is_pooled = frames == batch_frames_ || mender_ == nullptr;
    auto buffer = is_pooled ? buffers_.borrow() : std::make_shared<Buffer>();
    buffer->reserve(frames * p.stride());
    return buffer;
  };

  std::shared_ptr<Buffer> memory;
  const bool fresh = window_->buffered() < p.stride();
  if (fresh && !window_->positional()) {
    // Straight into place, and back again in the rare case that the guess is wrong.
    memory = buffer_for(count);
    const MutableBytes place = memory->bytes().first(count * p.stride());
    const Bytes taken = place.first(window_->take(place));
    if (taken.size() < place.size() || !run_continues(at_.offset, *first, count)) {
      window_->put_back(taken);
      memory.reset();
    }
  }
  if (!memory) {
    while (count > 0 && !run_continues(at_.offset, *first, count)) --count;
    if (count == 0) return false;
    memory = buffer_for(count);
    batch.unread = fresh ? window_->positional() : nullptr;
    if (!batch.unread) copy_bytes(window_->peek(at_.offset, count * p.stride()), memory->data());
  }

  for (std::size_t i = 0; i < count; ++i) {
    Record& record = batch.records.emplace_back();
    record.kind = Record::Kind::unchecked;
    record.at = {at_.part, at_.offset + i * p.stride()};
    record.size = p.stride();
    record.bytes = memory->bytes().subspan(i * p.stride(), p.stride());
    record.memory = memory;
    record.is_in_file = window_->positional() != nullptr;
    record.clues.unreadable = !batch.unread && window_->was_unreadable(record.stored());
  }
  move_to(at_.offset + count * p.stride());
  anchor_ = at_.offset;
  return true;
}

// Headers, the last frames of chunks, and whatever is damaged or follows damage.
void Scanner::take_irregular(Batch& batch) {
  constexpr std::size_t search_step = 256 * KiB;
  saw_foreign_ = false;
  std::optional<Record> found = record_at(at_.offset);
  if (!found) {
    Record& garbage = batch.records.emplace_back();
    garbage.at = at_;
    garbage.claimed_size = claimed_size(window_->peek(at_.offset, prefix_size), parameters_);
    const std::uint64_t limit = at_.offset + window_->peek(at_.offset, search_step).size();
    std::uint64_t end = next_candidate(at_.offset + 1, limit);
    for (; end < limit; end = next_candidate(end + 1, limit)) {
      const auto prefix = parse_prefix(window_->peek(end, prefix_size), parameters_);
      if ((prefix && run_continues(end, *prefix, 1)) || (found = record_at(end))) break;
    }
    garbage.size = end - at_.offset;
    garbage.clues.foreign = saw_foreign_;
    garbage.clues.unreadable = window_->was_unreadable(garbage.stored());
    const Bytes bytes = window_->peek(at_.offset, static_cast<std::size_t>(garbage.size));
    garbage.solid_size = garbage.clues.unreadable ? garbage.size : length_before_nuls(bytes);
    if (mender_ && parameters_.has_parity()) {
      garbage.allocate(bytes.size());
      copy_bytes(bytes, garbage.bytes.data());
    }
    move_to(end);
  }
  if (found) {
    move_to(at_.offset + found->size);
    anchor_ = at_.offset;
    batch.records.push_back(std::move(*found));
  }
}

bool Scanner::can_afford(const Allowance& allowance) const {
  return allowance.spent <= 4 * passed_ + 64 * MiB;
}

bool Scanner::starts_record(std::uint64_t offset) {
  const Bytes start = window_->peek(offset, header_marker.size());
  return agrees_with(start, parameters_.id) || agrees_with(start, bytes_of(header_marker));
}

std::optional<Record> Scanner::copy_at(std::uint64_t offset, std::size_t size, Record::Kind kind) {
  const Bytes bytes = window_->peek(offset, size);
  if (bytes.size() < size) return std::nullopt;
  Record record;
  record.kind = kind;
  record.at = {at_.part, offset};
  record.allocate(size);
  copy_bytes(bytes, record.bytes.data());
  record.clues.unreadable = window_->was_unreadable(record.stored());
  record.mended = record.clues.unreadable;
  return record;
}

std::optional<Record> Scanner::record_at(std::uint64_t offset) {
  const Bytes start = window_->peek(offset, prefix_size);
  if (const auto prefix = parse_prefix(start, parameters_)) {
    const std::size_t size = stored_size(*prefix, parameters_);
    // A flood of false markers must not use up what the true frame after it needs.
    Allowance& allowance = starts_record(offset + size) ? likely_checks_ : unlikely_checks_;
    const Bytes bytes = window_->peek(offset, size);
    if (bytes.size() == size && can_afford(allowance)) {
      if (frame_crc_matches(bytes)) {
        auto record = copy_at(offset, size, Record::Kind::frame);
        if (record) record->prefix = *prefix;
        return record;
      }
      allowance.spent += size;
    }
  } else if (auto header = header_at(offset, start)) {
    return header;
  }
  return mender_ && can_afford(mending_) ? mended_at(offset) : std::nullopt;
}

std::optional<Record> Scanner::header_at(std::uint64_t offset, Bytes start) {
  const std::uint64_t declared = declared_header_size(start).value_or(0);
  if (!is_header_size(declared)) return std::nullopt;
  const auto size = static_cast<std::size_t>(declared);
  Allowance& allowance = offset == anchor_ ? likely_checks_ : unlikely_checks_;
  const Bytes bytes = window_->peek(offset, size);
  if (bytes.size() < size || !can_afford(allowance)) return std::nullopt;
  if (header_checksum_matches(bytes)) {
    if (size == parameters_.header_size && names_archive(bytes, parameters_.id)) {
      return copy_at(offset, size, Record::Kind::header);
    }
    saw_foreign_ = true;
  }
  allowance.spent += size;
  return std::nullopt;
}

std::optional<Record> Scanner::mended_at(std::uint64_t offset) {
  // Finding a flipped bit costs about as much as this many checks.
  constexpr std::size_t search_cost = 16;
  for (const auto& [kind, size] : mender_->shapes(window_->peek(offset, prefix_size))) {
    // If it has lost bytes, a twin could make it whole at the cost of the next frame's start.
    const Bytes id = parameters_.id;
    if (os::find_bytes(window_->peek(offset + 1, size + id.size() - 2), id)) continue;
    auto record = copy_at(offset, size, kind);
    if (!record) continue;
    if (mender_->mend(*record)) return record;
    mending_.spent += search_cost * size;
  }
  return std::nullopt;
}

std::uint64_t Scanner::next_candidate(std::uint64_t from, std::uint64_t limit) {
  const std::array<Bytes, 2> markers = {parameters_.id, bytes_of(header_marker)};
  std::uint64_t nearest = limit;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    std::uint64_t& at = searched_to_[i];
    at = std::max(at, from);
    if (at < limit) {
      const auto span = static_cast<std::size_t>(limit - at);
      at += os::find_bytes(window_->peek(at, span + markers[i].size() - 1), markers[i])
                .value_or(span);
    }
    nearest = std::min(nearest, at);
  }
  if (!mender_) return nearest;
  // A flipped bit may have hidden the marker of the next record in line.
  const std::uint64_t stride = parameters_.stride();
  for (const std::uint64_t base : {anchor_, anchor_ + parameters_.header_size}) {
    const std::uint64_t strides = from > base ? divide_up(from - base, stride) : 0;
    nearest = std::min(nearest, base + strides * stride);
  }
  return nearest;
}

}  // namespace arc::detail
