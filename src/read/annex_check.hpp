#pragma once

#include "arc/signature.hpp"
#include "format/annex.hpp"
#include "read/serial_blocks.hpp"
#include "scan/read_session.hpp"

namespace arc::detail {

/// Witnesses a whole read, and holds the annex against the data that went through the gate.
class AnnexCheck {
 public:
  /// It must outlive the gate's work.
  AnnexCheck(ReadSession& session, Gate& data);

  /// Whether all of the annex came, follows the rules, and is that of this data.
  bool annex_is_sound() const;
  bool has_closing_signature() const { return !parser_.signature().empty(); }
  /// Throws `Code::damaged` unless the closing signature holds. It needs a session with signers.
  Signature require_closing_signature() const;

 private:
  void add(const OpenedFrame& frame);

  ReadSession& session_;
  const Gate& data_;
  TagDigest tags_;
  TagDigest listed_tags_;
  Prefix last_data_;
  AnnexParser parser_{
      {.tags = [this](std::uint64_t chunk, Bytes tags) { listed_tags_.add(chunk, tags); }}};
  std::optional<Gate> annex_;
  std::optional<SerialBlocks> blocks_;
  bool broken_ = false;
};

}  // namespace arc::detail
