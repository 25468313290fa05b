#include <algorithm>
#include <functional>

#include "base/bytes.hpp"
#include "base/sizes.hpp"
#include "io/file.hpp"
#include "io/platform.hpp"
#include "storage/backend.hpp"
#include "storage/names.hpp"
#include "storage/rclone.hpp"

namespace arc::detail {
namespace {

/// Finds the colon after REMOTE, which may hold quoted options, as in :s3,endpoint='http://host':
std::optional<std::size_t> end_of_remote(std::string_view path) {
  for (std::size_t at = 1; at < path.size() && path[0] != '/'; ++at) {
    if (path[at] == ':') return at + 1;
    if (path[at] == '"' || path[at] == '\'')
      at = std::min(path.find(path[at], at + 1), path.size());
  }
  return std::nullopt;
}

/// An object's name, and its parts as rclone takes them.
struct RemoteName : PathParts {
  explicit RemoteName(const std::string& name) : shown(name) {
    const std::string whole = name.substr(remote_prefix.size());
    if (const auto cut = end_of_remote(whole)) {
      const PathParts parts = split_path(whole.substr(*cut));
      folder = whole.substr(0, *cut) + parts.folder;
      leaf = parts.leaf;
    }
    if (leaf.empty() || leaf == "." || leaf == "..") {
      throw Error(Code::usage, name + " does not name an object",
                  "write rclone:REMOTE:PATH, as in rclone:s3:bucket/backup.arc");
    }
    // rclone lists these under another spelling, so the archive could never be found again.
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7F; };
    if (std::any_of(leaf.begin(), leaf.end(), is_control) ||
        leaf.find("\u201B") != std::string::npos) {
      throw Error(Code::usage, name + " holds a control character or U+201B, which rclone alters",
                  "choose another name");
    }
  }

  std::string path() const { return folder + leaf; }

  std::string shown;
};

using VisitObject = std::function<void(std::string_view leaf, std::uint64_t size)>;

/// Lists a folder, or the one object that `path` names. It uses none of rclone's filters: they
/// would save no traffic, and would need the name escaped.
void list_objects(const std::string& path, const std::string& shown, const VisitObject& visit) {
  Rclone rclone({"look up " + shown,
                 {"lsf", "--files-only", "--no-traverse", "--format=sp"},
                 {path},
                 Rclone::no_such_folder});
  ByteVector piece(64 * KiB);
  std::string pending;
  while (const std::size_t count = rclone.read(piece)) {
    pending += text_of(Bytes(piece).first(count));
    const std::size_t complete = pending.rfind('\n') + 1;
    for (auto lines = std::string_view(pending).substr(0, complete); !lines.empty();) {
      std::string_view line = take_until(lines, '\n');
      const auto size = whole_number<std::int64_t>(take_until(line, ';'));
      if (!size) throw rclone.failure("rclone printed something that is not a listing");
      // Only documents that a service makes up on request have no size.
      if (*size >= 0) visit(line, *size);
    }
    pending.erase(0, complete);
  }
}

std::optional<std::uint64_t> stored_size(const RemoteName& name) {
  std::optional<std::uint64_t> found;
  list_objects(name.path(), name.shown, [&](std::string_view leaf, std::uint64_t size) {
    if (leaf == name.leaf) found = size;
  });
  return found;
}

/// For what only wastes space: it gives up soon, and tells nobody.
void try_to_delete(const std::string& path) noexcept {
  try {
    Rclone({"remove " + path,
            {"deletefile", "--retries=1", "--low-level-retries=1", "--contimeout=10s",
             "--timeout=10s"},
            {path}})
        .finish();
  } catch (const std::exception&) {
    return;
  }
}

/// Exactly the bytes of a range, or an error: `rclone cat` of a missing object can exit with 0.
class Download final : public Source {
 public:
  Download(const RemoteName& name, Range range) : missing_(range.length) {
    if (range.length == 0) return;
    // Without --no-traverse, rclone lists the whole folder first.
    rclone_.emplace(
        Rclone::Call{"download " + name.shown,
                     {"cat", "--no-traverse", "--offset=" + std::to_string(range.offset),
                      "--count=" + std::to_string(range.length)},
                     {name.path()}});
  }

  std::size_t read(MutableBytes out) override {
    if (!rclone_ || missing_ == 0 || out.empty()) return 0;
    const std::size_t count = rclone_->read(out.first(at_most(missing_, out.size())));
    if (count == 0) throw rclone_->failure("it has shrunk or vanished since it was listed");
    ByteArray<1> surplus{};
    if (count == missing_ && rclone_->read(surplus) > 0) {
      throw rclone_->failure("rclone printed more than it was asked for");
    }
    missing_ -= count;
    return count;
  }

  void cancel() noexcept override {
    if (rclone_) rclone_->cancel();
  }

 private:
  std::uint64_t missing_;
  std::optional<Rclone> rclone_;
};

class RemoteObject final : public RandomSource {
 public:
  explicit RemoteObject(const Object& object) : name_(object.name), size_(object.size) {}

  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    return read_fully(*stream({offset, out.size()}), out);
  }

  std::uint64_t size() const override { return size_; }

  std::unique_ptr<Source> stream(Range range) const override {
    return std::make_unique<Download>(
        name_, range_between(std::min(range.offset, size_), std::min(end_of(range), size_)));
  }

 private:
  RemoteName name_;
  std::uint64_t size_;
};

/// `rclone rcat` takes the death of its writer for the end of the data, and stores what it has.
/// So the object gets its name only afterwards.
class RemoteUpload final : public Upload {
 public:
  RemoteUpload(const std::string& name, bool overwrite)
      : name_(name), temporary_(name_), overwrite_(overwrite) {
    if (!overwrite && stored_size(name_)) throw already_exists(name);
    temporary_.leaf = temporary_leaf(name_.leaf);
    platform::enlarge_pipe(pipe_.write_end.get());
    rclone_ = std::make_unique<Rclone>(Rclone::Call{
        "upload " + name, {"rcat"}, {temporary_.path()}, Rclone::success, pipe_.read_end.get()});
    pipe_.read_end = {};
  }
  RemoteUpload(const RemoteUpload&) = delete;
  RemoteUpload& operator=(const RemoteUpload&) = delete;

  ~RemoteUpload() override {
    if (named_) return;
    rclone_.reset();  // while the pipe is open, so that rclone does not finish the upload
    try_to_delete(temporary_.path());
  }

  void write(Bytes bytes) override {
    try {
      pipe_.write_end.write(bytes, name_.shown);
    } catch (const Error& error) {
      if (error.system_error() != EPIPE) throw;
      rclone_->finish();
      throw rclone_->failure("rclone stopped reading");
    }
    size_ += bytes.size();
  }

  void commit() override {
    pipe_.write_end = {};
    rclone_->finish();
    give_name();
    named_ = true;
  }

 private:
  void give_name() const {
    // Left alone, moveto exits with 0 when its source is missing, and when it keeps an old object
    // that it takes for the same.
    Rclone move(
        {"upload " + name_.shown,
         {"moveto", overwrite_ ? "--ignore-times" : "--ignore-existing", "--error-on-no-transfer"},
         {temporary_.path(), name_.path()},
         Rclone::nothing_transferred});
    if (move.finish() == Rclone::success) return;
    // Older versions of rclone do not count a renaming as a transfer.
    const auto size = stored_size(name_);
    if (size == size_ && !stored_size(temporary_)) return;
    if (size && !overwrite_) throw already_exists(name_.shown);
    throw move.failure("rclone did not move " + temporary_.leaf + " into place");
  }

  RemoteName name_;
  RemoteName temporary_;
  bool overwrite_;
  bool named_ = false;
  std::uint64_t size_ = 0;
  Pipe pipe_;
  std::unique_ptr<Rclone> rclone_;
};

class RemoteStorage final : public StorageBackend {
 public:
  Listing list(const std::string& archive) const override {
    const RemoteName name(archive);
    Listing listing;
    list_objects(name.folder, archive, [&](std::string_view leaf, std::uint64_t size) {
      if (leaf == name.leaf) listing.whole = {archive, size};
      if (const auto chunk = chunk_number_in(leaf, name.leaf)) {
        listing.chunks[*chunk] = {chunk_file_name(archive, *chunk), size};
      }
    });
    return listing;
  }

  std::optional<Object> find(const std::string& name) const override {
    const auto size = stored_size(RemoteName(name));
    if (!size) return std::nullopt;
    return Object{name, *size};
  }

  std::unique_ptr<RandomSource> open(const Object& object) const override {
    return std::make_unique<RemoteObject>(object);
  }

  std::unique_ptr<Upload> create(const std::string& name,
                                 const OutputOptions& options) const override {
    return std::make_unique<RemoteUpload>(name, options.overwrite);
  }

  void remove(const std::string& name) const override {
    try {
      Rclone({"remove " + name, {"deletefile"}, {RemoteName(name).path()}}).finish();
    } catch (const Error&) {
      if (find(name)) throw;
    }
  }

  void remove_abandoned(const std::string& archive) const override {
    const RemoteName name(archive);
    const std::string prefix = temporary_prefix(name.leaf);
    std::vector<std::string> paths;
    list_objects(name.folder, archive, [&](std::string_view leaf, std::uint64_t /*size*/) {
      if (leaf.starts_with(prefix)) paths.push_back(name.folder + std::string(leaf));
    });
    std::for_each(paths.begin(), paths.end(), try_to_delete);
  }
};

}  // namespace

const StorageBackend& remote_storage() {
  static const RemoteStorage storage;
  return storage;
}

}  // namespace arc::detail
