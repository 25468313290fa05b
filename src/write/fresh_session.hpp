#pragma once

#include "write/new_archive.hpp"
#include "write/session.hpp"

namespace arc::detail {

/// Writes an archive under a new file key. Its header names the frame size, so with parity the
/// input is held back until it has ended, or is known not to be small.
class FreshSession {
 public:
  /// Throws at once if the keys or the options cannot be used. The sink must outlive it.
  FreshSession(ChunkSink& sink, const Keys& keys, WriteOptions options, Context context);

  void write(Bytes plaintext);
  /// `is_last` promises that no other input follows.
  void write_from(Source& source, bool is_last = false);
  Receipt finish();

 private:
  void begin(std::uint64_t input_size);

  ChunkSink& sink_;
  WriteOptions options_;
  Context context_;
  FileKey key_ = new_file_key();
  HeaderDraft draft_;
  std::size_t small_limit_;
  Buffer start_;
  std::size_t held_ = 0;          ///< bytes of `start_`
  std::optional<Error> failure_;  ///< of a source that was held whole
  std::optional<WriteSession> session_;
};

/// All of `input`, under a new file key.
Receipt write_new_archive(Source& input, ChunkSink& sink, const Keys& keys,
                          const WriteOptions& options, const Context& context);

}  // namespace arc::detail
