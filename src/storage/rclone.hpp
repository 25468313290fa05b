#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arc/error.hpp"
#include "io/process.hpp"

namespace arc::detail {

/// One run of the user's own rclone, read like `Process`. Its failures are `Code::io`, and give
/// rclone's reason.
class Rclone final : public Source {
 public:
  /// The exit statuses that can be an answer rather than a failure.
  enum Status { success = 0, no_such_folder = 3, nothing_transferred = 9 };

  struct Call {
    std::string purpose;               ///< as it follows "cannot" in a message
    std::vector<std::string> command;  ///< the subcommand and its flags
    std::vector<std::string> paths;
    Status tolerated = success;
    bool is_fed = false;        ///< by `write`; otherwise its input is empty
    bool uses_settings = true;  ///< those of the user's RCLONE_ variables that are harmless
    /// "NAME=VALUE". Unlike a flag, one that this version of rclone does not know is no failure.
    std::vector<std::string> variables;
  };

  explicit Rclone(Call call);

  std::size_t read(MutableBytes out) override;
  void cancel() noexcept override;
  /// False if rclone has stopped reading. `finish` then tells why.
  bool write(Bytes bytes);
  /// Ends the input, discards the output, and waits for the end.
  Status finish();
  /// All of an output that is known to be short.
  std::string read_text();
  /// Its `system_error()` is EACCES if the store refused the credentials.
  Error failure(const std::string& cause) const;
  /// What rclone says to sum up its failure, or else its last line.
  std::optional<std::string> logged_reason() const;

 private:
  Call call_;
  std::optional<Process> process_;
};

/// Whether rclone's reason quotes this HTTP status, in the words of any version or backend.
bool has_http_status(std::string_view reason, int status);
bool is_answer_of_s3(std::string_view reason);
/// Major and minor. Zeros if it cannot be told.
std::pair<int, int> rclone_version();

}  // namespace arc::detail
