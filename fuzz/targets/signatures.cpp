#include "crypto/base64.hpp"
#include "script.hpp"
#include "sign/signer_list.hpp"
#include "sign/sshsig.hpp"

namespace arc::fuzz {
namespace {

ByteVector ssh_strings(std::initializer_list<Bytes> fields) {
  ByteVector wire;
  for (const Bytes field : fields) {
    ByteArray<4> length{};
    store_big_endian(static_cast<std::uint32_t>(field.size()), length.data());
    append(wire, length);
    append(wire, field);
  }
  return wire;
}

void edit_a_little(ByteVector& bytes, Script& script) {
  for (std::uint32_t left = script.below(4); left != 0; --left) {
    const std::size_t at = script.byte();
    const std::size_t count = script.below(20);
    splice(bytes, at, count, script.take(script.below(12)));
  }
}

void try_sshsig(Bytes key, Script& script) {
  ByteVector sshsig = {'S', 'S', 'H', 'S', 'I', 'G', 0, 0, 0, 1};
  append(sshsig, ssh_strings({key, bytes_of("arc-opening")}));
  edit_a_little(sshsig, script);
  require(without_armour(armoured(sshsig)) == sshsig, "armour comes off as it went on");
  const Bytes named = key_named_in(sshsig);
  require(is_certificate(named) || fault_of_certificate(named, script.byte()).empty(),
          "only a certificate can be out of date");
  if (named.empty()) return;
  require(naming_key(sshsig, named) == sshsig, "naming the same key changes nothing");
  require(same_bytes(key_named_in(naming_key(sshsig, key)), key), "another key can be named");
}

void try_signer_list(Bytes key, std::string_view type, Script& script) {
  const std::string line = std::string(type) + " " + to_base64(key);
  ByteVector list;
  append(list, bytes_of("a@b namespaces=\"x y\" " + line + "\r\n# note\n" + line + " name\n"));
  edit_a_little(list, script);
  std::vector<ListedSigner> signers;
  const auto failure = failure_of([&] { signers = parse_signer_list(text_of(list)); });
  require(failure ? failure->code() == Code::usage : !signers.empty(),
          "a list gives a key, or status 2");
  for (const ListedSigner& signer : signers) {
    require(signer.line.find_first_of("\r\n") == std::string::npos, "ssh-keygen is given one line");
    const auto again = parse_signer_list(" " + signer.line);
    require(again.size() == 1 && again.front().key == signer.key, "that line has the same key");
  }
}

}  // namespace

void fuzz_signatures(Script& script) {
  constexpr std::array<std::string_view, 4> types = {
      "ssh-ed25519", "ssh-ed25519-cert-v01@openssh.com", "ssh-rsa-cert-v01@openssh.com",
      "sk-ecdsa-sha2-nistp256-cert-v01@openssh.com"};
  const std::string_view type = types.at(script.below(types.size()));
  ByteVector key = ssh_strings({bytes_of(type), bytes_of("nonce"), bytes_of("key")});
  append(key, script.take(script.below(60)));
  if (script.flag()) return try_sshsig(key, script);
  try_signer_list(key, type, script);
}

}  // namespace arc::fuzz
