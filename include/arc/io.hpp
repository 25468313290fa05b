#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>

#include "arc/export.hpp"

namespace arc {

using Bytes = std::span<const std::uint8_t>;
using MutableBytes = std::span<std::uint8_t>;

/// A run of bytes. The default is everything.
struct Range {
  static constexpr std::uint64_t to_end = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t offset = 0;
  std::uint64_t length = to_end;

  bool operator==(const Range&) const = default;
};

/// Bytes that are read in order. Calls may come from any thread, one at a time.
class ARC_API Source {
 public:
  virtual ~Source() = default;
  /// Reads some bytes, and returns 0 only at the end. Throws on failure.
  virtual std::size_t read(MutableBytes out) = 0;
  /// Called from another thread once no more is needed, to make a blocked `read` throw.
  virtual void cancel() noexcept {}
};

/// Bytes that are read at any offset, from several threads at once.
class ARC_API RandomSource {
 public:
  virtual ~RandomSource() = default;
  /// Fills `out`, and returns less only at the end. To report an unreadable sector, throw an
  /// `Error` whose `system_error()` is EIO: arc then reads around it.
  virtual std::size_t read_at(std::uint64_t offset, MutableBytes out) const = 0;
  virtual std::uint64_t size() const = 0;
  /// Where each request is costly, as in object storage, return a stream of `range`. Long reads
  /// then use it in place of `read_at`.
  virtual std::unique_ptr<Source> stream(Range /*range*/) const { return nullptr; }
};

/// Where bytes go, in order. Calls may come from any thread, one at a time.
class ARC_API Sink {
 public:
  virtual ~Sink() = default;
  /// Takes all of `bytes`, or throws.
  virtual void write(Bytes bytes) = 0;
};

}  // namespace arc
