#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "arc/error.hpp"
#include "arc/fill.hpp"

namespace arc {

struct SanitizeReport {
  enum class Result {
    erased,            ///< the fingerprint was on every sector, and is now on none
    fingerprint_left,  ///< the drive said that it had erased, and had not
    unproven,          ///< it said so, but some sectors could not be written or read
    unfinished,        ///< the run was stopped, or the drive's command failed
  };

  FillTarget target;
  std::string serial;    ///< empty where the drive does not tell
  std::string firmware;  ///< likewise
  std::string method;    ///< a fixed word for programs, such as "nvme-format"
  std::string command;   ///< as it would be typed
  std::chrono::system_clock::time_point started;
  std::chrono::system_clock::time_point finished;
  double seconds_writing = 0;  ///< the fingerprint, and checking that it is there
  double seconds_erasing = 0;
  double seconds_reading = 0;
  std::uint64_t bytes_read = 0;        ///< after the erase
  std::uint64_t fingerprint_left = 0;  ///< bytes, in whole sectors
  Result result = Result::unfinished;
  std::string state;                ///< of the drive, for people
  std::vector<FillCaveat> caveats;  ///< what the check cannot see
};

/// "erased", "fingerprint-left", "unproven" or "unfinished".
ARC_API std::string_view name_of(SanitizeReport::Result result);

/// A failure after the drive may have been changed. Its message ends with the drive's state.
class ARC_API SanitizeError : public Error {
 public:
  SanitizeError(const Error& cause, const SanitizeReport& report);

  const SanitizeReport& report() const noexcept { return *report_; }

 private:
  std::shared_ptr<const SanitizeReport> report_;
};

/// Overwrites a whole drive with a fingerprint, has it run its strongest erase command through
/// nvme, hdparm or blkdiscard, and searches every sector for the fingerprint. It returns only if
/// none is left. Of `options`, only the callbacks apply.
///
/// A drive with no such command is `Code::unsupported`, and is left as it was. One that fails the
/// check is `Code::damaged`. To stop early, throw an `Error` from `Context::on_progress`.
ARC_API SanitizeReport sanitize(const std::string& device, const FillOptions& options = {},
                                const Context& context = {});

}  // namespace arc
