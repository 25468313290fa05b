#include "storage/rclone.hpp"

#include <algorithm>
#include <array>

#include "base/bytes.hpp"
#include "base/errors.hpp"
#include "base/sizes.hpp"
#include "io/file.hpp"
#include "io/program.hpp"
#include "storage/names.hpp"
#include "storage/rclone_settings.hpp"

namespace arc::detail {
namespace {

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

bool is_refusal(std::string_view reason) {
  return has_http_status(reason, 401) || has_http_status(reason, 403) ||
         mentions(reason, ": permission denied") || mentions(reason, ": 550 ");  // as FTP says it
}

}  // namespace

bool has_http_status(std::string_view reason, int status) {
  const std::string number = std::to_string(status);
  const std::array forms{"StatusCode: " + number, "status code: " + number, "Error " + number + ":",
                         "RESPONSE " + number,    "(" + number + " ",       ": " + number + " "};
  return std::any_of(forms.begin(), forms.end(),
                     [&](const std::string& form) { return mentions(reason, form); });
}

bool is_answer_of_s3(std::string_view reason) {
  return mentions(reason, "operation error S3: ") || mentions(reason, "; status code: ");
}

std::pair<int, int> rclone_version() {
  const std::string text =
      Rclone(
          {.purpose = "ask rclone for its version", .command = {"version"}, .uses_settings = false})
          .read_text();
  std::string_view rest = text;
  take_until(rest, 'v');  // "rclone v1.60.1-DEV"
  const int major = whole_number<int>(take_until(rest, '.')).value_or(0);
  return {major, whole_number<int>(rest.substr(0, rest.find_first_of(".-\n"))).value_or(0)};
}

Rclone::Rclone(Call call) : call_(std::move(call)) {
  os::Launch launch{.program = "rclone",
                    .is_fed = call_.is_fed,
                    .logs_errors = true,
                    .hidden_variables = call_.uses_settings
                                            ? withheld_rclone_variables()
                                            : std::vector{std::string(rclone_variable_prefix)},
                    .added_variables = call_.variables};
  if (!call_.is_fed) launch.input = Bytes();
  // A prompt would be unseen, and would take the data for its answer.
  const std::vector<std::string> last_flags{"--ask-password=false", "--"};
  for (const auto& words : {call_.command, last_flags, call_.paths}) {
    launch.arguments.insert(launch.arguments.end(), words.begin(), words.end());
  }
  try {
    process_.emplace(launch);
  } catch (const Error& error) {
    if (error.system_error() != ENOENT) throw failure(error.what());
    throw program_missing({"rclone", "rclone 1.60 or later"}, call_.purpose);
  }
}

std::size_t Rclone::read(MutableBytes out) try {
  return process_->read(out);
} catch (const Error& error) {
  if (error.code() != Code::command_failed) throw;
  if (process_->child().exit_status() == call_.tolerated) return 0;
  const auto reason = logged_reason();
  throw failure(error.what() + (reason ? ": " + *reason : ""));
}

bool Rclone::write(Bytes bytes) try { return process_->write(bytes); } catch (const Error& error) {
  if (error.code() != Code::command_failed) throw;
  return false;
}

void Rclone::cancel() noexcept {
  process_->child().cancel();
}

Rclone::Status Rclone::finish() {
  if (call_.is_fed) process_->child().end_input();
  ByteArray<4 * KiB> discarded{};
  while (read(discarded) > 0) {
  }
  return process_->child().exit_status() == success ? success : call_.tolerated;
}

std::string Rclone::read_text() {
  std::string text(MiB, '\0');
  text.resize(read_fully(*this, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}));
  return text;
}

Error Rclone::failure(const std::string& cause) const {
  return {Code::io,
          "cannot " + call_.purpose + ": " + cause,
          "check the remote with rclone itself, then try again",
          {},
          is_refusal(cause) ? EACCES : 0};
}

std::optional<std::string> Rclone::logged_reason() const {
  std::string tail = process_->child().end_of_log(16 * KiB);
  tail.erase(tail.find_last_not_of('\n') + 1);
  if (tail.empty()) return std::nullopt;
  std::size_t summary = tail.rfind("panic: ");
  if (summary == std::string::npos) summary = tail.rfind("Failed to ");
  std::string_view reason = tail;
  reason.remove_prefix(summary != std::string::npos ? summary : tail.rfind('\n') + 1);
  std::string line(take_until(reason, '\n'));
  // Before version 1.68, S3's status is on a line of its own.
  if (reason.starts_with('\t')) line.append("; ").append(take_until(reason, '\n').substr(1));
  return line;
}

}  // namespace arc::detail
