#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arc/archive.hpp"
#include "arc/context.hpp"
#include "arc/keys.hpp"
#include "arc/signature.hpp"

namespace arc {

struct ChunkRun {
  std::uint64_t first = 0;
  std::optional<std::uint64_t> count;  ///< unknown if the archive's end is among them
};

struct Info {
  unsigned format = 0;
  std::string archive_id;  ///< in hex
  Cipher cipher = Cipher::aes_256_ctr;
  std::string mac;
  std::uint64_t header_size = 0;
  std::uint64_t chunk_size = 0;
  std::uint64_t frame_size = 0;
  Compression compression = Compression::none;
  int compression_level = 0;         ///< 0 unless it is zstd
  std::uint64_t block_size = 0;      ///< 0 without compression
  unsigned group_data_frames = 0;    ///< 0 without parity
  unsigned group_parity_frames = 0;  ///< 0 without parity
  bool linked = true;                ///< false if its chunks were written apart
  std::uint64_t generation = 0;
  std::vector<SlotInfo> slots;
  /// The header copy described, as stored. Saved in a file, it serves as `OpenOptions::header`.
  std::vector<std::uint8_t> header;

  std::optional<std::uint64_t> stored_size;  ///< unknown in a pipe
  std::optional<std::uint64_t> chunks;       ///< unknown unless the archive's end is at hand
  /// Needs the archive's end and, with compression, a key.
  std::optional<std::uint64_t> plaintext_size;
  /// The chunks known to be absent from the files given.
  std::vector<ChunkRun> missing_chunks;
  /// A key has checked the header, `chunks` and `plaintext_size`. The data is not checked.
  bool authenticated = false;
  /// The number of the slot that a key opened.
  std::optional<unsigned> opened_slot;
  std::string label;  ///< UTF-8, or empty; escape it before it goes to a terminal
  /// In hex, for `OpenOptions::expect`. It is empty without a key.
  std::string fingerprint;
  /// What follows the data, such as "index" and "signature". Its chunks count among `chunks`.
  std::vector<std::string> annex = {};
  std::optional<Signature> signature = {};
};

/// Describes an archive from its header and its end. Keys are optional.
ARC_API Info info(const Archive& archive, const Keys& keys = {}, const Context& context = {});

struct ChunkFile {
  std::uint64_t chunk = 0;
  std::string file;      ///< the file that holds it, or the name that its file would have
  bool present = false;  ///< whether that file is at hand
};

/// The chunks needed to read `range`. Where the archive's end is not at hand, a range with no end
/// stops at the last chunk that is.
ARC_API std::vector<ChunkFile> chunks_holding(const Archive& archive, Range range);

}  // namespace arc
