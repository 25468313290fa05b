#include "arc/error.hpp"
#include "arc/writer.hpp"
#include "write/destination.hpp"
#include "write/new_archive.hpp"
#include "write/session.hpp"
#include "write/split.hpp"

namespace arc {
namespace detail {
namespace {

Receipt encrypt_joined(Source& input, const Destination& destination, const Keys& keys,
                       const WriteOptions& options, const Context& context) {
  const auto output = open_output(input, destination.name, destination);
  JoinedChunks chunks(*output);
  Receipt receipt = write_new_archive(input, chunks, keys, options, context);
  output->commit();
  return receipt;
}

}  // namespace
}  // namespace detail

void encrypt(Source& input, const Destination& destination, const Keys& keys,
             const WriteOptions& options, const Context& context) {
  detail::parameters_for(options);  // before anything is cleared away
  detail::require_coherent(destination);
  if (destination.expect && !destination.resume) {
    throw Error(Code::usage, "a new archive has a new fingerprint",
                "leave out Destination::expect, or add Destination::resume");
  }
  const auto write = destination.split ? detail::encrypt_split : detail::encrypt_joined;
  detail::finish_receipt(write(input, destination, keys, options, context), context);
}

}  // namespace arc
