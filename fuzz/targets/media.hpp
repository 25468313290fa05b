#pragma once

#include <atomic>
#include <cerrno>

#include "arc/reader.hpp"
#include "base/memory_io.hpp"
#include "script.hpp"

namespace arc::fuzz {

/// A pipe that gives at most `step` bytes at a time.
class Trickle final : public Source {
 public:
  Trickle(Bytes bytes, std::size_t step) : rest_(bytes), step_(step) {}
  std::size_t read(MutableBytes out) override {
    return rest_.read(out.first(std::min(out.size(), step_)));
  }

 private:
  SpanSource rest_;
  std::size_t step_;
};

/// Storage that can seek.
class Disk final : public RandomSource {
 public:
  explicit Disk(Bytes bytes) : bytes_(bytes) {}

  std::uint64_t size() const override { return bytes_.size(); }

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    if (unreadable && offset <= *unreadable && *unreadable - offset < out.size()) {
      throw Error(Code::io, "bad sector", {}, {}, EIO);
    }
    return SpanSource(within({offset})).read(out);
  }

  std::unique_ptr<Source> stream(Range range) const override {
    return remote ? std::make_unique<SpanSource>(within(range)) : nullptr;
  }

  bool remote = false;
  std::optional<std::uint64_t> unreadable;

 private:
  Bytes within(Range range) const {
    const Bytes rest = bytes_.subspan(at_most(range.offset, bytes_.size()));
    return rest.first(at_most(range.length, rest.size()));
  }

  Bytes bytes_;
};

/// Storage that holds other bytes from one of its reads on.
class FickleDisk final : public RandomSource {
 public:
  FickleDisk(Bytes first, Bytes later, std::size_t reads_of_first)
      : first_(first), later_(later), reads_of_first_(reads_of_first) {}

  std::uint64_t size() const override { return first_.size(); }

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    return (reads_++ < reads_of_first_ ? first_ : later_).read_at(offset, out);
  }

  std::size_t reads() const { return reads_; }

 private:
  Disk first_;
  Disk later_;
  std::size_t reads_of_first_;
  mutable std::atomic<std::size_t> reads_ = 0;
};

struct Outcome {
  ByteVector released;
  bool succeeded = false;
  bool warned = false;
  std::string refusal = {};
};

/// Reads with `Reader::read`, `step` bytes at a time, or with `read_to` if that is 0.
template <class Medium>
Outcome read_range(Medium&& medium, const Keys& keys, Range range, std::size_t step = 0) {
  Outcome outcome;
  Context context = single_threaded();
  context.on_warning = [&](const std::string& /*message*/) { outcome.warned = true; };
  std::optional<Reader> reader;
  if (is_refused([&] { reader.emplace(Archive(medium), keys, range, context); })) return outcome;

  const auto drain = [&] {
    VectorSink sink(outcome.released);
    if (step == 0) reader->read_to(sink);
    ByteVector buffer(std::max<std::size_t>(step, 1));
    while (const std::size_t count = reader->read(buffer)) sink.write(Bytes(buffer).first(count));
  };
  outcome.succeeded = !is_refused(drain, &outcome.refusal);
  const std::size_t size = outcome.released.size();
  require(is_refused(drain) != outcome.succeeded && outcome.released.size() == size,
          "a reader that has ended or failed stays so");
  return outcome;
}

}  // namespace arc::fuzz
