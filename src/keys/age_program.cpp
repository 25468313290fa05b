#include "keys/age_program.hpp"

#include "arc/terminal.hpp"
#include "base/text.hpp"
#include "format/age_file.hpp"
#include "io/program.hpp"
#include "keys/bech32.hpp"
#include "keys/ssh_keys.hpp"

namespace arc::detail {
namespace {

constexpr int passphrase_tries = 3;
constexpr std::size_t most_key_output = 64 * KiB;

bool needs_new_age(const KeyMaterial& key) {
  return key.family == KeyFamily::post_quantum || key.text().starts_with("age1tag1") ||
         key.text().starts_with("age1tagpq1");
}

Program age_program(const char* name, bool is_new) {
  return {name, is_new ? "age 1.3 or later" : "age 1.1 or later"};
}

Program ssh_keygen_for_keys() {
  return {"ssh-keygen", "OpenSSH 8.4 or later"};
}

bool complains_of(const ProgramResult& result, std::string_view phrase) {
  return result.errors.find(phrase) != std::string::npos;
}

/// Without age's own advice, which is about its command line.
ProgramResult run_key_program(const Program& program, ProgramCall call) {
  call.most_output = most_key_output;
  ProgramResult result = run_program(program, call);
  std::string causes;
  for (std::string_view rest = result.errors; !rest.empty();) {
    std::string_view line = take_until(rest, '\n');
    if (line.starts_with(program.name + ": ")) line.remove_prefix(program.name.size() + 2);
    if (line.starts_with("hint: ") || line.starts_with("report ")) continue;
    if (line.starts_with("error: ")) take_until(line, ' ');
    causes.append(causes.empty() ? "" : "\n").append(line);
  }
  result.errors = causes;
  return result;
}

/// A plugin may ask for a PIN, or say that it waits for a touch.
ProgramResult run_age_with(const KeyMaterial& key, ProgramCall call) {
  std::optional<TerminalTurn> turn;
  if (key.family == KeyFamily::plugin) {
    call.on_error_line = [&terminal = turn.emplace()](std::string_view line) {
      for (const char* last_words : {"age: error: ", "age: hint: ", "age: report "}) {
        if (line.starts_with(last_words)) return;
      }
      terminal.say(line);
    };
  }
  return run_key_program(age_program("age", needs_new_age(key)), std::move(call));
}

/// "age-plugin-NAME", from "age1NAME1..." or "AGE-PLUGIN-NAME-1...".
std::string plugin_program_of(const KeyMaterial& key) {
  std::string name(key.text().substr(0, key.text().rfind('1')));
  if (key.kind == Key::Kind::recipient) return name.replace(0, 4, "age-plugin-");
  name.pop_back();
  std::transform(name.begin(), name.end(), name.begin(), ascii_lower);
  return name;
}

bool lacks_plugin(const ProgramResult& result) {
  return complains_of(result, "couldn't start plugin") || complains_of(result, "plugin not found");
}

// Some builds of age do not know their own version, so it shows only in how they fail.
void refuse_old_age(const std::string& purpose, const ProgramResult& result) {
  if (lacks_plugin(result) || complains_of(result, "unknown identity type") ||
      complains_of(result, "unknown type") || complains_of(result, "not defined")) {
    throw Error(Code::io, "cannot " + purpose + ": the age in PATH is too old for this kind of key",
                "install age 1.3 or later");
  }
}

/// Throws if age failed for want of a program.
void require_programs_for(const KeyMaterial& key, const std::string& purpose,
                          const ProgramResult& result) {
  if (needs_new_age(key)) refuse_old_age(purpose, result);
  if (key.family != KeyFamily::plugin || !lacks_plugin(result)) return;
  throw Error(Code::io, "cannot " + purpose + ": age could not start " + plugin_program_of(key),
              "install it, or add its folder to PATH (cron's PATH is short)");
}

SecretText text_put_out(const ProgramResult& result) {
  return {result.output.begin(), result.output.end()};
}

/// For a program that asks for the passphrase of the key file `name`.
SecretText unlocked_by(const Program& program, const ProgramCall& call, const std::string& name) {
  const TerminalTurn terminal;
  if (terminal.descriptor() < 0) {
    throw Error(Code::usage,
                name + " is protected by a passphrase, and there is no terminal to ask on",
                "for unattended work, give a key that has no passphrase");
  }
  for (int tries = 1;; ++tries) {
    terminal.discard_type_ahead();
    terminal.say(tries == 1 ? "arc: unlocking " + name + " for this run; the file stays as it is"
                            : "arc: wrong passphrase; try again");
    const ProgramResult result = run_key_program(program, call);
    if (result.succeeded()) return text_put_out(result);
    if (!complains_of(result, "incorrect passphrase")) {
      throw program_failure(program, call, result, Code::usage);
    }
    if (tries == passphrase_tries)
      throw Error(Code::no_key, "the passphrase does not open " + name);
  }
}

// age would ask again for every archive, so ssh-keygen takes the passphrase off a copy in memory.
SecretBytes unlocked_ssh_key(const KeyMaterial& key) {
  return key.memory->answer(bytes_of("unlocked"), [&] {
    const SecretText text = as_plain_openssh_key(key.text(), key.name);
    return secret_bytes(bytes_of(view_of(text)));
  });
}

SecretBytes identity_file_of(const KeyMaterial& key) {
  if (key.is_protected) return unlocked_ssh_key(key);
  if (key.family != KeyFamily::x25519) return secret_bytes(key.value.bytes());
  return secret_bytes(bytes_of(view_of(to_bech32(identity_prefix, key.value.bytes()))));
}

std::string derived_recipient(const KeyMaterial& key) {
  const SecretBytes file = identity_file_of(key);
  const bool is_ssh = key.family == KeyFamily::ssh;
  const Program program = is_ssh ? ssh_keygen_for_keys() : age_program("age-keygen", true);
  ProgramCall call{.purpose = "find the public key of " + key.name, .arguments = {"-y"}};
  if (is_ssh) call.arguments.emplace_back("-f");
  call.arguments.emplace_back(Bytes(file));
  const ProgramResult result = run_key_program(program, call);
  if (!result.succeeded()) {
    require_programs_for(key, call.purpose, result);
    throw program_failure(program, call, result, Code::usage);
  }
  std::string_view output = result.output;
  const std::string_view line = take_until(output, '\n');
  if (const auto ssh = is_ssh ? find_ssh_public_key(line) : std::nullopt) {
    return usable_ssh_recipient(*ssh, key.name);
  }
  if (!is_ssh && checked_bech32_prefix(line) == post_quantum_recipient_prefix)
    return std::string(line);
  throw Error(Code::io, "cannot " + call.purpose + ": " + program.name + " printed something else");
}

bool stanza_may_fit(const Stanza& stanza, const KeyMaterial& key) {
  switch (key.family) {
    case KeyFamily::x25519:
      return stanza.type == "X25519";
    case KeyFamily::post_quantum:
      return stanza.type == "mlkem768x25519";
    case KeyFamily::ssh: {
      const std::string_view recipient =
          key.kind == Key::Kind::recipient ? key.text() : std::string_view(key.public_key);
      if (recipient.empty()) return stanza.type == "ssh-rsa" || stanza.type == "ssh-ed25519";
      return recipient.starts_with(std::string(stanza.type) + " ") &&
             stanza.first_argument == age_tag_of_ssh_recipient(recipient);
    }
    default:
      return key.family == KeyFamily::plugin;  // which alone knows what it can open
  }
}

}  // namespace

ByteVector age_encrypt(Bytes secret, const Key& key) {
  const KeyMaterial& material = material_of(key);
  ProgramCall call{.purpose = "encrypt to " + material.name, .input = secret};
  // A comment in a plugin's file may be anybody's, so the plugin finds the recipient itself.
  if (key.kind() == Key::Kind::identity && material.family == KeyFamily::plugin) {
    call.arguments = {"-e", "-i", material.value.bytes()};
  } else {
    call.arguments = {"-e", "-r", age_recipient_of(key)};
  }
  const ProgramResult result = run_age_with(material, call);
  if (!result.succeeded()) {
    require_programs_for(material, call.purpose, result);
    throw program_failure(age_program("age", needs_new_age(material)), call, result, Code::usage);
  }
  ByteVector file(result.output.begin(), result.output.end());
  if (stanzas_of(file).empty()) {
    throw Error(Code::unsupported, "cannot " + call.purpose + ": what age made does not fit a slot",
                "a slot holds an age file of at most 4 KiB and 4 stanzas, with no passphrase");
  }
  return file;
}

bool age_may_be_for(Bytes file, const Key& key) {
  return std::ranges::any_of(stanzas_of(file), [&](const Stanza& stanza) {
    return stanza_may_fit(stanza, material_of(key));
  });
}

bool age_may_open(Bytes file, const Key& key) {
  return key.kind() == Key::Kind::identity && age_may_be_for(file, key);
}

SecretBytes age_decrypt(Bytes file, const Key& identity) {
  const KeyMaterial& key = material_of(identity);
  return key.memory->answer(file, [&] {
    const SecretBytes identity_file = identity_file_of(key);
    const ProgramCall call{.purpose = "try " + (key.name.empty() ? "an identity" : key.name),
                           .arguments = {"-d", "-i", Bytes(identity_file)},
                           .input = file};
    const ProgramResult result = run_age_with(key, call);
    if (result.succeeded()) return secret_bytes(bytes_of(result.output));
    if (complains_of(result, "no identity matched") || complains_of(result, "did not match any")) {
      return SecretBytes();
    }
    require_programs_for(key, call.purpose, result);
    const Program program = age_program("age", needs_new_age(key));
    if (!result.status) throw program_failure(program, call, result);
    if (result.errors.starts_with("reading \""))
      throw program_failure(program, call, result, Code::usage);
    throw SlotRefused(program_failure(program, call, result).what());
  });
}

std::string age_recipient_of(const Key& key) {
  const KeyMaterial& material = material_of(key);
  if (key.kind() == Key::Kind::recipient) return std::string(material.text());
  if (!material.public_key.empty() || material.family == KeyFamily::plugin)
    return material.public_key;
  return std::string(text_of(material.memory->answer(
      bytes_of("recipient"), [&] { return secret_bytes(bytes_of(derived_recipient(material))); })));
}

SecretText unlock_identity_file(std::string_view file, const std::string& name) {
  const ProgramCall call{.purpose = "unlock " + name, .arguments = {"-d"}, .input = bytes_of(file)};
  return unlocked_by(age_program("age", false), call, name);
}

SecretText as_plain_openssh_key(std::string_view pem, const std::string& name) {
  const ProgramCall call{.purpose = "read " + name,
                         .arguments = {"-q", "-p", "-N", "", "-f", bytes_of(pem)},
                         .variables = {"SSH_ASKPASS_REQUIRE=never"},
                         .edits_file = true};
  if (examine_ssh_secret_key(pem, name).is_protected) {
    return unlocked_by(ssh_keygen_for_keys(), call, name);
  }
  const ProgramResult result = run_key_program(ssh_keygen_for_keys(), call);
  if (result.succeeded()) return text_put_out(result);
  throw program_failure(ssh_keygen_for_keys(), call, result, Code::usage);
}

SecretText new_post_quantum_identity() {
  const Program program = age_program("age-keygen", true);
  const ProgramCall call{.purpose = "make a post-quantum key", .arguments = {"-pq"}};
  const ProgramResult result = run_key_program(program, call);
  if (result.succeeded()) return text_put_out(result);
  refuse_old_age(call.purpose, result);
  throw program_failure(program, call, result);
}

}  // namespace arc::detail
