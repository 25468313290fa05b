#include "sign/sshsig.hpp"

#include "crypto/base64.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view armour_start = "-----BEGIN SSH SIGNATURE-----\n";
constexpr std::string_view armour_end = "\n-----END SSH SIGNATURE-----\n";
constexpr std::string_view sshsig_start{"SSHSIG\0\0\0\1", 10};

/// Reads RFC 4251's types. Past the end, strings are empty and numbers are 0.
class WireFields {
 public:
  explicit WireFields(Bytes bytes) : rest_(bytes) {}

  template <class Integer>
  Integer number() {
    const Bytes bytes = take(sizeof(Integer));
    return bytes.empty() ? 0 : load_big_endian<Integer>(bytes.data());
  }
  Bytes string() { return take(number<std::uint32_t>()); }

 private:
  Bytes take(std::size_t size) {
    const Bytes taken = rest_.first(size <= rest_.size() ? size : 0);
    rest_ = size <= rest_.size() ? rest_.subspan(size) : Bytes();
    return taken;
  }

  Bytes rest_;
};

ByteVector wire_strings(std::initializer_list<Bytes> strings) {
  ByteVector wire;
  for (const Bytes string : strings) {
    ByteArray<4> length{};
    store_big_endian(static_cast<std::uint32_t>(string.size()), length.data());
    append(wire, length);
    append(wire, string);
  }
  return wire;
}

/// How many strings the public key takes in a certificate of this type; 0 for any other type.
int key_fields_in_certificate(std::string_view type) {
  if (!type.ends_with("-cert-v01@openssh.com")) return 0;
  const int application = type.starts_with("sk-") ? 1 : 0;
  if (type.find("ed25519") != type.npos) return 1 + application;
  if (type.find("ecdsa") != type.npos || type.starts_with("ssh-rsa")) return 2 + application;
  return type.starts_with("ssh-dss") ? 4 : 0;
}

}  // namespace

std::string armoured(Bytes sshsig) {
  return std::string(armour_start).append(to_base64(sshsig)).append(armour_end);
}

ByteVector without_armour(std::string_view text) {
  if (!text.starts_with(armour_start)) return {};
  text.remove_prefix(armour_start.size());
  if (!text.ends_with(armour_end)) return {};
  std::string base64(text.substr(0, text.size() - armour_end.size()));
  std::erase(base64, '\n');
  return from_base64(base64).value_or(ByteVector());
}

Bytes key_named_in(Bytes sshsig) {
  if (!text_of(sshsig).starts_with(sshsig_start)) return {};
  WireFields fields(sshsig.subspan(sshsig_start.size()));
  const Bytes key = fields.string();
  fields.string();  // the namespace
  // ssh-keygen passes over the reserved field, in which a recipient could hide a frame of their
  // own.
  return fields.string().empty() ? key : Bytes();
}

ByteVector naming_key(Bytes sshsig, Bytes key) {
  const Bytes named = key_named_in(sshsig);
  if (named.empty()) return {};
  ByteVector renamed;
  append(renamed, bytes_of(sshsig_start));
  append(renamed, wire_strings({key}));
  append(renamed, sshsig.subspan(sshsig_start.size() + sizeof(std::uint32_t) + named.size()));
  return renamed;
}

ByteVector signature_by_nobody() {
  const Bytes type = bytes_of("ssh-ed25519");
  ByteVector sshsig(sshsig_start.begin(), sshsig_start.end());
  append(sshsig,
         wire_strings({wire_strings({type, ByteArray<32>{}}), bytes_of("arc-trial"), Bytes(),
                       bytes_of("sha512"), wire_strings({type, ByteArray<64>{}})}));
  return sshsig;
}

bool is_certificate(Bytes key) {
  return key_fields_in_certificate(text_of(WireFields(key).string())) != 0;
}

std::string fault_of_certificate(Bytes key, std::uint64_t time) {
  constexpr std::uint32_t for_a_user = 1;
  WireFields fields(key);
  const int key_fields = key_fields_in_certificate(text_of(fields.string()));
  if (key_fields == 0) return {};
  for (int i = 0; i < 1 + key_fields; ++i) fields.string();  // the nonce and the key
  fields.number<std::uint64_t>();                            // the serial number
  if (fields.number<std::uint32_t>() != for_a_user) return "is a host's, and not a user's";
  fields.string();  // its id
  if (fields.string().empty()) return "names no principal";
  if (time < fields.number<std::uint64_t>()) return "is not valid yet";
  return time >= fields.number<std::uint64_t>() ? "has expired" : "";
}

}  // namespace arc::detail
