#include "fill/linux/eraser.hpp"

#include <thread>

#include "base/options.hpp"

namespace arc::detail {
namespace {

constexpr std::chrono::milliseconds first_drive_pause{20};
constexpr std::chrono::milliseconds longest_drive_pause{1000};
/// With doubling pauses, a little over a second.
constexpr int patience_with_drive = 6;

void pause_for_drive(std::chrono::milliseconds& pause) {
  std::this_thread::sleep_for(pause);
  pause = std::min(2 * pause, longest_drive_pause);
}

}  // namespace

ProgramCall call_with_words(std::string purpose, const std::vector<std::string>& words) {
  return {.purpose = std::move(purpose),
          .arguments = {words.begin(), words.end()},
          .variables = {"LC_ALL=C"}};
}

Error no_erase_command(const std::string& path, const std::string& because,
                       const std::string& first_resort) {
  return {Code::unsupported, path + " cannot erase itself: " + because + "; nothing was written",
          (first_resort.empty() ? "" : first_resort + "; or ") + "overwrite it with " +
              option::fill_verify + " in place of " + option::sanitize +
              ", which is enough for a hard disk; flash can keep old data even then, so use its "
              "maker's erase tool, or destroy it"};
}

Eraser::Eraser(std::string method, Program program, std::vector<std::string> words)
    : method_(std::move(method)), program_(std::move(program)), words_(std::move(words)) {}

std::string Eraser::command_line() const {
  std::string line = program_.name;
  for (const std::string& word : words_) line += " " + word;
  return line;
}

ProgramResult Eraser::send(const std::vector<std::string>& extra) const {
  std::vector<std::string> words = words_;
  words.insert(words.end() - 1, extra.begin(), extra.end());
  return run_program(program_, call_with_words("erase " + path(), words));
}

Error Eraser::refusal(const ProgramResult& result) {
  // A program that a signal ended may have sent the command.
  if (result.status) state_ = "the drive is overwritten, but not erased";
  return {Code::io,
          program_failure(program_, call_with_words("erase " + path(), {}), result).what(),
          "firmware often locks erase commands at boot: suspend and wake the machine, or plug the "
          "drive in afterwards, and run this again as root"};
}

BackgroundEraser::BackgroundEraser(std::string method, Program program,
                                   std::vector<std::string> words,
                                   std::function<SanitizeStatus()> ask, WasAccepted was_accepted)
    : Eraser(std::move(method), std::move(program), std::move(words)),
      ask_(std::move(ask)),
      was_accepted_(std::move(was_accepted)) {
  const SanitizeStatus status = ask_();
  if (status.stage != SanitizeStatus::Stage::running) return;
  throw Error(Code::io,
              path() + " is still erasing itself, and is " +
                  std::to_string(static_cast<int>(status.share * 100)) + "% done",
              "run this again when it has finished", std::nullopt, EBUSY);
}

/// A busy drive can miss a question.
SanitizeStatus BackgroundEraser::ask_patiently(FillRun& run) const {
  auto pause = first_drive_pause;
  for (int misses = 0;; ++misses) {
    try {
      return ask_();
    } catch (const Error&) {
      if (misses == patience_with_drive) throw;
    }
    run.show_progress();
    pause_for_drive(pause);
  }
}

void BackgroundEraser::erase(FillRun& run) {
  using Stage = SanitizeStatus::Stage;
  set_state(
      "the drive was told to erase itself, which nothing stops, not even a loss of power; it "
      "refuses reads and writes until it is done, and the result is not checked");
  if (const ProgramResult result = send(); !was_accepted_(result)) throw refusal(result);
  auto pause = first_drive_pause;
  for (int idle_answers = 0; idle_answers <= patience_with_drive; pause_for_drive(pause)) {
    const SanitizeStatus status = ask_patiently(run);
    if (status.stage == Stage::done) return;
    if (status.stage == Stage::failed) {
      set_state("the drive is not erased, and refuses reads and writes until an erase succeeds");
      throw Error(Code::io, path() + " says that its erase failed",
                  "run this again; if it fails again, destroy the drive");
    }
    if (status.stage == Stage::idle) ++idle_answers;
    run.show_share(status.share);
  }
  set_state("the drive is overwritten, but not erased");
  throw Error(Code::io, path() + " accepted the erase command, but never said that it was done",
              "use its maker's erase tool, or destroy the drive");
}

}  // namespace arc::detail
