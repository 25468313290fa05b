#include "rekey/copy_census.hpp"

#include "crypto/crc64.hpp"
#include "rekey/header_copies.hpp"
#include "repair/header_history.hpp"
#include "volume/window.hpp"

namespace arc::detail {

CopyCensus::CopyCensus(const ArchiveStorage& storage) {
  for (const Location at : locate_header_copies(storage.volumes(), storage.parameters())) {
    ByteVector bytes(storage.parameters().header_size);
    std::vector<Range> unreadable;
    read_around_faults(*storage.volumes().open(at.part), at.offset, bytes, unreadable);
    copies_.push_back({at, crc64(bytes), version_of(bytes, storage.copy().header)});
  }
  // One that was given apart, or mended, may be all there is.
  if (storage.header_source() != nullptr || versions_.empty()) {
    version_of(storage.copy().bytes, storage.copy().header);
  }
}

std::optional<FileKey> CopyCensus::unlock(Unlocker& unlocker) const {
  for (const Header& version : versions_) {
    if (auto key = unlocker.unlock(version)) return key;
  }
  return std::nullopt;
}

std::vector<Header> CopyCensus::authenticate(const FileKey& key) {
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

bool CopyCensus::holds(const Copy& copy, const Header& header) const {
  return copy.version && versions_[*copy.version] == header;
}

bool CopyCensus::has_copy_of(const Header& header) const {
  return std::any_of(copies_.begin(), copies_.end(),
                     [&](const Copy& copy) { return holds(copy, header); });
}

bool CopyCensus::has_intact_copy() const {
  return std::ranges::any_of(copies_, [](const Copy& copy) { return copy.version.has_value(); });
}

std::optional<Header> CopyCensus::header_of_torn_rekey(const Volumes& volumes) const {
  if (versions_.size() != 1 || !has_intact_copy()) return std::nullopt;
  const Header& header = versions_.front();
  const auto is_torn = [&](const Copy& copy) {
    const ByteVector remains =
        read_up_to(*volumes.open(copy.at.part), copy.at.offset, header.parameters.header_size);
    return shows_other_slots(remains, header);
  };
  if (header.generation == 1 || std::ranges::none_of(differing_from(header), is_torn)) return {};
  return header;
}

std::vector<CopyCensus::Copy> CopyCensus::differing_from(const Header& header) const {
  std::vector<Copy> differing;
  for (const bool intact : {false, true}) {
    std::copy_if(copies_.rbegin(), copies_.rend(), std::back_inserter(differing),
                 [&](const Copy& copy) {
                   return copy.version.has_value() == intact && !holds(copy, header);
                 });
  }
  return differing;
}

std::optional<std::size_t> CopyCensus::version_of(Bytes bytes, const Header& model) {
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

}  // namespace arc::detail
