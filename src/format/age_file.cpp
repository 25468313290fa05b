#include "format/age_file.hpp"

#include "base/text.hpp"

namespace arc::detail {
namespace {

/// Some writers add a stanza of noise, to keep readers tolerant.
bool is_grease(const Stanza& stanza) {
  return stanza.type.ends_with("-grease");
}

bool is_stanza_type(std::string_view type) {
  return !type.empty() &&
         std::all_of(type.begin(), type.end(), [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace

std::vector<Stanza> stanzas_of(Bytes file) {
  std::string_view rest = text_of(file);
  if (file.size() > max_age_file_size || !rest.starts_with(age_file_marker)) return {};
  std::vector<Stanza> stanzas;
  while (!rest.empty()) {
    std::string_view line = take_until(rest, '\n');
    if (line.starts_with("---")) return stanzas;
    if (take_until(line, ' ') != "->") continue;
    const std::string_view type = take_until(line, ' ');
    if (stanzas.size() == most_stanzas || type == "scrypt" || !is_stanza_type(type)) return {};
    stanzas.push_back({type, take_until(line, ' ')});
  }
  return {};
}

std::string main_type_of(const std::vector<Stanza>& stanzas) {
  constexpr std::size_t longest = 64;
  const auto found = std::find_if_not(stanzas.begin(), stanzas.end(), is_grease);
  return found == stanzas.end() ? "" : std::string(found->type.substr(0, longest));
}

bool are_post_quantum(const std::vector<Stanza>& stanzas) {
  const auto is_no_weaker = [](const Stanza& stanza) {
    return stanza.type.starts_with("mlkem") || stanza.type.starts_with("sntrup") ||
           is_grease(stanza);
  };
  return !main_type_of(stanzas).empty() &&
         std::all_of(stanzas.begin(), stanzas.end(), is_no_weaker);
}

}  // namespace arc::detail
