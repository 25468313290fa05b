#include "crypto/libraries.hpp"

#include <openssl/err.h>
#include <sodium.h>

#include "arc/error.hpp"

namespace arc::detail {

void start_sodium() {
  static const bool started = sodium_init() >= 0;
  if (!started) throw Error(Code::io, "cannot start libsodium", "check how it was installed");
}

void throw_openssl_failure(const char* action) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  const std::string cause = reason != nullptr ? reason : "no reason given";
  ERR_clear_error();
  throw Error(Code::io, std::string("OpenSSL cannot ") + action + ": " + cause,
              "check that OpenSSL's configuration allows the algorithm");
}

}  // namespace arc::detail
