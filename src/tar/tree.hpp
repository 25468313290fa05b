#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "tar/catalog.hpp"
#include "tar/owner_ids.hpp"

namespace arc::tar {

/// An archive's plaintext as a read-only tree of files, for one thread.
class Tree {
 public:
  using Id = std::uint32_t;
  static constexpr Id root = 0;
  /// Each takes about 250 bytes of memory.
  static constexpr std::size_t max_names = std::size_t{1} << 24;
  /// Linux refuses a whole folder that lists a longer name.
  static constexpr std::size_t max_name_in_folder = 1024;

  /// Those of a folder that no member describes, and of the one file of a raw tree.
  struct Defaults {
    std::uint32_t uid = 0;
    std::uint32_t gid = 0;
    std::int64_t mtime = 0;
  };

  /// A name in a folder. Its key is the folder's id, and then the name.
  using Name = std::pair<const std::string, Id>;
  static std::string_view text_of(const Name& name) {
    return std::string_view(name.first).substr(sizeof(Id));
  }

  struct Node {
    Kind kind = Kind::folder;
    std::uint16_t mode = 0755;
    std::uint32_t links = 0;
    std::uint32_t uid = 0;
    std::uint32_t gid = 0;
    std::uint32_t mtime_nanoseconds = 0;
    Id parent = root;  ///< of a folder
    std::uint32_t device_major = 0;
    std::uint32_t device_minor = 0;
    std::int64_t mtime = 0;
    std::uint64_t size = 0;
    std::uint64_t stored_size = 0;  ///< without its holes, in whole blocks
    std::uint64_t offset = 0;       ///< of the member
    std::uint64_t data_offset = 0;
    std::size_t name_hash = 0;
    std::string link;
    std::vector<const Name*> names;  ///< in the order of storage, which is the fast one to read in
  };

  /// A part of a file that is not a hole.
  struct Extent {
    Range in_file;
    std::uint64_t stored_at = 0;
  };

  /// The tar's members. Throws `NoTar` if there is none.
  Tree(Plaintext& plaintext, const Defaults& defaults, FailureLog& log);
  /// All of the plaintext, as one file of this name.
  Tree(Plaintext& plaintext, const Defaults& defaults, const std::string& name);

  bool is_raw() const { return is_raw_; }
  std::size_t size() const { return nodes_.size(); }
  std::uint64_t stored_size() const { return stored_size_; }
  const Node& node(Id id) const { return nodes_.at(id); }
  std::optional<Id> find(Id folder, std::string_view name) const;

  /// Reads a file's header, and throws unless it agrees with the node.
  std::vector<Extent> open(Id file);
  /// As many bytes as `out` has, which must end within the file, or it throws. They are in `out`
  /// unless they were at hand in one piece, and hold until the next call.
  Bytes read(std::span<const Extent> extents, std::uint64_t offset, MutableBytes out);
  /// Where data, or a hole, next starts. At the file's end there is a hole.
  static std::optional<std::uint64_t> next_data(std::span<const Extent> extents,
                                                std::uint64_t offset);
  static std::uint64_t next_hole(std::span<const Extent> extents, std::uint64_t offset);

 private:
  /// Returns why the member cannot be shown, or null.
  const char* add(const Member& member);
  std::optional<Id> find_path(std::string_view path) const;
  Id new_node(Id parent);
  void set_name(Id folder, std::string_view name, Id id);

  Plaintext& plaintext_;
  HeaderParser parser_{plaintext_};
  Defaults defaults_;
  OwnerIds owners_;
  bool is_raw_ = false;
  std::uint64_t stored_size_ = 0;
  std::deque<Node> nodes_;
  /// By the offset from which they are in force.
  std::map<std::uint64_t, GlobalRecords> globals_ = {{0, {}}};
  std::unordered_map<std::string, Id> names_;
};

}  // namespace arc::tar
