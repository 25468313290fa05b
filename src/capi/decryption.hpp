#pragma once

#include "arc/reader.hpp"
#include "capi/options.hpp"
#include "capi/place.hpp"

namespace arc::capi {

/// An archive that is open for reading. A reader's tasks share it.
class Decryption {
 public:
  Decryption(const arc_storage* storage, Desk& desk) : place_(storage, Place::Use::reading, desk) {}

  void open(const arc_options& options, const Context& context);
  bool can_seek() const { return seekable_.has_value(); }
  /// It is in files of this machine, so that a small read needs no callback and cannot stall.
  bool is_local() const { return is_local_; }

  /// Delivers all from `offset` on. Unless it can seek, that is 0, and it can be done once.
  void deliver_rest(std::uint64_t offset, Sink& sink);
  /// Reads no more than it must.
  void deliver(Range range, Sink& sink) const;
  std::uint64_t size() const { return seekable_.value().size(); }

 private:
  Place place_;
  std::optional<SeekableReader> seekable_;
  std::optional<Reader> in_order_;
  bool is_local_ = false;
};

}  // namespace arc::capi
