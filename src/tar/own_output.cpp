#include "tar/own_output.hpp"

#include <algorithm>
#include <filesystem>

#include "storage/names.hpp"
#include "volume/lookalikes.hpp"

namespace arc::tar {
namespace {

std::optional<os::FileId> inherited_output(const std::string& name) {
  const auto number = name == "-" ? os::standard_output : os::inherited_number(name);
  if (!number) return std::nullopt;
  const os::Status status = os::File::inherited(*number).examine();
  return status.kind == os::FileKind::regular ? std::optional(status.id) : std::nullopt;
}

}  // namespace

OwnOutput::OwnOutput(const Destination& destination)
    : is_split_(destination.split), inherited_(inherited_output(destination.name)) {
  std::string name = destination.name;
  if (name == "-" || inherited_) return;
  const bool is_local = !detail::is_remote(name);
  std::error_code failure;
  if (is_local && !is_split_) {
    // An output is written through symlinks.
    const std::string real = std::filesystem::canonical(name, failure).string();
    if (!failure) name = real;
  }
  const auto [folder, leaf] = detail::split_path(name);
  leaf_ = leaf;
  const std::string successor = detail::successor_name(leaf);
  temporary_prefixes_ = {detail::temporary_prefix(detail::without_chunk_number(leaf)),
                         detail::temporary_prefix(successor)};
  helper_prefixes_ = {detail::lock_leaf(leaf), successor, detail::swap_marker_name(leaf),
                      leaf + "-arc-spare."};
  folder_path_ = folder;
  if (const os::Status status = os::examine(folder + "."); status && is_local) folder_ = status.id;
}

// A remote may be a local folder under another name, so temporary names count everywhere.
bool OwnOutput::has_name(const os::FileId& folder, const std::string& leaf) const {
  const auto starts_leaf = [&](const std::string& prefix) { return leaf.starts_with(prefix); };
  if (std::ranges::any_of(temporary_prefixes_, starts_leaf)) return true;
  if (!is_in(folder)) return false;
  if (leaf == leaf_ || std::ranges::any_of(helper_prefixes_, starts_leaf)) return true;
  const auto number = detail::chunk_number_in(leaf, leaf_);
  return number && is_chunk(leaf, *number);
}

// A file of the user's may only look like a chunk, as NAME.261225 does.
bool OwnOutput::is_chunk(const std::string& leaf, std::uint32_t number) const {
  try {
    if (os::Node::working_folder().status_of(folder_path_ + leaf).kind != os::FileKind::regular) {
      return false;
    }
    const auto file = detail::find_object(folder_path_ + leaf);
    return !file || detail::holds_chunk(*file, number).value_or(true);
  } catch (const Error& error) {
    return error.system_error() == ENOENT;
  }
}

}  // namespace arc::tar
