#include "arc/verify.hpp"

#include <utility>

#include "codec/codec.hpp"
#include "frame/gate.hpp"
#include "repair/damage_collector.hpp"

namespace arc {
namespace detail {
namespace {

/// Also decompresses, so that what passes with a key can be restored.
class DecodingCollector final : public DamageCollector, private BodyListener {
 public:
  explicit DecodingCollector(ReadSession& session)
      : DamageCollector(session),
        session_(session),
        gate_(session.unlocked(), {}, Gate::Holes::fill),
        codec_(make_codec(session.parameters().compression, 0)) {
    gate_.hand_blocks_to(*this);
  }

  void on_data(const Record& frame) override {
    DamageCollector::on_data(frame);
    at_ = frame.at;
    if (frame.opened) gate_.pass(*frame.opened);
  }

 private:
  bool wants(Range /*plaintext*/) const override { return true; }

  void on_block(Block block) override {
    if (block.decompress(*codec_, plaintext_)) return;
    on_malformed(
        static_cast<std::uint32_t>(block.range().offset / session_.parameters().chunk_size));
  }

  void on_malformed(std::uint32_t chunk) override {
    if (std::exchange(malformed_chunk_, chunk) == chunk) return;
    const std::uint64_t size = session_.parameters().chunk_size;
    on_finding({{Damage::Kind::data,
                 session_.volumes().parts()[at_.part].name,
                 {at_.offset, 0},
                 chunk,
                 Range{chunk * size, size},
                 false,
                 describe_malformed(chunk)}});
  }

  ReadSession& session_;
  Gate gate_;
  std::unique_ptr<Codec> codec_;
  Buffer plaintext_;
  Location at_;
  std::optional<std::uint32_t> malformed_chunk_;
};

}  // namespace
}  // namespace detail

Report verify(const Archive& archive, const Keys& keys, const VerifyOptions& options,
              const Context& context) {
  const bool keyed = !keys.empty();
  detail::ReadSession session(archive, keyed ? &keys : nullptr, context);
  auto collector = std::make_unique<detail::DamageCollector>(session);
  detail::Depth depth = keyed ? detail::Depth::tag : detail::Depth::checksum;
  if (keyed && session.parameters().compressed()) {
    collector = std::make_unique<detail::DecodingCollector>(session);
    depth = detail::Depth::plaintext;
  }
  Report report = collector->run({depth, true, keyed}, options.chunk);
  std::vector<detail::Finding>& findings = collector->findings();
  if (findings.empty()) return report;

  bool all_repairable = true;
  bool all_in_place = true;
  for (detail::Finding& finding : findings) {
    // Repair has no key, so it neither sees a forgery nor chooses between generations.
    const bool is_header = finding.damage.kind == Damage::Kind::header;
    if (finding.clues.forged || (is_header && collector->saw_mixed_generations())) {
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
  return report;
}

}  // namespace arc
