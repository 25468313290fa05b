#include "keys/ssh_options.hpp"

#include <array>
#include <chrono>
#include <ctime>

#include "base/text.hpp"
#include "keys/bech32.hpp"

namespace arc::detail {
namespace {

struct SshOption {
  std::string name;  ///< in lower case
  std::string_view value;
};

std::vector<SshOption> ssh_options_in(std::string_view text) {
  std::vector<SshOption> options;
  while (!text.empty()) {
    std::string_view value = take_unquoted_until(text, ",");
    std::string name(take_until(value, '='));
    std::transform(name.begin(), name.end(), name.begin(), ascii_lower);
    if (!name.empty()) options.push_back({name, value});
  }
  return options;
}

/// These limit how a key logs in, and not what it may read.
bool only_shapes_login(std::string_view name) {
  constexpr std::array names = {"agent-forwarding", "environment",     "from",    "permitlisten",
                                "permitopen",       "port-forwarding", "pty",     "restrict",
                                "touch-required",   "tunnel",          "user-rc", "verify-required",
                                "x11-forwarding"};
  if (name.starts_with("no-")) name.remove_prefix(3);
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// From "YYYYMMDD[HHMM[SS]]" in its quotes. It is local time, unless Z or UTC follows.
std::optional<std::chrono::sys_seconds> expiry_in(std::string_view value) {
  using namespace std::chrono;
  if (value.size() < 2 || !value.starts_with('"') || !value.ends_with('"')) return std::nullopt;
  value = value.substr(1, value.size() - 2);
  std::string digits(value.substr(0, value.find_first_not_of("0123456789")));
  std::string zone(value.substr(digits.size()));
  std::transform(zone.begin(), zone.end(), zone.begin(), ascii_upper);
  if (digits.size() != 8 && digits.size() != 12 && digits.size() != 14) return std::nullopt;
  if (!zone.empty() && zone != "Z" && zone != "UTC") return std::nullopt;
  digits.resize(14, '0');
  const auto field = [&](std::size_t at, std::size_t size) {
    return std::stoi(digits.substr(at, size));
  };
  const year_month_day date = year(field(0, 4)) / field(4, 2) / field(6, 2);
  if (!date.ok() || field(8, 2) > 23 || field(10, 2) > 59 || field(12, 2) > 60) return std::nullopt;
  const sys_seconds as_utc =
      sys_days(date) + hours(field(8, 2)) + minutes(field(10, 2)) + seconds(field(12, 2));
  if (!zone.empty()) return as_utc;

  std::tm local{};
  local.tm_year = field(0, 4) - 1900;
  local.tm_mon = field(4, 2) - 1;
  local.tm_mday = field(6, 2);
  local.tm_hour = field(8, 2);
  local.tm_min = field(10, 2);
  local.tm_sec = field(12, 2);
  local.tm_isdst = -1;
  const std::time_t time = std::mktime(&local);
  // What a time_t cannot hold is so far off that the zone does not matter.
  return time == -1 ? as_utc : sys_seconds(seconds(time));
}

/// Empty if the option is no reason to keep the key out.
std::string restriction_in(const SshOption& option) {
  if (only_shapes_login(option.name)) return {};
  if (option.name == "command") return "is confined to a command";
  if (option.name != "expiry-time") return "has something before it that is no option of sshd's";
  const auto expiry = expiry_in(option.value);
  if (!expiry) return "has an expiry-time that is not \"YYYYMMDD[HHMM[SS]][Z]\"";
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return *expiry < now ? "has expired, by its expiry-time=" + std::string(option.value) : "";
}

}  // namespace

std::string_view take_unquoted_until(std::string_view& text, std::string_view separators) {
  std::size_t end = 0;
  for (bool quoted = false;
       end < text.size() && (quoted || separators.find(text[end]) == std::string_view::npos);
       ++end) {
    if (text.substr(end, 2) == "\\\"") {
      ++end;
    } else if (text[end] == '"') {
      quoted = !quoted;
    }
  }
  const std::string_view piece = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return piece;
}

bool names_an_authority(std::string_view options) {
  return std::ranges::any_of(ssh_options_in(options), [](const SshOption& option) {
    return option.name == "cert-authority";
  });
}

void refuse_restricted_key(std::string_view options, const std::string& owner) {
  for (const SshOption& option : ssh_options_in(options)) {
    const std::string restriction = restriction_in(option);
    if (restriction.empty()) continue;
    throw Error(Code::usage, "the key of " + owner + " " + restriction,
                "a slot would let it read everything, for ever; leave it out, or if that is meant, "
                "list it with nothing before its type");
  }
}

}  // namespace arc::detail
