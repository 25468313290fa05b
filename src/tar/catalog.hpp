#pragma once

#include "tar/plaintext.hpp"

namespace arc::tar {

class NoTar final : public Error {
 public:
  using Error::Error;
};

/// Finds the members of the tar in an archive, in the order of storage. It goes on past damage, and
/// tells `troubles`. If there is no tar it throws `NoTar`.
class Catalog {
 public:
  using Visit = std::function<void(const Member&)>;

  Catalog(Plaintext& plaintext, Troubles& troubles)
      : plaintext_(plaintext), troubles_(troubles), parser_(plaintext) {}

  bool has_index();
  /// From the index as far as it goes, and then by hopping from header to header.
  void visit_members(const Visit& visit);
  /// From the headers. The index serves only to get past damage.
  void visit_headers(const Visit& visit);

  /// Reads a member's header, and throws unless it agrees. It holds until the next call.
  const MemberHeader& header_of(const Member& member);
  /// For each hard link, the member that it stands for, unless there is none.
  std::vector<std::optional<Member>> sources_of(const std::vector<Member>& links);

 private:
  /// Where to go on, if anywhere.
  using Next = std::optional<std::uint64_t>;

  Next visit_index(std::uint64_t start, const Visit& visit);
  void hop(Next offset, bool may_use_index, const Visit& visit);
  Next step_past(Found found, std::uint64_t offset);
  Next header_from(Next offset);
  Next header_after_loss(std::uint64_t offset);
  Next end_of_inner_tar(std::uint64_t offset);
  Next first_other_than_zero(std::uint64_t offset);
  NoTar no_tar();
  void warn_of_more_data();

  Plaintext& plaintext_;
  Troubles& troubles_;
  HeaderParser parser_;
  std::unique_ptr<Source> index_;  ///< opened, and not yet read
  bool lacks_index_ = false;
};

}  // namespace arc::tar
