#pragma once

#include "scan/read_session.hpp"

// What a resume finds after the chunks that it can keep. Crashes leave none of it but an annex:
// the rest comes of damage, of lost files, or of another archive.
namespace arc::detail {

/// For an input that parts from the stored plaintext. `how` is "differs", "ends" or "goes on".
Error not_the_input(const std::string& name, const std::string& how, std::uint64_t offset);
Error unfinished_rekey(const std::string& name);

/// Reads the input alongside the plaintext that it is given, and throws where they part.
class InputComparison final : public Sink {
 public:
  /// The input stands at `offset`.
  InputComparison(Source& input, std::string name, std::uint64_t offset = 0)
      : input_(input), name_(std::move(name)), offset_(offset) {}

  std::uint64_t offset() const { return offset_; }
  /// From now on `sink` gets all that is read of the input.
  void copy_to(Sink& sink) { copy_ = &sink; }

  void write(Bytes stored) override;
  /// Passes over input whose stored counterpart is lost.
  void pass_to(std::uint64_t offset);
  void require_end();

 private:
  Bytes take(std::size_t count);

  Source& input_;
  std::string name_;
  std::uint64_t offset_;
  Sink* copy_ = nullptr;
  Buffer buffer_;
};

/// The files of a set from chunk `first` on.
class Leftovers {
 public:
  /// Looks at the ends of each file. Throws if one has a later header than the session's.
  Leftovers(ReadSession& session, std::uint64_t first);

  /// A file that is not of this archive, or cannot be shown to be.
  const std::optional<std::string>& stranger() const { return stranger_; }
  /// Whether any file holds more than a header.
  bool hold_frames() const { return hold_frames_; }
  /// Whether an earlier run got to the end of its input.
  bool show_end() const { return show_end_; }

  /// Compares all of their plaintext that can be read, from where `input` stands. Returns whether
  /// there was any.
  bool compare_with(InputComparison& input, unsigned threads) const;

 private:
  void examine(std::size_t part);

  ReadSession& session_;
  std::vector<std::uint32_t> data_chunks_;
  std::optional<std::string> stranger_;
  bool hold_frames_ = false;
  bool show_end_ = false;
};

}  // namespace arc::detail
