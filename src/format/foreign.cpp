#include "format/foreign.hpp"

#include "base/options.hpp"
#include "format/header.hpp"

namespace arc::detail {
namespace {

using namespace std::string_view_literals;

struct ForeignMagic {
  std::string_view start;
  std::string_view what;
  std::string_view hint;
};

constexpr std::string_view use_age = "decrypt it with: age --decrypt";
constexpr std::string_view use_gpg = "decrypt it with: gpg --decrypt";
constexpr std::string_view use_openssl = "decrypt it with: openssl enc -d";
constexpr std::array signatures = {
    ForeignMagic{"age-encryption.org/", "an age file", use_age},
    ForeignMagic{"-----BEGIN AGE ENCRYPTED FILE", "an age file", use_age},
    ForeignMagic{"-----BEGIN PGP MESSAGE", "a gpg (OpenPGP) file", use_gpg},
    ForeignMagic{"Salted__", "an openssl enc file", use_openssl},
    ForeignMagic{"U2FsdGVkX1", "an openssl enc file in base64",
                 "decrypt it with: openssl enc -d -a"},
    ForeignMagic{"\x1f\x8b\x08", "a gzip file", "if it holds an archive, unpack it first"},
    ForeignMagic{"\x28\xb5\x2f\xfd", "a zstd file", "if it holds an archive, unpack it first"},
};

/// A session key packet, in the old or the new packet format (RFC 9580).
bool is_openpgp(Bytes b) {
  if (b.size() < 4) return false;
  const auto is_version = [](std::uint8_t version) { return version >= 3 && version <= 6; };
  if (b[0] == 0x8c || b[0] == 0x84 || b[0] == 0xc3) return is_version(b[2]);
  if (b[0] == 0x85) return is_version(b[3]);
  return b[0] == 0xc1 && is_version(b[b[1] < 192 ? 2 : 3]);
}

/// 0x1a, a compression method, and a file name of up to 12 characters.
bool is_old_arc(Bytes b) {
  return b.size() >= 29 && b[0] == 0x1a && b[1] >= 1 && b[1] <= 11 && b[2] > ' ' && b[2] <= '~' &&
         text_of(b.subspan(2, 13)).find('\0') != std::string_view::npos;
}

std::optional<std::string_view> text_conversion(std::string_view start) {
  std::string narrow(start.substr(0, 4 * header_marker.size()));
  const bool wide = std::erase(narrow, '\0') >= header_marker.size();
  const std::size_t at = narrow.find(header_marker);
  if (at > 3) return std::nullopt;
  if (wide && start.find(header_marker) == std::string_view::npos) return "UTF-16";
  if (narrow.starts_with("\xef\xbb\xbf")) return "UTF-8 with a byte order mark";
  if (narrow.find("\r\n") == at + first_line_size - 1) return "CRLF line ends";
  return std::nullopt;
}

/// Empty unless the first line is that of an arc header.
std::string_view format_number_in(std::string_view text) {
  if (!text.starts_with(header_marker)) return {};
  const std::string_view rest = text.substr(header_marker.size(), 10);
  const std::size_t digits = rest.find_first_not_of("0123456789");
  return digits != std::string_view::npos && rest[digits] == '\n' ? rest.substr(0, digits) : "";
}

}  // namespace

std::optional<Error> recognise_foreign(Bytes start, const std::string& name) {
  const std::string_view text = text_of(start);
  const auto other = [&](std::string_view what, std::string_view hint) {
    return Error(Code::unsupported, name + " is " + std::string(what) + ", not an arc archive",
                 std::string(hint));
  };
  for (const ForeignMagic& signature : signatures) {
    if (text.starts_with(signature.start)) return other(signature.what, signature.hint);
  }
  if (is_openpgp(start)) return other("a gpg (OpenPGP) file", use_gpg);
  if (is_old_arc(start)) {
    return other("an old ARC file of the 1980s", "unpack it with nomarch or unar");
  }
  if (const auto conversion = text_conversion(text)) {
    return Error(
        Code::damaged,
        name + " is an arc archive that was converted as text, to " + std::string(*conversion),
        "copy it again in binary mode; in PowerShell, use " + option::output +
            " in place of > or |");
  }
  if (is_newer_format(start)) {
    return Error(Code::unsupported,
                 name + " is in arc format " + std::string(format_number_in(text)) +
                     ", and this arc reads up to format " + std::to_string(newest_format),
                 "the archive needs a newer arc");
  }
  return std::nullopt;
}

bool is_newer_format(Bytes start) {
  return !format_number_in(text_of(start)).empty() && !known_format(text_of(start));
}

std::optional<ArchiveId> legible_id(Bytes start) {
  constexpr std::string_view name = "archive-id: ";
  const std::string_view text = text_of(start).substr(0, 2 * header_lead);
  const std::size_t at = text.find(name);
  ArchiveId id{};
  if (at == std::string_view::npos || !from_hex(text.substr(at + name.size(), 2 * id.size()), id)) {
    return std::nullopt;
  }
  return id;
}

bool resembles_archive(Bytes start) {
  const std::string_view text = text_of(start.first(std::min(start.size(), max_header_size)));
  if (text.starts_with(header_marker)) return true;
  const std::array traces = {"hmac-sha256\nchunk-size: "sv, "HKDF(F, nonce, "sv, " \nhmac: "sv};
  return std::any_of(traces.begin(), traces.end(), [&](std::string_view trace) {
    return text.find(trace) != std::string_view::npos;
  });
}

}  // namespace arc::detail
