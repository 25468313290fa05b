#pragma once

#include <memory>

#include "base/bytes.hpp"

namespace arc::detail {

/// SHA-256 of public bytes that come in pieces. A copy goes on from the same point.
class RunningDigest {
 public:
  RunningDigest();
  RunningDigest(const RunningDigest& other);
  RunningDigest& operator=(const RunningDigest& other);
  ~RunningDigest();

  void add(Bytes bytes);
  /// Of all that was added so far.
  ByteArray<32> value() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace arc::detail
