#include <openssl/evp.h>

#include <atomic>
#include <cstring>

#include "base/names.hpp"
#include "base/sizes.hpp"
#include "crypto/libraries.hpp"
#include "crypto/stream.hpp"

namespace arc::detail {
namespace {

constexpr const char* cipher_action = "run the cipher";

/// Fetched on first use and kept, since a fetch takes a lock and a search.
const EVP_CIPHER* fetch_cipher(Cipher cipher) {
  static std::array<std::atomic<EVP_CIPHER*>, cipher_names.size()> fetched;
  auto& slot = fetched.at(static_cast<std::size_t>(cipher));
  if (const EVP_CIPHER* known = slot.load()) return known;
  const std::string name(name_of(cipher));
  EVP_CIPHER* fresh =
      check_openssl(EVP_CIPHER_fetch(nullptr, name.c_str(), nullptr), cipher_action);
  EVP_CIPHER* none = nullptr;
  if (!slot.compare_exchange_strong(none, fresh)) EVP_CIPHER_free(fresh);
  return slot.load();
}

class OpensslStream final : public BlockStream {
 public:
  OpensslStream(Cipher cipher, Bytes key)
      : context_(check_openssl(EVP_CIPHER_CTX_new(), cipher_action), EVP_CIPHER_CTX_free),
        block_size_(block_size_of(mode_of(cipher))) {
    check_openssl(
        EVP_EncryptInit_ex2(context_.get(), fetch_cipher(cipher), key.data(), nullptr, nullptr),
        cipher_action);
  }

  void start(const Iv& iv) override {
    check_openssl(EVP_EncryptInit_ex2(context_.get(), nullptr, nullptr, iv.data(), nullptr),
                  cipher_action);
  }

  void run(const std::uint8_t* in, std::uint8_t* out, std::size_t blocks) override {
    // Lengths must fit an int, and zeros must still be in the cache when they are read back.
    constexpr std::size_t longest_piece = 16 * KiB;
    const std::size_t size = blocks * block_size_;
    for (std::size_t done = 0; done < size;) {
      const std::size_t piece = std::min(size - done, longest_piece);
      if (in == nullptr) std::memset(out + done, 0, piece);
      int written = 0;
      check_openssl(EVP_EncryptUpdate(context_.get(), out + done, &written,
                                      (in != nullptr ? in : out) + done, static_cast<int>(piece)),
                    cipher_action);
      done += piece;
    }
  }

 private:
  OpensslPointer<EVP_CIPHER_CTX> context_;
  std::size_t block_size_;
};

}  // namespace

std::unique_ptr<BlockStream> openssl_stream(Cipher cipher, Bytes key) {
  return std::make_unique<OpensslStream>(cipher, key);
}

}  // namespace arc::detail
