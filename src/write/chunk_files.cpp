#include "write/chunk_files.hpp"

#include <utility>

#include "volume/header_search.hpp"
#include "volume/lookalikes.hpp"

namespace arc::detail {
namespace {

template <class Action>
void blaming_other_writers(const std::string& name, Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.system_error() != EEXIST) throw;
    throw another_writer(name, error.what());
  }
}

}  // namespace

ChunkSet::ChunkSet(Listing listing)
    : Listing(std::move(listing)), lookalikes(find_lookalikes(chunks, InDoubt::lookalike)) {
  for (const std::uint32_t number : lookalikes) chunks.erase(number);
}

void ChunkSet::remove_chunks_from(std::uint64_t first) {
  while (!chunks.empty() && chunks.rbegin()->first >= first) {
    remove_object(chunks.rbegin()->second.name);
    chunks.erase(std::prev(chunks.end()));
  }
}

ChunkFiles::ChunkFiles(std::string name, ChunkSet existing, bool write_only)
    : name_(std::move(name)), existing_(std::move(existing)), write_only_(write_only) {}

void ChunkFiles::start_at(std::uint64_t first) {
  next_ = first;
  open_next_file();
}

void ChunkFiles::open_next_file() {
  const std::string file = chunk_file_name(name_, next_);
  const auto number = static_cast<std::uint32_t>(next_);
  if (existing_.lookalikes.contains(number)) throw in_the_way(file);
  upload_ = create_object(file, {existing_.chunks.contains(number)},
                          write_only_ ? Naming::at_once : Naming::when_whole_and_free);
  opening_.clear();
}

void ChunkFiles::write(Bytes bytes) {
  if (!upload_) blaming_other_writers(name_, [&] { open_next_file(); });
  const std::size_t wanted = max_header_size + prefix_size - opening_.size();
  append(opening_, bytes.first(std::min(wanted, bytes.size())));
  upload_->write(bytes);
}

void ChunkFiles::end_chunk() {
  blaming_other_writers(name_, [&] { std::exchange(upload_, nullptr)->commit(); });
  existing_.remove_chunks_from(++next_);
}

// Each chunk names the nonce of the one before it, so the last vouches for them all.
void ChunkFiles::require_own_set(const std::string& name) const {
  if (opening_.empty()) return;
  const auto header_size = static_cast<std::size_t>(declared_header_size(opening_).value());
  const Parameters layout = parse_header(Bytes(opening_).first(header_size)).parameters;
  Nonce due = parse_prefix(Bytes(opening_).subspan(header_size), layout).value().nonce;

  const ChunkSet found(list_archive(name));
  if (found.whole) throw another_writer(name, "there is now a file of that very name");
  if (found.chunks.size() != next_ || found.chunks.rbegin()->first != next_ - 1) {
    throw another_writer(name,
                         "its files are not the " + std::to_string(next_) + " that it should have");
  }
  for (auto file = found.chunks.rbegin(); file != found.chunks.rend(); ++file) {
    const auto prefix = early_prefix(*open_object(file->second), layout, 0);
    if (!prefix || prefix->nonce != due) {
      throw another_writer(name, file->second.name + " has been replaced");
    }
    due = prefix->link;
  }
}

Error another_writer(const std::string& name, const std::string& evidence) {
  return {Code::io, "another writer has been at " + name + ": " + evidence,
          "this archive is not whole; let one job at a time write a name, and run this one again"};
}

Error in_the_way(const std::string& lookalike) {
  return {Code::usage, lookalike + " is not a chunk, and has the name that one needs",
          "move it away, and go on with Destination::resume"};
}

}  // namespace arc::detail
