#pragma once

#include <deque>
#include <optional>

#include "arc/reader.hpp"
#include "tar/failure_log.hpp"
#include "tar/header_parser.hpp"

namespace arc::tar {

/// The tar in an archive, by offset, for one thread. A loss costs only its own bytes.
class Plaintext final : public TarInput {
 public:
  enum class Need {
    parts,
    /// `finish` checks all of the archive, so offsets should only rise. So it is in any pipe.
    whole,
  };

  /// Throws at once if no key opens the archive. Warnings go to `log`.
  Plaintext(const Archive& archive, const Keys& keys, Context context, Need need, FailureLog& log);
  ~Plaintext() override;

  Bytes from(std::uint64_t offset, std::uint64_t wanted) override;
  /// Known once `from` has given no bytes, and at any time outside a pipe.
  std::uint64_t size();
  /// Ends a whole read, and tells `log` if any of it failed.
  void finish();

  bool can_seek() const;
  /// Whether nothing that is read counts as signed until `finish` has found no trouble.
  bool awaits_verdict() const;
  /// Null if there is none, or in a pipe.
  std::unique_ptr<Source> index();
  /// Says that these ranges will be read next, in rising order, and nothing between them.
  void expect(const std::vector<Range>& ranges);
  /// After `from` has thrown for a loss: the next offset that is worth a try, if there is any.
  std::optional<std::uint64_t> after_loss() const;

 private:
  struct State;
  FailureLog& log_;
  std::unique_ptr<State> state_;
};

/// Calls `take` for each piece of a file's data, in order, with its offset in the
/// file. Holes are left out.
void read_contents(TarInput& input, std::uint64_t data_offset, std::span<const Range> extents,
                   const std::function<void(std::uint64_t offset, Bytes bytes)>& take);

}  // namespace arc::tar
