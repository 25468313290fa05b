#include "write/receipt.hpp"

#include "base/errors.hpp"
#include "base/options.hpp"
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

void finish_receipt(const Receipt& receipt, const Destination& destination,
                    const Context& context) {
  try {
    finish_receipt(receipt, context);
  } catch (const std::exception& error) {
    if (receipt.failure || !(destination.overwrite || destination.resume)) throw;
    warn(context, "the archive is stored, with the fingerprint " + receipt.fingerprint +
                      ", but its receipt is lost: " + error.what());
  }
}

std::optional<Error> change_in(Source& input, const WriteOptions& options, const Context& context) {
  const RandomAccess* file = input.random_access();
  const auto* const tree = dynamic_cast<const GatheringSource*>(&input);
  std::string message;
  std::string hint;
  if (file != nullptr && file->has_changed()) {
    message = file->name() + " changed while it was read, so its copy may be a mix of old and new";
    hint = "encrypt a snapshot; or, if a mix will do, add ";
  } else if (const std::uint64_t count = tree != nullptr ? tree->spoiled_files() : 0; count != 0) {
    message =
        std::to_string(count) + (count == 1 ? " file" : " files") + " changed or could not be read";
    hint = "encrypt a snapshot, with the right to read all of it; or, if the rest will do, add ";
  } else {
    return std::nullopt;
  }
  if (!options.accept_changed_input) {
    return Error(Code::input_changed, message, hint + option::accept_changed_input);
  }
  warn(context, message);
  return std::nullopt;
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
