#pragma once

#include "spare/plan.hpp"
#include "verify/damage_collector.hpp"

namespace arc::detail {

/// Collects the damage, and what spare files must say of each chunk.
class Survey final : public DamageCollector {
 public:
  explicit Survey(ReadSession& session)
      : DamageCollector(session), parameters_(session.parameters()) {}

  /// All of them, if nothing is damaged but header copies.
  const std::vector<CoveredChunk>& chunks() const { return chunks_; }
  /// The first finding that spares would preserve, or null.
  const Finding* obstacle();

  void on_data(const Record& frame) override;

 private:
  const Parameters& parameters_;
  std::vector<CoveredChunk> chunks_;
};

}  // namespace arc::detail
