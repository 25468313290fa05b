#pragma once

#include "sign/statements.hpp"

// Making signatures. `ssh_key` is a path: of a private key, or of a public
// key or certificate whose private half is beside it or in the agent.
namespace arc::detail {

/// The header's parameters and description must be final. Throws if the key cannot be used.
OpeningSignature sign_opening(const std::string& ssh_key, const Header& header,
                              const FileKey& file_key);

/// For a writer that goes on with a signed archive: throws unless this key began it.
void require_opening_key(const std::string& ssh_key, const Header& header, const FileKey& file_key);

/// Throws unless the result is by the key of `opening`.
ByteVector sign_closing(const std::string& ssh_key, const OpeningSignature& opening,
                        const Statement& statement);

}  // namespace arc::detail
