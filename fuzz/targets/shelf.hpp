#pragma once

#include <map>

#include "specimen.hpp"

namespace arc::fuzz {

/// What lies under one name: a set's files by their numbers, or a single file as number 0.
struct Medium {
  Medium(const Units& units, bool is_split);

  /// All files, end to end.
  ByteVector bytes() const;
  bool operator==(const Medium&) const = default;

  bool split;
  std::map<std::size_t, ByteVector> files = {{0, {}}};
};

/// A temporary folder of archives, for what works only on named files.
class Shelf {
 public:
  Shelf();
  Shelf(const Shelf&) = delete;
  ~Shelf();

  std::string path(const char* name) const { return folder_ + "/" + name; }
  /// These replace all that has this name, and give its path.
  std::string put(const char* name, const Medium& medium) const;
  std::string put(const char* name, Bytes file) const;
  Medium get(const char* name, bool split) const;

 private:
  std::string folder_;
};

}  // namespace arc::fuzz
