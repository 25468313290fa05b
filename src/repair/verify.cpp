#include "arc/verify.hpp"

#include "repair/content_check.hpp"

namespace arc {

namespace {

void judge_damage(detail::DamageCollector& collector, Report& report) {
  std::vector<detail::Finding>& findings = collector.findings();
  if (findings.empty()) return;

  bool all_repairable = true;
  bool all_in_place = true;
  for (detail::Finding& finding : findings) {
    // Repair has no key, so it neither sees a forgery nor chooses between generations.
    const bool is_header = finding.damage.kind == Damage::Kind::header;
    if (finding.clues.forged || (is_header && collector.saw_mixed_generations())) {
      finding.damage.repairable = false;
    }
    all_repairable &= finding.damage.repairable;
    all_in_place &= finding.in_place;
    report.damage.push_back(finding.damage);
  }
  const Error first = error_for(gravest(findings), {});
  std::string message = first.what();
  if (findings.size() > 1) message += ", among " + std::to_string(findings.size()) + " faults";
  const std::string repair = all_in_place ? "arc::repair()" : "RepairOptions::output";
  std::string hint = all_repairable ? repair + " mends it" : first.hint();
  if (!all_repairable && gravest(findings).damage.kind == Damage::Kind::data) {
    hint = "repair alone cannot mend all of it; " + std::string(detail::beyond_repair);
  }
  report.failure = {first.code(), message, hint};
}

}  // namespace

Report verify(const Archive& archive, const Keys& keys, const VerifyOptions& options,
              const Context& context) {
  const bool keyed = !keys.empty();
  detail::ReadSession session(archive, keyed ? &keys : nullptr, context);
  const detail::Parameters& p = session.parameters();
  if (keyed && (p.compressed() || p.has_annex())) {
    detail::ContentCheck check(session);
    Report report = check.run({detail::Depth::plaintext, true, true}, options.chunk);
    if (!options.chunk) check.judge_annex();
    if (!options.chunk) judge_names(session.volumes(), report.chunks, check.findings());
    judge_damage(check, report);
    if (!options.chunk) check.judge_signature(report);
    return report;
  }
  detail::DamageCollector collector(session);
  const detail::Depth depth = keyed ? detail::Depth::tag : detail::Depth::checksum;
  Report report = collector.run({depth, true, keyed}, options.chunk);
  if (!options.chunk) judge_names(session.volumes(), report.chunks, collector.findings());
  judge_damage(collector, report);
  return report;
}

}  // namespace arc
