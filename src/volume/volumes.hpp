#pragma once

#include <compare>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arc/io.hpp"
#include "base/archive_names.hpp"
#include "base/recent_cache.hpp"
#include "volume/known_damage.hpp"

namespace arc::detail {

class Lookahead;

inline constexpr std::string_view without_unreadable_chunk =
    "to go on without that chunk, name the files of the others in place of the set";

/// One file of an archive. It holds whole chunks.
struct Part {
  std::string name;
  std::uint64_t size = Range::to_end;  ///< unknown in a pipe
  std::optional<std::uint32_t> chunk;  ///< of a chunk file: the first that it holds
  bool remote = false;
};

struct Location {
  std::size_t part = 0;
  std::uint64_t offset = 0;

  auto operator<=>(const Location&) const = default;
};

/// The files, or the one stream, that hold an archive's stored bytes. Safe to share among threads.
class Volumes {
 public:
  /// Takes names as `Archive` does. A list is put in order of name; only its contents can say more.
  explicit Volumes(const std::vector<std::string>& names);
  explicit Volumes(Source& stream);
  explicit Volumes(const RandomSource& file);
  using Opener = std::function<std::shared_ptr<const RandomSource>(std::size_t part)>;
  /// Other files that stand in for those of `stored`.
  Volumes(const Volumes& stored, std::vector<Part> parts, Opener open);
  ~Volumes();

  /// For messages about the whole.
  const std::string& name() const { return name_; }
  const std::vector<Part>& parts() const { return parts_; }
  bool seekable() const { return stream_ == nullptr; }
  /// Whether the parts were found as NAME.000000 and its fellows.
  bool is_chunk_set() const { return chunk_set_; }
  /// Whether a single file was taken although NAME.000000 is there too.
  bool hides_chunk_set() const { return hides_chunk_set_; }
  /// Whether the parts are stored under their names.
  bool has_names() const { return named_ && seekable(); }
  /// The spare files that were among the names.
  const std::vector<std::string>& named_spares() const { return named_spares_; }
  /// Whether the parts' names are paths that could be opened for writing.
  bool has_local_paths() const { return has_names() && !parts_.front().remote; }
  std::optional<std::uint64_t> size() const { return size_; }
  std::optional<std::size_t> part_named_for(std::uint64_t chunk) const;

  /// For a stream this reads ahead, and keeps what it has read for `claim_stream`.
  std::shared_ptr<const RandomSource> open(std::size_t part) const;
  /// The same, but it spares the sectors that are known to be bad.
  std::shared_ptr<const RandomSource> open_to_scan(std::size_t part) const;
  /// Damage is remembered for as long as somebody holds the result.
  std::shared_ptr<KnownDamage> remember_damage() const;
  /// For as long as `file` lives. Where locks are mandatory, only the locked descriptor can read.
  void read_first_part_through(const std::shared_ptr<const RandomSource>& file) const;
  /// The stream from its start. It can be had once.
  Source& claim_stream();

  /// Forgets these files of a set, before anything is read.
  void leave_out(const std::set<std::uint32_t>& chunks);
  /// Takes each part's first chunk, and sorts the parts by it.
  void order_by(const std::vector<std::uint32_t>& chunks);

 private:
  void open_one(const std::string& name);
  void adopt_file(const std::string& path);
  void add_up_sizes();

  std::string name_;
  std::vector<Part> parts_;
  std::vector<std::string> named_spares_;
  Opener opener_;
  std::optional<std::uint64_t> size_;
  bool named_ = false;
  bool chunk_set_ = false;
  bool hides_chunk_set_ = false;
  std::shared_ptr<const RandomSource> only_file_;
  std::shared_ptr<Lookahead> stream_;
  mutable std::mutex mutex_;  ///< for the next two
  mutable std::weak_ptr<KnownDamage> known_damage_;
  mutable std::weak_ptr<const RandomSource> first_part_;

  // A set may have more files than a process can open.
  mutable RecentCache<std::size_t, RandomSource> recently_opened_{4};
};

}  // namespace arc::detail
