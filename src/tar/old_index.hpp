#pragma once

#include "tar/member_header.hpp"

// An index of the first edition does not show global headers, ends a Solaris sparse member too
// soon, lets an ACL change a mode, and misreads a fraction of a second before 1970.
namespace arc::tar {

/// Whether the first edition describes this member so that no reader would look at its header.
bool fits_old_index(const Member& member);
/// Whether its header has room for more than the ustar block.
bool has_extensions(const Member& member);
/// The first edition does not say if an id came from a pax record. One does if ustar has no room.
bool seems_from_pax(std::uint64_t id, const Member& member);
/// `listed`, with the header's values for all that the first edition may have wrong.
Member corrected(Member listed, const MemberHeader& header);

/// Follows such an index, and says which members' headers must be read.
class OldIndexDoubts {
 public:
  explicit OldIndexDoubts(GlobalRecords globals) : globals_(std::move(globals)) {}

  /// Call first for each member. Gives the one before, if its lone extension turns out not to be
  /// the rule, and so may be a global header.
  std::optional<Member> earlier_doubt(const Member& listed);
  bool needs_header(const Member& listed) const;
  void learn(const MemberHeader& header);
  const GlobalRecords& globals() const { return globals_; }

 private:
  GlobalRecords globals_;
  /// The tar's writer gives every member a pax header, so one of them is no cause for doubt.
  bool all_have_pax_ = false;
  std::optional<Member> excused_;  ///< the latest member, if only that spared it
};

}  // namespace arc::tar
