#include "paths.hpp"

#include <filesystem>

#include "arc/error.hpp"
#include "arc/files.hpp"
#include "os/standard_streams.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

using detail::status_of_name, os::FileKind, os::Status;

/// Opening a device to ask could rewind a tape, so its name has to tell.
bool leads_to_terminal(const std::string& output) {
  if (is_standard_output(output)) return os::is_terminal(os::standard_output);
  std::error_code ignored;
  const std::string path = std::filesystem::canonical(output, ignored).string();
  return path.starts_with("/dev/tty") || path.starts_with("/dev/pts/") || path == "/dev/console";
}

}  // namespace

void refuse_terminal(const std::string& output) {
  if (!leads_to_terminal(output)) return;
  throw Error(Code::usage, "ciphertext is not written to a terminal",
              "name a file with -o FILE, or redirect the output");
}

void try_output(const std::string& output, bool overwrite) {
  if (is_remote(output)) return;
  const Status status = status_of_name(output, os::standard_output);
  if (status.kind == FileKind::pipe || status.kind == FileKind::character_device) return;
  const OutputFile never_committed(output, {.overwrite = overwrite});
}

bool is_standard_input(const std::string& input) {
  return input == "-" || status_of_name(input, os::standard_input)
                             .is_same_file(status_of_name("-", os::standard_input));
}

bool is_standard_output(const std::string& output) {
  return output == "-" || status_of_name(output, os::standard_output)
                              .is_same_file(status_of_name("-", os::standard_output));
}

bool is_stream(const std::string& input) {
  const Status status = status_of_name(input, os::standard_input);
  return status.kind == FileKind::pipe || status.kind == FileKind::character_device ||
         status.kind == FileKind::socket;
}

std::string descriptor_path(int descriptor) {
  return concat(detail::descriptor_folder, descriptor);
}

Names chunk_paths(const std::string& archive) {
  const std::filesystem::path first = with_chunk_number(archive, 0);
  const std::string leaf(without_chunk_number(first.filename().string()));
  Names paths;
  std::error_code failure;
  std::filesystem::directory_iterator entry(first.has_parent_path() ? first.parent_path() : ".",
                                            failure);
  for (; !failure && entry != decltype(entry){}; entry.increment(failure)) {
    if (const auto chunk = detail::chunk_number_in(entry->path().filename().string(), leaf)) {
      paths.push_back(with_chunk_number(archive, *chunk));
    }
  }
  return paths;
}

}  // namespace arc::cli
