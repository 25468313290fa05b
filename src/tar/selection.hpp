#pragma once

#include <map>
#include <string>
#include <vector>

#include "tar/failure_log.hpp"
#include "tar/member.hpp"

namespace arc::tar {

/// Chooses members by tar's patterns. A pattern takes the name that it spells, the names that its
/// wildcards match, and all that lies below those. With no patterns, everything is chosen.
class Selection {
 public:
  explicit Selection(const std::vector<std::string>& patterns);

  bool is_everything() const { return patterns_.empty(); }
  bool takes(const Member& member);
  /// The same for a path, which does not count as a match.
  bool covers(const std::string& path) const;
  /// Whether a pattern names something below this path.
  bool lies_below(const std::string& path) const;
  /// The same, or a wildcard might.
  bool may_lie_below(const std::string& path) const {
    return path.empty() || !wildcards_.empty() || lies_below(path);
  }
  /// Throws if a pattern has taken nothing, or adds that to `log` if there are others.
  void report_unmatched(FailureLog& log) const;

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

  /// Calls `visit` with the number of each pattern that takes the path, until it returns true.
  bool any_match(const std::string& path, const std::function<bool(std::size_t)>& visit) const;

  std::vector<Pattern> patterns_;
  std::size_t matched_count_ = 0;
  std::multimap<std::string, std::size_t, std::less<>> by_path_;
  std::vector<Wildcards> wildcards_;
};

/// Leaves out what `tar --exclude` does: the names that a pattern matches from their start or from
/// any "/" on, and all that lies below those. A pattern with a leading "/" or "./" is tied to the
/// start.
class Exclusion {
 public:
  explicit Exclusion(const std::vector<std::string>& patterns);

  bool is_empty() const { return wildcards_.empty(); }
  bool covers(const std::string& path) const;

 private:
  std::vector<std::string> wildcards_;
};

/// The path of a name without its first parts, of which "." is one, as for tar. Nothing if no part
/// is left.
std::optional<std::string> stripped_path_of(std::string_view name, std::uint64_t parts);

}  // namespace arc::tar
