#include "tar_reading.hpp"

#include "key_sources.hpp"
#include "messages.hpp"
#include "opening.hpp"
#include "text.hpp"

namespace arc::cli {

TarArchive open_tar_archive(const Arguments& arguments) {
  Arguments alone = arguments;
  if (!alone.operands.empty()) alone.operands.resize(1);
  const Names names = archive_names(alone);
  KeySources sources(arguments, names);
  Keys keys = sources.given_to_open();
  if (keys.empty() && is_stream(names.front())) require_terminal();
  refuse_output_over("-", sources.inputs());
  const Archive archive = open_archive(arguments, names, Search::near_the_ends);
  refuse_output_over("-", archive.files());
  ask_unless_given(keys, archive);
  return {archive, keys};
}

tar::Selection selection_from(const Arguments& arguments) {
  const Names& words = arguments.operands;
  if (words.size() < 2) return tar::Selection(Names());
  // The shell's expansion of OUT.* would otherwise pass for one chunk and some patterns.
  const std::string stem = words.front().substr(0, words.front().rfind('.') + 1);
  if (chunk_number_in_name(words[0]) && chunk_number_in_name(words[1]) &&
      words[1].starts_with(stem)) {
    throw Error(Code::usage, "only the first operand names the archive, and the rest are patterns",
                concat("name its chunk files together, as ", stem.substr(0, stem.size() - 1)));
  }
  return tar::Selection({words.begin() + 1, words.end()});
}

tar::Troubles spoken_troubles() {
  return {say_warning, [](const std::string& message) { say_error({Code::io, message}); }};
}

void fail_if_troubled(const tar::Troubles& troubles, std::string_view outcome) {
  const std::optional<Error> gravest = troubles.gravest();
  if (!gravest) return;
  const std::uint64_t count = troubles.failed_members();
  throw Error(gravest->code(),
              count == 0
                  ? concat("not all went well: ", gravest->what())
                  : concat(counted(count, "member"), count == 1 ? " was " : " were ", outcome),
              gravest->hint());
}

}  // namespace arc::cli
