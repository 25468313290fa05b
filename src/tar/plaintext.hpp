#pragma once

#include <list>
#include <optional>

#include "arc/reader.hpp"
#include "tar/header_parser.hpp"
#include "tar/read_ahead.hpp"
#include "tar/troubles.hpp"

namespace arc::tar {

/// An archive's plaintext by offset, for one thread. It reads ahead where it is told to, and
/// wherever it sees reading go on in order. If the storage can seek, a loss costs only those bytes.
class Plaintext final : public TarInput {
 public:
  enum class Need {
    parts,
    /// Until `finish`, offsets only rise, and all of the archive is checked. So it is in any pipe.
    whole,
  };

  /// Throws at once if no key opens the archive. Warnings go to `troubles`.
  Plaintext(Archive archive, Keys keys, Context context, Need need, Troubles& troubles);

  Bytes from(std::uint64_t offset, std::uint64_t wanted) override;
  /// Known once `from` has given no bytes, and at any time with `Need::parts` outside a pipe.
  std::uint64_t size();
  /// Ends a whole read, and tells `troubles` if any of it failed.
  void finish();

  bool can_seek();
  /// Null if there is none, or in a pipe.
  std::unique_ptr<Source> index();
  /// Says that these ranges will be read next, in rising order, and nothing between them.
  void expect(const std::vector<Range>& ranges);
  /// After `from` has thrown for a loss: the next offset that is worth a try, if there is any.
  std::optional<std::uint64_t> after_loss();

 private:
  /// Plaintext that is being read in order.
  struct Run {
    std::uint64_t start = 0;
    std::uint64_t position = 0;  ///< after the bytes given last
    std::uint64_t end = 0;       ///< of what is to be read ahead
    std::unique_ptr<ReadAhead> ahead;
  };

  SeekableReader& seekable();
  Bytes some_from(std::uint64_t offset, std::uint64_t wanted);
  Run* expected_run(std::uint64_t offset);
  Run& guessed_run(std::uint64_t offset);
  void read_ahead(Run& run, std::uint64_t offset);
  Bytes read_now(std::uint64_t offset, std::uint64_t wanted);
  std::uint64_t end_of_unit(std::uint64_t offset);

  Archive archive_;
  Keys keys_;
  Context context_;
  Troubles& troubles_;
  std::optional<Reader> reader_;
  std::optional<SeekableReader> seekable_;
  bool is_pipe_ = false;
  std::optional<std::uint64_t> size_;
  std::optional<std::uint64_t> end_of_chunks_;
  std::vector<std::uint8_t> buffer_;

  std::optional<Error> loss_;  ///< the latest, which is slow to find out again
  Range lost_{0, 0};

  std::unique_ptr<ReadAhead> whole_;
  std::deque<Run> expected_;
  std::uint64_t expected_bytes_ = 0;
  std::uint64_t expected_bytes_done_ = 0;
  std::list<Run> guessed_;  ///< the latest first
};

/// Calls `take` for each piece of a file's data, in order, with its offset in the
/// file. Holes are left out.
void read_contents(TarInput& input, std::uint64_t data_offset, std::span<const Range> extents,
                   const std::function<void(std::uint64_t offset, Bytes bytes)>& take);

}  // namespace arc::tar
