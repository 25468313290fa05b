#include "format/annex.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view summary_type = "data";
constexpr std::string_view index_type = "indx";
constexpr std::string_view tags_type = "tags";
constexpr std::string_view signature_type = "sign";
constexpr std::size_t record_type_size = 4;
constexpr std::size_t record_heading_size = record_type_size + 4;
constexpr std::size_t summary_size = summary_record_size - record_heading_size;
constexpr std::size_t index_record_size = MiB;
constexpr std::size_t most_signature_size = 64 * KiB;

}  // namespace

AnnexEncoder::AnnexEncoder(Sink& annex, const DataSummary& summary) : annex_(annex) {
  ByteArray<summary_size> contents{};
  store_big_endian(summary.chunks, contents.data());
  store_big_endian(summary.size, &contents[8]);
  copy_bytes(summary.last_nonce, &contents[16]);
  put_record(summary_type, contents);
}

void AnnexEncoder::write(Bytes index) {
  while (!index.empty()) {
    const std::size_t count = std::min(index.size(), index_record_size - index_.size());
    append(index_, index.first(count));
    index = index.subspan(count);
    if (index_.size() < index_record_size) break;
    put_record(index_type, index_);
    index_.clear();
  }
}

void AnnexEncoder::end_index() {
  if (!index_.empty()) put_record(index_type, index_);
  index_.clear();
}

void AnnexEncoder::begin_tags(std::uint32_t size) {
  put_heading(tags_type, size);
}

void AnnexEncoder::add_signature(Bytes sshsig) {
  put_record(signature_type, sshsig);
}

void AnnexEncoder::put(Bytes bytes) {
  digest_.add(bytes);
  annex_.write(bytes);
}

void AnnexEncoder::put_heading(std::string_view type, std::uint32_t size) {
  ByteArray<record_heading_size> heading{};
  copy_bytes(bytes_of(type), heading.data());
  store_big_endian(size, &heading[record_type_size]);
  put(heading);
}

void AnnexEncoder::put_record(std::string_view type, Bytes contents) {
  put_heading(type, static_cast<std::uint32_t>(contents.size()));
  put(contents);
}

void AnnexParser::write(Bytes annex) {
  while (!annex.empty() && state_ != State::malformed) {
    const std::size_t wanted = left_ != 0 ? left_ : record_heading_size - held_.size();
    const Bytes piece = annex.first(std::min(annex.size(), wanted));
    annex = annex.subspan(piece.size());
    if (left_ != 0) {
      take_contents(piece);
    } else {
      append(held_, piece);
      if (held_.size() == record_heading_size) begin_record();
    }
  }
}

void AnnexParser::begin_record() {
  const std::string_view type = text_of(held_).substr(0, record_type_size);
  left_ = load_big_endian<std::uint32_t>(&held_[record_type_size]);
  if (state_ == State::signature || (type == summary_type) != (state_ == State::start)) {
    state_ = State::malformed;
  } else if (type == summary_type) {
    state_ = left_ == summary_size ? State::summary : State::malformed;
  } else if (type == signature_type) {
    state_ = left_ != 0 && left_ <= most_signature_size ? State::signature : State::malformed;
  } else if (type == tags_type) {
    state_ = left_ != 0 && left_ % tag_size == 0 ? State::tags : State::malformed;
    ++tag_records_;
  } else if (type == index_type) {
    state_ = lists_tags() ? State::malformed : State::index;
  } else {
    state_ = State::unknown;
  }
  if (listeners_.wants_digest && state_ != State::signature) digest_.add(held_);
  held_.clear();
}

void AnnexParser::take_contents(Bytes piece) {
  left_ -= piece.size();
  if (state_ == State::signature) return append(signature_, piece);
  if (listeners_.wants_digest) digest_.add(piece);
  if (state_ == State::index && listeners_.index != nullptr) listeners_.index->write(piece);
  if (state_ == State::tags && listeners_.tags) listeners_.tags(tag_records_ - 1, piece);
  if (state_ != State::summary) return;
  append(held_, piece);
  if (left_ != 0) return;
  DataSummary& summary = summary_.emplace();
  summary.chunks = load_big_endian<std::uint64_t>(held_.data());
  summary.size = load_big_endian<std::uint64_t>(&held_[8]);
  copy_bytes(Bytes(held_).subspan(16), summary.last_nonce.data());
  held_.clear();
}

}  // namespace arc::detail
