#include "base/access.hpp"
#include "keys/key_lists.hpp"
#include "keys/material.hpp"
#include "media.hpp"

namespace arc::fuzz {
namespace {

/// No keys if the file is refused.
Keys keys_in(Bytes text, Key::Kind kind) {
  Trickle file(text, 50);
  Keys keys;
  const auto failure = failure_of([&] {
    if (kind == Key::Kind::passphrase) keys = {Key::read_passphrase(file, "it")};
    if (kind == Key::Kind::symmetric) keys = {Key::read_symmetric(file, "it")};
    if (kind == Key::Kind::recipient) keys = Key::read_recipients(file, "it");
    if (kind == Key::Kind::identity) {
      // Key::read_identities() would have age ask for the passphrase of a protected one.
      keys = parse_identities(view_of(read_secret_text(file, "it")), "it", {});
    }
  });
  require(failure ? failure->code() == Code::usage : !keys.empty(),
          "a file gives a key, or status 2");
  return keys;
}

Key new_key(Key::Kind kind) {
  if (kind == Key::Kind::passphrase) return Key::passphrase("open sesame");
  if (kind == Key::Kind::symmetric) return Key::generate_symmetric();
  const Key identity = Key::generate_identity();
  return kind == Key::Kind::identity ? identity : Key::recipient(identity.public_key());
}

ByteVector file_of(const Key& key) {
  ByteVector text;
  VectorSink sink(text);
  if (key.kind() == Key::Kind::passphrase) {
    // The mark protects a passphrase that itself begins with one.
    sink.write(bytes_of("\xef\xbb\xbf"));
    sink.write(Access::material(key).value.bytes());
  } else if (key.kind() == Key::Kind::recipient) {
    sink.write(bytes_of(key.public_key()));
  } else {
    key.save(sink);
  }
  return text;
}

ByteVector ascii_as_utf16(Bytes text, bool big_endian) {
  ByteVector wide = {0xff, 0xfe};
  for (const std::uint8_t c : text) wide.insert(wide.end(), {c, 0});
  for (std::size_t i = 0; big_endian && i < wide.size(); i += 2) std::swap(wide[i], wide[i + 1]);
  return wide;
}

}  // namespace

void fuzz_keys(Script& script) {
  const auto kind = static_cast<Key::Kind>(script.below(4));
  const Key written = new_key(static_cast<Key::Kind>(script.below(4)));
  const bool big_endian = script.flag();
  ByteVector text = file_of(written);
  const std::uint32_t edits = script.below(6);
  if (edits == 5) splice(text, 0, text.size(), script.rest());
  for (std::uint32_t left = edits % 5; left != 0; --left) {
    const std::size_t at = script.byte();
    const std::size_t count = script.byte();
    splice(text, at, count, script.take(script.below(24)));
  }

  const Keys keys = keys_in(text, kind);
  require(!keys.empty() || edits != 0 || kind != written.kind(), "a saved key can be read");
  for (const Key& key : keys) {
    require(key.kind() == kind, "a file gives the kind of key that was asked for");
    require(keys_in(file_of(key), kind) == Keys{key}, "a key that is written again is the same");
    if (kind == Key::Kind::passphrase) {
      const std::string_view value = text_of(Access::material(key).value.bytes());
      require(!value.empty() && value.find_first_of("\0\r\n", 0, 3) == std::string_view::npos,
              "a passphrase is one line of text");
      require(key.has_outer_spaces() || (value.front() != ' ' && value.back() != ' '),
              "spaces around a passphrase are noticed");
    } else {
      require(key == written || edits == 5, "a mistyped key is never taken for another");
    }
  }
  if (std::all_of(text.begin(), text.end(), [](std::uint8_t c) { return c != 0 && c < 128; })) {
    require(keys_in(ascii_as_utf16(text, big_endian), kind) == keys, "the encoding does not count");
  }
}

}  // namespace arc::fuzz
