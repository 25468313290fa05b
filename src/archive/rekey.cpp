#include "arc/rekey.hpp"

#include "archive/header_copies.hpp"
#include "archive/slot_changes.hpp"
#include "archive/slot_info.hpp"
#include "archive/updater.hpp"
#include "base/errors.hpp"
#include "keys/unlock.hpp"
#include "scan/reading.hpp"
#include "scan/window.hpp"

namespace arc {
namespace detail {
namespace {

/// Every header copy of an archive, read afresh under the lock.
class CopyCensus {
 public:
  explicit CopyCensus(const Stored& stored) {
    for (const Location at : locate_header_copies(stored.volumes(), stored.parameters())) {
      ByteVector bytes(stored.parameters().header_size);
      std::vector<Range> unreadable;
      read_around_faults(*stored.volumes().open(at.part), at.offset, bytes, unreadable);
      copies_.push_back({at, version_of(bytes, stored.copy().header)});
    }
    // One that was given apart, or mended, may be all there is.
    if (stored.header_source() != nullptr || versions_.empty()) {
      version_of(stored.copy().bytes, stored.copy().header);
    }
  }

  std::optional<FileKey> unlock(Unlocker& unlocker) const {
    for (const Header& version : versions_) {
      if (auto key = unlocker.unlock(version)) return key;
    }
    return std::nullopt;
  }

  /// Counts the copies that the key does not vouch for as damaged, and returns the other versions,
  /// newest first.
  std::vector<Header> authenticate(const FileKey& key) {
    std::vector<Header> authentic;
    for (std::size_t version = versions_.size(); version-- > 0;) {
      if (header_is_authentic(versions_[version], key)) {
        authentic.push_back(versions_[version]);
        continue;
      }
      for (Copy& copy : copies_) {
        if (copy.version == version) copy.version.reset();
      }
    }
    std::stable_sort(authentic.begin(), authentic.end(),
                     [](const Header& a, const Header& b) { return a.generation > b.generation; });
    return authentic;
  }

  /// The copies that are not `header`, in a safe order for writing it: first those that are damaged
  /// anyway, then from the last to the first. One end of the archive then always has an intact
  /// copy.
  std::vector<Location> differing_from(const Header& header) const {
    std::vector<Location> places;
    for (const bool intact : {false, true}) {
      for (auto copy = copies_.rbegin(); copy != copies_.rend(); ++copy) {
        const auto version = copy->version;
        if (version.has_value() == intact && (!version || versions_[*version] != header)) {
          places.push_back(copy->at);
        }
      }
    }
    return places;
  }

 private:
  struct Copy {
    Location at;
    std::optional<std::size_t> version;  ///< unless it is damaged
  };

  std::optional<std::size_t> version_of(Bytes bytes, const Header& model) {
    if (!header_checksum_matches(bytes)) return std::nullopt;
    try {
      const Header header = parse_header(bytes);
      if (header.parameters.id != model.parameters.id) return std::nullopt;
      const std::size_t index =
          std::find(versions_.begin(), versions_.end(), header) - versions_.begin();
      if (index == most_header_versions) return std::nullopt;
      if (index == versions_.size()) versions_.push_back(header);
      return index;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  std::vector<Copy> copies_;
  std::vector<Header> versions_;
};

}  // namespace
}  // namespace detail

RekeyReport rekey(const Archive& archive, const Keys& keys, const KeyChanges& changes,
                  const Context& context) {
  const detail::Stored& stored = archive.stored();
  const std::string& name = stored.volumes().name();
  detail::Updater updater(stored.volumes(), "write the new header to a file with -o");
  detail::CopyCensus census(stored);

  detail::Unlocker unlocker(keys, context.kdf_budget);
  auto file_key = census.unlock(unlocker);
  // An interrupted run may have left the old key in no intact copy.
  const bool needs_new_key = !file_key && !unlocker.opened_slot() && changes.replacement &&
                             changes.replacement->kind() != Key::Kind::recipient;
  if (needs_new_key) {
    detail::Unlocker with_new_key({*changes.replacement}, context.kdf_budget);
    file_key = census.unlock(with_new_key);
  }
  if (!file_key) throw unlocker.failure(name);

  const auto generations = census.authenticate(*file_key);
  const detail::Header& newest = generations.front();
  if (newest.parameters != stored.parameters()) {
    throw Error(Code::damaged, name + ": its first header copy has been tampered with",
                "nothing was changed; give an intact header with --header");
  }
  const bool unfinished = !census.differing_from(newest).empty();
  if (needs_new_key && newest.generation == 1) throw unlocker.failure(name);
  const detail::Header header = apply_key_changes(generations, unfinished || needs_new_key,
                                                  *file_key, keys, changes, context);
  if (needs_new_key && header != newest) throw unlocker.failure(name);
  if (needs_new_key && !unfinished) {
    detail::warn(context, "the old key does not open " + name + ", and the new one already does");
  }

  const detail::ByteVector bytes = encode_header(header);
  const auto places = census.differing_from(header);
  for (const detail::Location at : places) {
    updater.patch(at, bytes);
    updater.sync();
  }
  return {slot_info(header), header.generation, places.size()};
}

RekeyReport rekey_to(Sink& header, const Archive& archive, const Keys& keys,
                     const KeyChanges& changes, const Context& context) {
  const detail::Reading reading(archive, &keys, context);
  const detail::Header changed =
      apply_key_changes({reading.copy().header}, false, *reading.key(), keys, changes, context);
  header.write(encode_header(changed));
  return {slot_info(changed), changed.generation, 1};
}

}  // namespace arc
