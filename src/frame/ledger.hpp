#pragma once

#include <map>
#include <mutex>

#include "format/prefix.hpp"

namespace arc::detail {

/// Remembers which attempt each chunk that was read came from, so that attempts cannot be spliced,
/// in whatever order the chunks are read. Safe to share among threads.
class AttemptLedger {
 public:
  /// False if this frame's chunk clashes with what was read before, and then ever after.
  bool admit(const Prefix& prefix, const Parameters& parameters);
  std::optional<Nonce> nonce_of(std::uint32_t chunk) const;

 private:
  struct Attempt {
    Nonce nonce;
    Nonce link;
    bool in_annex;
    bool clashed = false;
  };

  mutable std::mutex mutex_;
  std::map<std::uint32_t, Attempt> attempts_;
  std::uint32_t highest_data_chunk_ = 0;
  std::uint32_t ending_chunk_ = UINT32_MAX;
};

}  // namespace arc::detail
