#pragma once

#include <optional>
#include <vector>

#include "tar/acl.hpp"
#include "tar/member.hpp"

namespace arc::tar {

struct Time {
  std::int64_t seconds = 0;
  std::uint32_t nanoseconds = 0;  ///< always added, before 1970 too
};

struct Xattr {
  std::string name;  ///< as the system spells it, with its namespace
  std::string value;
};

/// All that a tar says of a member, in plain values that may be copied and kept.
struct MemberHeader {
  Member member;
  /// The parts of a file that are not holes, in rising order. They are stored in a row, from its
  /// `data_offset`.
  std::vector<Range> extents;
  std::optional<Time> atime;
  /// Each name is there once. An ACL that was stored as an attribute is with the ACLs.
  std::vector<Xattr> xattrs;
  Acl access_acl;
  Acl default_acl;
  /// It has an ACL that is in neither of those: one of NFSv4, or an ill-formed one.
  bool has_other_acl = false;
  /// A folder of a GNU incremental tar. `read_dumpdir` gives what it held.
  bool has_dumpdir = false;
  std::string pax_dumpdir;
};

}  // namespace arc::tar
