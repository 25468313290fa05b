#pragma once

#include "arc/error.hpp"
#include "tar/header_parser.hpp"

namespace arc::tar {

/// One member cannot be restored, though others can. The message leaves out its name.
class Refusal final : public Error {
 public:
  using Error::Error;
};

/// Where members are extracted to.
class Target {
 public:
  struct Place {
    const std::string& path;
    /// An earlier member of this name was restored, and a later one takes its place.
    bool is_repeated;
  };

  virtual ~Target() = default;
  /// Restores anything but a hard link, with its data from `input`. The work may be left
  /// unfinished until `settle`.
  virtual void restore(const Place& place, const MemberHeader& header, TarInput& input) = 0;
  /// `source` is the path of a member that was restored.
  virtual void link(const Place& place, const std::string& source) = 0;
  /// Returns the paths whose `restore` has failed after it returned. The failures are reported.
  virtual std::vector<std::string> settle() { return {}; }
  /// Whether the members after a lost one are still of use.
  virtual bool bears_gaps() const = 0;
  virtual void finish() = 0;
};

/// Writes the contents of files one after another, as `tar -O` does.
class StreamTarget final : public Target {
 public:
  explicit StreamTarget(Sink& sink) : sink_(sink) {}

  void restore(const Place& place, const MemberHeader& header, TarInput& input) override;
  void link(const Place& /*place*/, const std::string& /*source*/) override {}
  bool bears_gaps() const override { return false; }
  void finish() override {}

 private:
  Sink& sink_;
};

}  // namespace arc::tar
