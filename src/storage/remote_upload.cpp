#include "storage/remote_upload.hpp"

#include "base/options.hpp"
#include "base/sizes.hpp"
#include "storage/part_size.hpp"
#include "storage/rclone.hpp"
#include "storage/remote_objects.hpp"

namespace arc::detail {
namespace {

/// One run of `rclone rcat`. That takes the death of its writer for the end of the data, and stores
/// what it has. Dropped before `finish`, this stops it while its input is still open.
class Rcat {
 public:
  Rcat(const std::string& path, const std::string& shown, std::vector<std::string> variables,
       std::vector<std::string> command = {"rcat"})
      : rclone_({.purpose = "upload " + shown,
                 .command = std::move(command),
                 .paths = {path},
                 .is_fed = true,
                 .variables = std::move(variables)}) {}

  void write(Bytes bytes) {
    if (!rclone_.write(bytes)) {
      finish();
      throw rclone_.failure("rclone stopped reading");
    }
    size_ += bytes.size();
  }

  void finish() {
    try {
      rclone_.finish();
    } catch (const Error& error) {
      if (!may_run_out_of_parts(size_)) throw;
      throw Error(error.code(), error.what(),
                  error.hint() + "; if the store takes no more than " + readable_size(size_) +
                      " in one object, use " + option::split,
                  {}, error.system_error());
    }
  }

  std::uint64_t size() const { return size_; }
  std::string logged_reason() const { return rclone_.logged_reason().value_or(""); }

 private:
  Rclone rclone_;
  std::uint64_t size_ = 0;
};

/// An object that gets its name only once it is whole.
class RenamedUpload final : public Upload {
 public:
  RenamedUpload(const RemoteName& name, bool overwrite, std::uint64_t expected_size)
      : name_(name), temporary_(name), overwrite_(overwrite) {
    temporary_.leaf = unhidden(temporary_leaf(name_.leaf));
    temporary_.shown = std::string(remote_prefix) + temporary_.path();
    rcat_ = std::make_unique<Rcat>(temporary_.path(), name_.shown,
                                   part_size_variables(name_.folder, expected_size));
  }
  RenamedUpload(const RenamedUpload&) = delete;
  RenamedUpload& operator=(const RenamedUpload&) = delete;

  ~RenamedUpload() override {
    rcat_.reset();
    if (is_litter_) try_to_delete(temporary_.path());
  }

  void write(Bytes bytes) override { rcat_->write(bytes); }

  void commit() override {
    rcat_->finish();
    // If the move fails, the work of uploading need not be lost.
    is_litter_ = false;
    try {
      if (overwrite_) return replace_remote(temporary_, name_, rcat_->size());
      move_remote(temporary_, name_, rcat_->size(), false);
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
  std::unique_ptr<Rcat> rcat_;
};

/// For credentials that may only put objects.
class DirectUpload final : public Upload {
 public:
  DirectUpload(RemoteName name, bool only_if_free, std::uint64_t expected_size)
      : name_(std::move(name)),
        only_if_free_(only_if_free),
        variables_(part_size_variables(name_.folder, expected_size)) {
    variables_.emplace_back("RCLONE_INPLACE=true");  // which is all that rclone did before 1.63
  }

  void write(Bytes bytes) override {
    try {
      rcat().write(bytes);
    } catch (const Error& error) {
      explain_unmet_condition(error);
      throw;
    }
  }

  void commit() override {
    try {
      rcat().finish();
    } catch (const Error& error) {
      explain_unmet_condition(error);
      if (!may_have_failed_only_to_look()) throw;
      if (streams_to_plain_s3()) return;
      throw Error(
          error.code(), error.what(),
          "allow s3:GetObject, or set RCLONE_DISABLE=PutStream, with which rclone 1.73 keeps "
          "each object in TMPDIR until it is whole, and then needs only s3:PutObject");
    }
  }

 private:
  /// rclone sends anything shorter in one request, of known length.
  static constexpr std::size_t least_streamed = 100 * KiB;

  void explain_unmet_condition(const Error& error) const {
    if (!rcat_ || !only_if_free_) return;
    const std::string reason = rcat_->logged_reason();
    if (has_http_status(reason, 412)) throw already_exists(name_.shown);
    if (!has_http_status(reason, 501)) return;
    throw Error(
        error.code(), error.what(),
        "this store allows neither a look nor a conditional upload: allow listing, or add " +
            option::overwrite + " and use a new name each time");
  }

  /// Once S3 has confirmed a stream, rclone asks for the object's metadata, even with --s3-no-head,
  /// and fails if it may not read them. Before 1.68 it does not name that request, but it does name
  /// each step of the stream that fails.
  bool may_have_failed_only_to_look() const {
    if (!rcat_) return false;
    const std::string reason = rcat_->logged_reason();
    return reason.find("S3: HeadObject, https response error StatusCode: 403") !=
               std::string::npos ||
           (reason.find("last error was: Forbidden: Forbidden; status code: 403") !=
                std::string::npos &&
            rcat_->size() > least_streamed);
  }

  /// A remote that wraps S3, as chunker does, may have had more to do after that upload.
  bool streams_to_plain_s3() const {
    const std::string features = features_of(name_);
    return features.find("\n\t\"String\": \"S3 bucket ") != std::string::npos &&
           features.find("\"PutStream\": true") != std::string::npos;
  }

  // It starts late, so that a death before the first byte cannot leave an empty object.
  Rcat& rcat() {
    if (rcat_) return *rcat_;
    std::vector<std::string> flags{
        "rcat",
        "--no-check-dest",
        "--s3-no-check-bucket",
        "--s3-no-head",
        "--s3-no-head-object",
        "--streaming-upload-cutoff=" + std::to_string(least_streamed) + "B",
        "--log-file=",
        "--syslog=false",
        "--use-json-log=false"};
    if (only_if_free_) flags.emplace_back("--header-upload=If-None-Match: *");
    rcat_ = std::make_unique<Rcat>(name_.path(), name_.shown, variables_, std::move(flags));
    return *rcat_;
  }

  RemoteName name_;
  bool only_if_free_;
  std::vector<std::string> variables_;
  std::unique_ptr<Rcat> rcat_;
};

}  // namespace

std::unique_ptr<Upload> create_remote_upload(const std::string& name, bool overwrite, Naming naming,
                                             std::uint64_t expected_size) {
  const RemoteName remote(name);
  if (naming == Naming::at_once || naming == Naming::at_once_if_free) {
    return std::make_unique<DirectUpload>(remote, naming == Naming::at_once_if_free, expected_size);
  }
  if (!overwrite && naming == Naming::when_whole && stored_size(remote)) throw already_exists(name);
  return std::make_unique<RenamedUpload>(remote, overwrite, expected_size);
}

}  // namespace arc::detail
