#pragma once

#include "keys/slots.hpp"

namespace arc::detail {

/// What a signature is made over.
struct Statement {
  std::string purpose;  ///< SSHSIG's namespace, which keeps one kind from passing for another
  std::string text;
};

/// That the signer began the archive with this fingerprint and description, at this time.
Statement opening_statement(const Header& header, const FileKey& file_key, const std::string& time);

/// That it holds just these frames and these records.
Statement closing_statement(const Header& header, const FileKey& file_key, std::uint64_t size,
                            Bytes digest_of_tags, Bytes digest_of_annex);

}  // namespace arc::detail
