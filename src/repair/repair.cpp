#include <map>
#include <set>

#include "arc/files.hpp"
#include "arc/verify.hpp"
#include "base/access.hpp"
#include "base/options.hpp"
#include "base/zeros.hpp"
#include "repair/damage_collector.hpp"
#include "repair/header_history.hpp"
#include "repair/updater.hpp"
#include "volume/first_frame.hpp"
#include "volume/output_guard.hpp"

namespace arc {
namespace detail {
namespace {

/// Gives each piece its right bytes, where they are known, and has a subclass store it.
class Repair : public DamageCollector {
 public:
  explicit Repair(ReadSession& session) : DamageCollector(session), session_(session) {}

  /// Whether this finding's right bytes were stored. It may add the reason why not.
  bool was_mended(Finding& finding) {
    Damage& damage = finding.damage;
    if (!damage.repairable) return false;
    const bool needs_header =
        damage.kind == Damage::Kind::header || damage.kind == Damage::Kind::cut;
    if (needs_header && chunks_without_header_.contains(damage.chunk)) {
      damage.description +=
          given_header_is_outdated_
              ? ", and was rekeyed since the header given was saved"
              : ", and the intact header copies differ: finish with " + option::rekey;
      return false;
    }
    if (can_store(finding)) return true;
    damage.description += ", and only " + option::repair_output + " can mend that";
    return false;
  }

  void on_piece(const Piece& piece) final {
    Bytes right = piece.record.bytes;
    if (piece.kind == Damage::Kind::header && piece.state == Piece::State::lost) {
      right = agreed_header();
      if (right.empty()) chunks_without_header_.insert(piece.chunk);
    }
    store(piece, right);
  }

  virtual void finish() = 0;
  bool given_header_is_outdated() const { return given_header_is_outdated_; }

 protected:
  /// `right` is empty if the piece is lost for good.
  virtual void store(const Piece& piece, Bytes right) = 0;
  virtual bool can_store(const Finding& finding) const = 0;
  Volumes& volumes() const { return session_.volumes(); }

 private:
  // Of copies that differ, the older may hold a slot that was removed, and only a key can tell
  // which is older. So all are compared before one is trusted.
  Bytes agreed_header() {
    if (agreed_header_) return *agreed_header_;
    ByteVector& agreed = agreed_header_.emplace();
    const Mender mender(session_.parameters(), volumes(), nullptr);
    RecordCursor cursor(volumes(), session_.parameters(), {}, &mender);
    while (const auto record = cursor.next()) {
      if (record->kind != Record::Kind::header) continue;
      if (agreed.empty()) append(agreed, record->bytes);
      if (!same_bytes(agreed, record->bytes)) return agreed = {};
    }
    if (!agreed.empty()) return agreed;
    given_header_is_outdated_ = session_.storage().header_source() != nullptr &&
                                remains_show_rekey(volumes(), session_.copy().header);
    if (!given_header_is_outdated_) agreed = session_.copy().bytes;
    return agreed;
  }

  ReadSession& session_;
  std::optional<ByteVector> agreed_header_;
  std::set<std::uint64_t> chunks_without_header_;
  bool given_header_is_outdated_ = false;
};

/// A file is the property of the archive that it starts as, whichever one is being repaired.
bool starts_as_another_archive(const Volumes& volumes, std::size_t part, const ArchiveId& id) {
  const auto header = header_at_start(volumes, part);
  if (header && names_archive(header->bytes, id)) return false;
  if (header && !known_format(text_of(header->bytes))) return true;
  const auto frame = first_frame_in(volumes, part, {0, near_distance});
  return frame ? frame->id != id : header.has_value();
}

/// Writes only over bytes that no reader could use, so stopping halfway loses nothing.
class RepairInPlace final : public Repair {
 public:
  explicit RepairInPlace(ReadSession& session)
      : Repair(session),
        id_(session.parameters().id),
        updater_(session.volumes(), "write a mended copy with " + option::repair_output,
                 Updater::Time::is_kept) {}

  void finish() override {
    for (const Location start : updater_.abandon_partial_sectors()) {
      unwritten_[volumes().parts()[start.part].name].push_back(
          {start.offset, Updater::sector_size});
    }
    updater_.sync();
  }

 private:
  void store(const Piece& piece, Bytes right) override {
    if (piece.state == Piece::State::intact || right.empty() || !piece.at) return;
    const auto [file, is_new] = is_anothers_.try_emplace(volumes().parts()[piece.at->part].name);
    if (is_new) file->second = starts_as_another_archive(volumes(), piece.at->part, id_);
    if (file->second) return;
    if (piece.at->offset <= updater_.size_of(piece.at->part)) updater_.patch(*piece.at, right);
  }

  bool can_store(const Finding& finding) const override {
    const auto sectors = unwritten_.find(finding.damage.file);
    if (sectors != unwritten_.end() && overlaps_any(sectors->second, finding.damage.stored)) {
      return false;
    }
    const auto file = is_anothers_.find(finding.damage.file);
    return finding.in_place && (file == is_anothers_.end() || !file->second);
  }

  ArchiveId id_;
  Updater updater_;
  std::map<std::string, bool> is_anothers_;  ///< for each file that has something to mend
  /// Unreadable sectors that also hold something lost. A later try may yet read them.
  std::map<std::string, std::vector<Range>> unwritten_;
};

class RepairToCopy final : public Repair {
 public:
  RepairToCopy(ReadSession& session, const std::string& name, bool overwrite)
      : Repair(session),
        output_(name, {.overwrite = overwrite, .may_pad = true}),
        padding_allowed_(session.volumes().size().value_or(0) + max_group_bytes) {}

  void finish() override { output_.commit(); }

 private:
  // What cannot be mended is kept as it is, for a later merge, or else gives way to zeros that put
  // the rest back in its place.
  void store(const Piece& piece, Bytes right) override {
    if (!right.empty()) return output_.write(right);
    std::uint64_t left = piece.size.value_or(0);
    if (!piece.at) {
      if (left > padding_allowed_) return;
      padding_allowed_ -= left;
      return write_zeros(output_, left);
    }
    Window window(volumes().open(piece.at->part), {piece.at->offset, left});
    ByteVector buffer(at_most(left, MiB));
    while (const std::size_t count = window.take(buffer)) {
      output_.write(Bytes(buffer).first(count));
      left -= count;
    }
    write_zeros(output_, left);
  }

  bool can_store(const Finding& /*finding*/) const override { return true; }
  bool needs_stored_bytes() const override { return true; }

  OutputFile output_;
  /// With no key, a few forged prefixes could claim that terabytes are lost.
  std::uint64_t padding_allowed_;
};

/// The newest among the intact copies at the ends of its files, whatever header was given apart.
std::optional<Header> newest_stored_header(const ArchiveStorage& storage) {
  std::optional<Header> newest;
  search_headers(storage.volumes(), Reach::near_ends, [&](const HeaderCopy& copy) {
    const bool is_newer = !newest || copy.header.generation > newest->generation;
    if (is_newer && copy.header.same_archive(storage.copy().header)) newest = copy.header;
    return false;
  });
  return newest;
}

/// A merge takes its header from the first copy.
void refuse_undoing_rekey(const ArchiveStorage& first, const ArchiveStorage& second,
                          const std::string& names) {
  const Header result = newest_stored_header(first).value_or(first.copy().header);
  const auto other = newest_stored_header(second);
  if (other ? other->generation > result.generation
            : remains_show_rekey(second.volumes(), result)) {
    throw Error(Code::usage, names + " have different keys: the second was rekeyed later",
                "name the newer copy first; the result takes its header from the first");
  }
  if (const auto number = other ? slot_removed_in(*other, result) : std::nullopt) {
    throw Error(
        Code::usage,
        names + " were rekeyed apart, and only the first has slot " + std::to_string(*number),
        "name the other copy first, or remove that slot with " + option::rekey +
            "; the result takes its header from the first");
  }
}

void check_output(const Archive& archive, const std::string& output) {
  const ArchiveStorage& storage = Access::storage(archive);
  refuse_output_over(storage.volumes(), output);
  if (storage.header_source() != nullptr) refuse_output_over(*storage.header_source(), output);
}

void check_other_copy(const Archive& archive, const RepairOptions& options) {
  if (!options.other_copy) return;
  const ArchiveStorage& first = Access::storage(archive);
  const ArchiveStorage& second = Access::storage(*options.other_copy);
  const std::string names = first.volumes().name() + " and " + second.volumes().name();
  if (!options.output || !second.volumes().seekable()) {
    throw Error(Code::usage, "merging two copies needs two files and an output",
                "use " + option::repair_output);
  }
  if (!first.copy().header.same_archive(second.copy().header)) {
    throw Error(Code::usage, names + " are not copies of one archive",
                "encrypting the same input twice makes two archives; repair them one at a time");
  }
  refuse_undoing_rekey(first, second, names);
}

}  // namespace
}  // namespace detail

Report repair(const Archive& archive, const RepairOptions& options, const Context& context) {
  detail::ReadSession session(archive, nullptr, context);
  if (!session.volumes().seekable()) {
    throw Error(Code::usage, "cannot repair from a pipe", "save the archive to a file first");
  }
  detail::check_other_copy(archive, options);
  // No header that is given apart makes a newer archive into damage.
  if (!options.chunk) detail::refuse_unknown_format(session.volumes());
  std::unique_ptr<detail::Repair> work;
  if (options.output) {
    detail::check_output(archive, *options.output);
    if (options.other_copy) detail::check_output(*options.other_copy, *options.output);
    work = std::make_unique<detail::RepairToCopy>(session, *options.output, options.overwrite);
  } else {
    work = std::make_unique<detail::RepairInPlace>(session);
  }
  detail::ScanOptions scan{.needs_true_names = true};
  if (options.other_copy) scan.other_copy = &detail::Access::storage(*options.other_copy).volumes();
  Report report = work->run(scan, options.chunk);
  work->finish();

  std::vector<detail::Finding> left;
  for (detail::Finding& finding : work->findings()) {
    finding.damage.repairable = work->was_mended(finding);
    if (!finding.damage.repairable) left.push_back(finding);
    report.damage.push_back(finding.damage);
  }
  if (left.empty() && !options.output && !options.chunk) {
    judge_names(session.volumes(), report.chunks, left);
    if (!left.empty()) report.damage.push_back(left.front().damage);
  }
  if (!left.empty()) {
    const Error first = error_for(gravest(left), {});
    const std::string count =
        left.size() == 1 ? "1 fault" : std::to_string(left.size()) + " faults";
    report.failure = {first.code(), count + " could not be mended; " + first.what(),
                      std::string(work->given_header_is_outdated() ? detail::header_is_outdated()
                                                                   : detail::beyond_repair())};
  }
  return report;
}

}  // namespace arc
