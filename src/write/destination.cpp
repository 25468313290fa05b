#include "write/destination.hpp"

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

void refuse_to_replace_input(Source& input, const std::string& name) {
  const RandomAccess* file = input.random_access();
  if (file == nullptr || name == "-" || is_remote(name) || !file->is_stored_at(name)) return;
  throw Error(Code::usage, name + " is the input, so it cannot be the output",
              "choose another name");
}

Error with_write_only_hint(const Error& error, const std::string& name) {
  if (!is_remote(name) || error.system_error() != EACCES) return error;
  return {error.code(),
          error.what(),
          "check the credentials; if they may only upload, add Destination::write_only",
          {},
          EACCES};
}

std::unique_ptr<Upload> open_output(Source& input, const std::string& name,
                                    const Destination& destination) {
  refuse_to_replace_input(input, name);
  try {
    return create_object(name, {.overwrite = destination.overwrite, .may_pad = true},
                         destination.write_only ? Naming::at_once : Naming::when_whole);
  } catch (const Error& error) {
    throw with_write_only_hint(error, name);
  }
}

}  // namespace arc::detail
