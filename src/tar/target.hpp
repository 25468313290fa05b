#pragma once

#include <unordered_set>

#include "arc/error.hpp"
#include "tar/header_parser.hpp"

namespace arc::tar {

/// One member cannot be restored, though others can. The message leaves out its name.
class Refusal final : public Error {
 public:
  using Error::Error;
};

/// Where members are extracted to. What costs one member is thrown as a `Refusal` or an
/// `os::TreeError`, or is reported later.
class Target {
 public:
  virtual ~Target() = default;
  /// Restores anything but a hard link, with its data from `input`.
  virtual void restore(const std::string& path, const MemberHeader& header, TarInput& input) = 0;
  /// `source` is a path that this `holds`.
  virtual void link(const std::string& path, const std::string& source) = 0;
  /// Whether the latest member of this path was restored, and is no folder.
  virtual bool holds(const std::string& path) = 0;
  /// Says that the latest member of this path is not restored.
  virtual void outdate(const std::string& path) = 0;
  /// Whether the members after a lost one are still of use.
  virtual bool bears_gaps() const = 0;
};

/// Writes the contents of files one after another, as `tar -O` does.
class StreamTarget final : public Target {
 public:
  explicit StreamTarget(Sink& sink) : sink_(sink) {}

  void restore(const std::string& path, const MemberHeader& header, TarInput& input) override;
  void link(const std::string& path, const std::string& /*source*/) override { held_.insert(path); }
  bool holds(const std::string& path) override { return held_.contains(path); }
  void outdate(const std::string& path) override { held_.erase(path); }
  bool bears_gaps() const override { return false; }

 private:
  Sink& sink_;
  std::unordered_set<std::string> held_;
};

}  // namespace arc::tar
