#pragma once

#include <deque>
#include <set>

#include "arc/error.hpp"
#include "keys/slots.hpp"

namespace arc::detail {

/// An archive has a version of its header for each unfinished rekey. Far more are an attack.
inline constexpr std::size_t most_header_versions = 16;

/// Tries the user's keys on one header copy after another, within one budget. No slot is tried
/// twice.
class Unlocker {
 public:
  Unlocker(Keys keys, std::uint64_t budget);

  /// The file key, if this copy is authentic and a slot of it, or of an earlier copy, has opened.
  std::optional<FileKey> unlock(const Header& header);
  /// The slot that opened last, even if its header was not authentic.
  std::optional<unsigned> opened_slot() const { return opened_slot_; }
  /// Why no copy has served. `name` is the archive's.
  Error failure(const std::string& name) const;

 private:
  /// What using a key asks of the user.
  enum class Asks { nothing, passphrase, token };

  static Asks asked_by(const Key& key);
  std::optional<FileKey> try_passphrases(const Header& header, const std::vector<Slot>& slots);
  std::optional<FileKey> try_slots(const Header& header, const std::vector<Slot>& slots, Asks asks);
  std::optional<FileKey> try_key(const Slot& slot, const Key& key, const ArchiveId& id);
  bool has_passphrase() const;

  Keys keys_;
  std::uint64_t budget_;
  std::uint64_t spent_ = 0;
  std::vector<Header> versions_;
  std::set<std::string> seen_;  ///< the slots' lines
  std::set<std::string> kinds_;
  std::deque<FileKey> candidates_;
  std::optional<unsigned> opened_slot_;
  std::optional<Error> too_costly_;
  std::size_t age_slots_ = 0;  ///< that a key may fit
  Keys unusable_;              ///< with age, which is missing, too old or was given no passphrase
  std::optional<Error> age_trouble_;
};

}  // namespace arc::detail
