#include <openssl/evp.h>

#include <ctime>
#include <functional>
#include <stdexcept>
#include <vector>

#include "arc/keystream.hpp"
#include "base/buffer.hpp"
#include "base/sizes.hpp"
#include "crypto/cipher.hpp"
#include "crypto/crc64.hpp"
#include "crypto/gmac.hpp"
#include "crypto/hmac.hpp"
#include "crypto/libraries.hpp"
#include "crypto/one_pass.hpp"
#include "crypto/random.hpp"
#include "io/file.hpp"
#include "kernels/dispatch.hpp"
#include "probe.hpp"

namespace arc::probe {
namespace {

using namespace detail;

constexpr std::size_t loop_frame_size = 256 * KiB;

/// Runs once, and returns the bytes that it covered.
using Loop = std::function<std::size_t()>;

/// The loops work on as many frames at a time as the pipeline would hand them.
class Loops {
 public:
  explicit Loops(const std::string& file) : file_(file) {
    if (file_.size() == 0) throw std::invalid_argument(file + " is empty");
    fill_random(memory_.bytes());
    fill_random(key_);
  }

  std::size_t read() {
    const std::size_t size = at_most(file_.size(), hmac_lanes() * loop_frame_size);
    if (read_at_ + size > file_.size()) read_at_ = 0;
    const std::size_t count = file_.read_at(read_at_, memory_.bytes().first(size));
    read_at_ += count;
    return count;
  }

  std::size_t cipher(Cipher which) {
    std::vector<CipherTask> tasks;
    for (std::size_t i = 0; i < std::max<std::size_t>(cipher_lanes(which), hmac_lanes()); ++i) {
      tasks.push_back({Iv{}, frame(i), frame(i).data()});
    }
    apply_cipher_many(which, key_, tasks);
    return tasks.size() * loop_frame_size;
  }

  std::size_t hmac() {
    std::vector<Digest> tags(hmac_lanes());
    std::vector<HmacTask> tasks;
    for (std::size_t i = 0; i < tags.size(); ++i) tasks.push_back({frame(i), tags[i].data()});
    hmac_sha256_many(key_, tasks);
    return tasks.size() * loop_frame_size;
  }

  std::size_t gmac() {
    ByteArray<gmac_size> tag{};
    const GmacTask task{{}, frame(0), tag.data()};
    gmac_many(key_, {&task, 1});
    return loop_frame_size;
  }

  std::size_t crc() {
    crc_ = crc64(frame(0), crc_);
    return loop_frame_size;
  }

  std::size_t encrypt_and_sum(bool with_gmac) {
    ByteArray<gmac_size> tag{};
    SummedTask task{{Iv{}, frame(0), frame(0).data()}, frame(0)};
    const GmacTask gmac{{}, frame(0), tag.data()};
    detail::encrypt_and_sum(Cipher::aes_256_ctr, key_, {&task, 1}, key_,
                            {&gmac, with_gmac ? 1U : 0U});
    return loop_frame_size;
  }

  /// Off by `skew` bytes in the keystream, in memory and in length.
  Loop keystream(std::size_t skew) {
    auto stream = std::make_shared<Keystream>(Cipher::aes_128_ctr, Bytes(key_).first(16), Iv{});
    stream->seek(skew);
    return [stream, data = frame(0).subspan(skew)] {
      stream->apply(data, data);
      return data.size();
    };
  }

  Loop evp(std::size_t skew) {
    constexpr const char* action = "run AES-128-CTR";
    const std::shared_ptr<EVP_CIPHER_CTX> context(check_openssl(EVP_CIPHER_CTX_new(), action),
                                                  EVP_CIPHER_CTX_free);
    check_openssl(
        EVP_EncryptInit_ex2(context.get(), EVP_aes_128_ctr(), key_.data(), Iv{}.data(), nullptr),
        action);
    const auto apply = [context](MutableBytes data) {
      int size = static_cast<int>(data.size());
      check_openssl(EVP_EncryptUpdate(context.get(), data.data(), &size, data.data(), size),
                    action);
      return data.size();
    };
    apply(frame(0).first(skew));
    return [apply, data = frame(0).subspan(skew)] { return apply(data); };
  }

 private:
  MutableBytes frame(std::size_t number) const {
    return memory_.bytes().subspan(number * loop_frame_size, loop_frame_size);
  }

  File file_;
  Buffer memory_{std::max(most_ofb_chains, most_sha256_lanes) * loop_frame_size};
  ByteArray<32> key_{};
  std::uint64_t read_at_ = 0;
  std::uint64_t crc_ = 0;
};

struct Contender {
  std::string name;
  Kernels table;
  Loop loop;
};

/// Each loop's best trial. On a wall clock, the slower loops would be interrupted more often.
Figures best_speeds(const std::vector<Contender>& contenders) {
  constexpr int trials = 100;
  constexpr std::size_t bytes_per_trial = 16 * MiB;
  Figures best;
  for (int trial = 0; trial < trials; ++trial) {
    for (const Contender& contender : contenders) {
      use_kernels(contender.table);
      std::size_t bytes = 0;
      const std::clock_t start = std::clock();
      while (bytes < bytes_per_trial) bytes += contender.loop();
      const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
      best[contender.name] = std::max(best[contender.name], static_cast<double>(bytes) / seconds);
    }
  }
  return best;
}

}  // namespace

Figures time_loops(const std::string& file) {
  Loops loops(file);
  const Kernels chosen = kernels();
  std::vector<Contender> contenders{{"read", chosen, [&] { return loops.read(); }}};
  // NAME is what arc runs here. It has a twin only where that is a kernel.
  const auto add = [&](const std::string& name, bool has_kernel, const Loop& loop) {
    contenders.push_back({name, chosen, loop});
    if (has_kernel) contenders.push_back({name + "-twin", Kernels{}, loop});
  };
  const bool has_vaes = chosen.aes_ctr != nullptr;
  add("ctr", has_vaes, [&] { return loops.cipher(Cipher::aes_256_ctr); });
  add("ofb", chosen.aes_ofb != nullptr, [&] { return loops.cipher(Cipher::aes_256_ofb); });
  add(chosen.sha256.lanes >= 8 ? "hmac-avx2" : "hmac", chosen.sha256.compress != nullptr,
      [&] { return loops.hmac(); });
  const Loop gmac = [&] { return loops.gmac(); };
  add("gmac", chosen.ghash != nullptr, gmac);
  Processor narrow = this_processor();
  narrow.avx512 = false;
  if (chosen.ghash != nullptr && chosen.ghash != kernels_for(narrow).ghash) {
    contenders.push_back({"gmac-256", kernels_for(narrow), gmac});
    contenders.push_back({"gmac-256-twin", Kernels{}, gmac});
  }
  add("crc", chosen.crc64 != nullptr, [&] { return loops.crc(); });
  Kernels apart = chosen;
  apart.fused = nullptr;
  for (const bool with_gmac : {false, true}) {
    const std::string name = with_gmac ? "ctr-gmac-crc" : "ctr-crc";
    const Loop loop = [&loops, with_gmac] { return loops.encrypt_and_sum(with_gmac); };
    contenders.push_back({name, chosen, loop});
    if (chosen.fused != nullptr) contenders.push_back({name + "-twin", apart, loop});
  }
  for (const std::size_t skew : {0, 5}) {
    const std::string name = skew == 0 ? "aligned" : "unaligned";
    contenders.push_back({name, chosen, loops.keystream(skew)});
    if (has_vaes) contenders.push_back({name + "-twin", chosen, loops.evp(skew)});
  }
  return best_speeds(contenders);
}

}  // namespace arc::probe
