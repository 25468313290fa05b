#pragma once

#include <deque>
#include <map>
#include <unordered_set>

#include "tar/plaintext.hpp"

namespace arc::tar {

/// Where to go on, if anywhere.
using Next = std::optional<std::uint64_t>;

/// Finds where members go on after a header that is lost or ill-formed. What it finds may belong to
/// a tar that is itself a member, or lack its long name. Such members are set aside: they get names
/// below lost+found/OFFSET.
class HeaderSearch {
 public:
  HeaderSearch(Plaintext& plaintext, FailureLog& log)
      : plaintext_(plaintext), log_(log), parser_(plaintext) {}

  /// Call before each pass through the tar. No place is searched twice.
  void restart();
  /// Takes each member that a pass comes to by the headers, and renames it if it is set aside.
  void admit(MemberHeader& header);
  /// The same for one that is read again. Says whether it did.
  bool rename_if_set_aside(MemberHeader& header) const;
  /// Takes each member that a pass comes to by the index.
  void note_real(const Member& member);
  void note_end_mark(std::uint64_t offset);

  /// A header was due at `offset`.
  Next after_loss(std::uint64_t offset);
  /// `block` is the last of an ill-formed header, which ends at `offset`. It never looks back.
  Next after_nonsense(std::uint64_t offset, Bytes block);

 private:
  /// Members that follow one another.
  struct Chain {
    std::uint64_t end = 0;
    Next more = {};  ///< other data after its end mark
    bool is_suspect = false;
    bool has_one_end_mark = false;  ///< there is no room for that of an outer tar
    std::string first_name = {};
  };

  Next header_from(Next offset);
  Next first_outer_header(std::uint64_t offset);
  Chain follow(std::uint64_t offset);
  bool continues_last_folder(std::string_view name) const;
  void begin_guessing();
  void set_aside(std::uint64_t offset, std::uint64_t end);

  Plaintext& plaintext_;
  FailureLog& log_;
  HeaderParser parser_;
  std::map<std::uint64_t, Next> after_losses_;
  /// The ends of what is set aside, by its starts.
  std::map<std::uint64_t, std::uint64_t> aside_;
  /// Hashes of the paths that came before the latest search, and of those since.
  std::unordered_set<std::size_t> known_;
  std::deque<std::size_t> recent_;
  std::string last_name_;
};

}  // namespace arc::tar
