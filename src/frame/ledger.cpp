#include "frame/ledger.hpp"

namespace arc::detail {

bool AttemptLedger::admit(const Prefix& prefix, const Parameters& parameters) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] =
      attempts_.try_emplace(prefix.chunk, Attempt{prefix.nonce, prefix.link, prefix.annex});
  Attempt& attempt = entry->second;
  attempt.clashed |= attempt.nonce != prefix.nonce || attempt.link != prefix.link;
  if (is_new && !parameters.planned) {
    const auto after = std::next(entry);
    if (after != attempts_.end() && after->first == prefix.chunk + 1) {
      // The data does not need its annex, whichever of them is read first.
      Attempt& blamed = after->second.in_annex && !prefix.annex ? after->second : attempt;
      blamed.clashed |= after->second.link != prefix.nonce;
    }
    if (entry != attempts_.begin() && std::prev(entry)->first == prefix.chunk - 1) {
      attempt.clashed |= std::prev(entry)->second.nonce != prefix.link;
    }
  }
  // Links join only neighbours, but data and an end before it are of two attempts at any distance.
  if (!prefix.annex) {
    attempt.clashed |= prefix.chunk > ending_chunk_ ||
                       (prefix.ends_content() && prefix.chunk < highest_data_chunk_);
    if (!attempt.clashed) highest_data_chunk_ = std::max(highest_data_chunk_, prefix.chunk);
    if (!attempt.clashed && prefix.ends_content()) ending_chunk_ = prefix.chunk;
  }
  const bool fits = !attempt.clashed;

  // Memory must not grow with the archive, so the chunk farthest from this one is forgotten.
  constexpr std::size_t most_remembered = 16384;
  if (attempts_.size() > most_remembered) {
    const std::uint32_t lowest = attempts_.begin()->first;
    const std::uint32_t highest = attempts_.rbegin()->first;
    attempts_.erase(prefix.chunk - lowest > highest - prefix.chunk ? lowest : highest);
  }
  return fits;
}

std::optional<Nonce> AttemptLedger::nonce_of(std::uint32_t chunk) const {
  const std::lock_guard lock(mutex_);
  const auto found = attempts_.find(chunk);
  if (found == attempts_.end()) return std::nullopt;
  return found->second.nonce;
}

}  // namespace arc::detail
