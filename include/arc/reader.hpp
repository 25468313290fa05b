#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "arc/archive.hpp"
#include "arc/context.hpp"
#include "arc/error.hpp"
#include "arc/keys.hpp"

namespace arc {

/// Decrypts an archive, or a range of it, in order. It releases only authenticated bytes, and ends
/// only where the range or the archive truly does. After an error it stays failed.
class ARC_API Reader final : public Source {
 public:
  /// Throws at once if no key opens the archive.
  Reader(const Archive& archive, const Keys& keys, Range range = {}, const Context& context = {});
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader() override;

  std::size_t read(MutableBytes out) override;
  /// Delivers all that is left, and returns how much. This is the fast way.
  std::uint64_t read_to(Sink& sink);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Decrypts any part of an archive that can seek. Safe to use from several threads at once. A
/// failed read does not hinder reads of other parts.
class ARC_API SeekableReader final : public RandomSource {
 public:
  SeekableReader(const Archive& archive, const Keys& keys, const Context& context = {});
  SeekableReader(SeekableReader&& other) noexcept;
  SeekableReader& operator=(SeekableReader&& other) noexcept;
  ~SeekableReader() override;

  /// Returns less than was asked for only after it has authenticated the archive's end.
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override;
  /// Delivers a range as a `Reader` would, and returns how much. This is the fast way for a long
  /// one.
  std::uint64_t read_to(Range range, Sink& sink) const;
  /// The frame, or with compression the block, that holds this offset. It is read, and is lost, as
  /// one.
  Range unit_around(std::uint64_t offset) const;
  /// The plaintext's size, authenticated.
  std::uint64_t size() const override;
  /// What `WriteOptions::index` wrote, or null. This or its reads throw if the annex is lost. It
  /// must not outlive the reader.
  std::unique_ptr<Source> index() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct SalvageReport {
  std::uint64_t bytes_written = 0;
  /// Plaintext that is lost, and was written as zeros. If the end is lost too, the last hole has
  /// the length `Range::to_end`, and nothing was written for it.
  std::vector<Range> holes;
  /// Unset only if all that was asked for was delivered.
  std::optional<Error> failure;
};

/// Decrypts every frame that is intact or can be mended, each at its own offset.
ARC_API SalvageReport salvage(const Archive& archive, const Keys& keys, Sink& sink,
                              Range range = {}, const Context& context = {});

}  // namespace arc
