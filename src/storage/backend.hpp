#pragma once

#include "storage/storage.hpp"

namespace arc::detail {

/// One kind of place behind the functions of storage.hpp.
class StorageBackend {
 public:
  virtual ~StorageBackend() = default;
  /// The archives are in one folder, which is listed once. Messages name the first.
  virtual std::vector<Listing> list(const std::vector<std::string>& archives) const = 0;
  virtual std::optional<Object> find(const std::string& name) const = 0;
  virtual std::unique_ptr<RandomSource> open(const Object& object) const = 0;
  virtual std::unique_ptr<Upload> create(const std::string& name, const OutputOptions& options,
                                         Naming naming, std::uint64_t expected_size) const = 0;
  virtual void move(const Object& object, const std::string& name) const = 0;
  virtual void remove(const std::string& name) const = 0;
  virtual void remove_abandoned(const std::vector<std::string>& archives) const = 0;
};

const StorageBackend& local_storage();
const StorageBackend& remote_storage();

}  // namespace arc::detail
