#pragma once

#include <functional>
#include <optional>

#include "arc/files.hpp"
#include "arguments.hpp"
#include "paths.hpp"

namespace arc::cli {

/// Where decrypt, raw and `extract -O` write: what -o names, or else standard output.
class PlaintextOutput final : public Sink {
 public:
  PlaintextOutput(const Arguments& arguments, const Names& archive);
  PlaintextOutput(const PlaintextOutput&) = delete;
  PlaintextOutput& operator=(const PlaintextOutput&) = delete;
  /// Takes back from a redirected file what no signature came to vouch for.
  ~PlaintextOutput() override;

  void write(Bytes bytes) override;
  /// Call it only once the signature, if one is checked, has held.
  void commit();

 private:
  class Retraction;

  void prepare_to_take_back(const std::string& name);
  void refuse_unless_text(Bytes bytes);

  std::unique_ptr<Retraction> retraction_;  ///< it outlives the writing
  std::optional<OutputFile> file_;
  bool only_text_;
  std::uint8_t last_byte_ = 0;
};

/// Runs the command on what `produce` writes. Its input ends only if that returns, and otherwise it
/// is killed. If it stops reading early, so does `produce`, unless it must `read_all`.
void feed_consumer(const std::vector<std::string>& command, bool read_all,
                   const std::function<void(Sink&)>& produce);

}  // namespace arc::cli
