#include "paths.hpp"

#include <charconv>
#include <filesystem>

#include "arc/error.hpp"
#include "arc/files.hpp"
#include "io/descriptors.hpp"
#include "io/file_status.hpp"
#include "text.hpp"

namespace arc::cli {
namespace {

constexpr std::string_view descriptor_folder = "/dev/fd/";

using Status = std::optional<FileStatus>;
using FileType = std::filesystem::file_type;

/// `descriptor` is what "-" stands for.
Status status_of_name(const std::string& name, int descriptor) {
  const char* end = name.data() + name.size();
  const bool numbered =
      name.starts_with(descriptor_folder) &&
      std::from_chars(name.data() + descriptor_folder.size(), end, descriptor).ptr == end;
  if (is_remote(name)) return {};
  return name == "-" || numbered ? status_of_descriptor(descriptor) : status_of_path(name);
}

bool same_file(const Status& first, const Status& second) {
  return first && first == second;
}

/// Opening a device to ask could rewind a tape, so its name has to tell.
bool leads_to_terminal(const std::string& output) {
  if (is_standard_output(output)) return is_terminal(standard_output);
  std::error_code ignored;
  const std::string path = std::filesystem::canonical(output, ignored).string();
  return path.starts_with("/dev/tty") || path.starts_with("/dev/pts/") || path == "/dev/console";
}

}  // namespace

void refuse_output_over(const std::string& output, const Names& inputs) {
  const Status target = status_of_name(output, standard_output);
  // What is written to a terminal, a socket or /dev/null is not what is read from it.
  if (target && (target->type == FileType::character || target->type == FileType::socket)) return;
  for (const std::string& input : inputs) {
    const bool same_name = input == output && output != "-";
    if (!same_name && !same_file(target, status_of_name(input, standard_input))) continue;
    throw Error(
        Code::usage,
        concat(output == "-" ? "standard output" : "the output " + output, " is the same file as ",
               input == "-" ? "standard input" : "the input " + input),
        "write somewhere else");
  }
}

void refuse_terminal(const std::string& output) {
  if (!leads_to_terminal(output)) return;
  throw Error(Code::usage, "ciphertext is not written to a terminal",
              "name a file with -o FILE, or redirect the output");
}

void try_output(const std::string& output, bool overwrite) {
  if (is_remote(output)) return;
  const Status status = status_of_name(output, standard_output);
  if (status && (status->type == FileType::fifo || status->type == FileType::character)) return;
  const OutputFile never_committed(output, {.overwrite = overwrite});
}

bool is_standard_input(const std::string& input) {
  return input == "-" ||
         same_file(status_of_name(input, standard_input), status_of_name("-", standard_input));
}

bool is_standard_output(const std::string& output) {
  return output == "-" ||
         same_file(status_of_name(output, standard_output), status_of_name("-", standard_output));
}

bool is_stream(const std::string& input) {
  const Status status = status_of_name(input, standard_input);
  return status && (status->type == FileType::fifo || status->type == FileType::character ||
                    status->type == FileType::socket);
}

std::string descriptor_path(int descriptor) {
  return concat(descriptor_folder, descriptor);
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
