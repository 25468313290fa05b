#pragma once

#include "arc/context.hpp"
#include "arc/error.hpp"
#include "base/bytes.hpp"
#include "io/file.hpp"
#include "write/gathering_source.hpp"

namespace arc::detail {

Error input_shrank(const std::string& name);

/// Cuts the writer's input into portions, and holds the last one back until it is known whether
/// more follows. The input may come from several sources in turn.
class InputCutter {
 public:
  struct Portion {
    std::size_t size = 0;
    bool is_last = false;
    /// Set if it is still to be read, which `fetch` does on any thread.
    std::optional<std::uint64_t> unread_at;
    GatheringSource::Fetch gather = {};  ///< the same, for a source of many files
  };
  using Places = std::span<const MutableBytes>;

  /// Takes at most `limit` bytes from `source`, until `detach`.
  void attach(Source& source, std::uint64_t limit);
  void detach();
  /// Keeps bytes for later portions, and returns how many are kept now.
  std::size_t hold(Bytes bytes);
  /// No more input will come, so what is held may be the last portion.
  void close() { closed_ = true; }

  /// Fills `places` in order. Only the last portion is short. Gives nothing if it has to wait.
  std::optional<Portion> take(Places places);
  void fetch(const Portion& portion, Places places) const;
  void cancel() noexcept;

  std::uint64_t received() const { return taken_ + held_.size() - head_; }
  /// Of all the input, if it ends with this source and that has a size.
  std::optional<std::uint64_t> expected_size() const { return expected_size_; }

 private:
  std::optional<Portion> take_to_gather(Places places, std::size_t wanted);
  std::size_t read(MutableBytes out);
  std::size_t read_source(MutableBytes out);

  Source* source_ = nullptr;
  std::uint64_t limit_ = 0;
  bool source_ended_ = true;
  RandomAccess* file_ = nullptr;  ///< the source, if it can seek
  std::uint64_t file_size_ = 0;
  GatheringSource* gatherer_ = nullptr;  ///< the source, if it is one
  ByteVector held_;
  std::size_t head_ = 0;
  std::uint64_t taken_ = 0;
  std::optional<std::uint64_t> expected_size_;
  bool closed_ = false;
  bool finished_ = false;
};

}  // namespace arc::detail
