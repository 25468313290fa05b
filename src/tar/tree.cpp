#include "tar/tree.hpp"

#include <algorithm>

namespace arc::tar {
namespace {

std::string name_key(Tree::Id folder, std::string_view name) {
  return std::string(reinterpret_cast<const char*>(&folder), sizeof folder).append(name);
}

/// What Linux shows for an id that it cannot hold. Its low bits might be those of root.
std::uint32_t id_to_show(std::uint64_t id) {
  return id < UINT32_MAX ? static_cast<std::uint32_t>(id) : 65534;
}

/// Of the last part alone, which stays if the member is set aside.
std::size_t hash_of_name(std::string_view name) {
  return std::hash<std::string_view>()(name.substr(name.rfind('/') + 1));
}

void describe_node(Tree::Node& node, const Member& member, OwnerIds& owners) {
  node.kind = member.kind;
  // A restored symlink has no mode of its own.
  node.mode =
      static_cast<std::uint16_t>(member.kind == Kind::symlink ? 0777 : member.mode_with_acl());
  node.uid = id_to_show(owners.user_of(member));
  node.gid = id_to_show(owners.group_of(member));
  node.mtime = member.mtime;
  node.mtime_nanoseconds = member.mtime_nanoseconds;
  node.device_major = static_cast<std::uint32_t>(member.device_major);
  node.device_minor = static_cast<std::uint32_t>(member.device_minor);
  node.size = member.kind == Kind::file ? member.size : member.link.size();
  node.stored_size = member.kind == Kind::file ? member.end - member.data_offset : 0;
  node.offset = member.offset;
  node.data_offset = member.data_offset;
  node.name_hash = hash_of_name(member.name);
  node.link = member.link;
}

std::uint64_t end_in_file(const Tree::Extent& extent) {
  return extent.in_file.offset + extent.in_file.length;
}

}  // namespace

Tree::Tree(Plaintext& plaintext, const Defaults& defaults, FailureLog& log)
    : plaintext_(plaintext), defaults_(defaults) {
  new_node(root);
  Catalog(plaintext, log).visit_members([&](const Member& member) {
    if (member.globals != globals_.rbegin()->second) globals_[member.offset] = member.globals;
    if (const char* const cause = add(member)) {
      log.warn(member.name + " is left out: " + cause);
    }
  });
}

Tree::Tree(Plaintext& plaintext, const Defaults& defaults, const std::string& name)
    : plaintext_(plaintext), defaults_(defaults), is_raw_(true) {
  new_node(root);
  const Id file = new_node(root);
  nodes_[file].kind = Kind::file;
  nodes_[file].mode = 0400;
  nodes_[file].size = plaintext.size();
  stored_size_ = nodes_[file].stored_size = padded(nodes_[file].size);
  set_name(root, name, file);
}

const char* Tree::add(const Member& member) {
  const std::string path = path_of(member.name);
  if (member.kind == Kind::other) return "it continues a file from another volume of the tar";
  if (climbs(path)) return "its name has '..' in it";
  if (path.empty() && member.kind != Kind::folder) return "it has no name";
  if (member.kind == Kind::symlink && member.link.empty()) return "it is a symlink to nothing";
  const auto source = member.kind == Kind::hard_link ? find_path(path_of(member.link)) : root;
  if (!source || (member.kind == Kind::hard_link && nodes_[*source].kind == Kind::folder)) {
    return "it is a hard link, and the tar has no such file before it";
  }
  Id id = root;
  for (std::string_view rest = path; !rest.empty();) {
    const Id folder = id;
    const std::string_view name = take_until(rest, '/');
    if (name.size() > max_name_in_folder) return "a part of its name has more than 1024 bytes";
    const auto found = find(folder, name);
    if (found && nodes_[*found].kind == Kind::folder &&
        (!rest.empty() || member.kind == Kind::folder)) {
      id = *found;
    } else if (found && !rest.empty()) {
      return "what should be its folder is not one";
    } else if (found && !nodes_[*found].names.empty()) {
      return "a folder of that name is in the way, and is not empty";
    } else {
      id = rest.empty() && member.kind == Kind::hard_link ? *source : new_node(folder);
      set_name(folder, name, id);
    }
  }
  if (member.kind == Kind::hard_link) return nullptr;
  describe_node(nodes_[id], member, owners_);
  stored_size_ += nodes_[id].stored_size;
  return nullptr;
}

Tree::Id Tree::new_node(Id parent) {
  nodes_.push_back(
      {.uid = defaults_.uid, .gid = defaults_.gid, .parent = parent, .mtime = defaults_.mtime});
  return static_cast<Id>(nodes_.size() - 1);
}

void Tree::set_name(Id folder, std::string_view name, Id id) {
  if (std::max(names_.size(), nodes_.size() - 1) > max_names) {
    throw Error(Code::unsupported,
                "the tar has more than " + std::to_string(max_names) + " names to show",
                "'arc list' and 'arc extract' have no such limit");
  }
  const auto [entry, is_new] = names_.try_emplace(name_key(folder, name), id);
  if (is_new) {
    nodes_[folder].names.push_back(&*entry);
  } else {
    --nodes_[entry->second].links;
    entry->second = id;
  }
  ++nodes_[id].links;
}

std::optional<Tree::Id> Tree::find(Id folder, std::string_view name) const {
  const auto found = names_.find(name_key(folder, name));
  return found == names_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Tree::Id> Tree::find_path(std::string_view path) const {
  std::optional<Id> id = root;
  while (id && !path.empty()) id = find(*id, take_until(path, '/'));
  return id;
}

std::vector<Tree::Extent> Tree::open(Id file) {
  const Node& wanted = node(file);
  if (is_raw_) return {{{0, wanted.size}, 0}};
  Found found = Found::nothing;
  try {
    parser_.set_globals(std::prev(globals_.upper_bound(wanted.offset))->second);
    found = parser_.parse(wanted.offset);
  } catch (const Error& error) {
    // The index is authentic too, and the rest of a long file need not go with its header.
    if (!is_loss(error) || wanted.stored_size < wanted.size) throw;
    return {{{0, wanted.size}, wanted.data_offset}};
  }
  const Member& member = parser_.header().member;
  if (found != Found::member || member.kind != Kind::file || member.size != wanted.size ||
      hash_of_name(member.name) != wanted.name_hash) {
    throw Error(Code::damaged,
                "the index disagrees with the tar at offset " + std::to_string(wanted.offset));
  }
  std::vector<Extent> extents;
  std::uint64_t stored_at = member.data_offset;
  for (const Range& range : parser_.header().extents) {
    extents.push_back({range, stored_at});
    stored_at += range.length;
  }
  return extents;
}

Bytes Tree::read(std::span<const Extent> extents, std::uint64_t offset, MutableBytes out) {
  const std::uint64_t end = offset + out.size();
  auto filled = out.begin();
  Bytes one_piece;
  for (auto extent = std::ranges::upper_bound(extents, offset, {}, end_in_file);
       extent != extents.end() && extent->in_file.offset < end; ++extent) {
    const std::uint64_t start = std::max(offset, extent->in_file.offset);
    const Range part{start - offset, std::min(end, end_in_file(*extent)) - start};
    read_contents(plaintext_, extent->stored_at + start - extent->in_file.offset, {&part, 1},
                  [&](std::uint64_t at, Bytes bytes) {
                    if (bytes.size() == out.size()) {
                      one_piece = bytes;
                      return;
                    }
                    const auto place = out.begin() + static_cast<std::ptrdiff_t>(at);
                    std::fill(filled, place, 0);
                    filled = std::copy(bytes.begin(), bytes.end(), place);
                  });
  }
  if (!one_piece.empty()) return one_piece;
  std::fill(filled, out.end(), 0);
  return out;
}

std::optional<std::uint64_t> Tree::next_data(std::span<const Extent> extents,
                                             std::uint64_t offset) {
  const auto extent = std::ranges::upper_bound(extents, offset, {}, end_in_file);
  if (extent == extents.end()) return std::nullopt;
  return std::max(offset, extent->in_file.offset);
}

std::uint64_t Tree::next_hole(std::span<const Extent> extents, std::uint64_t offset) {
  const auto extent = std::ranges::upper_bound(extents, offset, {}, end_in_file);
  return extent == extents.end() || extent->in_file.offset > offset ? offset : end_in_file(*extent);
}

}  // namespace arc::tar
