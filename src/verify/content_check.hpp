#pragma once

#include "read/annex_check.hpp"
#include "verify/damage_collector.hpp"

namespace arc::detail {

/// Also decompresses, and reads the annex, so that what passes with a key can be restored.
class ContentCheck final : public DamageCollector {
 public:
  explicit ContentCheck(ReadSession& session);

  void on_data(const Record& frame) override;

  /// After a run over the whole archive: adds a finding for an annex whose frames are all there,
  /// and which breaks the rules.
  void judge_annex();
  /// With signers, puts into the report who signed it, or why nobody is shown to have.
  /// Unless the closing signature was checked first, the run must have been over the whole archive.
  void judge_signature(Report& report, const std::optional<Signature>& checked_first);

 private:
  void add_malformed(std::uint32_t chunk, std::optional<Range> plaintext, std::string description);

  ReadSession& session_;
  Gate gate_;
  SerialBlocks blocks_;
  std::optional<AnnexCheck> annex_;
  Location at_;
  std::uint32_t chunk_ = 0;
  std::optional<std::uint32_t> malformed_chunk_;
};

}  // namespace arc::detail
