#include <algorithm>
#include <array>
#include <vector>

#include "arc/error.hpp"
#include "arc/files.hpp"
#include "arc/keystream.hpp"
#include "command.hpp"
#include "paths.hpp"
#include "plaintext_output.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

/// Small enough to stay in the processor's cache from the read to the write.
constexpr std::size_t raw_piece = 256 * 1024;

/// Room for a key file or for what it holds, cleared when done with.
class KeyBytes {
 public:
  KeyBytes() = default;
  KeyBytes(const KeyBytes&) = delete;
  KeyBytes& operator=(const KeyBytes&) = delete;
  ~KeyBytes() {
    for (volatile std::uint8_t& byte : bytes_) byte = 0;
  }
  MutableBytes all() { return bytes_; }

 private:
  std::array<std::uint8_t, 512> bytes_{};
};

/// Reads hex in either case, passing over white space. Empty if `text` is anything else.
Bytes decode_hex(Bytes text, MutableBytes out) {
  std::size_t digits = 0;
  for (const unsigned character : text) {
    if (character == ' ' || (character >= '\t' && character <= '\r')) continue;
    const bool valid = (character - '0' < 10) != ((character | 0x20) - 'a' < 6);
    if (!valid || digits == 2 * out.size()) return {};
    const unsigned value = (character & 15) + 9 * (character >> 6);
    std::uint8_t& byte = out[digits++ / 2];
    byte = static_cast<std::uint8_t>(byte << 4 | value);
  }
  return out.first(digits % 2 == 0 ? digits / 2 : 0);
}

Bytes read_raw_key(const std::string& path, KeyBytes& key) {
  KeyBytes text;
  MutableBytes rest = text.all();
  try {
    InputFile file(path);
    for (std::size_t count = 1; count != 0 && !rest.empty(); rest = rest.subspan(count)) {
      count = file.read(rest);
    }
  } catch (const Error& error) {
    throw Error(Code::usage, error.what(), error.hint());
  }
  const Bytes bytes = decode_hex(text.all().first(text.all().size() - rest.size()), key.all());
  if (bytes.empty() || rest.empty()) {
    throw Error(Code::usage, concat(path, " does not hold a key in hex"),
                "write the key as 'openssl enc -K' takes it: 64 hex digits for 256 bits");
  }
  return bytes;
}

std::string required_text(const Arguments& arguments, std::string_view option) {
  const std::optional<std::string> text = arguments.text(option);
  if (!text) throw Error(Code::usage, concat(option, " is needed"), "see 'arc raw --help'");
  return *text;
}

Keystream raw_keystream(const Arguments& arguments, const std::string& input) {
  const Cipher cipher = cipher_named(required_text(arguments, "--cipher"));
  const std::string iv_text = required_text(arguments, "--iv");
  std::vector<std::uint8_t> iv_bytes(iv_text.size());
  const Bytes iv =
      decode_hex({reinterpret_cast<const std::uint8_t*>(iv_text.data()), iv_text.size()}, iv_bytes);
  if (iv.empty()) throw Error(Code::usage, "--iv takes hex digits, two for each byte");
  const std::string key_file = required_text(arguments, "--raw-key-file");
  if (is_standard_input(key_file) && is_standard_input(input)) {
    throw Error(Code::usage, "the key and the data cannot both come from standard input");
  }
  KeyBytes key;
  return {cipher, read_raw_key(key_file, key), iv};
}

void run_raw(const Arguments& arguments) {
  const std::string input_name = arguments.operands.empty() ? "-" : arguments.operands.front();
  const std::string output_name = arguments.text("--output").value_or("-");
  const std::uint64_t offset = arguments.size("--offset").value_or(0);
  Keystream keystream = raw_keystream(arguments, input_name);
  refuse_output_over(output_name, {input_name, required_text(arguments, "--raw-key-file")});
  InputFile input(input_name);
  PlaintextOutput output(arguments, {input_name});
  keystream.seek(offset);

  Progress progress(arguments, "applying the keystream");
  const std::optional<std::uint64_t> total = input.size();
  std::vector<std::uint8_t> buffer(raw_piece);
  for (std::uint64_t done = 0; const std::size_t count = input.read(buffer);) {
    const MutableBytes piece(buffer.data(), count);
    keystream.apply(piece, piece);
    output.write(piece);
    progress.update(done += count, total);
  }
  output.commit();
  progress.finish();
}

}  // namespace

Command raw_command() {
  return {
      .name = "raw",
      .summary = "XOR with a bare keystream, which does not authenticate",
      .synopsis = "[INPUT] [-o OUT] --cipher C --raw-key-file FILE --iv HEX",
      .examples = {"arc raw --cipher aes-256-ctr --raw-key-file key.hex --iv \"$IV\" < in > out"},
      .details = {"For protocols that dictate a cipher. The output is that of openssl enc -K KEY "
                  "-iv IV, and the same command decrypts. It does not authenticate: changed data "
                  "or a wrong key gives wrong output and exit status 0. An IV must never be used "
                  "twice with one key, since two such outputs reveal the XOR of their inputs.",
                  "The IV has 16 bytes. AES-CTR also takes 8, which a zero counter then follows, "
                  "as in WjCryptLib. --offset is the byte of the keystream that meets the first "
                  "byte of the input. OFB has to compute all that comes before it."},
      .max_operands = 1,
      .options = {{"--cipher", "", "C", "as for encrypt, but raw does not authenticate",
                   cipher_choices},
                  {"--raw-key-file", "", "FILE", "the key, as hex text"},
                  {"--iv", "", "HEX", "an IV must never be used twice with one key"},
                  {"--offset", "", "N", "start at byte N of the keystream"},
                  {"--output", "-o", "FILE", "write to FILE, not to standard output"},
                  force_option,
                  progress_option,
                  quiet_option},
      .run = run_raw};
}

}  // namespace arc::cli
