#include "several.hpp"

#include <cerrno>

#include "arc/archive.hpp"
#include "messages.hpp"

namespace arc::cli {
namespace {

std::string name_for_files(const Names& files) {
  const std::string& first = files.front();
  return files.size() > 1 ? std::string(without_chunk_number(first)) : first;
}

ArchiveOutcome attempt_work(const ArchiveWork& work, const Names& files, const std::string& name) {
  try {
    return work(files, name);
  } catch (const Error& error) {
    if (error.system_error() == EPIPE) throw;
    return {{}, error};
  }
}

Error summary_of_failures(Code code, const Names& failed, std::size_t total) {
  constexpr std::size_t most_named = 10;
  std::string message = concat(failed.size(), " of ", total, " archives failed: ", failed.front());
  for (std::size_t i = 1; i < std::min(failed.size(), most_named); ++i) message += ", " + failed[i];
  return {code, failed.size() > most_named ? message + ", ..." : message};
}

}  // namespace

std::vector<Names> archives_named(const Arguments& arguments, const Names& names) {
  return arguments.has("--header") ? std::vector<Names>{names} : group_into_archives(names);
}

void for_each_archive(const Arguments& arguments, const std::vector<Names>& archives,
                      const ArchiveWork& work) {
  const bool as_json = arguments.has("--json");
  if (archives.size() == 1) {
    const ArchiveOutcome outcome = work(archives.front(), "");
    if (as_json) print_json(outcome.fields, outcome.failure);
    if (outcome.failure) throw Error(*outcome.failure);
    return;
  }
  std::vector<Json> reports;
  Names failed;
  Code highest = Code::io;
  for (const Names& files : archives) {
    const std::string name = name_for_files(files);
    ArchiveOutcome outcome = attempt_work(work, files, name);
    if (outcome.failure) {
      say_error(*outcome.failure);
      failed.push_back(name);
      highest = std::max(highest, outcome.failure->code());
    }
    outcome.fields.emplace(outcome.fields.begin(), "name", name);
    if (as_json) reports.push_back(json_report(outcome.fields, outcome.failure));
  }
  std::optional<Error> failure;
  if (!failed.empty()) failure = summary_of_failures(highest, failed, archives.size());
  if (as_json) print_json({{"archives", Json::array(reports)}}, failure);
  if (failure) throw Error(*failure);
}

}  // namespace arc::cli
