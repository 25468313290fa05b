#include "verify/damage_collector.hpp"

#include <utility>

#include "base/options.hpp"
#include "read/range_read.hpp"

namespace arc::detail {

Report DamageCollector::run(const ScanOptions& options, std::optional<std::uint64_t> chunk) {
  Scope scope;
  if (chunk) scope = Locator(session_.volumes(), session_.parameters()).scope_of_chunk(*chunk);
  FrameScan scan(session_, scope, options, threads_for({}, session_), *this);
  scan.run(true);
  if (chunk && report_.frames == 0 && findings_.empty()) {
    throw Error(Code::usage,
                session_.volumes().name() + " ends before chunk " + std::to_string(*chunk),
                "chunks count from 0, and " + option::info + " says how many there are");
  }
  // Unless the user has shown which archive is meant, it is a guess which files are the foreign
  // ones.
  const ArchiveStorage& storage = session_.storage();
  if (!options.other_copy && !storage.header_source() && !storage.expected()) {
    for (Finding& finding : findings_) finding.damage.repairable &= !finding.foreign_file;
  }
  mixed_generations_ = scan.saw_mixed_generations();
  report_.stored_size = scan.stored_bytes();
  report_.authenticated = options.depth != Depth::checksum;
  report_.linked = !session_.parameters().planned;
  report_.signature = session_.signature();
  return report_;
}

void DamageCollector::on_data(const Record& frame) {
  ++report_.frames;
  if (std::exchange(last_chunk_, frame.prefix.chunk) != frame.prefix.chunk) ++report_.chunks;
}

// Memory must not grow with the archive, so in the end one finding stands for all the rest.
void DamageCollector::on_finding(const Finding& finding) {
  constexpr std::size_t most_listed = 100'000;
  if (findings_.size() < most_listed) return findings_.push_back(finding);
  Finding& rest = findings_.back();
  rest.damage.description = "there is more damage from here on than can be listed";
  rest.damage.repairable &= finding.damage.repairable;
  rest.in_place &= finding.in_place;
  rest.clues.add(finding.clues);
  if (finding.is_cut()) rest.damage.kind = finding.damage.kind;
  if (rest.damage.plaintext) rest.damage.plaintext->length = Range::to_end;
}

void judge_names(const Volumes& volumes, std::uint64_t chunks, std::vector<Finding>& findings) {
  if (!findings.empty() || !volumes.is_chunk_set()) return;
  const Part& last = volumes.parts().back();
  if (last.chunk < std::min<std::uint64_t>(chunks, volumes.parts().size())) return;
  findings.push_back({{Damage::Kind::extra_bytes,
                       last.name,
                       {0, last.size},
                       last.chunk.value_or(0),
                       {},
                       false,
                       "the set's files are not numbered as its chunks are"}});
}

const Finding& gravest(const std::vector<Finding>& findings) {
  const auto cut = std::find_if(findings.begin(), findings.end(),
                                [](const Finding& finding) { return finding.is_cut(); });
  return cut != findings.end() ? *cut : findings.front();
}

}  // namespace arc::detail
