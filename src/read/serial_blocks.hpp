#pragma once

#include "frame/gate.hpp"

namespace arc::detail {

/// Decompresses a gate's blocks as they come, on the caller's thread.
class SerialBlocks final : private BodyListener {
 public:
  using OnMalformed = std::function<void(std::uint32_t chunk)>;

  SerialBlocks(Gate& gate, const Parameters& parameters, OnMalformed on_malformed)
      : gate_(gate), parameters_(parameters), on_malformed_(std::move(on_malformed)) {
    if (parameters.compressed()) codec_ = make_codec(parameters.compression, 0);
    gate.hand_blocks_to(*this);
  }

 private:
  bool wants(Range /*plaintext*/) const override { return true; }
  void on_malformed(std::uint32_t chunk) override { on_malformed_(chunk); }
  void on_block(Block block) override {
    if (!block.decompress(*codec_)) {
      on_malformed_(static_cast<std::uint32_t>(block.range().offset / parameters_.chunk_size));
    }
    gate_.pass(block);
  }

  Gate& gate_;
  const Parameters& parameters_;
  OnMalformed on_malformed_;
  std::unique_ptr<Codec> codec_;
};

}  // namespace arc::detail
