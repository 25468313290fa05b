#pragma once

#include <memory>
#include <string>

#include "arc/error.hpp"
#include "arc/files.hpp"

namespace arc::detail {

/// An output that is complete at `commit()`. One that can be named in a single step leaves nothing
/// behind if it is dropped before that.
class Upload : public Sink {
 public:
  virtual void commit() = 0;
};

struct AtomicPlace {
  std::string folder;  ///< empty, or with its last slash
  std::string leaf;
  std::string temporary_leaf;  ///< for where a file cannot be without a name
};

/// A regular file, written without its name and given the name when it is whole. What could keep
/// it from replacing an old file is found out now. `name` is for messages.
std::unique_ptr<Upload> create_atomic_output(const std::string& name, AtomicPlace place,
                                             const OutputOptions& options);

/// Whether `path` is "-", or a name such as /dev/stdout or /dev/fd/3.
bool names_inherited_output(const std::string& path);
/// Such an output, a device or a FIFO, none of which can be replaced in one step.
std::unique_ptr<Upload> open_direct_output(const std::string& name, const std::string& path,
                                           const OutputOptions& options);

Error already_exists(const std::string& name);

}  // namespace arc::detail
