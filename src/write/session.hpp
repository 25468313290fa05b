#pragma once

#include "write/receipt.hpp"

namespace arc::detail {

/// The header and the file key that an archive is written under.
struct KeyedHeader {
  /// A new file key, with a slot for each of `keys`.
  static KeyedHeader draw(const Parameters& parameters, const Keys& keys,
                          const WriteOptions& options, const Context& context);

  Header header;
  FileKey key;
};

/// An archive being written, from its start or from some chunk on. It tells the receipt when it is
/// made, and its owner tells it again once the storage is committed.
class WriteSession final : public Sink {
 public:
  /// The sink must outlive it.
  WriteSession(KeyedHeader keyed, ChunkSink& sink, WriteOptions options, const Context& context,
               const Origin& origin = {});

  void write(Bytes plaintext) override;
  /// Returns how many bytes the source had.
  std::uint64_t write_from(Source& source, std::uint64_t limit = Range::to_end);
  /// Returns the receipt for what this session wrote.
  Receipt finish(Ending ending = Ending::archive);
  /// In place of all those, where the data is already stored, and ends at the origin.
  Receipt write_only_annex(std::uint64_t plaintext_size);

 private:
  void add_annex(std::uint64_t plaintext_size);

  KeyedHeader keyed_;
  WriteOptions options_;
  Context context_;
  std::uint64_t kept_size_;
  Receipt receipt_;
  Tally tally_;
  std::optional<Encoder> encoder_;
};

}  // namespace arc::detail
