#pragma once

#include <atomic>

#include "arc/context.hpp"
#include "arc/error.hpp"
#include "base/access.hpp"
#include "frame/gate.hpp"
#include "keys/slots.hpp"
#include "sign/authorship.hpp"
#include "volume/archive_storage.hpp"

namespace arc::detail {

/// An archive being read, with a key or without one.
class ReadSession {
 public:
  /// Settles its identity, and with signers checks who began it, or throws.
  ReadSession(Archive archive, const Keys* keys, Context context);

  ArchiveStorage& storage() const { return Access::storage(archive_); }
  Volumes& volumes() const { return storage().volumes(); }
  /// Authentic if there is a key.
  const HeaderCopy& copy() const { return identity_.copy; }
  const Parameters& parameters() const { return identity_.copy.header.parameters; }
  const FileKey* key() const { return identity_.key ? &*identity_.key : nullptr; }
  std::optional<unsigned> opened_slot() const { return identity_.opened_slot; }
  const Context& context() const { return context_; }
  AttemptLedger& ledger() { return ledger_; }
  /// Needs a key.
  Unlocked unlocked() { return {parameters(), *key(), ledger_, signed_frames_.get()}; }
  /// From now on, no gate lets any other frame through.
  void hold_to(std::unique_ptr<const SignedFrames> frames) { signed_frames_ = std::move(frames); }

  /// As far as it is known before the contents are read.
  std::optional<Signature> signature() const;
  /// Null unless there are signers to check against.
  const Authorship* authorship() const { return authorship_ ? &*authorship_ : nullptr; }
  void report_signature(const std::optional<Signature>& signature);

  /// For reads that may not pass the start, and so would not find out for themselves.
  void warn_if_first_copy_is_damaged();
  /// The error for a set that has files past the last chunk, so that its end proves nothing.
  std::optional<Error> files_after(std::uint64_t last_chunk) const;
  bool has_mixed_generations() const { return warned_of_generations_; }
  /// Whether other header bytes, whose checksum has passed, are a true copy with other slots.
  bool is_other_generation(Bytes header) const;

  /// These are safe from several threads. Warnings stop once a person would no longer read them.
  void warn(const std::string& message);
  void warn_of_mixed_generations();
  void report_progress(std::uint64_t done, std::optional<std::uint64_t> total);
  std::size_t warnings() const;

 private:
  void warn_if_header_is_foreign();

  Archive archive_;
  Context context_;
  Identity identity_;
  std::optional<Authorship> authorship_;
  AttemptLedger ledger_;
  std::unique_ptr<const SignedFrames> signed_frames_;
  bool first_copy_is_sound_;

  mutable std::mutex callbacks_;
  std::size_t warnings_ = 0;
  std::atomic<bool> warned_of_generations_ = false;
};

}  // namespace arc::detail
