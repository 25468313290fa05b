#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arc/io.hpp"

namespace arc {
namespace detail {
struct Access;
class File;
class Process;
class Upload;
}  // namespace detail

/// A file, a device or a pipe, read from its current position. A `Writer` reads one that can seek
/// with all of its threads.
class ARC_API InputFile final : public Source {
 public:
  /// "-" is standard input.
  explicit InputFile(const std::string& path);
  /// Reads from a descriptor, which stays the caller's to close.
  explicit InputFile(int descriptor);
  ~InputFile() override;

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override;
  RandomAccess* random_access() override;
  /// Unknown for a pipe.
  std::optional<std::uint64_t> size() const;

 private:
  friend struct detail::Access;
  std::unique_ptr<detail::File> file_;
};

struct CommandOptions {
  std::vector<int> accepted_statuses = {};  ///< count as success, with a warning
  /// Also told if the command has exited, and what it left in the background holds its pipe.
  std::function<void(const std::string& message)> on_warning = {};
};

/// What a command prints. It runs with no shell, and its output ends only once it has exited with
/// 0: otherwise `read` throws `Code::command_failed`. Before that end, the destructor stops the
/// command and all that it started.
class ARC_API CommandOutput final : public Source {
 public:
  explicit CommandOutput(const std::vector<std::string>& arguments);
  CommandOutput(const std::vector<std::string>& arguments, const CommandOptions& options);
  ~CommandOutput() override;

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override;

 private:
  std::unique_ptr<detail::Process> process_;
};

/// What a command reads. It runs with no shell, and sees the end of its input only at `commit()`.
/// Without that call it is killed, with all that it started, even if this program dies by SIGKILL.
class ARC_API CommandInput final : public Sink {
 public:
  explicit CommandInput(const std::vector<std::string>& arguments,
                        const CommandOptions& options = {});
  ~CommandInput() override;

  /// Throws `Code::command_failed` if the command has failed.
  void write(Bytes bytes) override;
  /// The command has left early, with success. What is written now is dropped.
  bool stopped_reading() const noexcept;
  /// Ends the input, waits for the command, and throws as `write` does.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct OutputOptions {
  bool overwrite = false;   ///< replace a file that exists
  bool owner_only = false;  ///< mode 0600, for plaintext and keys
  bool may_pad = false;     ///< on a tape, fill the last block with NULs, as an archive allows
};

/// A file that appears, whole and synced, at `commit()` and not before. Devices, FIFOs and "-"
/// (standard output) are written directly. The name may be "rclone:REMOTE:PATH".
class ARC_API OutputFile final : public Sink {
 public:
  explicit OutputFile(const std::string& name, const OutputOptions& options = {});
  ~OutputFile() override;

  void write(Bytes bytes) override;
  void commit();

 private:
  friend struct detail::Access;
  std::string name_;
  std::unique_ptr<detail::Upload> upload_;
};

/// For a handler of fatal signals, and safe in one: removes the temporary files of outputs that
/// were not committed, and stops the commands that the library started.
ARC_API void abandon_unfinished_work() noexcept;

}  // namespace arc
