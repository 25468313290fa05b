#pragma once

#include "arc/writer.hpp"
#include "write/encoder.hpp"

namespace arc::detail {

/// These two tell `Context::on_receipt`. The second then throws the receipt's failure.
Receipt begin_receipt(const Parameters& parameters, const FileKey& key, std::uint64_t kept_chunks,
                      const Context& context);
void finish_receipt(Receipt receipt, const Context& context);
/// The same once storage is committed. A run that may have replaced an archive has succeeded by
/// then, so a failure to take the receipt is only a warning.
void finish_receipt(const Receipt& receipt, const Destination& destination, const Context& context);

/// The receipt's failure if `input` is a file that changed while it was read.
std::optional<Error> change_in(Source& input, const WriteOptions& options, const Context& context);

/// Adds to a receipt the bytes and chunks that pass through it.
class Tally final : public ChunkSink {
 public:
  Tally(ChunkSink& sink, Receipt& receipt) : sink_(sink), receipt_(receipt) {}

  void write(Bytes bytes) override;
  void end_chunk() override;

 private:
  ChunkSink& sink_;
  Receipt& receipt_;
};

}  // namespace arc::detail
