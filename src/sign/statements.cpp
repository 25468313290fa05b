#include "sign/statements.hpp"

#include "crypto/hmac.hpp"
#include "keys/fingerprint.hpp"

namespace arc::detail {
namespace {

std::string fingerprint_line(const Header& header, const FileKey& file_key) {
  return "fingerprint: " + to_hex(fingerprint_of(file_key, header.parameters)) + "\n";
}

}  // namespace

Statement opening_statement(const Header& header, const FileKey& file_key,
                            const std::string& time) {
  return {"arc-opening", fingerprint_line(header, file_key) + "time: " + time + "\ndescription: " +
                             to_hex(sha256(bytes_of(header.description))) + "\n"};
}

Statement closing_statement(const Header& header, const FileKey& file_key, std::uint64_t size,
                            Bytes digest_of_tags, Bytes digest_of_annex) {
  return {"arc-closing", fingerprint_line(header, file_key) + "size: " + std::to_string(size) +
                             "\ntags: " + to_hex(digest_of_tags) +
                             "\nannex: " + to_hex(digest_of_annex) + "\n"};
}

}  // namespace arc::detail
