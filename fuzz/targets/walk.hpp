#pragma once

#include "media.hpp"
#include "read/plaintext_reader.hpp"

namespace arc::fuzz {

/// What a `PlaintextReader` gave.
struct Walk {
  ByteVector text = {};  ///< by offset, with zeros where it gave nothing
  std::optional<std::uint64_t> size = {};
  bool succeeded = true;
};

/// Reads from the start to the end in steps of any size, and on past losses if the reader passes
/// them. Where it can seek, it may look elsewhere first.
Walk walk(Script& script, const Archive& archive, const Keys& keys, PlaintextReader::Losses losses,
          std::string& diary);

}  // namespace arc::fuzz
