#pragma once

#include "os/tree.hpp"
#include "tar/failure_log.hpp"
#include "tar/member_header.hpp"
#include "tar/owner_ids.hpp"

namespace arc::tar {

/// Works out the owner, mode, times, ACLs and extended attributes that a member gets here. As with
/// tar, only root gives files away, and gets modes that the umask would forbid.
class AttributeRules {
 public:
  AttributeRules(bool numeric_owners, bool ignore_owners, FailureLog& log);

  /// Tells `log` of what cannot be had on this machine.
  os::Attributes of(const MemberHeader& header);
  /// For a folder that is not in the tar.
  os::Attributes of_plain_folder() const { return {.mode = modes_allowed_, .mode_bits = 0777}; }

 private:
  std::vector<os::AclEntry> with_ids(const Acl& acl, const Member& member);

  FailureLog& log_;
  OwnerIds ids_;
  bool ignore_owners_;
  bool is_superuser_;
  std::uint32_t modes_allowed_;
};

/// Tells `log` of each attribute that a member was left without.
void report_lacks(const std::string& name, const os::Lacks& lacks, FailureLog& log);

}  // namespace arc::tar
