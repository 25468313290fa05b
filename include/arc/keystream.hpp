#pragma once

#include <memory>

#include "arc/algorithms.hpp"
#include "arc/io.hpp"

namespace arc {

/// A cipher's bare keystream, equal to that of `openssl enc -K key -iv iv`. It authenticates
/// nothing, and one key and IV must never cover two different messages. Use one for each thread.
class ARC_API Keystream {
 public:
  /// The IV has 16 bytes. AES-CTR also takes 8, which a zero counter then follows.
  Keystream(Cipher cipher, Bytes key, Bytes iv);
  Keystream(Keystream&& other) noexcept;
  Keystream& operator=(Keystream&& other) noexcept;
  ~Keystream();

  /// Moves to any byte: at once for CTR and ChaCha20, by running the chain for OFB.
  void seek(std::uint64_t offset);
  /// XORs the next bytes onto `in`. `out` has the same size, and is the same memory or apart.
  void apply(Bytes in, MutableBytes out);
  /// Writes the next bytes themselves.
  void generate(MutableBytes out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace arc
