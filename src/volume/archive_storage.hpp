#pragma once

#include "arc/archive.hpp"
#include "volume/own_header.hpp"
#include "volume/volumes.hpp"

namespace arc::detail {

/// What `Archive` holds: the storage, and the header copy that says which archive it is.
class ArchiveStorage {
 public:
  ArchiveStorage(std::unique_ptr<Volumes> volumes, const OpenOptions& options);

  Volumes& volumes() const { return *volumes_; }
  const HeaderCopy& copy() const { return copy_; }
  const Parameters& parameters() const { return copy_.header.parameters; }
  /// Where the header came from, if it was given apart from the archive.
  Volumes* header_source() const { return header_source_.get(); }
  const std::optional<Fingerprint>& expected() const { return expected_; }
  const std::optional<std::string>& signers() const { return signers_; }

 private:
  void leave_out_lookalikes();
  void order_parts();
  void refuse_ambiguous_name() const;

  std::unique_ptr<Volumes> volumes_;
  std::unique_ptr<Volumes> header_source_;
  std::optional<Fingerprint> expected_;
  std::optional<std::string> signers_;
  HeaderCopy copy_;
};

}  // namespace arc::detail
