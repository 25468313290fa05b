#include "arc/verify.hpp"

#include "base/options.hpp"
#include "read/closing_signature.hpp"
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
  const std::string repair =
      all_in_place ? spelled(option::repair) : spelled(option::repair_output);
  std::string hint = all_repairable ? repair + " mends it" : first.hint();
  if (!all_repairable && gravest(findings).damage.kind == Damage::Kind::data) {
    hint = "repair alone cannot mend all of it; " + detail::beyond_repair();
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
    std::optional<std::uint64_t> chunk = options.chunk;
    std::optional<Signature> signature;
    if (chunk && session.authorship() != nullptr) {
      // A pipe has the verdict at its end, so all of it is checked.
      if (!session.volumes().seekable()) chunk.reset();
      detail::SeekIndex seeks(session);
      detail::SignedIndex index;
      if (chunk) signature = hold_to_closing_signature(session, seeks, index);
    }
    detail::ContentCheck check(session);
    Report report = check.run({detail::Depth::plaintext, true, true}, chunk);
    if (!chunk) check.judge_annex();
    if (!chunk) judge_names(session.volumes(), report.chunks, check.findings());
    judge_damage(check, report);
    check.judge_signature(report, signature);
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
