#include "base/bytes.hpp"
#include "catch.hpp"
#include "format/age_file.hpp"
#include "keys/key_lists.hpp"
#include "keys/material.hpp"
#include "keys/new_keys.hpp"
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

TEST_CASE("a key that sshd would keep out is read, and locks nothing") {
  const auto refusal = [](const std::string& options) {
    const Key key = parse_recipients("\n" + options + " " + ssh_public + " ann", "f").at(0);
    try {
      detail::check_key_for_locking(key, {});
      return std::string();
    } catch (const Error& error) {
      CHECK(error.code() == Code::usage);
      return std::string(error.what());
    }
  };
  for (const char* options :
       {"", "restrict,PTY,no-X11-forwarding", R"(from="a,command=b",environment="A=\",command")",
        R"(expiry-time="99991231")", R"(expiry-time="299901011200Z")"}) {
    CHECK(refusal(options).empty());
  }
  const std::vector<std::pair<std::string, std::string>> refused = {
      {R"(expiry-time="20200101")", "has expired"},
      {R"(no-pty,Expiry-Time="20200101123059Z")", "has expired"},
      {R"(expiry-time="29990101",expiry-time="202001011230UTC")", "has expired"},
      {R"(expiry-time="2999-01-01")", "has an expiry-time that is not"},
      {R"(expiry-time="29991301")", "has an expiry-time that is not"},
      {"expiry-time=29990101", "has an expiry-time that is not"},
      {R"(restrict,command="uptime")", "is confined to a command"},
      {R"(from="a b",COMMAND="")", "is confined to a command"},
      {"REVOKED", "has something before it"},
  };
  for (const auto& [options, cause] : refused) {
    CAPTURE(options, refusal(options));
    CHECK(refusal(options).starts_with("the key of ann (line 2 of f) " + cause));
  }
}

TEST_CASE("two keys on one line are refused, however they came to be joined") {
  const Key other = Key::generate_identity();
  const std::vector<std::string> keys = {ssh_public, other.public_key(), plugin_public};
  for (const std::string& first : keys) {
    for (const std::string& second : keys) {
      for (const char* between : {"", " ", "\t", ", ", " ann@host", " # Ann", " 5\" disk", " a "}) {
        const std::string text = "# staff\n" + first + between + second + "\n";
        const std::string message = message_of([&] { parse_recipients(text, "f"); });
        CAPTURE(text, message);
        CHECK(message.find("line 2 of f") != std::string::npos);
        CHECK((*between == '\0' || message.starts_with("line 2 of f holds more than one key")));
      }
    }
  }
  CHECK(owners_in(ssh_public + " my ssh-ed25519 key, AAAA, for storage1").size() == 1);
}

}  // namespace arc::test
