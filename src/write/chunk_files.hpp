#pragma once

#include <set>

#include "storage/storage.hpp"
#include "write/encoder.hpp"

namespace arc::detail {

/// What is stored under a name, with the files that only look like its chunks set apart.
struct ChunkSet : Listing {
  explicit ChunkSet(const std::string& name);

  std::set<std::uint32_t> lookalikes;  ///< never removed or replaced
};

/// Writes each chunk to a file of its own, which appears only when it is complete.
class ChunkFiles final : public ChunkSink {
 public:
  /// What `existing` holds from chunk `first` on, and under the name itself, is stale. It is
  /// removed once the first new chunk is safe, and not before.
  ChunkFiles(std::string name, std::uint64_t first, const ChunkSet& existing);

  void write(Bytes bytes) override;
  void end_chunk() override;

 private:
  std::string name_;
  std::uint64_t next_;
  std::vector<std::string> stale_;
  std::set<std::uint32_t> lookalikes_;
  std::unique_ptr<Upload> upload_;
};

/// Throws if writing `name` would replace the file that `input` reads.
void refuse_to_replace_input(const Source& input, const std::string& name);

}  // namespace arc::detail
