#pragma once

#include <memory>

#include "tar/member_header.hpp"

struct archive;

namespace arc::tar {

/// Whether a block has the checksum that every header has.
bool has_header_checksum(std::string_view block);

/// Has libarchive read the one block that every member has, in the v7, ustar, GNU or star format.
class UstarReader {
 public:
  /// Throws in a build without libarchive.
  UstarReader();

  /// Sets the texts, the mode, the ids, the times and the device. Throws `BadHeader`.
  void read(std::string_view block, MemberHeader& header);

 private:
  struct Free {
    void operator()(archive* reader) const;
  };

  void start();

  const char* waiting_ = nullptr;  ///< the block that libarchive gets next
  std::unique_ptr<archive, Free> reader_;
};

}  // namespace arc::tar
