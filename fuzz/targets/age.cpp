#include "crypto/base64.hpp"
#include "format/age_file.hpp"
#include "keys/key_lists.hpp"
#include "keys/material.hpp"
#include "keys/ssh_keys.hpp"
#include "script.hpp"

// All that arc reads before it runs age. Nothing here runs a program.
namespace arc::fuzz {
namespace {

constexpr std::string_view sample_ssh_key =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";

ByteVector with_edits(Bytes original, Script& script) {
  ByteVector bytes(original.begin(), original.end());
  for (std::uint32_t left = script.below(5); left != 0; --left) {
    const std::size_t at = script.below(bytes.size() + 1);
    const std::size_t count = script.below(40);
    const ByteVector repeated(bytes.begin() + static_cast<std::ptrdiff_t>(at), bytes.end());
    splice(bytes, at, count,
           script.below(8) == 7 ? Bytes(repeated) : script.take(script.below(24)));
  }
  return bytes;
}

std::string text_with_edits(std::string_view original, Script& script) {
  return std::string(text_of(with_edits(bytes_of(original), script)));
}

bool is_one_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

template <class Parse>
Keys keys_or_none(Parse parse) {
  Keys keys;
  const auto failure = failure_of([&] { keys = parse(); });
  require(failure ? failure->code() == Code::usage : !keys.empty(), "a key, or status 2");
  return keys;
}

void try_recipients(Script& script) {
  const std::string text =
      text_with_edits("# Ann\nage1token1qqqqqqqqnr5wx5\nfrom=\"a b\",command=\"\\\"\" " +
                          std::string(sample_ssh_key) + " bob\n",
                      script);
  for (const Key& key : keys_or_none([&] { return parse_recipients(text, "it"); })) {
    const std::string given = key.public_key();
    const std::size_t space = given.find(' ');
    require(given.starts_with("age1")
                ? is_one_word(given)
                : given.starts_with("ssh-") && is_one_word(given.substr(space + 1)),
            "age is given a key, with no option, comment or line end");
    require(given.starts_with("ssh-") || given.find('/') == std::string::npos,
            "a plugin's name is no path");
    require(parse_recipient(given) == key, "a recipient that is written again is the same");
    require(is_public_key_line(given), "it would be refused as a passphrase");
  }
}

std::string ssh_secret_key_with_edits(Script& script) {
  using namespace std::string_view_literals;
  ByteVector wire;
  append(wire, bytes_of("openssh-key-v1\0\0\0\0\4none\0\0\0\4none\0\0\0\0\0\0\0\1\0\0\0\x33"sv));
  append(wire, from_base64(sample_ssh_key.substr(12)).value_or(ByteVector()));
  append(wire, bytes_of("\0\0\0\6secret"sv));
  return "-----BEGIN OPENSSH PRIVATE KEY-----\n" + to_base64(with_edits(wire, script)) +
         "\n-----END OPENSSH PRIVATE KEY-----\n";
}

void try_identities(Script& script) {
  const std::string text =
      text_with_edits("# Recipient: age1token1qqqqqqqqnr5wx5\nAGE-PLUGIN-TOKEN-1QQQQQQQQXMST7K\n" +
                          ssh_secret_key_with_edits(script),
                      script);
  for (const Key& key : keys_or_none([&] { return parse_identities(text, "it", {}); })) {
    const KeyMaterial& material = material_of(key);
    if (material.family == KeyFamily::x25519) continue;
    require(parse_identities(material.text(), "it", {}) == Keys{key}, "age is given that one key");
    require(material.public_key.empty() || is_public_key_line(material.public_key),
            "what an identity shows as its recipient is one");
  }
}

}  // namespace

void fuzz_age_keys(Script& script) {
  if (script.flag()) return try_identities(script);
  try_recipients(script);
}

void fuzz_age_slot(Script& script) {
  Slot slot;
  slot.kind = Slot::Kind::age;
  slot.age_file = with_edits(
      bytes_of("age-encryption.org/v1\n-> ssh-ed25519 tag share\nAAAA\n-> x-grease\n\n--- mac\n->"),
      script);
  const std::vector<Stanza> stanzas = stanzas_of(slot.age_file);
  const std::string_view file = text_of(slot.age_file);
  const std::string_view head = file.substr(0, file.find("\n---"));
  require(stanzas.empty() || (file.starts_with(age_file_marker) && file.size() <= 4096 &&
                              stanzas.size() <= 4 && head.find("\n-> scrypt ") == head.npos),
          "age is given no file that is past the limits, or asks for a passphrase");
  const std::string type = main_type_of(stanzas);
  require(type.empty() || (is_one_word(type) && type.size() <= 64), "the type shown is plain text");

  const std::string line = text_with_edits(encode_slot(slot), script);
  Slot parsed;
  if (is_refused([&] { parsed = parse_slot(line); })) return;
  require(encode_slot(parsed) == line, "a slot has one spelling");
}

}  // namespace arc::fuzz
