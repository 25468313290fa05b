#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "arc/context.hpp"
#include "arc/error.hpp"
#include "arc/io.hpp"

namespace arc {

struct FillTarget {
  enum class Kind {
    directory,  ///< the free space of its filesystem, which is given back afterwards
    file,       ///< a file that grows until the disk is full, and stays
    device,     ///< a whole block device
    stream,     ///< a `Sink`
  };

  Kind kind = Kind::stream;
  std::string path;
  std::string model;                  ///< of the device, where it tells
  std::optional<bool> flash;          ///< unset where the storage does not tell
  std::optional<std::uint64_t> size;  ///< of the device, or of the free space
};

/// "directory", "file", "device" or "stream".
ARC_API std::string_view name_of(FillTarget::Kind kind);

struct FillOptions {
  std::optional<std::uint64_t> size;  ///< the most to write in each pass
  std::uint64_t reserve = 0;          ///< free space to leave at all times
  std::optional<unsigned> passes;     ///< by default 2 on a flash device, and otherwise 1
  bool quick = false;                 ///< only write until the disk is full, and sync
  /// Even with `quick`, overwrite deleted names in every directory of the mount that the user owns.
  bool directories = false;
  bool verify = false;  ///< read each pass back from the device
  bool keep = false;    ///< the path names a file to write and leave
  bool append = false;  ///< with `keep`: the file may exist already
  /// Asked before a device is overwritten or the root filesystem is filled. Unset means no.
  std::function<bool(const FillTarget& target)> confirm;
  /// Told what begins, such as "writing" or "reusing free inodes".
  std::function<void(const std::string& step)> on_step;
  /// Told often, during a step that is not measured in bytes, of the share of it that is done, from
  /// 0 to 1, where that is known.
  std::function<void(std::optional<double> share)> on_step_progress{};
};

/// Something that a fill did not reach, or may not have reached.
struct FillCaveat {
  std::string topic;  ///< a fixed word for programs, such as "snapshots"
  std::string message;
};

struct FillReport {
  FillTarget target;
  unsigned passes = 0;
  std::uint64_t bytes_written = 0;
  std::uint64_t bytes_verified = 0;
  double seconds = 0;
  double bytes_per_second = 0;  ///< while writing and syncing
  /// Free space, or the part of a device, that the last pass did not overwrite. Unset for a stream.
  std::optional<std::uint64_t> unreached;
  /// False where `unreached` rests on a count that may leave out the filesystem's own reserve.
  bool unreached_is_exact = false;
  std::vector<std::string> files;  ///< kept: the file, then FILE.1 and so on past a size limit
  std::vector<FillCaveat> caveats;
  std::vector<Range> unwritable{};  ///< the parts of a device that some pass could not write
};

/// A fill that went to the end of a device, but could not write all of it. It is `Code::damaged`.
class ARC_API FillError : public Error {
 public:
  FillError(const Error& cause, FillReport report);

  const FillReport& report() const noexcept { return *report_; }

 private:
  std::shared_ptr<const FillReport> report_;
};

/// Overwrites free space or a device with random bytes, under a fresh key for each pass. A failed
/// `verify` throws `Code::damaged`, and bad sectors throw `FillError` once the rest is written. To
/// stop early, throw from `Context::on_progress`: the space is given back before the exception
/// leaves.
ARC_API FillReport fill(const std::string& path, const FillOptions& options = {},
                        const Context& context = {});

/// Writes `FillOptions::size` random bytes or, with no size, until the sink throws an `Error` that
/// says it is full or closed.
ARC_API FillReport fill(Sink& sink, const FillOptions& options = {}, const Context& context = {});

}  // namespace arc
