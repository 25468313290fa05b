#pragma once

#include "arc/archive.hpp"
#include "arc/files.hpp"
#include "arc/keys.hpp"

namespace arc::detail {

/// The library's own way into its public classes.
struct Access {
  static ArchiveStorage& storage(const Archive& archive) { return *archive.storage_; }
  static File& file(const InputFile& input) { return *input.file_; }
  static const std::string& name(const OutputFile& output) { return output.name_; }
  static const KeyMaterial& material(const Key& key) { return *key.material_; }
  static Key key(std::shared_ptr<const KeyMaterial> material) { return Key(std::move(material)); }
};

}  // namespace arc::detail
