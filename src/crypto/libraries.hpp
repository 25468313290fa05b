#pragma once

#include <memory>

namespace arc::detail {

/// Call before any use of libsodium. Only the first call costs anything.
void start_sodium();

/// Throws `Code::io` with OpenSSL's reason, as in "cannot `action`: reason".
[[noreturn]] void throw_openssl_failure(const char* action);

inline void check_openssl(int status, const char* action) {
  if (status != 1) throw_openssl_failure(action);
}

template <class Object>
Object* check_openssl(Object* object, const char* action) {
  if (object == nullptr) throw_openssl_failure(action);
  return object;
}

/// Owns an OpenSSL object, with the function that frees it.
template <class Object>
using OpensslPointer = std::unique_ptr<Object, void (*)(Object*)>;

}  // namespace arc::detail
