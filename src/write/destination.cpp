#include "write/destination.hpp"

#include "arc/error.hpp"
#include "base/access.hpp"
#include "io/file.hpp"
#include "keys/fingerprint.hpp"

namespace arc::detail {

void require_coherent(const Destination& destination) {
  if (destination.split && destination.name == "-") {
    throw Error(Code::usage, "chunk files need a name", "give one with Destination::name");
  }
  if (destination.resume && !destination.split) {
    throw Error(Code::usage, "only chunk files can be resumed", "add Destination::split");
  }
  if (destination.write_only && !is_remote(destination.name)) {
    throw Error(Code::usage, "Destination::write_only is for a remote",
                "name one with Destination::name rclone:REMOTE:PATH");
  }
  if (destination.write_only && destination.resume) {
    throw Error(
        Code::usage,
        "Destination::resume must read what is stored, which Destination::write_only forbids",
        "write the archive again under a new name");
  }
  if (destination.expect) parse_fingerprint(*destination.expect);
}

void refuse_to_replace_input(const Source& input, const std::string& name) {
  const auto* file = dynamic_cast<const InputFile*>(&input);
  if (file == nullptr || name == "-" || is_remote(name) || !Access::file(*file).is(name)) return;
  throw Error(Code::usage, name + " is the input, so it cannot be the output",
              "choose another name");
}

std::unique_ptr<Upload> open_output(const Source& input, const std::string& name,
                                    const Destination& destination) {
  refuse_to_replace_input(input, name);
  return create_object(name, {destination.overwrite},
                       destination.write_only ? Naming::at_once : Naming::when_whole);
}

}  // namespace arc::detail
