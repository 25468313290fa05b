#pragma once

#include <functional>
#include <string>
#include <vector>

#include "arc/info.hpp"
#include "arc/writer.hpp"

// The tar in an archive. In a library that was built without libarchive, these calls throw
// `Code::unsupported`.
namespace arc {

/// What `tar tv` shows of a member, and where it lies in the plaintext. Texts are bare bytes.
struct Member {
  /// The values are tar's type flags.
  enum class Kind : std::uint8_t {
    file = '0',
    hard_link = '1',
    symlink = '2',
    character_device = '3',
    block_device = '4',
    folder = '5',
    fifo = '6',
    other = '?',  ///< such as the rest of a file from another volume
  };

  Kind kind = Kind::file;
  std::string name;
  std::string link;
  std::string user;
  std::string group;
  std::uint32_t mode = 0;  ///< the low 12 bits
  std::uint64_t uid = 0;
  std::uint64_t gid = 0;
  std::uint64_t size = 0;  ///< with any holes
  std::int64_t mtime = 0;
  std::uint32_t mtime_nanoseconds = 0;
  std::uint64_t device_major = 0;
  std::uint64_t device_minor = 0;
  std::uint64_t offset = 0;       ///< of its first header block
  std::uint64_t data_offset = 0;  ///< after its last header block
  std::uint64_t end = 0;          ///< where the next member is due

  bool is_link() const { return kind == Kind::hard_link || kind == Kind::symlink; }
  bool is_device() const { return kind == Kind::character_device || kind == Kind::block_device; }
  bool operator==(const Member&) const = default;
};

struct ListOptions {
  /// A name, a folder with all that is below it, or the wildcards *, ? and [], which also match a
  /// slash. None chooses every member, and one that matches nothing is `Code::usage`.
  std::vector<std::string> patterns = {};
  /// In a set with an index: tell which chunk files `extract` would need for each member.
  bool find_files = false;
  /// Told of each failure that the call goes on past. If it is not set, they are warnings. Either
  /// way the call throws at its end, with the code of the gravest.
  std::function<void(const Error& failure)> on_failure = {};
};

using MemberVisitor = std::function<void(const Member&, const std::vector<ChunkFile>& files)>;

/// Visits the chosen members in the order of storage. It reads the index, or else the headers.
ARC_API void list(const Archive& archive, const Keys& keys, const MemberVisitor& visit,
                  const ListOptions& options = {}, const Context& context = {});

struct ExtractOptions {
  std::vector<std::string> patterns = {};  ///< as in `ListOptions`
  std::vector<std::string> exclude = {};   ///< patterns that match in any folder
  std::uint64_t strip_components = 0;      ///< drop this many parts from the start of each name
  std::string folder = ".";                ///< made if need be
  /// If set, it gets the files' contents one after another, and no folder is used.
  Sink* contents = nullptr;
  bool overwrite = false;
  /// Apply the renames and deletions of a GNU incremental tar. It implies `overwrite`.
  bool incremental = false;
  bool numeric_owners = false;                                ///< go by ids, and not by names
  bool ignore_owners = false;                                 ///< as root, give no member away
  std::function<void(const Error& failure)> on_failure = {};  ///< as in `ListOptions`
};

/// Restores the chosen members, each whole or not at all, and goes on past those that are lost or
/// refused. Nothing is written outside the folder, through a symlink or over the archive. Without
/// patterns, all of the archive is checked. If a stream's signature does not hold in the end, the
/// folder is as it was, and `contents` is not to be trusted.
ARC_API void extract(const Archive& archive, const Keys& keys, const ExtractOptions& options = {},
                     const Context& context = {});

/// As `encrypt`, and stores an index of the tar in place of `WriteOptions::index`. A tar that stops
/// inside a member is not sealed, and one with no end mark replaces no archive: both are
/// `Code::truncated`. Input that is no tar gets a warning.
ARC_API void encrypt_tar(Source& input, const Destination& destination, const Keys& keys,
                         const WriteOptions& options = {}, const Context& context = {});

}  // namespace arc
