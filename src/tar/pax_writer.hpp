#pragma once

#include <map>

#include "os/walk.hpp"
#include "tar/member.hpp"

namespace arc::tar {

/// Writes members' headers, so that GNU tar and bsdtar both restore them exactly, in any locale.
class PaxWriter {
 public:
  /// All that comes before the member's data. `extents` are those of a file with holes, and null
  /// for any other. It completes `member`, from its owners' names to its end, as a parser would.
  std::string header_of(Member& member, const os::NodeAttributes& attributes,
                        const std::vector<Range>* extents);

 private:
  using Names = std::map<std::uint64_t, std::string>;

  const std::string& user_name(std::uint64_t id);
  const std::string& group_name(std::uint64_t id);
  std::string text_of(const std::vector<os::AclEntry>& acl);
  void add_attributes(const os::NodeAttributes& attributes, std::string& records);

  Names users_;
  Names groups_;
};

}  // namespace arc::tar
