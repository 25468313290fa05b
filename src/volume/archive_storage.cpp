#include "volume/archive_storage.hpp"

#include "arc/error.hpp"
#include "storage/names.hpp"
#include "storage/storage.hpp"
#include "volume/first_frame.hpp"
#include "volume/lookalikes.hpp"

namespace arc::detail {
namespace {

/// By its contents, since files get renamed. The name decides only if they are destroyed.
std::uint32_t first_chunk_of(const Volumes& volumes, std::size_t part, const Parameters& p) {
  const std::string& name = volumes.parts()[part].name;
  if (const auto header = header_at_start(volumes, part);
      header && !names_archive(header->bytes, p.id)) {
    throw Error(Code::damaged,
                name + " is a foreign chunk: it belongs to another archive than " + volumes.name(),
                "name only the chunk files of one archive");
  }
  if (const auto frame = first_frame_in(volumes, part, {0, 2 * max_group_bytes}, p.id)) {
    if (const auto prefix = parse_prefix(frame->prefix, p)) return prefix->chunk;
  }
  if (const auto named = chunk_number_in_name(name)) return *named;
  throw Error(Code::damaged, name + " holds no chunk of the archive in " + volumes.name(),
              "name only the chunk files of one archive");
}

}  // namespace

ArchiveStorage::ArchiveStorage(std::unique_ptr<Volumes> volumes, const OpenOptions& options)
    : volumes_(std::move(volumes)), signers_(options.signers) {
  if (options.expect) expected_ = parse_fingerprint(*options.expect);
  if (options.header) header_source_ = std::make_unique<Volumes>(std::vector{*options.header});
  if (volumes_->is_chunk_set()) leave_out_lookalikes();
  try {
    copy_ = header_source_ ? claim_of(*header_source_, options.search_everywhere).copy
                           : find_header(*volumes_, options.search_everywhere);
  } catch (const Error& error) {
    if (error.code() != Code::io || header_source_ || volumes_->parts().size() == 1) throw;
    throw Error(error.code(), error.what(), std::string(without_unreadable_chunk), {},
                error.system_error());
  }
  if (volumes_->parts().size() > 1 && !volumes_->is_chunk_set()) order_parts();
  if (volumes_->hides_chunk_set()) refuse_ambiguous_name();
}

void ArchiveStorage::leave_out_lookalikes() {
  std::map<std::uint32_t, Object> files;
  for (const Part& part : volumes_->parts()) files[part.chunk.value()] = {part.name, part.size};
  std::set<std::uint32_t> lookalikes;
  try {
    lookalikes = find_lookalikes(files, InDoubt::chunk);
  } catch (const Error&) {
    return;  // A file that cannot be read matters only to a reader who needs it.
  }
  volumes_->leave_out(lookalikes);
}

void ArchiveStorage::order_parts() {
  std::vector<std::uint32_t> chunks;
  for (std::size_t part = 0; part < volumes_->parts().size(); ++part) {
    chunks.push_back(first_chunk_of(*volumes_, part, parameters()));
  }
  volumes_->order_by(chunks);
  const std::vector<Part>& parts = volumes_->parts();
  const auto repeat = std::adjacent_find(
      parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.chunk == b.chunk; });
  if (repeat != parts.end()) {
    throw Error(Code::damaged,
                "chunk " + std::to_string(repeat->chunk.value_or(0)) + " is repeated: it is in " +
                    repeat->name + " and in " + std::next(repeat)->name,
                "name each chunk file once");
  }
}

// Joining the chunks into NAME is harmless. A stale NAME beside newer chunks would restore old
// data.
void ArchiveStorage::refuse_ambiguous_name() const {
  if (find_object(swap_marker_name(volumes_->name()))) return;  // the file has replaced the set
  const std::string first_chunk = chunk_file_name(volumes_->name(), 0);
  bool differs = false;
  search_headers(Volumes({first_chunk}), Reach::ends, [&](const HeaderCopy& other) {
    differs = other.header.parameters.id != parameters().id;
    return true;
  });
  if (!differs) return;
  throw Error(Code::usage, volumes_->name() + " and " + first_chunk + " are different archives",
              "rename one of them, or name the chunk files themselves");
}

}  // namespace arc::detail
