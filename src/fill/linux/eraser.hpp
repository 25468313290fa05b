#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fill/run.hpp"
#include "io/program.hpp"

namespace arc::detail {

/// One of a drive's own erase commands, and the outside program that sends it.
class Eraser {
 public:
  /// `words` are the program's arguments.
  Eraser(std::string method, Program program, std::vector<std::string> words);
  virtual ~Eraser() = default;

  const std::string& method() const { return method_; }
  std::string command_line() const;
  /// What would be true of the drive if arc stopped now, once `erase` has begun.
  const std::string& state() const { return state_; }

  /// For a command that only trying can find. It may destroy data, unless it throws
  /// `Code::unsupported`.
  virtual void try_out(FillRun& /*run*/) {}
  /// Returns when the drive says that it is done.
  virtual void erase(FillRun& run) = 0;

 protected:
  /// Runs the command, with `extra` arguments before the last, which is the drive.
  ProgramResult send(const std::vector<std::string>& extra = {}) const;
  /// Notes what a failed `send` means for the drive.
  Error refusal(const ProgramResult& result);
  const Program& program() const { return program_; }
  const std::string& path() const { return words_.back(); }
  void set_state(std::string state) { state_ = std::move(state); }

 private:
  std::string method_;
  Program program_;
  std::vector<std::string> words_;
  std::string state_;
};

/// What a drive says of its last sanitize command.
struct SanitizeStatus {
  enum class Stage { idle, running, done, failed };
  Stage stage = Stage::idle;
  double share = 0;  ///< while it is running
};

/// A sanitize command, NVMe's or ATA's, which the drive accepts at once and then carries out alone.
class BackgroundEraser final : public Eraser {
 public:
  using WasAccepted = std::function<bool(const ProgramResult&)>;

  /// Throws if the drive is at one already.
  BackgroundEraser(std::string method, Program program, std::vector<std::string> words,
                   std::function<SanitizeStatus()> ask,
                   WasAccepted was_accepted = &ProgramResult::succeeded);

  void erase(FillRun& run) override;

 private:
  SanitizeStatus ask_patiently(FillRun& run) const;

  std::function<SanitizeStatus()> ask_;
  WasAccepted was_accepted_;
};

/// A call of an outside program whose arguments are all words.
ProgramCall call_with_words(std::string purpose, const std::vector<std::string>& words);
/// For a drive that cannot erase itself, `because` of something.
Error no_erase_command(const std::string& path, const std::string& because,
                       const std::string& first_resort = {});

}  // namespace arc::detail
