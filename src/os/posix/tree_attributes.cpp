#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "os/posix/tree_calls.hpp"

namespace arc::os {
namespace {

/// Changes only what differs, and looks again afterwards: some filesystems ignore what they cannot
/// store.
class AttributeSetter {
 public:
  AttributeSetter(Inode inode, const Attributes& wanted) : inode_(inode), wanted_(wanted) {}

  // A change of owner clears setuid and capabilities, and a final mode may forbid attributes.
  Lacks run() {
    look();
    mode_ = (status_.st_mode & 07777 & ~wanted_.mode_bits) | (wanted_.mode & wanted_.mode_bits);
    set_owner();
    for (const auto& [name, value] : wanted_.xattrs) {
      note("set its attribute " + name, set_xattr(inode_, name, value));
    }
    if (!S_ISLNK(status_.st_mode)) {
      set_acls();
      set_mode();
    }
    set_times();
    return std::move(lacks_);
  }

 private:
  void look() {
    const int result = inode_.name == nullptr
                           ? fstat(inode_.descriptor, &status_)
                           : fstatat(inode_.descriptor, inode_.name, &status_, AT_SYMLINK_NOFOLLOW);
    if (result != 0) throw tree_error("look at it");
  }

  void note(std::string_view action, int failure) {
    if (failure != 0) lacks_.push_back(tree_error(action, failure));
  }

  /// The errno of a call, or ENOTSUP if it had no effect.
  template <class Check>
  int outcome(int result, const Check& is_done) {
    if (result != 0) return errno;
    look();
    return is_done() ? 0 : ENOTSUP;
  }

  void set_owner() {
    const std::uint64_t user = wanted_.user.value_or(status_.st_uid);
    const std::uint64_t group = wanted_.group.value_or(status_.st_gid);
    const auto is_done = [&] { return status_.st_uid == user && status_.st_gid == group; };
    if (is_done()) return;
    const auto uid = static_cast<uid_t>(user);
    const auto gid = static_cast<gid_t>(group);
    int failure = EOVERFLOW;
    // To chown, the highest id means "no change".
    if (user < static_cast<uid_t>(-1) && group < static_cast<gid_t>(-1)) {
      failure = outcome(inode_.name == nullptr ? fchown(inode_.descriptor, uid, gid)
                                               : fchownat(inode_.descriptor, inode_.name, uid, gid,
                                                          AT_SYMLINK_NOFOLLOW),
                        is_done);
    }
    if (failure == 0) return;
    note("set its owner to " + std::to_string(user) + ":" + std::to_string(group), failure);
    mode_ &= ~06000U;
    if (status_.st_gid != group) limit_group_to(mode_);
  }

  void limit_group_to(std::uint32_t rights) { mode_ &= ~070U | (rights & 7) << 3; }

  void set_acls() {
    if (!wanted_.default_acl.empty()) {
      note("set its default ACL", set_acl(inode_, true, wanted_.default_acl));
    }
    const std::vector<AclEntry>& acl = wanted_.access_acl;
    if (acl.empty()) return;
    const int failure = set_acl(inode_, false, acl);
    note("set its ACL", failure);
    look();
    // With an ACL the mode's group bits are a mask. Without it they would be the group's rights.
    const auto group = std::ranges::find(acl, AclEntry::Tag::owning_group, &AclEntry::tag);
    if (failure != 0) limit_group_to(group == acl.end() ? 0 : group->rights);
  }

  void set_mode() {
    const auto is_done = [&] { return (status_.st_mode & 07777U) == mode_; };
    if (is_done()) return;
    const auto mode = static_cast<mode_t>(mode_);
    const int result = inode_.name == nullptr ? fchmod(inode_.descriptor, mode)
                                              : fchmodat(inode_.descriptor, inode_.name, mode, 0);
    note("set its mode",
         outcome(result, [&] { return ((status_.st_mode ^ mode_) & wanted_.mode_bits) == 0; }));
  }

  void set_times() {
    if (!wanted_.modified) return;
    const auto exact = [](const std::optional<Time>& time) {
      timespec value{};
      value.tv_sec = time ? static_cast<time_t>(time->seconds) : 0;
      value.tv_nsec = time ? static_cast<long>(time->nanoseconds) : UTIME_OMIT;
      return value;
    };
    const std::array times = {exact(wanted_.accessed), exact(wanted_.modified)};
    const int result = inode_.name == nullptr ? futimens(inode_.descriptor, times.data())
                                              : utimensat(inode_.descriptor, inode_.name,
                                                          times.data(), AT_SYMLINK_NOFOLLOW);
    if (result != 0) return note("set its time", errno);
    // A filesystem clamps a time that is out of its range. All have the years from 1981 to 2037,
    // and the coarsest counts in steps of two seconds.
    const std::int64_t seconds = wanted_.modified->seconds;
    if (seconds >= 347'155'200 && seconds < 2'145'916'800) return;
    look();
    const std::int64_t kept = status_.st_mtime;
    if (kept != seconds && kept != (seconds & ~std::int64_t{1})) note("set its time", EOVERFLOW);
  }

  Inode inode_;
  const Attributes& wanted_;
  struct stat status_ {};
  std::uint32_t mode_ = 0;
  Lacks lacks_;
};

}  // namespace

Lacks NewFile::set(const Attributes& attributes) {
  return AttributeSetter({number_of(handle_)}, attributes).run();
}

Lacks Folder::set(const Attributes& attributes) const {
  return AttributeSetter({number_of(handle_)}, attributes).run();
}

Lacks Folder::set_of(const std::string& name, const Attributes& attributes) const {
  return AttributeSetter({number_of(handle_), name.c_str()}, attributes).run();
}

bool Folder::try_mode_of(const std::string& name, std::uint32_t mode) const {
  return fchmodat(number_of(handle_), name.c_str(), static_cast<mode_t>(mode),
                  AT_SYMLINK_NOFOLLOW) == 0;
}

void Folder::drop_default_acl() const {
  const int failure = set_acl({number_of(handle_)}, true, {});
  if (failure != 0 && failure != ENOTSUP) throw tree_error("set an ACL on its path", failure);
}

}  // namespace arc::os
