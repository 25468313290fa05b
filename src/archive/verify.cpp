#include "arc/verify.hpp"

#include "archive/survey.hpp"

namespace arc {

Report verify(const Archive& archive, const Keys& keys, const VerifyOptions& options,
              const Context& context) {
  const bool keyed = !keys.empty();
  detail::Reading reading(archive, keyed ? &keys : nullptr, context);
  detail::Survey survey(reading);
  Report report = survey.run({keyed ? detail::Depth::tag : detail::Depth::checksum, true, keyed},
                             options.chunk);
  std::vector<detail::Finding>& findings = survey.findings();
  if (findings.empty()) return report;

  bool all_repairable = true;
  bool all_in_place = true;
  for (detail::Finding& finding : findings) {
    // Repair has no key, so it neither sees a forgery nor chooses between generations.
    const bool is_header = finding.damage.kind == Damage::Kind::header;
    if (finding.clues.forged || (is_header && survey.saw_mixed_generations())) {
      finding.damage.repairable = false;
    }
    all_repairable &= finding.damage.repairable;
    all_in_place &= finding.in_place;
    report.damage.push_back(finding.damage);
  }
  const Error first = error_for(gravest(findings), {});
  std::string message = first.what();
  if (findings.size() > 1) message += ", among " + std::to_string(findings.size()) + " faults";
  const std::string repair = all_in_place ? "'arc repair'" : "'arc repair -o'";
  report.failure = {first.code(), message, all_repairable ? repair + " mends it" : first.hint()};
  return report;
}

}  // namespace arc
