#include "storage/remote_upload.hpp"

#include "io/platform.hpp"
#include "storage/rclone.hpp"
#include "storage/remote_objects.hpp"

namespace arc::detail {
namespace {

/// One run of `rclone rcat`. That takes the death of its writer for the end of the data, and stores
/// what it has. Dropped before `finish`, this stops it while its input is still open.
class Rcat {
 public:
  Rcat(const std::string& path, const std::string& shown, std::vector<std::string> flags = {})
      : shown_(shown) {
    platform::enlarge_pipe(pipe_.write_end.get());
    flags.insert(flags.begin(), "rcat");
    rclone_ = std::make_unique<Rclone>(Rclone::Call{
        "upload " + shown, std::move(flags), {path}, Rclone::success, pipe_.read_end.get()});
    pipe_.read_end = {};
  }

  void write(Bytes bytes) {
    try {
      pipe_.write_end.write(bytes, shown_);
    } catch (const Error& error) {
      if (error.system_error() != EPIPE) throw;
      rclone_->finish();
      throw rclone_->failure("rclone stopped reading");
    }
  }

  void finish() {
    pipe_.write_end = {};
    rclone_->finish();
  }

  /// Once S3 has confirmed an upload of unknown length, rclone asks for the object's metadata, even
  /// with --s3-no-head, and fails if it may not read them.
  bool failed_to_look_at_object() const {
    constexpr std::string_view refusal = "S3: HeadObject, https response error StatusCode: 403";
    return rclone_->logged_reason().value_or("").find(refusal) != std::string::npos;
  }

 private:
  std::string shown_;
  Pipe pipe_;
  std::unique_ptr<Rclone> rclone_;
};

/// An object that gets its name only once it is whole.
class RenamedUpload final : public Upload {
 public:
  RenamedUpload(const RemoteName& name, bool overwrite)
      : name_(name), temporary_(name), overwrite_(overwrite) {
    temporary_.leaf = unhidden(temporary_leaf(name_.leaf));
    temporary_.shown = std::string(remote_prefix) + temporary_.path();
    rcat_ = std::make_unique<Rcat>(temporary_.path(), name_.shown);
  }
  RenamedUpload(const RenamedUpload&) = delete;
  RenamedUpload& operator=(const RenamedUpload&) = delete;

  ~RenamedUpload() override {
    rcat_.reset();
    if (is_litter_) try_to_delete(temporary_.path());
  }

  void write(Bytes bytes) override {
    rcat_->write(bytes);
    size_ += bytes.size();
  }

  void commit() override {
    rcat_->finish();
    // rclone removes the old object before it moves the new one, which may then be the only one.
    is_litter_ = false;
    try {
      move_remote(temporary_, name_, size_, overwrite_);
    } catch (const Error& error) {
      is_litter_ = error.system_error() == EEXIST;
      if (is_litter_ || has_vanished()) throw;
      throw Error(error.code(), error.what(),
                  "the upload is whole, and is kept as " + temporary_.shown +
                      "; give it its name with 'rclone moveto'");
    }
  }

 private:
  bool has_vanished() const {
    try {
      return !stored_size(temporary_);
    } catch (const Error&) {
      return false;
    }
  }

  RemoteName name_;
  RemoteName temporary_;
  bool overwrite_;
  bool is_litter_ = true;
  std::uint64_t size_ = 0;
  std::unique_ptr<Rcat> rcat_;
};

/// For credentials that may only put objects.
class DirectUpload final : public Upload {
 public:
  explicit DirectUpload(RemoteName name) : name_(std::move(name)) {}

  void write(Bytes bytes) override { rcat().write(bytes); }

  void commit() override {
    try {
      rcat().finish();
    } catch (const Error& error) {
      if (!rcat_ || !rcat_->failed_to_look_at_object()) throw;
      if (is_plain_s3()) return;
      throw Error(error.code(), error.what(),
                  "allow s3:GetObject, or set RCLONE_DISABLE=PutStream, with which rclone keeps "
                  "each object in TMPDIR until it is whole, and then needs only s3:PutObject");
    }
  }

 private:
  /// A remote that wraps S3, as chunker does, may have had more to do after that upload.
  bool is_plain_s3() const {
    Rclone rclone(
        {"examine " + name_.shown, {"backend", "features", "--s3-no-head-object"}, {name_.folder}});
    return rclone.read_text().find("\n\t\"String\": \"S3 bucket ") != std::string::npos;
  }

  // It starts late, so that a death before the first byte cannot leave an empty object.
  Rcat& rcat() {
    if (!rcat_) {
      rcat_ = std::make_unique<Rcat>(
          name_.path(), name_.shown,
          std::vector<std::string>{"--inplace", "--no-check-dest", "--s3-no-check-bucket",
                                   "--s3-no-head", "--s3-no-head-object",
                                   "--log-file=", "--syslog=false"});
    }
    return *rcat_;
  }

  RemoteName name_;
  std::unique_ptr<Rcat> rcat_;
};

}  // namespace

std::unique_ptr<Upload> create_remote_upload(const std::string& name, bool overwrite,
                                             Naming naming) {
  const RemoteName remote(name);
  if (naming == Naming::at_once) return std::make_unique<DirectUpload>(remote);
  if (!overwrite && naming == Naming::when_whole && stored_size(remote)) throw already_exists(name);
  return std::make_unique<RenamedUpload>(remote, overwrite);
}

}  // namespace arc::detail
