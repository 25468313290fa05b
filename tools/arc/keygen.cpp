#include "arc/files.hpp"
#include "arc/keys.hpp"
#include "command.hpp"
#include "key_sources.hpp"
#include "messages.hpp"
#include "os/standard_streams.hpp"
#include "paths.hpp"

namespace arc::cli {
namespace {

/// After `arc keygen > file`, the shell has made a file that others may read.
void make_standard_output_private() {
  if (os::make_private(os::standard_output)) return;
  throw Error(Code::usage, "the key would go to a file that other users can read",
              "protect that file with chmod 600, or name a new one with -o");
}

void write_public_keys(const Arguments& arguments, const std::string& name) {
  arguments.exclude("--public", {"--identity", "--post-quantum"});
  KeySources sources(arguments, {});
  std::string lines;
  for (const Key& key : sources.from_option("--public", KeyForm::identity))
    lines += key.public_key() + "\n";
  refuse_output_over(name, sources.inputs());
  OutputFile file(name, {.overwrite = arguments.has("--force")});
  file.write({reinterpret_cast<const std::uint8_t*>(lines.data()), lines.size()});
  file.commit();
}

Key new_key_for(const Arguments& arguments) {
  if (arguments.has("--post-quantum")) return Key::generate_post_quantum_identity();
  return arguments.has("--identity") ? Key::generate_identity() : Key::generate_symmetric();
}

void run_keygen(const Arguments& arguments) {
  const std::string name = arguments.text("--output").value_or("-");
  if (arguments.has("--public")) return write_public_keys(arguments, name);
  arguments.require("--post-quantum", "--identity");
  const bool identity = arguments.has("--identity");
  const bool to_standard_output = is_standard_output(name);
  OutputFile file(name, {.overwrite = arguments.has("--force"), .owner_only = true});
  if (to_standard_output) make_standard_output_private();
  const Key key = new_key_for(arguments);
  key.save(file);
  file.commit();
  if (!identity) return;
  if (to_standard_output) {
    say_note("public key: " + key.public_key());
  } else {
    print(key.public_key() + "\n");
  }
}

}  // namespace

Command keygen_command() {
  return {
      .name = "keygen",
      .summary = "make a symmetric key, or a public and a secret key",
      .synopsis = "[-o FILE] [--identity [--post-quantum] | --public FILE]",
      .examples = {"arc keygen -o backup.key                         # for --key-file",
                   "arc keygen --identity -o admin.key > admin.pub   # for -i and -R",
                   "arc keygen --public admin.key                    # admin.pub again"},
      .details =
          {"Writes a new random key as a short text file that only its owner can read. A "
           "symmetric key has a checksum, so that it can be printed and typed in again. An "
           "identity is an X25519 secret key in the encoding of age-keygen(1). Whoever has only "
           "its public key can write archives, but cannot read them.",
           "A post-quantum identity is ML-KEM-768 with X25519. age 1.3 or later makes it, and is "
           "needed wherever it or its public key is used."},
      .options = {{"--output", "-o", "FILE", "where to write (default: standard output)"},
                  {"--identity", "", "", "make an X25519 identity; print its public key"},
                  {"--post-quantum", "", "", "with --identity: resist quantum computers too"},
                  {"--public", "", "FILE", "print the public keys of the identities in FILE"},
                  quiet_option,
                  force_option},
      .run = run_keygen,
  };
}

}  // namespace arc::cli
