#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>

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

class RandomAccess;

/// Bytes that are read in order. Calls may come from any thread, one at a time.
class ARC_API Source {
 public:
  virtual ~Source() = default;
  /// Reads some bytes, and returns 0 only at the end. Throws on failure.
  virtual std::size_t read(MutableBytes out) = 0;
  /// Called from another thread once no more is needed, to make a blocked `read` throw.
  virtual void cancel() noexcept {}
  /// A source that can seek may offer this, so that a `Writer` reads it with all of its threads.
  /// A wrapper that leaves the bytes as they are can pass on that of the source inside.
  virtual RandomAccess* random_access() { return nullptr; }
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

/// The bytes of a `Source`, by offset. A `Writer` passes over each byte once and in order, with
/// `Source::read` or with `skip`. What it has skipped it fetches with `read_at`.
class ARC_API RandomAccess : public RandomSource {
 public:
  /// The offset of the source's next `read`.
  virtual std::uint64_t position() const = 0;
  virtual void skip(std::uint64_t count) = 0;

  /// For messages.
  virtual std::string name() const { return "the input"; }
  /// Whether writing to `path` would change these bytes. Such an output is refused.
  virtual bool is_stored_at(const std::string& /*path*/) const { return false; }
  /// Whether they have changed since the reading began. That is `Code::input_changed`.
  virtual bool has_changed() const { return false; }
};

/// Where bytes go, in order. Calls may come from any thread, one at a time.
class ARC_API Sink {
 public:
  virtual ~Sink() = default;
  /// Takes all of `bytes`, or throws.
  virtual void write(Bytes bytes) = 0;
};

}  // namespace arc
