#include "crypto/stream.hpp"

#include "arc/error.hpp"
#include "kernels/dispatch.hpp"

namespace arc::detail {
namespace {

class CtrKernelStream final : public BlockStream {
 public:
  CtrKernelStream(const Kernels& table, Bytes key)
      : kernel_(table.aes_ctr), key_(table.expand_aes_key(key)) {}

  void start(const Iv& iv) override { counter_ = iv; }

  void run(const std::uint8_t* in, std::uint8_t* out, std::size_t blocks) override {
    kernel_(key_, counter_, in, out, blocks);
    counter_ = advance_counter(CipherMode::ctr, counter_, blocks);
  }

 private:
  decltype(Kernels::aes_ctr) kernel_;
  AesSchedule key_;
  Iv counter_{};
};

class OfbKernelStream final : public BlockStream {
 public:
  OfbKernelStream(const Kernels& table, Bytes key)
      : kernel_(table.aes_ofb), key_(table.expand_aes_key(key)) {}

  void start(const Iv& iv) override { copy_bytes(iv, chain_.feedback.data()); }

  void run(const std::uint8_t* in, std::uint8_t* out, std::size_t blocks) override {
    chain_.in = in;
    chain_.out = out;
    kernel_(key_, {&chain_, 1}, blocks);
  }

 private:
  decltype(Kernels::aes_ofb) kernel_;
  AesSchedule key_;
  OfbChain chain_;
};

}  // namespace

CipherMode mode_of(Cipher cipher) {
  switch (cipher) {
    case Cipher::chacha20:
      return CipherMode::chacha20;
    case Cipher::aes_128_ofb:
    case Cipher::aes_192_ofb:
    case Cipher::aes_256_ofb:
      return CipherMode::ofb;
    default:
      return CipherMode::ctr;
  }
}

void check_key_size(Cipher cipher, Bytes key) {
  const std::size_t wanted = key_size(cipher);
  if (key.size() == wanted) return;
  throw Error(Code::usage, std::string(name_of(cipher)) + " takes a key of " +
                               std::to_string(wanted) + " bytes, not " +
                               std::to_string(key.size()));
}

std::unique_ptr<BlockStream> open_stream(Cipher cipher, Bytes key) {
  const Kernels& table = kernels();
  const CipherMode mode = mode_of(cipher);
  if (mode == CipherMode::ctr && table.aes_ctr != nullptr) {
    return std::make_unique<CtrKernelStream>(table, key);
  }
  if (mode == CipherMode::ofb && table.aes_ofb != nullptr) {
    return std::make_unique<OfbKernelStream>(table, key);
  }
  return openssl_stream(cipher, key);
}

Iv advance_counter(CipherMode mode, Iv iv, std::uint64_t blocks) {
  if (mode == CipherMode::chacha20) {
    // OpenSSL carries the 32-bit counter into the next word of the IV, and no further.
    store_little_endian(load_little_endian<std::uint64_t>(iv.data()) + blocks, iv.data());
    return iv;
  }
  const std::uint64_t low = load_big_endian<std::uint64_t>(iv.data() + 8) + blocks;
  store_big_endian(load_big_endian<std::uint64_t>(iv.data()) + (low < blocks ? 1 : 0), iv.data());
  store_big_endian(low, iv.data() + 8);
  return iv;
}

}  // namespace arc::detail
