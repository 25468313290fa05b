#include "write_settings.hpp"

#include <algorithm>

#include "key_sources.hpp"
#include "messages.hpp"
#include "other_commands.hpp"

namespace arc::cli {
namespace {

void read_compression(std::string_view text, WriteOptions& options) {
  const std::size_t colon = text.find(':');
  options.compression = compression_named(text.substr(0, colon));
  if (colon == std::string_view::npos) return;
  if (options.compression != Compression::zstd) {
    throw Error(Code::usage, "only zstd takes a level",
                "use --compress zstd:LEVEL, or give no level");
  }
  options.compression_level =
      static_cast<int>(parse_number("zstd's level", text.substr(colon + 1), 1, 22));
}

/// Has the library judge the settings, so that nobody types a passphrase twice in vain.
void try_settings(WriteOptions options) {
  // A trial signature may cost a touch or a PIN, and with GMAC the refusal comes before it.
  if (options.mac != Mac::gmac) options.signing_key.reset();
  struct Nowhere final : Sink {
    void write(Bytes /*bytes*/) override {}
  } nowhere;
  const Writer never_used(nowhere, {Key::generate_symmetric()}, options);
}

}  // namespace

WriteOptions write_options_from(const Arguments& arguments) {
  WriteOptions options;
  if (const auto cipher = arguments.text("--cipher")) options.cipher = cipher_named(*cipher);
  if (const auto mac = arguments.text("--mac")) options.mac = mac_named(*mac);
  options.kdf = kdf_from(arguments).value_or(options.kdf);
  options.chunk_size = arguments.size("--chunk-size").value_or(options.chunk_size);
  if (const auto compress = arguments.text("--compress")) read_compression(*compress, options);
  options.label = arguments.text("--label").value_or("");
  options.signing_key = arguments.text("--sign");
  options.accept_changed_input =
      std::ranges::count(command_options_from(arguments).accepted_statuses,
                         static_cast<int>(Code::input_changed)) != 0;
  if (auto percent = arguments.text("--parity")) {
    if (percent->ends_with('%')) percent->pop_back();
    options.parity_percent = static_cast<unsigned>(parse_number("--parity", *percent, 0, 100));
  }
  return options;
}

Keys keys_to_lock_with(const Arguments& arguments, Keys keys, const WriteOptions& options) {
  if (keys.empty()) {
    try_settings(options);
    keys.push_back(ask_new_passphrase("Passphrase: "));
  }
  warn_of_outer_spaces(keys);
  const auto is_passphrase = [](const Key& key) { return key.kind() == Key::Kind::passphrase; };
  if (kdf_from(arguments) && std::none_of(keys.begin(), keys.end(), is_passphrase)) {
    say_warning("the KDF options have no effect, since no key is a passphrase");
  }
  return keys;
}

}  // namespace arc::cli
