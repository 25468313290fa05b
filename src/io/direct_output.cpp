#include <fcntl.h>
#include <unistd.h>

#include "base/errors.hpp"
#include "io/disk_writer.hpp"
#include "io/output.hpp"
#include "io/platform.hpp"
#include "io/tape.hpp"

namespace arc::detail {
namespace {

/// A pipe, a socket, or a device that takes bytes as they come.
class StreamOutput final : public Upload {
 public:
  StreamOutput(Descriptor file, std::string name, mode_t type)
      : file_(std::move(file)), name_(std::move(name)), type_(type) {
    if (S_ISFIFO(type_)) platform::enlarge_pipe(file_.get());
  }

  void write(Bytes bytes) override {
    while (!bytes.empty()) {
      // It may be a tape that does not say so.
      const std::size_t count =
          S_ISCHR(type_) ? std::min(bytes.size(), largest_tape_block) : bytes.size();
      file_.write(bytes.first(count), name_);
      if (S_ISBLK(type_)) write_back_.add(file_, count);
      bytes = bytes.subspan(count);
    }
  }

  void commit() override {
    if (S_ISBLK(type_)) {
      file_.sync(name_);
      write_back_.finish(file_);
    }
    file_.close(name_);
  }

 private:
  Descriptor file_;
  std::string name_;
  mode_t type_;
  WriteBack write_back_;
};

class TapeOutput final : public Upload {
 public:
  TapeOutput(Descriptor file, std::string name, bool may_pad)
      : file_(std::move(file)), name_(std::move(name)), may_pad_(may_pad) {}

  void write(Bytes bytes) override { blocks_.write(bytes); }

  void commit() override {
    blocks_.finish(may_pad_);
    file_.close(name_);
  }

 private:
  Descriptor file_;
  std::string name_;
  bool may_pad_;
  TapeWriter blocks_{[this](Bytes block) { file_.write(block, name_); }};
};

/// A regular file that somebody else has opened, as the shell does for `> FILE`.
class RedirectedOutput final : public Upload {
 public:
  RedirectedOutput(Descriptor file, std::string name)
      : file_(std::move(file)), name_(std::move(name)) {}
  RedirectedOutput(const RedirectedOutput&) = delete;
  RedirectedOutput& operator=(const RedirectedOutput&) = delete;

  // After a failure the file gets all that a pipe would have got.
  ~RedirectedOutput() override {
    try {
      writer_.flush();
    } catch (const std::exception&) {
      return;  // The failure that ended the work is the one to report.
    }
  }

  void write(Bytes bytes) override { writer_.write(bytes); }

  void commit() override {
    writer_.sync();
    file_.close(name_);
  }

 private:
  Descriptor file_;
  std::string name_;
  DiskWriter writer_{file_, name_, DiskWriter::Kind::shared};
};

Descriptor open_for_writing(const std::string& path) {
  if (path == "-") return Descriptor::duplicate(STDOUT_FILENO);
  if (const auto inherited = inherited_descriptor(path)) return Descriptor::duplicate(*inherited);
  // O_EXCL makes Linux refuse a block device that is mounted.
  struct stat status = {};
  const bool is_disk = ::stat(path.c_str(), &status) == 0 && S_ISBLK(status.st_mode);
  const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | (is_disk ? O_EXCL : 0);
  return Descriptor(uninterrupted([&] { return ::open(path.c_str(), flags); }));
}

}  // namespace

bool names_inherited_output(const std::string& path) {
  return path == "-" || inherited_descriptor(path);
}

std::unique_ptr<Upload> open_direct_output(const std::string& name, const std::string& path,
                                           const OutputOptions& options) {
  Descriptor file = open_for_writing(path);
  if (!file) throw system_failure("write " + name);
  if ((::fcntl(file.get(), F_GETFL) & O_ACCMODE) == O_RDONLY) {
    throw system_failure("write " + name, EBADF);
  }
  const mode_t type = file.status(name).st_mode;
  if (S_ISREG(type)) return std::make_unique<RedirectedOutput>(std::move(file), name);
  if (S_ISCHR(type) && platform::is_tape(file.get())) {
    return std::make_unique<TapeOutput>(std::move(file), name, options.may_pad);
  }
  return std::make_unique<StreamOutput>(std::move(file), name, type);
}

}  // namespace arc::detail
