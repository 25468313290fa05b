#pragma once

#include "base/bytes.hpp"
#include "base/sizes.hpp"

namespace arc::detail {

inline void write_zeros(Sink& sink, std::uint64_t count) {
  const ByteVector zeros(at_most(count, 256 * KiB));
  for (; count != 0; count -= at_most(count, zeros.size())) {
    sink.write(Bytes(zeros).first(at_most(count, zeros.size())));
  }
}

}  // namespace arc::detail
