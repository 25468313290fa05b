#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arc/archive.hpp"
#include "arc/context.hpp"
#include "arc/error.hpp"
#include "arc/keys.hpp"
#include "arc/signature.hpp"

namespace arc {

struct Damage {
  enum class Kind {
    header,         ///< a header copy
    data,           ///< data frames
    parity,         ///< parity frames
    extra_bytes,    ///< bytes, frames or chunks that do not belong where they are
    broken_link,    ///< neighbouring chunks from different attempts
    missing_chunk,  ///< whole chunks
    cut,            ///< a file ends too soon
  };

  Kind kind = Kind::data;
  std::string file;
  Range stored;  ///< within `file`; of length 0 where bytes are absent
  std::uint64_t chunk = 0;
  /// The plaintext at stake, if any. With compression it is given in whole chunks.
  std::optional<Range> plaintext;
  /// From `verify`: `repair` can mend it. From `repair`: it was mended.
  bool repairable = false;
  std::string description;
};

/// "header", "data", "extra-bytes" and so on.
ARC_API std::string_view name_of(Damage::Kind kind);

struct Report {
  std::vector<Damage> damage;
  std::uint64_t stored_size = 0;
  std::uint64_t chunks = 0;
  std::uint64_t frames = 0;
  /// A key checked the tags. Without one, a clean report means consistent, not authentic.
  bool authenticated = false;
  /// False if the chunks were written apart, so that nothing ties each to the one before it.
  bool linked = true;
  /// From `verify`, set by any damage. From `repair`, set by what it could not mend.
  std::optional<Error> failure;
  std::optional<Signature> signature = {};
};

struct VerifyOptions {
  std::optional<std::uint64_t> chunk;  ///< check this chunk alone
};

/// Reads everything and lists all the damage. Keys are optional.
ARC_API Report verify(const Archive& archive, const Keys& keys = {},
                      const VerifyOptions& options = {}, const Context& context = {});

struct RepairOptions {
  /// Write a mended single-file archive here, and leave the original alone. Needed after lost or
  /// inserted bytes, for remote storage, and with `other_copy`.
  std::optional<std::string> output;
  bool overwrite = false;
  /// A second copy of the same archive, to take what the first has lost.
  std::optional<Archive> other_copy;
  std::optional<std::uint64_t> chunk;  ///< mend this chunk alone
};

/// Restores the original bytes, with no key. In place, it is safe to stop at any moment.
ARC_API Report repair(const Archive& archive, const RepairOptions& options = {},
                      const Context& context = {});

}  // namespace arc
