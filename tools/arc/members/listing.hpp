#pragma once

#include <optional>
#include <string>

#include "arc/members.hpp"
#include "json.hpp"

// A member as a line of text.
namespace arc::cli {

/// With tar's escapes for a backslash, for all that could steer a terminal, and for what is not
/// UTF-8.
std::string escaped_name(const std::string& name);

/// The lines of `tar tv`, whose columns widen as they need to, and stay so.
class LongListing {
 public:
  std::string line_of(const Member& member);

 private:
  std::size_t owner_and_size_width_ = 19;
  std::size_t time_width_ = 16;
};

Json::Fields member_fields(const Member& member, const std::vector<ChunkFile>& files);

}  // namespace arc::cli
