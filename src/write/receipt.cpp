#include "write/receipt.hpp"

#include "keys/fingerprint.hpp"

namespace arc::detail {

Receipt begin_receipt(const Parameters& parameters, const FileKey& key, std::uint64_t kept_chunks,
                      const Context& context) {
  Receipt receipt{to_hex(parameters.id), to_hex(fingerprint_of(key, parameters)), kept_chunks};
  if (context.on_receipt) context.on_receipt(receipt);
  return receipt;
}

void finish_receipt(Receipt receipt, const Context& context) {
  receipt.finished = true;
  if (context.on_receipt) context.on_receipt(receipt);
  if (receipt.failure) throw Error(*receipt.failure);
}

void Tally::write(Bytes bytes) {
  sink_.write(bytes);
  receipt_.stored_size += bytes.size();
}

void Tally::end_chunk() {
  sink_.end_chunk();
  ++receipt_.chunks;
}

}  // namespace arc::detail
