#include <filesystem>
#include <fstream>

#include "arc/verify.hpp"
#include "base/access.hpp"
#include "format/layout.hpp"
#include "media.hpp"
#include "past.hpp"
#include "spare/spare_file.hpp"
#include "spare/spare_writer.hpp"
#include "volume/archive_storage.hpp"
#include "volume/spare_names.hpp"

namespace arc::fuzz {
namespace {

constexpr const char* spares_of_a = "a-arc-spare";

/// The spares of an intact medium, cut so finely that a few KiB have many stripes.
Medium spares_for(Script& script, const Shelf& shelf, const Medium& medium) {
  const Archive archive(shelf.put("b", medium));
  const ArchiveStorage& storage = Access::storage(archive);
  const Parameters& p = storage.parameters();
  std::vector<CoveredChunk> chunks;
  std::uint64_t longest = 0;
  for (const Unit& unit : units_of(medium.bytes(), p)) {
    if (!unit.prefix || unit.prefix->parity || !unit.prefix->ends_chunk()) continue;
    const Prefix& last = *unit.prefix;
    chunks.push_back({last.chunk, last.nonce, stored_chunk_size(last, p),
                      p.has_parity() ? middle_header_offset(last, p) : 0});
    longest = std::max(longest, chunks.back().length);
  }
  const auto files = static_cast<std::uint32_t>(medium.files.size());
  SpareOrder order = order_spares(p, chunks, files, 1);
  SparePlan& plan = order.plan;
  if (!plan.is_set()) longest = medium.bytes().size() / (2 + script.below(20));
  plan.block_size = 256 + 100 * script.below(16);
  plan.segment_size = divide_up(longest, plan.block_size) * plan.block_size;
  plan.groups = 1 + script.below(std::min(files, 2U));
  order.spares = plan.groups * (1 + script.below(3));
  order.description = "Prose.\n";
  Medium none({}, true);
  none.files.clear();
  std::map<std::uint32_t, std::string> names;
  const std::string stem = shelf.put("b-arc-spare", none);
  for (std::uint32_t i = 0; i < order.spares; ++i) names[i] = chunk_file_name(stem, i);
  write_spares(storage.volumes(), p, chunks, order, names, single_threaded());
  return shelf.get("b-arc-spare", true);
}

/// Changes a record's block or CRCs, and makes its own checksums right.
void forge_record(Script& script, ByteVector& spare) {
  const auto found = find_spare_text(Disk(spare));
  if (!found) return;
  const SparePlan& plan = found->text.order.plan;
  const auto segments = static_cast<std::size_t>(plan.segments(found->text.chunks));
  const SpareRecords records(plan, segments, found->bytes);
  if (spare.size() != records.file_size()) return;
  const std::uint64_t stripe = script.below(plan.stripes());
  const MutableBytes record = MutableBytes(spare).subspan(
      static_cast<std::size_t>(records.offset_of(stripe)), records.record_size());
  auto sums = records.sums_of_sound(stripe, record);
  if (!sums) return;
  if (script.flag()) record[script.below(plan.block_size)] ^= 1;
  if (script.flag()) (*sums)[script.below(segments)] ^= 1;
  copy_bytes(records.table_for(stripe, record.first(plan.block_size), *sums),
             &record[plan.block_size]);
}

/// Changes a byte of the first text, and makes its checksum right.
void forge_text(Script& script, ByteVector& spare) {
  const auto size = declared_text_size(spare);
  if (!size || *size > spare.size()) return;
  const MutableBytes text = MutableBytes(spare).first(*size);
  const auto digit = static_cast<std::uint8_t>('0' + script.below(10));
  const std::uint8_t byte = script.flag() ? digit : script.byte();
  text[script.below(*size)] = byte;
  set_header_checksum(text);
  const auto parsed = parse_spare_text(text);
  require(!parsed || same_bytes(encode_spare_text(*parsed), text), "a text has one spelling");
}

class SpareTrial {
 public:
  SpareTrial(Script& script, const Past& past, const Shelf& shelf, const Medium& own,
             const std::vector<Medium>& others, std::string& diary)
      : script_(script), past_(past), shelf_(shelf), own_(own), others_(others), diary_(diary) {}

  void run() {
    const bool is_promised = script_.below(3) == 0;
    const Decayed decayed = is_promised ? lose_what_is_promised() : decay(script_, past_);
    tally.faults += decayed.faults;
    diary_ += decayed.diary;
    Medium spares = own_;
    if (!is_promised) spoil(spares);
    Medium none = own_;
    none.files.clear();

    shelf_.put("a", decayed.medium);
    shelf_.put(spares_of_a, none);
    const bool was_whole = read({});
    shelf_.put(spares_of_a, spares);
    const bool is_whole = read({});
    require(is_whole || !was_whole, "spares harm no read");
    require(is_whole || !is_promised, "spares heal what they promise");
    const bool has_range = read(range_near(script_, past_.meant().plaintexts.back().size()));
    require(has_range || !is_promised, "spares heal a range");
    check_salvage();
    if (is_whole) ++tally.whole_reads;

    std::optional<Report> verdict;
    std::optional<Report> mended;
    is_refused([&] { verdict = verify(open(), {}, {}, single_threaded()); }, &diary_);
    // It may also refuse to write over a file that is in the way.
    failure_of([&] { mended = repair(open(), {}, single_threaded()); });
    const bool is_whole_after = read({});
    require(is_whole_after || !is_whole || decayed.forged || decayed.misplaced,
            "repair makes nothing less readable");
    if (mended && !mended->failure) {
      require(!verify(open(), {}, {}, single_threaded()).failure, "what is repaired verifies");
    }
    if (!is_promised) return;
    require(verdict && std::ranges::all_of(verdict->damage, &Damage::repairable),
            "verify knows that spares mend it");
    require(mended && !mended->failure && shelf_.get("a", past_.split) == past_.pristine &&
                shelf_.get(spares_of_a, true) == own_,
            "repair restores every byte");
    ++tally.perfect_repairs;
  }

 private:
  Archive open() const { return Archive(shelf_.path("a"), {.search_everywhere = true}); }

  /// As many files as each group has spares, or a stretch as long as they heal. A header copy and a
  /// frame are left, which say whose the files are.
  Decayed lose_what_is_promised() {
    const SpareOrder order = find_spare_text(Disk(own_.files.at(0))).value().text.order;
    const std::size_t rows = order.spares / order.plan.groups;
    Decayed decayed{past_.pristine, 1};
    auto& files = decayed.medium.files;
    for (std::size_t i = 0; order.plan.is_set() && i < rows && files.size() > 1; ++i) {
      const std::size_t lost = script_.below(order.plan.files);
      files.erase(lost);
      decayed.diary += "file " + std::to_string(lost) + " is lost\n";
    }
    if (order.plan.is_set()) return decayed;
    ByteVector& file = files.at(0);
    const std::size_t kept = past_.units[0].bytes.size() + past_.units[1].bytes.size();
    const std::size_t at = kept + script_.below(std::min<std::size_t>(file.size() - kept, 65536));
    const std::size_t size =
        at_most(rows * order.plan.segment_size - order.plan.block_size, file.size() - at);
    const bool is_removed = at + size == file.size() && script_.flag();
    splice(file, at, size, ByteVector(is_removed ? 0 : size, 0x55));
    decayed.diary += std::to_string(size) + " bytes are lost at " + std::to_string(at) + "\n";
    return decayed;
  }

  void spoil(Medium& spares) {
    for (std::uint32_t left = script_.below(4); left != 0; --left, ++tally.faults) {
      const std::size_t number = script_.below(own_.files.size());
      ByteVector& spare = spares.files[number];
      const std::size_t at = script_.below(std::min<std::size_t>(spare.size() + 1, 65536));
      const Medium& other = others_.empty() ? own_ : others_[script_.below(others_.size())];
      const std::uint32_t fault = script_.below(7);
      diary_ += "fault " + std::to_string(fault) + " in spare " + std::to_string(number) + "\n";
      if (fault == 0) splice(spare, at, 300, ByteVector(300, script_.byte()));
      if (fault == 1) spare.resize(at);
      if (fault == 2) forge_record(script_, spare);
      if (fault == 3) forge_text(script_, spare);
      if (fault == 4) spare = other.files.at(number % other.files.size());
      if (fault == 5) spares = other;
      if (fault == 6) spares.files.erase(number);
    }
  }

  const Written* written_as(const Archive& archive) const {
    return past_.find(Access::storage(archive).parameters().id);
  }

  bool read(Range range) {
    std::optional<Archive> archive;
    if (is_refused([&] { archive = open(); }, &diary_)) return false;
    const Outcome outcome = read_range(*archive, past_.keys, range);
    diary_ += outcome.refusal;
    const auto fits = [&](const ByteVector& text) {
      const Bytes rest = Bytes(text).subspan(at_most(range.offset, text.size()));
      const Bytes right = rest.first(at_most(range.length, rest.size()));
      return outcome.succeeded ? same_bytes(right, outcome.released)
                               : text_of(right).starts_with(text_of(outcome.released));
    };
    const Written* written = written_as(*archive);
    require((outcome.released.empty() && !outcome.succeeded) ||
                (written != nullptr && std::ranges::any_of(written->plaintexts, fits)),
            "no byte is wrong, and success is complete");
    if (outcome.succeeded && range == Range{} && written == &past_.meant()) {
      require(outcome.released == written->plaintexts.back() || !has_newest_end(),
              "stale spares bring back no old data");
    }
    return outcome.succeeded;
  }

  /// Whether the first frame of the last chunk is in its place, which shows older spares to be
  /// stale.
  bool has_newest_end() const {
    const auto last = std::ranges::find_if(past_.units, [&](const Unit& unit) {
      return unit.prefix && unit.file == past_.units.back().file;
    });
    const Medium medium = shelf_.get("a", past_.split);
    const std::size_t file = past_.split ? last->file : 0;
    const std::size_t at = text_of(past_.pristine.files.at(file)).find(text_of(last->bytes));
    return past_.split && medium.files.contains(file) && file != 0 &&
           text_of(medium.files.at(file)).find(text_of(last->bytes)) == at;
  }

  void check_salvage() const {
    ByteVector got;
    VectorSink sink(got);
    const Written* written = nullptr;
    is_refused([&] {
      const Archive archive = open();
      written = written_as(archive);
      salvage(archive, past_.keys, sink, {}, single_threaded());
    });
    for (std::size_t at = 0; at < got.size(); ++at) {
      require(got[at] == 0 || (written != nullptr && written->has_byte(at, got[at])),
              "no byte of a salvage is wrong");
    }
  }

  Script& script_;
  const Past& past_;
  const Shelf& shelf_;
  const Medium& own_;
  const std::vector<Medium>& others_;
  std::string& diary_;
};

}  // namespace

void fuzz_spares(Script& script) {
  const Shelf shelf;
  const Past past(script, shelf);
  const Medium own = spares_for(script, shelf, past.pristine);
  std::vector<Medium> others;  // foreign, stale, and from before a rekey
  for (const Medium& earlier : past.earlier) others.push_back(spares_for(script, shelf, earlier));
  for (std::size_t trials = 0; trials == 0 || (trials < 12 && !script.ended()); ++trials) {
    std::string diary = past.diary;
    try {
      SpareTrial(script, past, shelf, own, others, diary).run();
    } catch (const std::exception& error) {
      throw std::logic_error(error.what() + ("\n" + diary));
    }
    ++tally.trials;
  }
}

}  // namespace arc::fuzz
