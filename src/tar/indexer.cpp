#include "tar/indexer.hpp"

#include <algorithm>

#include "base/options.hpp"

namespace arc::tar {
namespace {

constexpr const char* check_the_producer = "check the program that wrote it";

}  // namespace

Indexer::Indexer(std::function<void(const std::string&)> warn) : warn_(std::move(warn)) {}

void Indexer::watch(Bytes bytes) noexcept {
  watch(Piece{bytes.size(), bytes});
}

void Indexer::watch(std::uint64_t count, const RandomSource& source,
                    std::uint64_t offset) noexcept {
  watch(Piece{count, {}, &source, offset});
}

void Indexer::watch(const Piece& piece) {
  piece_ = piece;
  size_ += piece.size;
  advance(false);
  piece_ = {};
}

void Indexer::finish() {
  advance(true);
  if (!is_cut_) return;
  throw Error(Code::truncated,
              "the tar is cut short at offset " + std::to_string(size_) + ", inside a member",
              std::string("no archive was sealed; ") + check_the_producer + ", or leave out " +
                  option::encrypt_tar + " to store a piece of a tar");
}

void Indexer::write_to(Sink& sink) {
  sink.write(bytes_of(encoder_.magic()));
  const bool is_well_formed = spool_.write_to(sink);
  if (const auto& failure = spool_.failure()) {
    stop_as_partial(failure->what(), "next time set TMPDIR to a folder with room");
  }
  if (is_well_formed) sink.write(bytes_of(IndexEncoder::end_record(ending_)));
  if (lacks_end_mark_) {
    throw Error(Code::truncated, "the tar has no end mark, so it may have been cut short",
                check_the_producer + (", or leave out " + option::encrypt_tar));
  }
}

Bytes Indexer::from(std::uint64_t offset, std::uint64_t wanted) {
  if (offset >= size_) return {};
  const std::uint64_t start = size_ - piece_.size;
  const auto count = static_cast<std::size_t>(
      std::min({wanted, (offset < start ? start : size_) - offset, std::uint64_t{65536}}));
  if (offset < start) {
    return Bytes(carried_).last(static_cast<std::size_t>(start - offset)).first(count);
  }
  if (piece_.source == nullptr) {
    return piece_.bytes.subspan(static_cast<std::size_t>(offset - start), count);
  }
  fetched_.resize(count);
  if (piece_.source->read_at(piece_.source_offset + offset - start, fetched_) != count) {
    throw Error(Code::io, "the input has shrunk");
  }
  return fetched_;
}

void Indexer::advance(bool at_end) {
  try {
    do {
      while (stage_ == Stage::members && (at_end || size_ >= due_size_) && take_member(at_end)) {
      }
    } while (stage_ == Stage::zeros && take_zeros());
    carry_the_rest();
  } catch (const std::exception& error) {
    stop_as_partial(error.what(), "the members after that are found more slowly");
  }
}

bool Indexer::take_member(bool at_end) {
  const Found found = parser_.parse(next_);
  const auto place = [&] { return " at offset " + std::to_string(next_); };
  if (found == Found::member) {
    spool_.append(encoder_.record_of(parser_.header().member));
    has_members_ = true;
    next_ = parser_.header().member.end;
    due_size_ = next_ + block_size;
  } else if (found == Found::end_mark) {
    next_ = parser_.position();
    stage_ = Stage::zeros;
  } else if (found == Found::too_long) {
    stop_as_partial("the member" + place() + " has a name of more than 65535 bytes",
                    "the members after it are found more slowly");
  } else if (found != Found::nonsense && !at_end) {
    // Doubling keeps the work linear, however small the pieces of a long header are.
    due_size_ = size_ + (size_ - next_);
  } else if (has_members_ && next_ == after_zeros_ && !parser_.has_begun_header()) {
    stop(
        IndexEnding::more_follows,
        "other data follows the tar's end, and is not indexed; the archive holds all of the input");
  } else if (found != Found::nonsense && ends_inside_member(found)) {
    stage_ = Stage::done;
    is_cut_ = true;
  } else if (!has_members_) {
    stop_as_no_tar();
  } else if (found == Found::nonsense) {
    stop_as_partial("the tar goes wrong" + place() + " (" + parser_.complaint() + ")",
                    check_the_producer);
  } else {
    stage_ = Stage::done;
    ending_ = IndexEnding::partial;
    lacks_end_mark_ = true;
  }
  return found == Found::member;
}

bool Indexer::ends_inside_member(Found found) {
  if (found == Found::nothing) return next_ > size_;
  // A whole block has passed for a header. Less may be of the end mark, or of no tar at all.
  if (size_ - next_ >= block_size) return true;
  std::string rest;
  while (next_ + rest.size() < size_) {
    const Bytes bytes = from(next_ + rest.size(), block_size);
    rest.append(bytes.begin(), bytes.end());
  }
  constexpr std::size_t magic_offset = 257;
  return has_members_ ? !is_zeros(bytes_of(rest))
                      : rest.find("ustar", magic_offset) == magic_offset;
}

bool Indexer::take_zeros() {
  const auto more = first_other_than_zero(*this, next_);
  // The zeros of an unfinished block may be the start of a header.
  next_ = more.value_or(size_ / block_size * block_size);
  if (!has_members_ && next_ > max_empty_tar_size) {
    stop_as_no_tar();
    return false;
  }
  if (!more) return false;
  stage_ = Stage::members;
  after_zeros_ = next_;
  due_size_ = next_ + block_size;
  return true;
}

void Indexer::carry_the_rest() {
  const std::uint64_t first = stage_ == Stage::done ? size_ : std::min(next_, size_);
  std::uint64_t offset = std::max(first, size_ - piece_.size);
  carried_.erase(carried_.begin(), carried_.end() - static_cast<std::ptrdiff_t>(offset - first));
  while (offset < size_) {
    const Bytes fresh = from(offset, size_ - offset);
    carried_.insert(carried_.end(), fresh.begin(), fresh.end());
    offset += fresh.size();
  }
}

void Indexer::stop_as_no_tar() {
  const std::string program(next_ == 0 ? compressor_of(parser_.block()) : "");
  stop(IndexEnding::no_tar,
       program.empty()
           ? "the input is not a tar, so the index is empty; the archive holds all of the input, "
             "and needs no index for ranges or 'arc mount'"
           : "the input is compressed with " + program +
                 ", so the index is empty; the archive holds all of the input, but next time give "
                 "arc the plain tar, with " +
                 option::compression);
}

void Indexer::stop_as_partial(const std::string& cause, const std::string& advice) {
  stop(IndexEnding::partial,
       "the index is partial: " + cause + "; the archive holds all of the input; " + advice);
}

void Indexer::stop(IndexEnding ending, const std::string& warning) {
  stage_ = Stage::done;
  ending_ = ending;
  warn_(warning);
}

}  // namespace arc::tar
