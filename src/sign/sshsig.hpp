#pragma once

#include "base/bytes.hpp"
#include "io/program.hpp"

// OpenSSH's detached signatures (its PROTOCOL.sshsig), as ssh-keygen makes and takes them.
namespace arc::detail {

/// Version 9.1 is the first that takes a time in UTC.
inline const Program ssh_keygen{"ssh-keygen", "OpenSSH 9.1 or later"};

std::string armoured(Bytes sshsig);
/// Empty unless the text is one armoured signature.
ByteVector without_armour(std::string_view text);

/// The public key or certificate that it names, in SSH's wire format. Empty if it is malformed.
Bytes key_named_in(Bytes sshsig);
/// What was signed does not include that field, so any certificate of the same key can stand in it.
ByteVector naming_key(Bytes sshsig, Bytes key);

/// Well formed, and by a key that is on no list.
ByteVector signature_by_nobody();

bool is_certificate(Bytes key);
/// Why no reader could accept a signature made at `time` with this certificate (OpenSSH's
/// PROTOCOL.certkeys). Empty if one could, or if it is a plain key.
std::string fault_of_certificate(Bytes key, std::uint64_t time);

}  // namespace arc::detail
