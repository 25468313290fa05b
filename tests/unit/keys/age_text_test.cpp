#include "base/bytes.hpp"
#include "catch.hpp"
#include "format/age_file.hpp"
#include "keys/key_lists.hpp"
#include "keys/material.hpp"
#include "keys/normal_forms.hpp"
#include "keys/ssh_keys.hpp"
#include "keys/symmetric_text.hpp"
#include "support.hpp"

namespace arc::test {
namespace {

using detail::parse_recipients;

const std::string ssh_public =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f";
const std::string plugin_public = "age1token1qqqqqqqqnr5wx5";
const std::string plugin_secret = "AGE-PLUGIN-TOKEN-1QQQQQQQQXMST7K";

std::vector<std::string> owners_in(const std::string& text) {
  std::vector<std::string> owners;
  for (const Key& key : parse_recipients(text, "f")) owners.push_back(key.owner());
  return owners;
}

std::string age_file_with(const std::string& stanzas) {
  return "age-encryption.org/v1\n" + stanzas + "--- mac\n-> payload\n";
}

bool is_post_quantum_file(const std::string& stanzas) {
  return detail::are_post_quantum(detail::stanzas_of(detail::bytes_of(age_file_with(stanzas))));
}

}  // namespace

TEST_CASE("a key survives a word processor") {
  const Key identity = Key::generate_identity();
  MemorySink saved;
  identity.save(saved);
  const std::string digits = "000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F";
  for (const std::string dash : {"\u2010", "\u2011", "\u2013", "\u2014", "\u2212", "-\u00AD"}) {
    CAPTURE(dash);
    std::string typed;
    for (const char c : detail::text_of(saved.data)) typed += c == '-' ? dash : std::string(1, c);
    CHECK(detail::parse_identities(typed, "f", {}) == Keys{identity});
    CHECK(Key::recipient("ssh" + dash + "ed25519\u00A0" + ssh_public.substr(12)).public_key() ==
          ssh_public);
    const std::string file = "ARC" + dash + "KEY\u202F1\u2009" + digits + "\u200B630D\u3000CD29";
    CHECK(detail::parse_symmetric_key(file, "f")[31] == 31);
  }
}

TEST_CASE("the line of one slip in a key file is found") {
  const std::string rows =
      "ARC-KEY-1\n# a comment counts as a line\n"
      "0001 0203 0405 0607 0809 0A0B\n"
      "0C0D 0E0F 1011 1213 1415 1617\n"
      "1819 1A1B 1C1D 1E1F 630D CD29\n";
  std::size_t line = 3;
  for (std::size_t at = rows.find("0001"); at < rows.size(); ++at) {
    if (rows[at] == '\n') ++line;
    if (rows[at] == '\n' || rows[at] == ' ') continue;
    const std::string doubled(2, rows[at]);
    for (const std::string& slip : {std::string(rows[at] == 'F' ? "E" : "F"), {}, doubled}) {
      const std::string typed = std::string(rows).replace(at, 1, slip);
      const std::string message = message_of([&] { detail::parse_symmetric_key(typed, "f"); });
      CAPTURE(typed, message);
      CHECK(message.find("probably on line " + std::to_string(line)) != std::string::npos);
    }
  }
}

TEST_CASE("a recipient's owner is its comment, or the one above it, and its line") {
  const std::string other = Key::generate_identity().public_key();
  CHECK(owners_in("# staff\n" + ssh_public + " ann@laptop 2\n# Bob\n" + other + "\n" +
                  plugin_public + " # Cid\n# " + ssh_public + " gone\n" + other) ==
        std::vector<std::string>{"ann@laptop 2 (line 2 of f)", "Bob (line 4 of f)",
                                 "Cid (line 5 of f)", "line 7 of f"});
}

TEST_CASE("options and comments are no part of an SSH recipient") {
  for (const std::string options :
       {"no-pty", R"(command="a \" ssh-rsa b",from="#")", R"(environment="A=,cert-authority,")"}) {
    CHECK(Key::recipient(options + "\t " + ssh_public + "  ann # x").public_key() == ssh_public);
  }
  CHECK(status_of([] { Key::recipient("no-pty,Cert-Authority " + ssh_public); }) == 2);
  for (std::size_t size = 12; size < ssh_public.size(); ++size) {
    CHECK(status_of([&] { Key::recipient(ssh_public.substr(0, size)); }) == 2);
  }
  CHECK(status_of([] { Key::recipient("ssh-rsa" + ssh_public.substr(11)); }) == 2);
}

TEST_CASE("a plugin's identity takes its recipient only from the comments just above it") {
  const Keys keys = detail::parse_identities(
      "#  Recipient: " + plugin_public + "\n" + plugin_secret + "\n" + plugin_secret, "f", {});
  REQUIRE(keys.size() == 2);
  CHECK(keys[0].public_key() == plugin_public);
  CHECK(status_of([&] { keys[1].public_key(); }) == 2);
  CHECK(status_of([] { Key::recipient("age1../x1qqqqqqqqtxvg35"); }) == 2);  // its checksum holds
}

TEST_CASE("a slot is post-quantum only if every stanza for a key is") {
  CHECK(is_post_quantum_file("-> mlkem768x25519 a\nb\n"));
  CHECK(is_post_quantum_file("-> x-grease\n\n-> mlkem768p256tag a b\nc\n"));
  CHECK_FALSE(is_post_quantum_file("-> mlkem768x25519 a\nb\n-> X25519 a\nb\n"));
  CHECK_FALSE(is_post_quantum_file("-> x-grease\n\n"));
  CHECK_FALSE(is_post_quantum_file(""));
}

TEST_CASE("a passphrase has the form that a Unicode without its newest characters gave it") {
  const auto has_form = [](const std::string& typed, const std::string& locked) {
    std::vector<detail::SecretText> forms = detail::older_nfc_forms(typed);
    forms.push_back(detail::to_nfc(typed, "it"));
    return std::ranges::any_of(forms,
                               [&](const auto& form) { return detail::view_of(form) == locked; });
  };
  // Unicode 13 joins the first pair, 14 sorts U+1DFA, and 16 joins U+16D67 with itself.
  const std::string pair = "\U00011935\U00011930";
  const std::string latest = "\U00016D67\U00016D67";
  const std::string typed = "e\u0301" + pair + "x\u0323\u1DFA" + latest;
  CHECK(has_form(typed, "\u00E9" + pair + "x\u0323\u1DFA" + latest));
  CHECK(has_form(typed, "\u00E9\U00011938x\u0323\u1DFA" + latest));
  CHECK(has_form(typed, "\u00E9\U00011938x\u1DFA\u0323" + latest));
  CHECK_FALSE(has_form(typed, typed));
  CHECK(detail::older_nfc_forms("cafe\u0301 \U0001F511").empty());
}

}  // namespace arc::test
