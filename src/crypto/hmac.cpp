#include "crypto/hmac.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "crypto/libraries.hpp"

namespace arc::detail {

Digest sha256(Bytes message) {
  Digest digest{};
  check_openssl(
      EVP_Digest(message.data(), message.size(), digest.data(), nullptr, EVP_sha256(), nullptr),
      "hash");
  return digest;
}

Digest hmac_sha256(Bytes key, Bytes message) {
  Digest tag{};
  const HmacTask task{message, tag.data()};
  hmac_sha256_many(key, {&task, 1});
  return tag;
}

void hmac_sha256_many(Bytes key, std::span<const HmacTask> tasks) {
  const void* key_data = key.empty() ? static_cast<const void*>("") : key.data();
  for (const HmacTask& task : tasks) {
    check_openssl(HMAC(EVP_sha256(), key_data, static_cast<int>(key.size()), task.message.data(),
                       task.message.size(), task.tag, nullptr),
                  "run HMAC");
  }
}

std::size_t hmac_lanes() {
  return 1;
}

}  // namespace arc::detail
