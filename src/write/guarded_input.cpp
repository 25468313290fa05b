#include "write/guarded_input.hpp"

#include <charconv>

#include "arc/info.hpp"
#include "arc/reader.hpp"
#include "base/memory_io.hpp"
#include "base/sizes.hpp"
#include "volume/header_search.hpp"
#include "write/destination.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t tar_block = 512;

bool has_only_zeros(Bytes bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](std::uint8_t byte) { return byte == 0; });
}

/// As `git archive` writes before the members, if there are any.
bool is_global_tar_header(Bytes block) {
  return block[156] == 'g' && same_bytes(block.subspan(257, 5), bytes_of("ustar"));
}

bool is_tar_of_folders(Bytes tar) {
  while (tar.size() >= 2 * tar_block && same_bytes(tar.subspan(257, 5), bytes_of("ustar"))) {
    if (tar[156] != '5' && tar[156] != 'x' && tar[156] != 'L') return false;
    const auto* const digits = reinterpret_cast<const char*>(&tar[124]);
    std::uint64_t size = 0;
    std::from_chars(digits, digits + 11, size, 8);
    tar = tar.subspan(at_most((1 + divide_up(size, tar_block)) * tar_block, tar.size()));
  }
  return !tar.empty() && has_only_zeros(tar);
}

/// What cannot be shown to be empty has data, unless it is no archive at all.
bool would_lose_data(const Destination& destination, const Keys& keys, const Context& context,
                     bool folders_are_data) {
  const std::string& name = destination.name;
  if (!(destination.overwrite || destination.resume) || is_stream_output(name)) return false;
  try {
    if (!search_any_headers(Volumes({name}), Reach::near_ends, [](auto&&) { return true; })) {
      return false;
    }
  } catch (const Error& error) {
    const bool is_hidden = destination.write_only && error.system_error() == EACCES;
    return error.system_error() != ENOENT && !is_hidden;
  }
  try {
    const Archive old(name);
    if (info(old).plaintext_size == 0) return false;
    ByteVector start;
    VectorSink sink(start);
    Reader(old, keys, {0, EmptinessTest::limit}, {.threads = 1, .kdf_budget = context.kdf_budget})
        .read_to(sink);
    if (start.size() == EmptinessTest::limit) return true;
    EmptinessTest test;
    test.write(start);
    return !test.is_empty() && (folders_are_data || !is_tar_of_folders(start));
  } catch (const Error& error) {
    return error.system_error() != ENOENT;
  }
}

}  // namespace

void EmptinessTest::write(Bytes bytes) {
  size_ += bytes.size();
  if (size_ >= limit) return;
  const std::size_t count = std::min(bytes.size(), 2 * tar_block - start_.size());
  append(start_, bytes.first(count));
  has_data_after_start_ = has_data_after_start_ || !has_only_zeros(bytes.subspan(count));
}

bool EmptinessTest::is_empty() const {
  if (size_ == 0) return true;
  const bool has_size_of_tar = size_ >= 2 * tar_block && size_ < limit && size_ % tar_block == 0;
  return has_size_of_tar && !has_data_after_start_ &&
         (has_only_zeros(start_) || is_global_tar_header(start_));
}

GuardedInput::GuardedInput(Source& input, const Destination& destination, const Keys& keys,
                           const Context& context)
    : input_(input),
      file_(input.random_access()),
      tree_(dynamic_cast<GatheringSource*>(&input)),
      start_(file_ != nullptr ? file_->position() : 0),
      destination_(destination),
      keys_(keys),
      context_(context) {}

std::size_t GuardedInput::read(MutableBytes out) {
  const std::size_t count = input_.read(out);
  if (file_ == nullptr) seen_.write(out.first(count));
  if (count == 0 && !out.empty() && !has_ended_) {
    refuse_to_replace_with_nothing();
    has_ended_ = true;
  }
  return count;
}

GatheringSource::Fetch GuardedInput::take_unread(std::vector<MutableBytes> places) {
  return tree_ != nullptr ? tree_->take_unread(std::move(places)) : nullptr;
}

std::uint64_t GuardedInput::estimate_size() {
  if (file_ != nullptr) return file_->size();
  return tree_ != nullptr ? tree_->estimate_size() : 0;
}

std::uint64_t GuardedInput::spoiled_files() const {
  return tree_ != nullptr ? tree_->spoiled_files() : 0;
}

bool GuardedInput::has_only_folders() const {
  return tree_ != nullptr && tree_->has_only_folders();
}

void GuardedInput::refuse_to_replace_with_nothing() {
  // That is what a disk that was not mounted leaves.
  if (tree_ != nullptr) {
    if (!has_only_folders() || !would_lose_data(destination_, keys_, context_, false)) return;
    throw Error(Code::usage, "the input has no files, so it does not replace " + destination_.name,
                "check that its disk is mounted, and what is excluded; if it is meant to be empty, "
                "remove the old archive first");
  }
  // A file's bytes need not pass through `read`.
  if (file_ != nullptr) {
    const std::uint64_t size = file_->position() - start_;
    if (size >= EmptinessTest::limit) return;
    ByteVector bytes(static_cast<std::size_t>(size));
    seen_.write(Bytes(bytes).first(file_->read_at(start_, bytes)));
  }
  if (!seen_.is_empty() || !would_lose_data(destination_, keys_, context_, true)) return;
  throw Error(Code::usage,
              std::string("the input is ") +
                  (seen_.size() == 0 ? "empty" : "a tar with no members") +
                  ", so it does not replace " + destination_.name,
              "check the program that made the input; if it is meant to be empty, remove the old "
              "archive first");
}

WriteOptions GuardedInput::listening_to(WriteOptions options) {
  if (!options.index) return options;
  options.index = [this, index = options.index](Sink& sink) {
    try {
      index(sink);
    } catch (const Error& error) {
      if (error.code() == Code::truncated) cut_ = error;
      throw;
    }
  };
  return options;
}

std::optional<Error> GuardedInput::objection(const Receipt& receipt) const {
  return cut_ ? cut_ : receipt.failure;
}

}  // namespace arc::detail
