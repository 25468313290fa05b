#include "arc/error.hpp"
#include "arc/writer.hpp"
#include "base/options.hpp"
#include "write/destination.hpp"
#include "write/joined.hpp"
#include "write/new_archive.hpp"
#include "write/receipt.hpp"
#include "write/split.hpp"

namespace arc {

void encrypt(Source& input, const Destination& destination, const Keys& keys,
             const WriteOptions& options, const Context& context) {
  detail::parameters_for(options);  // before anything is cleared away
  detail::require_coherent(destination);
  if (destination.expect && !destination.resume) {
    throw Error(Code::usage, "a new archive has a new fingerprint",
                "leave out " + option::resume_expect + ", or add " + option::resume);
  }
  const auto write = destination.split ? detail::encrypt_split : detail::encrypt_joined;
  detail::GuardedInput guarded(input, destination, keys, context);
  detail::finish_receipt(write(guarded, destination, keys, guarded.listening_to(options), context),
                         destination, context);
}

}  // namespace arc
