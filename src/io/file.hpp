#pragma once

#include <memory>
#include <optional>
#include <string>

#include "arc/io.hpp"

namespace arc::detail {

/// A file, a device or a pipe that is read. Offsets count from where it stood when it was opened or
/// adopted.
class File final : public Source, public RandomSource {
 public:
  enum class Access { read, update };

  /// "-" is standard input. A directory is an error.
  explicit File(const std::string& path, Access access = Access::read);
  /// Uses a copy of the file that the process has open under `number`.
  File(int number, std::string name);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override;

  /// For messages: the path, or "standard input".
  const std::string& name() const;
  /// True for regular files and block devices. Only they have `read_at`, `size` and `skip`.
  bool seekable() const;
  bool is_device() const;
  /// Whether it is a block device that the system does not show to be read-only.
  bool is_writable_disk() const;

  std::size_t read(MutableBytes out) override;
  /// From now on a tape's unreadable blocks are read as zeros. Only for data that is checked.
  void pass_bad_blocks();
  void cancel() noexcept override;
  RandomAccess* random_access() override;
  /// The offset of the next `read`.
  std::uint64_t position() const;
  void skip(std::uint64_t count);

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override;
  /// The size now.
  std::uint64_t size() const override;
  /// The last change, in nanoseconds since 1970. It is 0 for devices.
  std::uint64_t modified() const;
  /// Whether `path` leads to this regular file or block device, by any name or link.
  bool is(const std::string& path) const;
  /// Whether each offset is the same byte of the same file in both.
  bool is(const File& other) const;

  void write_at(std::uint64_t offset, Bytes bytes);
  /// For when the file was written through another descriptor.
  void forget_read_ahead() const;
  void truncate(std::uint64_t size);
  /// Sets the time of last change back to what it was at opening. Only the owner and root may.
  void restore_modified();
  void sync();
  /// Excludes other updaters until the file is closed. Throws at once if one is at work. On CIFS
  /// it also fails all reads and writes through other descriptors, even this process's own.
  void lock();

 private:
  class Input;
  struct State;
  std::unique_ptr<State> state_;
};

/// Reads until `out` is full or the source ends.
std::size_t read_fully(Source& source, MutableBytes out);

}  // namespace arc::detail
