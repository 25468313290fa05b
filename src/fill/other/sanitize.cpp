#include "arc/sanitize.hpp"

namespace arc {

SanitizeReport sanitize(const std::string& device, const FillOptions& /*options*/,
                        const Context& /*context*/) {
  throw Error(Code::unsupported, "cannot tell whether " + device + " is a whole drive",
              "this needs Linux");
}

}  // namespace arc
