#include "suggestions.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "text.hpp"

namespace arc::cli {
namespace {

/// Edits that turn one word into the other, where a swap of neighbours is one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> before_last(to.size() + 1);
  std::vector<std::size_t> last(to.size() + 1);
  std::iota(last.begin(), last.end(), std::size_t{0});
  for (std::size_t i = 0; i < from.size(); ++i) {
    std::vector<std::size_t> row = {i + 1};
    for (std::size_t j = 0; j < to.size(); ++j) {
      std::size_t best =
          std::min({row[j] + 1, last[j + 1] + 1, last[j] + (from[i] == to[j] ? 0 : 1)});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j]) {
        best = std::min(best, before_last[j - 1] + 1);
      }
      row.push_back(best);
    }
    before_last = std::exchange(last, std::move(row));
  }
  return last.back();
}

template <class Named>
std::optional<std::string_view> closest_name(std::string_view word,
                                             const std::vector<Named>& known) {
  std::optional<std::string_view> closest;
  std::size_t least = word.size() < 7 ? 2 : 3;
  for (const Named& candidate : known) {
    const std::string_view name = candidate.name;
    const bool shortened = word.size() >= 3 && name.starts_with(word);
    const bool lengthened = word.starts_with(name);
    const std::size_t distance = shortened || lengthened ? 1 : edit_distance(word, name);
    if (distance < least) {
      least = distance;
      closest = name;
    }
  }
  return closest;
}

/// What other tools call the same job.
std::optional<std::string_view> command_known_as(std::string_view word) {
  static constexpr std::array<std::array<std::string_view, 2>, 10> aliases = {{
      {"-e", "encrypt"},
      {"-c", "encrypt"},
      {"create", "encrypt"},
      {"-d", "decrypt"},
      {"-x", "extract"},
      {"ls", "list"},
      {"check", "verify"},
      {"test", "verify"},
      {"passwd", "rekey"},
      {"wipe", "fill"},
  }};
  for (const auto& [alias, command] : aliases) {
    if (alias == word) return command;
  }
  return {};
}

/// What follows "=" may be a secret, and is never repeated.
std::string_view without_value(std::string_view word) {
  return word.substr(0, word.find('='));
}

}  // namespace

Error unknown_command(std::string_view word) {
  word = without_value(word);
  const std::string_view bare = word.substr(std::min(word.find_first_not_of('-'), word.size()));
  auto meant = command_known_as(word);
  if (!meant) meant = closest_name(bare, all_commands());
  const std::string_view advice = word.starts_with('-')
                                      ? "options go after the command; see 'arc --help'"
                                      : "see 'arc --help' for the commands";
  return {Code::usage, concat("unknown command '", word, "'"),
          meant ? concat("did you mean 'arc ", *meant, "'?") : std::string(advice)};
}

Error unknown_option(const Command& command, std::string_view word) {
  word = word.starts_with("--") ? without_value(word) : word.substr(0, 2);
  const auto meant = word.size() > 2 ? closest_name(word, command.options) : std::nullopt;
  std::string hint = concat("see 'arc ", command.name, " --help'");
  if (word == "--passphrase" || word == "--password" || word == "-p") {
    hint =
        "no option takes a literal secret: use --passphrase-file FILE, or give no key to be asked";
  } else if (word == "-d") {
    hint = "for tar, write just -I arc, and name the key in ARC_KEY_FILE or ARC_PASSPHRASE_FILE";
  } else if (meant) {
    hint = concat("did you mean ", *meant, "?");
  }
  return {Code::usage, concat("arc ", command.name, " has no option ", word), hint};
}

}  // namespace arc::cli
