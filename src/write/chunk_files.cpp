#include "write/chunk_files.hpp"

#include <utility>

#include "arc/error.hpp"
#include "base/access.hpp"
#include "volume/lookalikes.hpp"

namespace arc::detail {

ChunkSet::ChunkSet(const std::string& name)
    : Listing(list_archive(name)), lookalikes(find_lookalikes(chunks, InDoubt::lookalike)) {
  for (const std::uint32_t number : lookalikes) chunks.erase(number);
}

ChunkFiles::ChunkFiles(std::string name, std::uint64_t first, const ChunkSet& existing)
    : name_(std::move(name)), next_(first), lookalikes_(existing.lookalikes) {
  if (existing.whole) stale_.push_back(existing.whole->name);
  for (const auto& [chunk, object] : existing.chunks) {
    if (chunk > first) stale_.push_back(object.name);
  }
  const bool replaces = existing.chunks.contains(static_cast<std::uint32_t>(first));
  upload_ = create_object(chunk_file_name(name_, first), {replaces});
}

void ChunkFiles::write(Bytes bytes) {
  const bool may_replace = !lookalikes_.contains(static_cast<std::uint32_t>(next_));
  if (!upload_) upload_ = create_object(chunk_file_name(name_, next_), {may_replace});
  upload_->write(bytes);
}

void ChunkFiles::end_chunk() {
  std::exchange(upload_, nullptr)->commit();
  ++next_;
  for (const std::string& name : std::exchange(stale_, {})) remove_object(name);
}

void refuse_to_replace_input(const Source& input, const std::string& name) {
  const auto* file = dynamic_cast<const InputFile*>(&input);
  if (file == nullptr || name == "-" || is_remote(name) || !Access::file(*file).is(name)) return;
  throw Error(Code::usage, name + " is the input, so it cannot be the output",
              "choose another name");
}

}  // namespace arc::detail
