#include "keys/key_memory.hpp"

#include "format/age_file.hpp"

namespace arc::detail {

SecretBytes KeyMemory::answer(Bytes question, const std::function<SecretBytes()>& work_out) {
  const Digest digest = sha256(question);
  if (auto known = recall(digest)) return std::move(*known);
  SecretBytes answer = work_out();
  const std::lock_guard lock(mutex_);
  if (entries_.size() > most_age_slots) entries_.pop_front();
  entries_.push_back({digest, std::nullopt});
  if (!answer.empty()) entries_.back().answer.emplace(Bytes(answer));
  return answer;
}

std::optional<SecretBytes> KeyMemory::recall(const Digest& question) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(entries_.begin(), entries_.end(),
                                  [&](const Entry& entry) { return entry.question == question; });
  if (found == entries_.end()) return std::nullopt;
  std::rotate(found, found + 1, entries_.end());
  const std::optional<GuardedBytes>& answer = entries_.back().answer;
  return answer ? secret_bytes(answer->bytes()) : SecretBytes();
}

}  // namespace arc::detail
