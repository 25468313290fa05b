#include "crypto/gmac.hpp"

#include <openssl/evp.h>

#include <fstream>

#include "crypto/libraries.hpp"
#include "skip.hpp"
#include "tables.hpp"

namespace arc::test {

using namespace detail;

namespace {

using GmacTag = ByteArray<gmac_size>;

/// GCM with no plaintext, which is not the interface that arc calls.
GmacTag tag_of_gcm(Bytes key, const GmacIv& iv, Bytes message) {
  const OpensslPointer<EVP_CIPHER_CTX> gcm(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
  GmacTag tag{};
  int size = static_cast<int>(message.size());
  REQUIRE(EVP_EncryptInit_ex2(gcm.get(), EVP_aes_256_gcm(), key.data(), iv.data(), nullptr) == 1);
  REQUIRE(EVP_EncryptUpdate(gcm.get(), nullptr, &size, message.data(), size) == 1);
  REQUIRE(EVP_EncryptFinal_ex(gcm.get(), tag.data(), &size) == 1);
  REQUIRE(EVP_CIPHER_CTX_ctrl(gcm.get(), EVP_CTRL_AEAD_GET_TAG, gmac_size, tag.data()) == 1);
  return tag;
}

void check_gmac(Bytes key, const std::vector<Bytes>& messages) {
  std::vector<GmacTag> expected;
  std::vector<GmacTag> found(messages.size());
  std::vector<GmacTask> tasks;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    tasks.push_back({{}, messages[i], found[i].data()});
    copy_bytes(random_data(sizeof(GmacIv), i), tasks[i].iv.data());
    expected.push_back(tag_of_gcm(key, tasks[i].iv, messages[i]));
  }
  with_each_table([&] {
    std::fill(found.begin(), found.end(), GmacTag{});
    gmac_many(key, tasks);
    REQUIRE((found == expected));
  });
}

}  // namespace

TEST_CASE("GMAC matches OpenSSL's GCM at every length and alignment") {
  const Data data = random_data(1700, 1);
  std::vector<Bytes> messages;
  for (std::size_t size = 0; size <= 1600; ++size) messages.emplace_back(&data[size % 67], size);
  check_gmac(random_data(gmac_key_size, 2), messages);
}

TEST_CASE("GMAC matches OpenSSL's GCM under many keys, and on whole frames") {
  const Data data = random_data(256 * 1024 + 64, 3);
  const Data ones(2048, 0xff);
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    check_gmac(random_data(gmac_key_size, seed), {data, ones, Data(2048)});
  }
}

TEST_CASE("the GHASH kernel also serves where AES is OpenSSL's") {
  const Data key = random_data(gmac_key_size, 4);
  const Data message = random_data(1111, 5);
  const UsingKernels in_use({.ghash = kernels().ghash});
  GmacTag tag{};
  const GmacTask task{{1, 2, 3}, message, tag.data()};
  gmac_many(key, {&task, 1});
  CHECK(tag == tag_of_gcm(key, task.iv, message));
}

TEST_CASE("Wycheproof's GMAC cases for AES-256 and a 96-bit IV pass", "[.wycheproof]") {
  std::ifstream json(ARC_SOURCE_DIR "/../shared/wycheproof/aes_gmac_test.json");
  if (!json) {
    arc::test::skip_for_lack_of("wycheproof",
                                "../shared/wycheproof/aes_gmac_test.json is not there");
    return;
  }
  std::size_t cases = 0;
  while (true) {
    const Data key = unhex(next_json_string(json, "key"));
    const Data iv = unhex(next_json_string(json, "iv"));
    const Data message = unhex(next_json_string(json, "msg"));
    const Data tag = unhex(next_json_string(json, "tag"));
    const bool valid = next_json_string(json, "result") == "valid";
    if (!json) break;
    if (key.size() != gmac_key_size || iv.size() != sizeof(GmacIv)) continue;
    CAPTURE(cases);
    ++cases;
    with_each_table([&] {
      GmacTag found{};
      GmacTask task{{}, message, found.data()};
      copy_bytes(iv, task.iv.data());
      gmac_many(key, {&task, 1});
      REQUIRE(same_bytes(found, tag) == valid);
    });
  }
  CHECK(cases >= 69);
}

}  // namespace arc::test
