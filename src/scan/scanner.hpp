#pragma once

#include <mutex>

#include "base/pool.hpp"
#include "format/layout.hpp"
#include "scan/mender.hpp"
#include "scan/record.hpp"
#include "volume/window.hpp"

namespace arc::detail {

/// The stored bytes to go through.
struct Region {
  Location begin;
  std::optional<Location> stop;          ///< stop here, knowing that more may follow
  std::optional<std::size_t> last_part;  ///< take the storage to end with this part
};

/// The size of the frame or header that garbage starts like, or 0. It tells a record that was cut
/// short from one that was overwritten.
std::uint64_t claimed_size(Bytes garbage, const Parameters& parameters);

/// Cuts stored bytes into frames, headers and garbage, and expects nothing of their order. It is
/// the serial part of reading, so it looks at little more than one prefix for each batch, and
/// leaves the rest to `Checker`. It takes time linear in its input, whatever that holds.
class Scanner {
 public:
  Scanner(Volumes& volumes, const Parameters& parameters, const Region& region,
          const Mender* mender, std::size_t batch_frames);

  /// False after the record that ends the region.
  bool next(Batch& batch);
  /// From any thread.
  void cancel() noexcept;

 private:
  /// Pays for checks that fail out of the bytes passed, which keeps false markers cheap.
  struct Allowance {
    std::uint64_t spent = 0;
  };

  void open_part();
  void end_part(Batch& batch);
  bool take_run(Batch& batch);
  bool run_continues(std::uint64_t offset, const Prefix& first, std::size_t count);
  void take_irregular(Batch& batch);
  std::optional<Record> record_at(std::uint64_t offset);
  std::optional<Record> header_at(std::uint64_t offset, Bytes start);
  std::optional<Record> mended_at(std::uint64_t offset);
  std::optional<Record> copy_at(std::uint64_t offset, std::size_t size, Record::Kind kind);
  bool starts_record(std::uint64_t offset);
  std::uint64_t next_candidate(std::uint64_t from, std::uint64_t limit);
  bool can_afford(const Allowance& allowance) const;
  void move_to(std::uint64_t offset);

  Volumes& volumes_;
  const Parameters& parameters_;
  Region region_;
  const Mender* mender_;
  std::size_t batch_frames_;
  Pool<Buffer> buffers_;

  std::mutex window_mutex_;  ///< for `cancel`
  std::optional<Window> window_;
  bool cancelled_ = false;
  bool ended_ = false;
  Location at_;
  std::uint64_t anchor_ = 0;  ///< where the last record ended
  std::uint64_t passed_ = 0;
  bool saw_foreign_ = false;
  std::array<std::uint64_t, 2> searched_to_{};  ///< no id, and no header, starts before these
  Allowance likely_checks_;
  Allowance unlikely_checks_;
  Allowance mending_;
};

}  // namespace arc::detail
