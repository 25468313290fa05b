#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arc/algorithms.hpp"
#include "arc/io.hpp"

namespace arc {
namespace detail {
struct Access;
struct KeyMaterial;
}  // namespace detail

/// Something that locks or opens an archive. Copies share one secret, which lies in locked memory
/// and is wiped when the last copy goes. Unusable text throws `Code::usage`, with the cause.
///
/// X25519 keys are built in. Post-quantum, SSH and plugin keys work by running the program `age`,
/// which may ask on the terminal.
class ARC_API Key {
 public:
  enum class Kind {
    passphrase,
    symmetric,
    recipient,  ///< a public key: it locks, and cannot open
    identity,   ///< a secret key: it opens, and locks as its recipient does
  };

  /// UTF-8 text, which is normalised to NFC.
  static Key passphrase(std::string_view text);
  /// "age1...", or an SSH public key.
  static Key recipient(std::string_view text);
  static Key generate_symmetric();
  static Key generate_identity();
  static Key generate_post_quantum_identity();

  /// These read files as people save them: UTF-8 or UTF-16, any line ends. `name` is for errors.
  static Key read_passphrase(Source& file, const std::string& name);
  static Key read_symmetric(Source& file, const std::string& name);
  static std::vector<Key> read_recipients(Source& file, const std::string& name);
  static std::vector<Key> read_identities(Source& file, const std::string& name);

  Kind kind() const noexcept;
  /// Whether it is a passphrase that begins or ends with white space, which is easily overlooked.
  bool has_outer_spaces() const;
  /// Of a recipient or an identity: "age1...", or an SSH key's type and base64.
  std::string public_key() const;
  /// Whose a recipient is, by its comment and its place: "ann@laptop (line 2 of admins.txt)".
  const std::string& owner() const noexcept;
  /// Writes the file that holds a symmetric key or an identity.
  void save(Sink& file) const;
  /// Compares in constant time.
  bool operator==(const Key& other) const;

 private:
  friend struct detail::Access;
  explicit Key(std::shared_ptr<const detail::KeyMaterial> material);

  std::shared_ptr<const detail::KeyMaterial> material_;
};

using Keys = std::vector<Key>;

/// How a passphrase is stretched. What is unset takes the KDF's fixed default.
struct KdfOptions {
  std::optional<Kdf> kdf;                   ///< Argon2id by default
  std::optional<std::uint64_t> iterations;  ///< Argon2's passes, scrypt's p, PBKDF2's rounds
  std::optional<std::uint64_t> memory;      ///< in bytes, for Argon2id and scrypt
};

}  // namespace arc
