#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "arc/export.hpp"

namespace arc {

struct Receipt;
struct Signature;

/// How work is run, whatever the work is. Callbacks may come from any thread, one at a time.
struct Context {
  /// 0 means as many as the CPU affinity and the container's quota allow.
  unsigned threads = 0;
  /// The most that an archive's passphrase slots may cost together. A default slot costs 1024.
  std::uint64_t kdf_budget = 8192;
  /// Told of weak settings, and of all damage that was got past.
  std::function<void(const std::string& message)> on_warning;
  /// Told often of the bytes done, and of the total where it is known.
  std::function<void(std::uint64_t done, std::optional<std::uint64_t> total)> on_progress;
  /// Told twice of each archive that is written: before its first byte, and when it is finished.
  std::function<void(const Receipt& receipt)> on_receipt;
  /// Told once by a reader of a signed archive: before its first byte, or from a pipe with
  /// `OpenOptions::signers` after its last.
  std::function<void(const Signature& signature)> on_signature = {};
};

/// The library's version, such as "1.1.0".
ARC_API const char* version() noexcept;

}  // namespace arc
