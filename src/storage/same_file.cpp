#include "storage/same_file.hpp"

#include "arc/error.hpp"
#include "base/archive_names.hpp"
#include "base/text.hpp"

namespace arc::detail {

os::Status status_of_name(const std::string& name, int standard) {
  if (is_remote(name)) return {make_error_code(std::errc::no_such_file_or_directory)};
  std::optional<int> number;
  if (name == "-") number = standard;
  if (name.starts_with(descriptor_folder)) {
    number = whole_number<int>(name.substr(descriptor_folder.size()));
  }
  return number ? os::File::inherited(*number).examine() : os::examine(name);
}

void refuse_output_over(const std::string& output, const std::vector<std::string>& inputs) {
  const os::Status target = status_of_name(output, os::standard_output);
  // What is written to a terminal, a socket or /dev/null is not what is read from it.
  if (target.kind == os::FileKind::character_device || target.kind == os::FileKind::socket) return;
  for (const std::string& input : inputs) {
    if ((input == output && output != "-") ||
        (target && target.is_same_file(status_of_name(input, os::standard_input)))) {
      refuse_same_file(output, input);
    }
  }
}

void refuse_same_file(const std::string& output, const std::string& input) {
  throw Error(Code::usage,
              (output == "-" ? "standard output" : "the output " + output) +
                  " is the same file as " +
                  (input == "-" ? "standard input" : "the input " + input),
              "write somewhere else");
}

}  // namespace arc::detail
