#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

// The written forms of SSH keys, as far as they are public. The mathematics is age's.
namespace arc::detail {

/// The parts of a line of a .pub or an authorized_keys file. They point into the line.
struct SshKeyLine {
  std::string_view options;
  std::string_view type;
  std::string_view base64;
  std::string_view comment;

  /// Whether `base64` is a key that begins with its type, as all do.
  bool is_well_formed() const;
};

/// Whether this word begins as the base64 of every SSH public key does.
bool starts_as_ssh_key(std::string_view base64);
/// Nothing unless a type of SSH key starts the line, or follows its options.
std::optional<SshKeyLine> find_ssh_public_key(std::string_view line);
/// "TYPE BASE64". A key that is mistyped, or that age cannot use, is refused as `where`.
std::string usable_ssh_recipient(const SshKeyLine& key, const std::string& where);
/// What age writes in a stanza to show which SSH key it is for.
std::string age_tag_of_ssh_recipient(std::string_view recipient);

struct SshSecretKeyFacts {
  std::string recipient;  ///< empty in the older PEM forms, which do not show it
  bool is_protected = false;
};

/// Takes all the lines from BEGIN to END, each with a LF.
SshSecretKeyFacts examine_ssh_secret_key(std::string_view pem, const std::string& where);

}  // namespace arc::detail
