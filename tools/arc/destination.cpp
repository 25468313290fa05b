#include "destination.hpp"

#include <cerrno>

#include "arc/error.hpp"

namespace arc::cli {

Destination checked_destination(const Arguments& arguments, const Names& inputs) {
  Destination destination{.name = arguments.text("--output").value_or("-"),
                          .overwrite = arguments.has("--force"),
                          .split = arguments.has("--split"),
                          .resume = arguments.has("--resume"),
                          .expect = arguments.text("--expect"),
                          .write_only = arguments.has("--write-only")};
  const auto chunk = arguments.number("--chunk");
  const std::string first =
      destination.split ? with_chunk_number(destination.name, chunk.value_or(0)) : destination.name;
  refuse_terminal(first);
  refuse_output_over(first, inputs);
  if (destination.split && !chunk) {
    refuse_output_over(destination.name, inputs);
    for (const std::string& old : chunk_paths(destination.name)) refuse_output_over(old, inputs);
  }
  if (destination.resume) return destination;
  try {
    try_output(first, destination.overwrite);
  } catch (const Error& error) {
    if (error.system_error() != EEXIST || !destination.split || chunk) throw;
    throw Error(error.code(), error.what(),
                "add --resume to finish that archive, or --force to replace it");
  }
  return destination;
}

}  // namespace arc::cli
