#include "write/swap.hpp"

#include "storage/names.hpp"
#include "write/chunk_files.hpp"

namespace arc::detail {
namespace {

void write_swap_marker(const std::string& name) {
  const auto marker = create_object(swap_marker_name(name), {.overwrite = true});
  marker->write(bytes_of(
      "arc is replacing an archive. The new one is whole. Its files that still have -arc-new in\n"
      "their names belong in place of those without, and any with a higher number are old.\n"));
  marker->commit();
}

void move_into_place(const std::string& name, Succession found) {
  const ChunkSet unmoved(std::move(found.successor));
  if (!unmoved.chunks.empty()) {
    ChunkSet(std::move(found.present)).remove_chunks_from(unmoved.chunks.rbegin()->first + 1);
  }
  for (const auto& [chunk, file] : unmoved.chunks) move_object(file, chunk_file_name(name, chunk));
  remove_object(swap_marker_name(name));
}

void move_or_explain(const std::string& name, Succession found) {
  try {
    move_into_place(name, std::move(found));
  } catch (const Error& error) {
    throw Error(error.code(), error.what(),
                "the new archive is whole, and arc reads it as " + name +
                    ", but some of its files are still called " + successor_name(name) +
                    ".*; Destination::resume or Destination::overwrite moves them first",
                {}, error.system_error());
  }
}

}  // namespace

void swap_in_successor(const std::string& name, std::uint64_t chunks) {
  const ChunkSet old(list_archive(name));
  if (!old.lookalikes.empty() && *old.lookalikes.begin() < chunks) {
    throw in_the_way(chunk_file_name(name, *old.lookalikes.begin()));
  }
  write_swap_marker(name);
  // With no lock, a writer that began before the marker was there takes the successor for litter.
  Succession found = list_succession(name);
  if (ChunkSet(found.successor).chunks.size() != chunks) {
    remove_object(swap_marker_name(name));
    throw another_writer(successor_name(name), "some of its files are gone");
  }
  if (found.present.whole) remove_object(name);
  move_or_explain(name, std::move(found));
}

void finish_swap(const std::string& name) {
  move_or_explain(name, list_succession(name));
}

}  // namespace arc::detail
