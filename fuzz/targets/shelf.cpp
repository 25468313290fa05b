#include "shelf.hpp"

#include <filesystem>
#include <fstream>

#include "io/file.hpp"
#include "storage/storage.hpp"

namespace arc::fuzz {
namespace {

void write_file(const std::string& path, Bytes bytes) {
  std::ofstream file(path, std::ios::binary);
  require(static_cast<bool>(file << text_of(bytes) << std::flush), "a file can be written");
}

ByteVector read_file(const std::string& path) {
  const File file(path);
  ByteVector bytes(static_cast<std::size_t>(file.size()));
  file.read_at(0, bytes);
  return bytes;
}

}  // namespace

Medium::Medium(const Units& units, bool is_split) : split(is_split) {
  for (const Unit& unit : units) {
    if (!unit.bytes.empty()) append(files[split ? unit.file : 0], unit.bytes);
  }
}

ByteVector Medium::bytes() const {
  ByteVector all;
  for (const auto& [number, file] : files) append(all, file);
  return all;
}

Shelf::Shelf() : folder_((std::filesystem::temp_directory_path() / "arc-fuzz-XXXXXX").string()) {
  require(mkdtemp(folder_.data()) != nullptr, "a temporary folder can be made");
}

Shelf::~Shelf() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Shelf::put(const char* name, const Medium& medium) const {
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().stem() == name) std::filesystem::remove(entry);
  }
  for (const auto& [number, bytes] : medium.files) {
    write_file(medium.split ? chunk_file_name(path(name), number) : path(name), bytes);
  }
  return path(name);
}

std::string Shelf::put(const char* name, Bytes file) const {
  write_file(path(name), file);
  return path(name);
}

Medium Shelf::get(const char* name, bool split) const {
  Medium medium({}, split);
  medium.files.clear();
  if (!split) {
    medium.files[0] = read_file(path(name));
    return medium;
  }
  for (const auto& [number, file] : list_archive(path(name)).chunks) {
    medium.files[number] = read_file(file.name);
  }
  return medium;
}

}  // namespace arc::fuzz
