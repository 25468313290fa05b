#pragma once

#include <map>
#include <string>
#include <vector>

#include "tar/member.hpp"
#include "tar/troubles.hpp"

namespace arc::tar {

/// Chooses members by tar's patterns. A pattern takes the name that it spells, the names that its
/// wildcards match, and all that lies below those. With no patterns, everything is chosen.
class Selection {
 public:
  explicit Selection(const std::vector<std::string>& patterns);

  bool is_everything() const { return patterns_.empty(); }
  bool takes(const Member& member);
  /// Throws if a pattern has taken nothing, or adds that to `troubles` if there are others.
  void report_unmatched(Troubles& troubles) const;

 private:
  struct Pattern {
    std::string text;
    bool matched = false;
  };
  struct Wildcards {
    std::string itself;
    std::string below;
    std::size_t pattern;
  };

  std::vector<Pattern> patterns_;
  std::multimap<std::string, std::size_t, std::less<>> by_path_;
  std::vector<Wildcards> wildcards_;
};

}  // namespace arc::tar
