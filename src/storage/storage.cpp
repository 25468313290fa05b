#include "storage/storage.hpp"

#include "arc/error.hpp"
#include "storage/backend.hpp"

namespace arc::detail {
namespace {

/// Refuses to go on after a failure, so that an object with a gap can never be committed.
class GaplessUpload final : public Upload {
 public:
  GaplessUpload(std::unique_ptr<Upload> upload, std::string name)
      : upload_(std::move(upload)), name_(std::move(name)) {}

  void write(Bytes bytes) override {
    std::unique_ptr<Upload> upload = take();
    upload->write(bytes);
    upload_ = std::move(upload);
  }

  void commit() override { take()->commit(); }

 private:
  std::unique_ptr<Upload> take() {
    if (!upload_) throw Error(Code::io, "cannot write " + name_ + ": it has failed or is finished");
    return std::move(upload_);
  }

  std::unique_ptr<Upload> upload_;
  std::string name_;
};

const StorageBackend& storage_of(const std::string& name) {
  return is_remote(name) ? remote_storage() : local_storage();
}

}  // namespace

bool is_remote(const std::string& name) {
  return name.starts_with(remote_prefix);
}

Listing list_archive(const std::string& name) {
  return storage_of(name).list(name);
}

std::optional<Object> find_object(const std::string& name) {
  return storage_of(name).find(name);
}

std::unique_ptr<RandomSource> open_object(const Object& object) {
  return storage_of(object.name).open(object);
}

std::unique_ptr<Upload> create_object(const std::string& name, const OutputOptions& options) {
  return std::make_unique<GaplessUpload>(storage_of(name).create(name, options), name);
}

void remove_object(const std::string& name) {
  storage_of(name).remove(name);
}

void remove_abandoned_uploads(const std::string& archive) {
  storage_of(archive).remove_abandoned(archive);
}

}  // namespace arc::detail
