#include "keys/fingerprint.hpp"

#include "base/options.hpp"
#include "crypto/hmac.hpp"
#include "crypto/kdf.hpp"

namespace arc::detail {

Fingerprint fingerprint_of(const FileKey& file_key, const Parameters& parameters) {
  ByteVector info;
  append(info, bytes_of("arc 1 fingerprint"));
  append(info, sha256(bytes_of(encode_parameters(parameters))));
  Fingerprint fingerprint{};
  hkdf_sha256(file_key.bytes(), parameters.id, info, fingerprint);
  return fingerprint;
}

Fingerprint parse_fingerprint(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  std::string digits(text.substr(0, text.find_last_not_of(space) + 1));
  for (char& digit : digits) {
    if (digit >= 'A' && digit <= 'F') digit = static_cast<char>(digit - 'A' + 'a');
  }
  if (Fingerprint fingerprint{}; from_hex(digits, fingerprint)) return fingerprint;

  // The text is not quoted, since a passphrase could have been put in its place.
  std::string problem = "is not 64 hex digits";
  if (digits.empty()) problem = "is empty";
  if (ArchiveId id{}; from_hex(digits, id)) problem = "has 32 hex digits, as an archive id has";
  throw Error(
      Code::usage, "the expected fingerprint " + problem,
      "give the 64 that the writer reported; " + option::info + " with a key shows them too");
}

void require_fingerprint(const Fingerprint& found, const Fingerprint& expected,
                         const std::string& name) {
  if (found == expected) return;
  throw Error(Code::damaged,
              name + " is not the expected archive: its fingerprint is " + to_hex(found),
              "it has been replaced, or the fingerprint is that of another archive");
}

}  // namespace arc::detail
