#pragma once

#include <memory>
#include <optional>
#include <string>

#include "arc/archive.hpp"
#include "arc/context.hpp"
#include "arc/error.hpp"
#include "arc/files.hpp"
#include "arc/keys.hpp"

namespace arc {

struct WriteOptions {
  /// Two parity frames for each 128 of data, which costs 1.6%.
  static constexpr unsigned default_parity = ~0U;

  Cipher cipher = Cipher::aes_256_ctr;
  KdfOptions kdf;
  std::uint64_t chunk_size = std::uint64_t{1} << 30;  ///< 1 MiB to 64 GiB
  Compression compression = Compression::none;
  std::optional<int> compression_level;  ///< zstd only: 1 to 22, by default 3
  /// 0 to 100. With parity, small input gets small frames, so a writer may take 8 MiB of a stream
  /// before it signs the header and writes anything.
  unsigned parity_percent = default_parity;
  Mac mac = Mac::hmac_sha256;
  /// Says what is inside, in the header, where anybody can read it. At most 256 bytes of UTF-8.
  std::string label = {};
  /// Called once the plaintext has ended. What it writes is stored after the data, for
  /// `SeekableReader::index`. If it throws, that is a warning. But `Code::truncated` says that the
  /// input is cut short, and `encrypt` then throws it rather than replace an archive.
  std::function<void(Sink& index)> index = {};
  /// The path of an SSH key for ssh-keygen to sign with: a private key, or a public key or
  /// certificate whose private half is beside it or in the agent.
  std::optional<std::string> signing_key = {};
  /// Makes it a warning, and not `Code::input_changed`, that a file changed while it was read.
  bool accept_changed_input = false;
};

/// What a writer tells `Context::on_receipt`. The last four are set once it has finished. They are
/// those of the whole archive, even if it was resumed or only planned, but of one chunk alone for
/// `encrypt_chunk`.
struct Receipt {
  std::string archive_id;         ///< in hex
  std::string fingerprint;        ///< in hex: no other archive can have it, and `expect` demands it
  std::uint64_t kept_chunks = 0;  ///< by a resume
  bool finished = false;
  std::uint64_t plaintext_size = 0;
  std::uint64_t stored_size = 0;  ///< 0 for a plan
  std::uint64_t chunks = 0;
  /// The input changed, or the closing signature could not be made. The archive is whole, but has
  /// replaced no other, and this is thrown next.
  std::optional<Error> failure = {};
};

/// Writes one archive, with a slot for each key. After an error it stays failed.
class ARC_API Writer {
 public:
  /// The sink must outlive the writer.
  Writer(Sink& sink, const Keys& keys, const WriteOptions& options = {},
         const Context& context = {});
  Writer(Writer&& other) noexcept;
  Writer& operator=(Writer&& other) noexcept;
  ~Writer();

  void write(Bytes plaintext);
  /// Takes all of `source`. This is the fast way: reading, sealing and writing overlap.
  void write_from(Source& source);
  /// Seals the end. Without this call the archive reads as cut short.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Destination {
  std::string name = "-";  ///< as for `OutputFile`
  /// Replace a file or a set, unless the call throws. An empty input, or a tar with no members,
  /// replaces no archive that has data.
  bool overwrite = false;
  /// One file for each chunk: NAME.000000 and so on. Of two writers of one name, at least one
  /// fails.
  bool split = false;
  /// With `split`: keep the chunks already there that match the input, and write the rest with
  /// their settings. One of the keys must open them, and they must be shown to be the caller's own.
  /// A set that was finished, and has lost data since, is written again with a new fingerprint.
  bool resume = false;
  /// For `resume` and `encrypt_chunk`: the fingerprint of the archive to go on with. It is needed
  /// unless a key is a passphrase, a key file, or an X25519 identity that the archive was begun
  /// with.
  std::optional<std::string> expect = {};
  /// For a remote that takes only new objects: upload straight to the final names, and never move
  /// or delete. Without `overwrite` nothing is replaced, if the store allows a look or a
  /// conditional put. A failure may leave an archive that is cut.
  bool write_only = false;
};

/// Encrypts all of `input` to named storage.
ARC_API void encrypt(Source& input, const Destination& destination, const Keys& keys,
                     const WriteOptions& options = {}, const Context& context = {});

/// The first step in sharing one archive among many writers: writes a header that is tied to
/// `input`, and returns the number of chunks.
ARC_API std::uint64_t plan_chunks(InputFile& input, Sink& header, const Keys& keys,
                                  const WriteOptions& options = {}, const Context& context = {});

/// Writes one chunk of a planned archive. One of the keys must open `header`. It replaces no file
/// of another archive, and a block device must be read-only.
ARC_API void encrypt_chunk(InputFile& input, const Archive& header, std::uint64_t chunk,
                           const Destination& destination, const Keys& keys,
                           const Context& context = {});

}  // namespace arc
