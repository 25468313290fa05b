#pragma once

#include <deque>
#include <functional>
#include <mutex>

#include "crypto/guarded.hpp"
#include "crypto/hmac.hpp"
#include "keys/secret_text.hpp"

namespace arc::detail {

/// What a key has lately worked out, so that one slot costs one stretching, one prompt or one touch
/// however often it is opened. It is guarded as the key is, and goes with it.
class KeyMemory {
 public:
  /// An empty answer is remembered too, and an exception is not.
  SecretBytes answer(Bytes question, const std::function<SecretBytes()>& work_out);

 private:
  struct Entry {
    Digest question;
    std::optional<GuardedBytes> answer;
  };

  std::optional<SecretBytes> recall(const Digest& question);

  std::mutex mutex_;
  std::deque<Entry> entries_;  ///< the latest used last
};

}  // namespace arc::detail
