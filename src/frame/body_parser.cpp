#include "frame/body_parser.hpp"

#include <utility>

#include "os/search.hpp"

namespace arc::detail {

std::string describe_malformed(std::uint64_t chunk) {
  return "the compressed data of chunk " + std::to_string(chunk) +
         " is malformed, though authentic";
}

bool Block::decompress(Codec& codec) {
  if (compressed_.empty()) return true;
  memory_ = maker_->texts_.borrow();
  const MutableBytes text = memory_->reserve(static_cast<std::size_t>(range_.length));
  if (codec.decompress(compressed_, text)) text_ = text;
  return !text_.empty();
}

void BodyParser::feed(const Prefix& prefix, Bytes text) {
  if (prefix.length == 0) return listener_.on_block({this, {0, 0}, true});
  start_at(prefix);
  while (!text.empty()) {
    switch (state_) {
      case State::searching:
        text = search(text);
        break;
      case State::label:
        text = collect(text, label_size);
        if (held_.size() == label_size) read_label();
        break;
      case State::block:
        text = read_block(text);
        break;
      case State::table:
        text = collect(text, remaining_);
        if (held_.size() == remaining_) read_table();
        break;
      case State::after_table:
        malformed();
        break;
    }
  }
  if (prefix.ends_chunk()) end_chunk(prefix);
}

void BodyParser::start_at(const Prefix& prefix) {
  const bool same_chunk = keys_ && keys_->serves(prefix);
  if (!same_chunk) {
    keys_.emplace(key_, parameters_, prefix);
    chunk_ = prefix.chunk;
    labels_.clear();
  }
  if (!same_chunk || prefix.frame != next_frame_) {
    after_gap_ = prefix.frame != 0;
    state_ = after_gap_ ? State::searching : State::label;
    held_.clear();
  }
  next_frame_ = prefix.frame + 1;
}

Bytes BodyParser::search(Bytes text) {
  constexpr std::size_t through_marker = marker_offset + marker_size;
  const std::size_t carried = held_.size();
  append(held_, text);
  const Bytes candidates = Bytes(held_).subspan(std::min(marker_offset, held_.size()));
  if (const auto start = os::find_bytes(candidates, marker())) {
    held_.resize(*start + through_marker);
    held_.erase(held_.begin(), held_.end() - through_marker);
    state_ = State::label;
    return text.subspan(*start + through_marker - carried);
  }
  const auto kept = static_cast<std::ptrdiff_t>(std::min(held_.size(), through_marker - 1));
  held_.erase(held_.begin(), held_.end() - kept);
  return {};
}

Bytes BodyParser::collect(Bytes text, std::size_t size) {
  const std::size_t count = std::min(text.size(), size - held_.size());
  append(held_, text.first(count));
  return text.subspan(count);
}

void BodyParser::read_label() {
  const Parameters& p = parameters_;
  if (const auto size = table_size_from_start(held_, p)) {
    remaining_ = *size;
    state_ = State::table;
    if (held_.size() == remaining_) read_table();
    return;
  }
  const auto label = parse_label(held_, marker(), p);
  const std::uint32_t due = labels_.empty() ? 0 : labels_.back().number + 1;
  const bool after_short = !labels_.empty() && labels_.back().plaintext_size < p.block_size;
  if (!label || after_short || label->number < due || (label->number > due && !after_gap_)) {
    return malformed();
  }
  labels_.push_back(*label);
  after_gap_ = false;
  held_.clear();
  const std::uint64_t offset = chunk_ * p.chunk_size + std::uint64_t{label->number} * p.block_size;
  block_ = {this, {offset, label->plaintext_size}, false};
  block_is_wanted_ = listener_.wants(block_.range_);
  remaining_ = label->compressed_size;
  if (block_is_wanted_) block_.compressed_.reserve(remaining_);
  state_ = State::block;
}

Bytes BodyParser::read_block(Bytes text) {
  const std::size_t count = std::min(text.size(), remaining_);
  if (block_is_wanted_) append(block_.compressed_, text.first(count));
  remaining_ -= count;
  if (remaining_ == 0) {
    state_ = State::label;
    listener_.on_block(std::exchange(block_, {this, {}, false}));
  }
  return text.subspan(count);
}

void BodyParser::read_table() {
  const auto table = parse_table(held_, marker(), parameters_);
  if (!table) return malformed();
  const std::uint64_t block_size = parameters_.block_size;
  const auto agrees = [&](const Label& label) {
    return label.number < table->compressed_sizes.size() &&
           label.compressed_size == table->compressed_sizes[label.number] &&
           label.plaintext_size ==
               std::min(block_size, table->plaintext_size - label.number * block_size);
  };
  const bool is_due = after_gap_ || (!labels_.empty() &&
                                     labels_.back().number + 1 == table->compressed_sizes.size());
  if (!is_due || !std::all_of(labels_.begin(), labels_.end(), agrees)) return malformed();
  table_ = *table;
  held_.clear();
  state_ = State::after_table;
}

void BodyParser::end_chunk(const Prefix& prefix) {
  if (state_ == State::searching) return;
  if (state_ != State::after_table ||
      (!prefix.ends_content() && table_.plaintext_size != parameters_.chunk_size)) {
    return malformed();
  }
  listener_.on_table(table_);
  const std::uint64_t end = chunk_ * parameters_.chunk_size + table_.plaintext_size;
  if (prefix.ends_content()) listener_.on_block({this, {end, 0}, true});
}

void BodyParser::malformed() {
  state_ = State::searching;
  after_gap_ = true;
  held_.clear();
  listener_.on_malformed(chunk_);
}

}  // namespace arc::detail
