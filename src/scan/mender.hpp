#pragma once

#include "scan/record.hpp"

namespace arc::detail {

/// Mends one record by its own checksum: a flipped bit, or what a second copy still has.
class Mender {
 public:
  struct Shape {
    Record::Kind kind;
    std::size_t size;
  };

  /// `twin` is another copy of the archive, or null.
  Mender(const Parameters& parameters, const Volumes& volumes, const Volumes* twin)
      : parameters_(parameters), volumes_(volumes), twin_(twin) {}

  /// What a record that starts with these bytes could be, had one of their bits flipped.
  std::vector<Shape> shapes(Bytes start) const;
  /// Takes a record that failed its check. On success it is a sound frame or header.
  bool mend(Record& record) const;

 private:
  bool mend_from_twin(const Record& record) const;

  const Parameters& parameters_;
  const Volumes& volumes_;
  const Volumes* twin_;
};

/// Makes a record whose CRC has passed a frame, if its prefix allows.
bool accept_frame(Record& record, const Parameters& parameters);

}  // namespace arc::detail
