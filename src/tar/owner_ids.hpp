#pragma once

#include <map>
#include <optional>
#include <string>

#include "tar/member.hpp"

namespace arc::tar {

/// Says whose a member is on this machine: by its owner's name where that is known here, and
/// otherwise by the number in the tar. For one thread.
class OwnerIds {
 public:
  /// With `numeric`, no name is looked up where there is a number.
  explicit OwnerIds(bool numeric = false) : numeric_(numeric) {}

  std::uint64_t user_of(const Member& member);
  std::uint64_t group_of(const Member& member);

  using Id = std::optional<std::uint64_t>;
  Id user(std::string_view name, Id stored);
  Id group(std::string_view name, Id stored);

 private:
  using Known = std::map<std::string, Id, std::less<>>;

  Id find(std::string_view name, Id stored, Known& known, Id look_up(const std::string&)) const;

  bool numeric_;
  Known users_;
  Known groups_;
};

}  // namespace arc::tar
