#include "storage/rclone_settings.hpp"

#include <cctype>
#include <cstdlib>
#include <set>

#include "base/text.hpp"
#include "os/this_process.hpp"
#include "storage/rclone.hpp"

namespace arc::detail {
namespace {

/// Each stands for a flag, and for all whose names go on from it after an underscore.
constexpr std::string_view harmless_families =
    // the configuration
    "CONFIG PASSWORD_COMMAND CACHE_DIR TEMP_DIR KV_LOCK_TIME NO_UNICODE_NORMALIZATION COPY_LINKS "
    // the network
    "BIND BWLIMIT CA_CERT CLIENT CONTIMEOUT DISABLE DSCP EXPECT_CONTINUE_TIMEOUT HEADER HTTP_PROXY "
    "LOW_LEVEL_RETRIES MAX_CONNECTIONS NO_CHECK_CERTIFICATE NO_GZIP_ENCODING RETRIES TIMEOUT "
    "TPSLIMIT USE_COOKIES USER_AGENT "
    // speed and memory
    "BUFFER_SIZE CHECKERS FAST_LIST MAX_BUFFER_MEMORY MULTI_THREAD STREAMING_UPLOAD_CUTOFF "
    "TRANSFERS USE_MMAP USE_SERVER_MODTIME "
    // the log
    "DUMP LOG QUIET STATS SYSLOG USE_JSON_LOG VERBOSE "
    // how objects are stored
    "IGNORE_CHECKSUM IGNORE_SIZE INPLACE METADATA_MAPPER METADATA_SET NO_UPDATE_MODTIME "
    "PARTIAL_SUFFIX "
    // safeguards, which make rclone fail or keep more
    "BACKUP_DIR CUTOFF_MODE IMMUTABLE MAX_DELETE MAX_DURATION MAX_TRANSFER SUFFIX";

bool is_in_family(std::string_view setting, std::string_view family) {
  return setting.starts_with(family) &&
         (setting.size() == family.size() || setting[family.size()] == '_');
}

bool is_harmless_setting(std::string_view setting) {
  if (setting == "METADATA") return true;  // its family has filters
  for (std::string_view rest = harmless_families; !rest.empty();) {
    if (is_in_family(setting, take_until(rest, ' '))) return true;
  }
  return false;
}

/// As they start the names of variables. Each is the first word of an indented line.
std::set<std::string> ask_for_backends() {
  Rclone rclone({.purpose = "list rclone's backends",
                 .command = {"help", "backends"},
                 .uses_settings = false});
  const std::string text = rclone.read_text();
  std::set<std::string> backends;
  for (std::string_view lines = text; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    if (!line.starts_with("  ")) continue;
    line.remove_prefix(2);
    std::string name(take_until(line, ' '));
    for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    backends.insert(name);
  }
  return backends;
}

bool is_backend_setting(std::string_view setting) {
  static const std::set<std::string> backends = ask_for_backends();
  const std::size_t cut = setting.find('_');
  return cut != std::string_view::npos && backends.contains(std::string(setting.substr(0, cut)));
}

/// With this, rclone 1.60 cannot stream to its own spool file either, and crashes.
bool would_crash_rclone(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (name != "RCLONE_DISABLE" || value == nullptr || std::string_view(value) != "PutStream")
    return false;
  static const bool is_old = rclone_version() <= std::pair{1, 60};
  return is_old;
}

}  // namespace

std::vector<std::string> variable_names(std::string_view prefix) {
  std::vector<std::string> names;
  for (std::string_view variable : os::environment()) {
    if (variable.starts_with(prefix)) names.emplace_back(take_until(variable, '='));
  }
  return names;
}

std::vector<std::string> withheld_rclone_variables() {
  std::vector<std::string> withheld;
  for (const std::string& name : variable_names(rclone_variable_prefix)) {
    const std::string_view setting = std::string_view(name).substr(rclone_variable_prefix.size());
    if ((!is_harmless_setting(setting) && !is_backend_setting(setting)) || would_crash_rclone(name))
      withheld.push_back(name + "=");
  }
  return withheld;
}

bool rclone_guards_old_objects() {
  return !variable_names("RCLONE_BACKUP_DIR=").empty() ||
         !variable_names("RCLONE_SUFFIX=").empty() || !variable_names("RCLONE_IMMUTABLE=").empty();
}

}  // namespace arc::detail
