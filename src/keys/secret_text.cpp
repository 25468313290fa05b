#include "keys/secret_text.hpp"

#include <utf8proc.h>

#include "arc/error.hpp"
#include "base/sizes.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t max_secret_file = 64 * KiB;
constexpr utf8proc_int32_t byte_order_mark = 0xFEFF;
constexpr utf8proc_int32_t zero_width_space = 0x200B;

SecretText read_small_file(Source& file, const std::string& name) {
  SecretText text(max_secret_file + 1);
  const MutableBytes room(reinterpret_cast<std::uint8_t*>(text.data()), text.size());
  std::size_t size = 0;
  while (const std::size_t count = file.read(room.subspan(size))) {
    size += count;
    if (size > max_secret_file) {
      throw Error(Code::usage,
                  name + " is larger than " + readable_size(max_secret_file) +
                      ", too large for a passphrase or keys",
                  "check that it is the right file");
    }
  }
  text.resize(size);
  return text;
}

SecretText from_utf16(std::string_view text, const std::string& name) {
  const auto broken = [&] {
    return Error(Code::usage, name + " begins as UTF-16 but is not valid UTF-16",
                 "save it again as UTF-8");
  };
  const Bytes bytes = bytes_of(text);
  std::size_t at = 2;
  const auto next_unit = [&]() -> utf8proc_int32_t {
    if (bytes.size() - at < 2) throw broken();
    const std::uint8_t* unit = &bytes[at];
    at += 2;
    return bytes[0] == 0xFF ? load_little_endian<std::uint16_t>(unit)
                            : load_big_endian<std::uint16_t>(unit);
  };
  SecretText decoded;
  while (at < bytes.size()) {
    utf8proc_int32_t code = next_unit();
    if (code >= 0xD800 && code <= 0xDFFF) {
      const utf8proc_int32_t low = next_unit();
      if (code > 0xDBFF || low < 0xDC00 || low > 0xDFFF) throw broken();
      code = 0x10000 + (code - 0xD800) * 0x400 + (low - 0xDC00);
    }
    Secret<4> encoded;
    const auto length = static_cast<std::size_t>(utf8proc_encode_char(code, encoded.data()));
    append(decoded, text_of({encoded.data(), length}));
  }
  return decoded;
}

// utf8proc_NFC() would leave copies of the secret in freed memory.
void append_nfc(SecretText& to, std::string_view text, const std::string& what) {
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  const auto decompose = [&](utf8proc_int32_t* out, utf8proc_ssize_t room) {
    return utf8proc_decompose(bytes_of(text).data(), static_cast<utf8proc_ssize_t>(text.size()),
                              out, room, options);
  };
  const auto checked = [&](utf8proc_ssize_t length) {
    if (length >= 0) return static_cast<std::size_t>(length);
    throw Error(Code::usage, what + " is not valid UTF-8",
                "save it as UTF-8; `iconv -f latin1 -t utf-8` converts older text");
  };
  const utf8proc_ssize_t count = decompose(nullptr, 0);
  std::vector<utf8proc_int32_t, WipingAllocator<utf8proc_int32_t>> codes(checked(count) + 1);
  const std::size_t length =
      checked(utf8proc_reencode(codes.data(), decompose(codes.data(), count), options));
  append(to, {reinterpret_cast<const char*>(codes.data()), length});
}

}  // namespace

SecretText read_secret_text(Source& file, const std::string& name) {
  SecretText text = read_small_file(file, name);
  const std::string_view raw = view_of(text);
  if (raw.starts_with("\xFF\xFE") || raw.starts_with("\xFE\xFF")) return from_utf16(raw, name);
  if (raw.starts_with("\xEF\xBB\xBF")) text.erase(text.begin(), text.begin() + 3);
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (;;) {
    const std::size_t end = text.find_first_of("\r\n");
    lines.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return lines;
    text.remove_prefix(end + (text.substr(end, 2) == "\r\n" ? 2 : 1));
  }
}

std::size_t leading_space(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(bytes_of(text).data(), static_cast<utf8proc_ssize_t>(text.size()), &code);
  if (length <= 0) return 0;
  const bool space = (code >= '\t' && code <= '\r') || code == byte_order_mark ||
                     code == zero_width_space || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
  return space ? static_cast<std::size_t>(length) : 0;
}

bool is_blank(std::string_view text) {
  while (const std::size_t space = leading_space(text)) text.remove_prefix(space);
  return text.empty();
}

SecretText significant_part(std::string_view line) {
  SecretText kept;
  for (line = line.substr(0, line.find('#')); !line.empty();) {
    const std::size_t space = leading_space(line);
    if (space == 0) kept.push_back(line.front());
    line.remove_prefix(std::max<std::size_t>(space, 1));
  }
  return kept;
}

SecretText to_nfc(std::string_view text, const std::string& what) {
  // utf8proc 2.8 drops U+11A7 after a Hangul syllable. It combines with nothing, so it can be kept
  // out of utf8proc's sight, and the passphrase does not depend on the library's version.
  constexpr std::string_view mishandled = "\xE1\x86\xA7";
  SecretText normal;
  for (;;) {
    const std::size_t end = text.find(mishandled);
    append_nfc(normal, text.substr(0, end), what);
    if (end == std::string_view::npos) return normal;
    append(normal, mishandled);
    text.remove_prefix(end + mishandled.size());
  }
}

}  // namespace arc::detail
