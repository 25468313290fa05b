#include <numeric>

#include "base/sizes.hpp"
#include "crypto/guarded.hpp"
#include "crypto/kdf.hpp"
#include "crypto/random.hpp"
#include "crypto/x25519.hpp"
#include "tables.hpp"

namespace arc::test {

using namespace detail;

namespace {

Data counting_from(std::uint8_t first, std::size_t size) {
  Data bytes(size);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

std::string expanded(Bytes key, Bytes salt, Bytes info, std::size_t size) {
  Data out(size);
  hkdf_sha256(key, salt, info, out);
  return to_hex(out);
}

std::string stretched(Kdf kdf, std::string_view passphrase, std::string_view salt,
                      std::uint64_t iterations, std::uint64_t memory = 0) {
  return to_hex(stretch_passphrase(kdf, bytes_of(passphrase), bytes_of(salt), iterations, memory));
}

}  // namespace

TEST_CASE("HKDF gives the vectors of RFC 5869") {
  with_each_table([] {
    CHECK(expanded(Data(22, 0x0b), counting_from(0, 13), counting_from(0xf0, 10), 42) ==
          "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865");
    CHECK(expanded(counting_from(0, 80), counting_from(0x60, 80), counting_from(0xb0, 80), 82) ==
          "b11e398dc80327a1c8e7f78c596a49344f012eda2d4efad8a050cc4c19afa97c59045a99cac7827271"
          "cb41c65e590e09da3275600c2f09b8367793a9aca3db71cc30c58179ec3e87c14c01d5c1f3434f1d87");
    CHECK(expanded(Data(22, 0x0b), {}, {}, 42) ==
          "8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d9d201395faa4b61a96c8");
  });
  CHECK(status_of([] { expanded(Data(32), {}, {}, 255 * 32); }) == 0);
  CHECK(status_of([] { expanded(Data(32), {}, {}, 255 * 32 + 1); }) == 2);
}

TEST_CASE("the passphrase KDFs give known answers") {
  // RFC 7914, sections 11 and 12.
  CHECK(stretched(Kdf::pbkdf2_sha256, "passwd", "salt", 1) ==
        "55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc");
  CHECK(stretched(Kdf::pbkdf2_sha256, "Password", "NaCl", 80000) ==
        "4ddcd8f60b98be21830cee5ef22701f9641a4418d04c0414aeff08876b34ab56");
  CHECK(stretched(Kdf::scrypt, "password", "NaCl", 16, MiB) ==
        "fdbabe1c9d3472007856e7190d01e9fe7c6ad7cbc8237830e77376634b373162");
  CHECK(stretched(Kdf::scrypt, "pleaseletmein", "SodiumChloride", 1, 16 * MiB) ==
        "7023bdcb3afd7348461c06cd81fd38ebfda8fbba904f8e3ea9b543f6545da1f2");
  // From Python's hashlib: no RFC has these.
  CHECK(stretched(Kdf::pbkdf2_sha512, "password", "salt", 4096) ==
        "d197b1b33db0143e018b12f3d1d1479e6cdebdcc97c5c0f87f6902e072f457b5");
  CHECK(stretched(Kdf::pbkdf2_sha256, {}, {}, 1) ==
        "f7ce0b653d2d72a4108cf5abe912ffdd777616dbbb27a70e8204f3ae2d0f6fad");
  // From the reference `argon2` command: the vector of RFC 9106 needs four lanes and a secret.
  CHECK(stretched(Kdf::argon2id, "password", "sixteen byte slt", 3, 256 * KiB) ==
        "1274918284d3b45d4cdcd46f157ae990377aaa591ca9c4ed36e5b103f24456c2");
}

TEST_CASE("KDF settings that cannot work are errors, never a weaker key") {
  const auto status = [](Kdf kdf, std::size_t salt_size, std::uint64_t iterations,
                         std::uint64_t memory) {
    return status_of([&] { stretched(kdf, "p", std::string(salt_size, 's'), iterations, memory); });
  };
  CHECK(status(Kdf::pbkdf2_sha256, 16, 0, 0) == 2);
  CHECK(status(Kdf::argon2id, 15, 1, MiB) == 2);
  CHECK(status(Kdf::argon2id, 16, 1, 7 * KiB) == 2);
  CHECK(status(Kdf::argon2id, 16, 4 * GiB + 1, MiB) == 2);
  CHECK(status(Kdf::argon2id, 16, 1, 4096 * GiB + MiB) == 1);
  CHECK(status(Kdf::scrypt, 16, 1, 3 * MiB) == 2);
  CHECK(status(Kdf::scrypt, 16, 4 * GiB + 1, MiB) == 2);
}

TEST_CASE("X25519 gives the vectors of RFC 7748, and refuses points of low order") {
  const Data alice = unhex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
  const Data bob = unhex("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");
  const auto shared = [](Bytes secret, Bytes public_key) {
    const auto result = x25519_shared_secret(secret, public_key);
    return result ? to_hex(*result) : "refused";
  };
  CHECK(to_hex(x25519_public_key(alice)) ==
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
  CHECK(shared(alice, x25519_public_key(bob)) ==
        "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
  CHECK(shared(bob, x25519_public_key(alice)) == shared(alice, x25519_public_key(bob)));
  CHECK(shared(alice, Data(32)) == "refused");
  CHECK(shared(alice, unhex("e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800")) ==
        "refused");
  CHECK(status_of([&] { shared(alice, Data(31)); }) == 2);
  CHECK(status_of([] { x25519_public_key(Data(33)); }) == 2);
}

TEST_CASE("guarded memory starts as zeros, moves, and compares") {
  GuardedBytes first(40);
  CHECK(same_bytes(first.bytes(), Data(40)));
  fill_random(first.bytes());
  Data copy(first.bytes().begin(), first.bytes().end());
  GuardedBytes second{Bytes(copy)};
  CHECK(equal_in_constant_time(first.bytes(), second.bytes()));
  fill_random(second.bytes());
  CHECK_FALSE(equal_in_constant_time(first.bytes(), second.bytes()));

  second = std::move(first);
  const GuardedBytes third(std::move(second));
  CHECK(equal_in_constant_time(third.bytes(), copy));
  CHECK_FALSE(equal_in_constant_time(third.bytes(), Bytes(copy).first(39)));
  copy.back() ^= 1;
  CHECK_FALSE(equal_in_constant_time(third.bytes(), copy));
  CHECK(equal_in_constant_time(GuardedBytes(Bytes()).bytes(), {}));
}

}  // namespace arc::test
