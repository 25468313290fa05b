#include "tar/selection.hpp"

#include <charconv>

#include "io/tar_files.hpp"

namespace arc::tar {
namespace {

/// Undoes the escapes of a listing, so that a name can be pasted from one.
std::string unescaped(std::string_view text) {
  constexpr std::string_view letters = "abtnvfr\\";
  constexpr std::string_view meanings = "\a\b\t\n\v\f\r\\";
  std::string name;
  while (!text.empty()) {
    const char first = text.front();
    text.remove_prefix(1);
    const std::string_view digits = text.substr(0, 3);
    std::uint8_t code = 0;
    const auto [end, failure] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, 8);
    if (first == '\\' && failure == std::errc()) {
      name += static_cast<char>(code);
      text.remove_prefix(static_cast<std::size_t>(end - digits.data()));
    } else if (first == '\\' && !text.empty() && letters.find(text.front()) != letters.npos) {
      name += meanings[letters.find(text.front())];
      text.remove_prefix(1);
    } else {
      name += first;
    }
  }
  return name;
}

}  // namespace

Selection::Selection(const std::vector<std::string>& patterns) {
  for (const std::string& text : patterns) {
    if (text.empty()) throw Error(Code::usage, "a pattern is empty", "give none for everything");
    const std::string path = path_of(text);
    by_path_.emplace(path, patterns_.size());
    by_path_.emplace(path_of(unescaped(text)), patterns_.size());
    if (path.find_first_of("*?[\\") != std::string::npos) {
      wildcards_.push_back({path, path + "/*", patterns_.size()});
    }
    patterns_.push_back({text});
  }
}

bool Selection::takes(const Member& member) {
  if (is_everything()) return true;
  const std::string path = path_of(member.name);
  bool taken = false;
  for (std::size_t end = 0; end <= path.size(); ++end) {
    if (end != 0 && end != path.size() && path[end] != '/') continue;
    const auto [first, last] = by_path_.equal_range(std::string_view(path).substr(0, end));
    for (auto named = first; named != last; ++named)
      taken = patterns_[named->second].matched = true;
  }
  for (const Wildcards& wildcards : wildcards_) {
    bool& matched = patterns_[wildcards.pattern].matched;
    if (taken && matched) continue;
    if (matches_wildcards(wildcards.itself, path) || matches_wildcards(wildcards.below, path)) {
      taken = matched = true;
    }
  }
  return taken;
}

void Selection::report_unmatched(Troubles& troubles) const {
  std::string unmatched;
  for (const Pattern& pattern : patterns_) {
    if (!pattern.matched) unmatched += (unmatched.empty() ? "'" : " or '") + pattern.text + "'";
  }
  if (unmatched.empty()) return;
  const Error error(Code::usage, "no member matches " + unmatched,
                    "a pattern starts at the start of a name; '*NAME' finds one in any folder");
  if (!troubles.gravest()) throw Error(error);
  troubles.fail(error);
}

}  // namespace arc::tar
