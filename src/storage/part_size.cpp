#include "storage/part_size.hpp"

#include <array>
#include <cctype>
#include <cstdlib>
#include <map>

#include "base/secret.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "storage/rclone.hpp"
#include "storage/rclone_settings.hpp"

namespace arc::detail {
namespace {

struct PartLimits {
  std::string_view backend;
  std::uint64_t part_size;
  std::uint64_t most_parts;
};

/// rclone's defaults, for the backends that limit the parts of a stream.
constexpr std::array<PartLimits, 4> default_part_limits = {{{"S3", 5 * MiB, 10'000},
                                                            {"OOS", 5 * MiB, 10'000},
                                                            {"AZUREBLOB", 4 * MiB, 50'000},
                                                            {"B2", 96 * MiB, 10'000}}};
/// What fits even Scaleway's S3, which takes the fewest.
constexpr std::uint64_t fewest_parts = 1'000;
constexpr std::uint64_t always_fits = fewest_parts * 5 * MiB;

/// One remote's settings, with names and values in upper case.
using RemoteSettings = std::map<std::string, std::string, std::less<>>;
constexpr std::array<std::string_view, 4> part_settings = {"TYPE", "PROVIDER", "CHUNK_SIZE",
                                                           "MAX_UPLOAD_PARTS"};

std::string in_upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return upper;
}

/// "100M", "1.5Gi" or "8192", which is in KiB. 0 for anything else.
std::uint64_t rclone_size(const std::string& text) {
  std::string_view rest = text;
  const std::size_t unit_at = std::min(rest.find_first_not_of("0123456789."), rest.size());
  const std::size_t power =
      unit_at == rest.size() ? 1 : std::string_view("BKMG").find(rest[unit_at]);
  if (power == std::string_view::npos) return 0;
  rest = rest.substr(0, unit_at);
  const std::uint64_t unit = std::uint64_t{1} << 10 * power;
  std::uint64_t size = whole_number<std::uint32_t>(take_until(rest, '.')).value_or(0) * unit;
  for (std::uint64_t place = unit / 10; !rest.empty() && rest[0] != '.'; place /= 10) {
    size += place * (rest[0] - '0');
    rest.remove_prefix(1);
  }
  return size;
}

void add_configured_remotes(std::map<std::string, RemoteSettings>& remotes) {
  std::string text =
      Rclone({.purpose = "read rclone's configuration", .command = {"config", "show"}}).read_text();
  std::string remote;
  for (std::string_view lines = text; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    if (line.starts_with('[')) remote = in_upper_case(line.substr(1, line.size() - 2));
    const std::string name = in_upper_case(take_until(line, ' '));
    if (line.starts_with("= ") &&
        std::count(part_settings.begin(), part_settings.end(), name) > 0) {
      remotes[remote][name] = in_upper_case(line.substr(2));
    }
  }
  wipe(text.data(), text.size());
}

/// RCLONE_CONFIG_REMOTE_SETTING is for one remote, and RCLONE_BACKEND_SETTING for all of a kind.
void add_remotes_in_environment(std::map<std::string, RemoteSettings>& remotes) {
  for (const std::string& variable : variable_names("RCLONE_")) {
    const char* const value = std::getenv(variable.c_str());
    for (const std::string_view setting : part_settings) {
      if (value == nullptr || !variable.ends_with("_" + std::string(setting))) continue;
      std::string_view owner =
          std::string_view(variable).substr(0, variable.size() - setting.size() - 1);
      take_until(owner, '_');
      const bool is_remote = owner.starts_with("CONFIG_");
      if (is_remote) take_until(owner, '_');
      RemoteSettings& settings = remotes[(is_remote ? "" : ":") + std::string(owner)];
      if (!is_remote) settings["TYPE"] = owner;
      settings[std::string(setting)] = in_upper_case(value);
    }
  }
}

}  // namespace

std::vector<std::string> part_size_variables(const std::string& path, std::uint64_t expected_size) {
  const std::uint64_t size = expected_size + expected_size / 8;
  if (size <= always_fits) return {};
  std::map<std::string, RemoteSettings> remotes;
  add_configured_remotes(remotes);
  add_remotes_in_environment(remotes);
  const std::string target = in_upper_case(path.substr(0, path.find_first_of(",:")));
  const std::string target_backend = remotes[target]["TYPE"];

  std::vector<std::string> variables;
  for (const PartLimits& usual : default_part_limits) {
    std::uint64_t most_parts = usual.most_parts;
    std::uint64_t smallest = usual.part_size;
    std::uint64_t largest = 0;
    for (auto& [name, settings] : remotes) {
      if (settings["TYPE"] != usual.backend) continue;
      // A target of another kind, such as crypt, may wrap any of them.
      if (target_backend == usual.backend && name != target && !name.starts_with(':')) continue;
      if (const std::uint64_t part = rclone_size(settings["CHUNK_SIZE"]); part != 0) {
        smallest = std::min(smallest, part);
        largest = std::max(largest, part);
      }
      if (settings["PROVIDER"] == "SCALEWAY") most_parts = std::min(most_parts, fewest_parts);
      const auto chosen = whole_number<std::uint64_t>(settings["MAX_UPLOAD_PARTS"]).value_or(0);
      if (chosen != 0) most_parts = std::min(most_parts, chosen);
    }
    const std::uint64_t needed = divide_up(size, most_parts);
    if (needed <= smallest) continue;
    variables.push_back("RCLONE_" + std::string(usual.backend) + "_CHUNK_SIZE=" +
                        std::to_string(divide_up(std::max(needed, largest), MiB)) + "M");
  }
  return variables;
}

bool may_run_out_of_parts(std::uint64_t size) {
  return size >= always_fits;
}

}  // namespace arc::detail
