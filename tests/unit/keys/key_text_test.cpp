#include <numeric>

#include "arc/keys.hpp"
#include "base/access.hpp"
#include "base/bytes.hpp"
#include "catch.hpp"
#include "keys/material.hpp"
#include "support.hpp"

namespace {

using arc::Key;
using namespace std::string_literals;

// A pair from age-keygen 1.1.1.
constexpr std::string_view age_public =
    "age15wh8ye6l6fa38xfwz8wwjhka3nrskl2t05h8fqgwur57gapmu9usr4ekyt";
constexpr std::string_view age_secret =
    "AGE-SECRET-KEY-1G5NC0NMGTUMNAZDNY9L2G5HH4VGXUSG9620A2WM6A7KD0CM70VFS7L36PH";

// The bytes 0 to 31, and the start of their sha256sum.
constexpr std::string_view counting_key =
    "ARC-KEY-1\n"
    "0001 0203 0405 0607 0809 0A0B\n"
    "0C0D 0E0F 1011 1213 1415 1617\n"
    "1819 1A1B 1C1D 1E1F 630D CD29\n";

template <class Read>
auto read_text(Read read, std::string_view text) {
  arc::test::MemorySource source(arc::detail::bytes_of(text), 7);
  return read(source, "k.txt");
}

template <class Read>
void check_refused(Read read, std::string_view text, const std::string& cause) {
  const auto action = [&] { read_text(read, text); };
  const std::string message = arc::test::message_of(action);
  CAPTURE(text, message, cause);
  CHECK(arc::test::status_of(action) == 2);
  CHECK(message.find(cause) != std::string::npos);
  CHECK(message.find("k.txt") != std::string::npos);
  CHECK(message.find(age_secret.substr(20, 8)) == std::string::npos);
}

std::string value_in(const Key& key) {
  return std::string(arc::detail::text_of(arc::detail::Access::material(key).value.bytes()));
}

std::string saved_text(const Key& key) {
  arc::test::MemorySink sink;
  key.save(sink);
  return std::string(arc::detail::text_of(sink.data));
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit & 255);
    bytes += static_cast<char>(big_endian ? unit & 255 : unit >> 8);
  }
  return bytes;
}

/// An ASCII file in each way that people save it.
std::vector<std::string> saved_forms(const std::string& text) {
  std::string crlf;
  for (const char c : text) crlf += c == '\n' ? "\r\n"s : std::string(1, c);
  std::string cr = text;
  std::replace(cr.begin(), cr.end(), '\n', '\r');
  const std::u16string wide(crlf.begin(), crlf.end());
  return {text,
          crlf,
          cr,
          text.substr(0, text.size() - 1),
          text + "\n \t\n\r\n",
          "\xEF\xBB\xBF" + crlf,
          as_utf16(wide, false),
          as_utf16(wide, true)};
}

}  // namespace

TEST_CASE("a passphrase file means the same however it was saved") {
  for (const std::string& text : saved_forms("open # sesame\n")) {
    CHECK(value_in(read_text(Key::read_passphrase, text)) == "open # sesame");
  }
}

TEST_CASE("passphrases are normalised to NFC, and no further") {
  const std::string composed = "caf\u00E9 \uD55C \U0001F511";
  CHECK(value_in(Key::passphrase("cafe\u0301 \u1112\u1161\u11AB \U0001F511")) == composed);
  for (const bool big_endian : {false, true}) {
    const std::string text = as_utf16(u"cafe\u0301 \uD55C \U0001F511\r\n", big_endian);
    CHECK(value_in(read_text(Key::read_passphrase, text)) == composed);
  }
  CHECK(value_in(Key::passphrase("q\u0307\u0323")) == "q\u0323\u0307");
  CHECK(value_in(Key::passphrase("\u212B")) == "\u00C5");
  CHECK(value_in(Key::passphrase("\u0958")) == "\u0915\u093C");  // excluded from composition
  CHECK(value_in(Key::passphrase("\uFB01\u00B2")) == "\uFB01\u00B2");
  // U+11A7 is a vowel that lies just before the trailing consonants, and does not compose.
  CHECK(value_in(Key::passphrase("\uAC00\u11A7")) == "\uAC00\u11A7");
  CHECK(value_in(Key::passphrase("\u1100\u1161\u11A7\u11A8")) == "\uAC00\u11A7\u11A8");
}

TEST_CASE("spaces at the ends of a passphrase count, and are noticed") {
  CHECK(value_in(read_text(Key::read_passphrase, " a b \r\n")) == " a b ");
  for (const char* text : {" a", "a ", "a\t", "a\u00A0", "\u3000a", " "}) {
    CHECK(Key::passphrase(text).has_outer_spaces());
  }
  for (const char* text : {"a b", "a", "voil\u00E0"}) {
    CHECK_FALSE(Key::passphrase(text).has_outer_spaces());
  }
}

TEST_CASE("an unusable passphrase is refused with its cause") {
  const auto read = Key::read_passphrase;
  for (const char* text : {"", "\n", "\r\n\r\n", "\xEF\xBB\xBF", "\xFF\xFE"}) {
    check_refused(read, text, "is empty");
  }
  check_refused(read, "\nsecret\n", "first line");
  check_refused(read, "one\r\n\r\ntwo", "line 3 of k.txt is a second line");
  check_refused(read, "a\0b"s, "NUL");
  check_refused(read, "p\0w\0\r\0\n\0"s, "UTF-16 with a byte order mark");
  for (const char* text : {"caf\xE9", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    check_refused(read, text, "not valid UTF-8");
  }
  for (const auto& text : {"\xFF\xFEx"s, "\xFF\xFE\x01\xD8"s, "\xFE\xFF\xDC\x01\xDC\x01"s}) {
    check_refused(read, text, "not valid UTF-16");
  }
  CHECK(value_in(read_text(read, std::string(65536, 'x'))).size() == 65536);
  check_refused(read, std::string(65537, 'x'), "larger than 64 KiB");
  CHECK(arc::test::status_of([] { Key::passphrase("a\nb"); }) == 2);
}

TEST_CASE("a key file has one written form, and many readable ones") {
  std::string bytes(32, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  const std::string written = saved_text(read_text(Key::read_symmetric, counting_key));
  CHECK(written.front() == '#');
  CHECK(written.substr(written.find('\n') + 1) == counting_key);

  std::vector<std::string> forms = saved_forms(written);
  forms.emplace_back(
      "\n  # caf\xE9\n arc key 1 # label\n000102030405060708090a0b-0c0d0e0f\u00A0"
      "101112131415161718191a1b\t1c1d1e1f\n\n630dcd29# end");
  for (const std::string& text : forms) {
    CHECK(value_in(read_text(Key::read_symmetric, text)) == bytes);
  }
}

TEST_CASE("every wrong, lost or doubled digit of a key file is called a typo") {
  for (std::size_t at = counting_key.find('\n'); at < counting_key.size(); ++at) {
    const char digit = counting_key[at];
    if (digit == ' ' || digit == '\n') continue;
    for (const auto& typed : {digit == '7' ? "1"s : "7"s, "O"s, ""s, std::string(2, digit)}) {
      check_refused(Key::read_symmetric, std::string(counting_key).replace(at, 1, typed), "typo");
    }
  }
  check_refused(Key::read_symmetric, std::string(counting_key).replace(8, 1, "l"), "typo");
  check_refused(Key::read_symmetric, "# lost\n", "holds no key");
}

TEST_CASE("keys from age-keygen read, and are written back the same") {
  const std::string file =
      "# public key: "s.append(age_public).append("\n").append(age_secret) + "\n";
  for (const std::string& text : saved_forms(file)) {
    const arc::Keys keys = read_text(Key::read_identities, text);
    REQUIRE(keys.size() == 1);
    CHECK(keys[0].public_key() == age_public);
    CHECK(saved_text(keys[0]) == file);
  }
  CHECK(Key::recipient(" "s.append(age_public) + "\r").public_key() == age_public);
}

TEST_CASE("a recipients file holds many keys, comments and stray spaces") {
  const std::string other = Key::generate_identity().public_key();
  const std::string file = "# ops\n  "s.append(age_public) + "  # Ann\n\n\t" + other + " \n";
  for (const std::string& text : saved_forms(file)) {
    CHECK(read_text(Key::read_recipients, text) ==
          arc::Keys{Key::recipient(age_public), Key::recipient(other)});
  }
  check_refused(Key::read_recipients, file + "nonsense\n", "line 5 of k.txt");
  check_refused(Key::read_recipients, "# nobody\n", "no key");
}

TEST_CASE("every wrong or lost character of an age key is called a typo") {
  const auto check_typos = [](auto read, std::string_view key, const std::string& wrong) {
    for (std::size_t at = key.rfind('1') + 1; at < key.size(); ++at) {
      for (const char typed : wrong) {
        if (typed != key[at])
          check_refused(read, std::string(key).replace(at, 1, 1, typed), "typo");
      }
      check_refused(read, std::string(key).erase(at, 1), "typo");
    }
  };
  check_typos(Key::read_recipients, age_public, "plo1Q");
  check_typos(Key::read_identities, age_secret, "PLO1q");
}

TEST_CASE("keys that arc lacks are named as unsupported") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-----BEGIN PGP PUBLIC KEY BLOCK-----\n", "OpenPGP"},
      {"---- BEGIN SSH2 PUBLIC KEY ----\n", "ssh-keygen -i"},
      {"PuTTY-User-Key-File-3: ssh-ed25519\n", "puttygen"},
      {"-----BEGIN EC PRIVATE KEY-----\n", "PEM"},
  };
  for (const auto& [text, name] : cases) {
    for (const auto read : {Key::read_recipients, Key::read_identities}) {
      check_refused(read, text, name);
      check_refused(read, text, "unsupported");
    }
  }
}

TEST_CASE("one kind of key given as another names the right option, and no secret") {
  const auto check_hints = [](auto read, Key::Kind kind) {
    if (kind != Key::Kind::identity) check_refused(read, age_secret, "Key::read_identities()");
    if (kind != Key::Kind::recipient) check_refused(read, age_public, "Key::read_recipients()");
    if (kind != Key::Kind::symmetric) check_refused(read, counting_key, "Key::read_symmetric()");
  };
  check_hints(Key::read_passphrase, Key::Kind::passphrase);
  check_hints(Key::read_symmetric, Key::Kind::symmetric);
  check_hints(Key::read_recipients, Key::Kind::recipient);
  check_hints(Key::read_identities, Key::Kind::identity);
  check_refused(Key::read_symmetric, "open sesame\n", "Key::read_passphrase()");
  CHECK(value_in(Key::passphrase("age1 ssh-agent")) == "age1 ssh-agent");

  for (const std::string_view text : {age_secret, age_secret.substr(1)}) {
    const std::string message = arc::test::message_of([&] { Key::recipient(text); });
    CHECK(message.starts_with("the recipient "));
    CHECK(message.find(age_secret.substr(20, 8)) == std::string::npos);
  }
}

TEST_CASE("new keys differ, and survive being saved") {
  const Key key = Key::generate_symmetric();
  CHECK_FALSE(key == Key::generate_symmetric());
  CHECK(read_text(Key::read_symmetric, saved_text(key)) == key);
  const Key identity = Key::generate_identity();
  CHECK_FALSE(identity == Key::generate_identity());
  CHECK(read_text(Key::read_identities, saved_text(identity)) == arc::Keys{identity});
  CHECK(arc::test::status_of([&] { key.public_key(); }) == 2);
  CHECK(arc::test::status_of([] { saved_text(Key::passphrase("x")); }) == 2);
}
