#pragma once

#include "tar/header_search.hpp"
#include "tar/old_index.hpp"
#include "tar/plaintext.hpp"

namespace arc::tar {

class NoTar final : public Error {
 public:
  using Error::Error;
};

/// Finds the members of the tar in an archive, or of several that were joined, in the order of
/// storage. It goes on past damage, and tells `log`. If there is no tar it throws `NoTar`.
class Catalog {
 public:
  using Visit = std::function<void(const Member&)>;

  Catalog(Plaintext& plaintext, FailureLog& log)
      : plaintext_(plaintext), log_(log), parser_(plaintext), search_(plaintext, log) {}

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
  Next visit_index(std::uint64_t start, const Visit& visit);
  Member checked(const Member& listed, OldIndexDoubts& doubts);
  void restart();
  void hop(Next offset, bool may_use_index, const Visit& visit);
  Next step_past(Found found, std::uint64_t offset);
  Next step_past_end_mark(std::uint64_t offset);
  Next step_past_other_data(std::uint64_t offset);
  Next step_past_loss(std::uint64_t offset, bool is_past_end_mark);
  NoTar no_tar();

  Plaintext& plaintext_;
  FailureLog& log_;
  HeaderParser parser_;
  HeaderSearch search_;
  std::uint64_t first_offset_ = 0;  ///< after any empty tars
  Next after_end_mark_;             ///< where the latest end mark's zeros stop
  std::unique_ptr<Source> index_;   ///< opened, and not yet read
  bool lacks_index_ = false;
  bool index_is_old_ = false;
  /// Where a header failed to be read for an old index, and where the next is worth a try.
  std::map<std::uint64_t, std::uint64_t> unreadable_;
};

}  // namespace arc::tar
