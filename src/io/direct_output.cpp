#include "base/errors.hpp"
#include "io/disk_writer.hpp"
#include "io/output.hpp"
#include "io/tape.hpp"
#include "os/disk.hpp"

namespace arc::detail {
namespace {

/// A pipe, a socket, or a device that takes bytes as they come.
class StreamOutput final : public Upload {
 public:
  StreamOutput(os::File file, std::string name, os::FileKind kind)
      : file_(std::move(file)), name_(std::move(name)), kind_(kind) {
    if (kind_ == os::FileKind::pipe) os::enlarge_pipe(file_);
  }

  void write(Bytes bytes) override {
    while (!bytes.empty()) {
      // It may be a tape that does not say so.
      const std::size_t count = kind_ == os::FileKind::character_device
                                    ? std::min(bytes.size(), largest_tape_block)
                                    : bytes.size();
      file_.write(bytes.first(count), name_);
      if (kind_ == os::FileKind::disk) write_back_.add(file_, count);
      bytes = bytes.subspan(count);
    }
  }

  void commit() override {
    if (kind_ == os::FileKind::disk) {
      file_.sync(name_);
      write_back_.finish(file_);
    }
    file_.close(name_);
  }

 private:
  os::File file_;
  std::string name_;
  os::FileKind kind_;
  WriteBack write_back_;
};

class TapeOutput final : public Upload {
 public:
  TapeOutput(os::File file, std::string name, bool may_pad)
      : file_(std::move(file)), name_(std::move(name)), may_pad_(may_pad) {}

  void write(Bytes bytes) override { blocks_.write(bytes); }

  void commit() override {
    blocks_.finish(may_pad_);
    file_.close(name_);
  }

 private:
  os::File file_;
  std::string name_;
  bool may_pad_;
  TapeWriter blocks_{[this](Bytes block) { file_.write(block, name_); }};
};

/// A regular file that somebody else has opened, as the shell does for `> FILE`.
class RedirectedOutput final : public Upload {
 public:
  RedirectedOutput(os::File file, std::string name)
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
  os::File file_;
  std::string name_;
  DiskWriter writer_{file_, name_, DiskWriter::Kind::shared};
};

os::File open_for_writing(const std::string& path) {
  if (path == "-") return os::File::inherited(os::standard_output);
  if (const auto number = os::inherited_number(path)) return os::File::inherited(*number);
  if (os::examine(path).kind == os::FileKind::disk)
    return os::File::claim_disk(path, os::Access::write);
  return os::File::open(path, os::Access::write);
}

}  // namespace

bool names_inherited_output(const std::string& path) {
  return path == "-" || os::inherited_number(path);
}

std::unique_ptr<Upload> open_direct_output(const std::string& name, const std::string& path,
                                           const OutputOptions& options) {
  os::File file = open_for_writing(path);
  if (!file) throw system_failure("write " + name, file.failure());
  if (!file.allows(os::Access::write)) throw system_failure("write " + name, EBADF);
  const os::FileKind kind = file.examine(name).kind;
  if (kind == os::FileKind::regular)
    return std::make_unique<RedirectedOutput>(std::move(file), name);
  if (kind == os::FileKind::character_device && os::is_tape(file)) {
    return std::make_unique<TapeOutput>(std::move(file), name, options.may_pad);
  }
  return std::make_unique<StreamOutput>(std::move(file), name, kind);
}

}  // namespace arc::detail
