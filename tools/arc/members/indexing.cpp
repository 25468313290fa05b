#include "messages.hpp"
#include "tar/watched_input.hpp"
#include "tar_commands.hpp"

namespace arc::cli {

std::unique_ptr<Source> with_index(std::unique_ptr<Source> input, WriteOptions& options) {
  auto watched = std::make_unique<tar::WatchedInput>(std::move(input), say_warning);
  options.index = [&watcher = *watched](Sink& index) { watcher.write_index_to(index); };
  return watched;
}

}  // namespace arc::cli
