#include "scan/frame_scan.hpp"

#include <utility>

#include "scan/group.hpp"

namespace arc::detail {
namespace {

std::optional<Mender> mender_for(const ReadSession& session, const ScanOptions& options) {
  if (!options.tolerant && !session.parameters().has_parity()) return std::nullopt;
  return Mender(session.parameters(), session.volumes(), options.other_copy);
}

// The small frames of small chunks would make jobs that cost more to hand out than to do.
std::size_t frames_to_take(const Parameters& p, const Volumes& volumes) {
  const bool are_shrunk = p.has_parity() && p.frame_size >= 4 * KiB;
  return std::max(frames_per_batch(p, p.has_parity() && !volumes.seekable()),
                  are_shrunk ? 256 * KiB / p.frame_size : 0);
}

std::optional<std::uint64_t> chunk_at_start_of(const Scope& scope) {
  const bool is_one_file = scope.region.last_part && scope.only_chunk;
  if (scope.region.begin.offset != 0 || (scope.from != Place{} && !is_one_file))
    return std::nullopt;
  return scope.from.chunk;
}

}  // namespace

std::uint64_t longest_healed_run(const Parameters& p) {
  return (2 * std::uint64_t{p.group_parity} + 2) * p.stride() + 4 * p.header_size;
}

FrameScan::FrameScan(ReadSession& session, const Scope& scope, const ScanOptions& options,
                     unsigned threads, ScanListener& listener)
    : session_(session),
      parameters_(session.parameters()),
      scope_(scope),
      options_(options),
      threads_(threads),
      listener_(listener),
      mender_(mender_for(session, options)),
      scanner_(session.volumes(), parameters_, scope.region, mender_ ? &*mender_ : nullptr,
               frames_to_take(parameters_, session.volumes())),
      checker_(
          parameters_, options.depth, session.key(), mender_ ? &*mender_ : nullptr,
          parameters_.has_parity() && !options.recompute_parity && !listener.needs_stored_bytes()),
      columns_(parameters_, session.volumes(), checker_,
               [this](Record record) { selector_.add(std::move(record)); }),
      selector_(parameters_, session.volumes(), scope.region.begin, scope.from, mender_.has_value(),
                [this](Arrival arrival) {
                  if (!second_copy_) return gather(std::move(arrival));
                  second_copy_->fill_in_before(std::move(arrival),
                                               [this](Arrival next) { gather(std::move(next)); });
                }),
      layout_check_(parameters_, session.volumes(), chunk_at_start_of(scope), *this),
      batches_(slot_count(threads)),
      next_data_(scope.from) {
  if (options.other_copy) second_copy_.emplace(*options.other_copy, session.volumes(), parameters_);
}

void FrameScan::run(bool with_progress) {
  with_progress_ = with_progress;
  run_pipeline(*this, threads_);
}

bool FrameScan::take(std::size_t slot) {
  return !finished_ && scanner_.next(batches_[slot]);
}

void FrameScan::work(std::size_t slot) {
  checker_.check(batches_[slot]);
}

void FrameScan::commit(std::size_t slot) {
  for (Record& record : batches_[slot].records) {
    if (finished_) break;
    if (record.kind == Record::Kind::header) judge_header(record);
    stored_bytes_ += record.size;
    const bool ends =
        record.kind == Record::Kind::last_part_end || record.kind == Record::Kind::stop;
    columns_.add(std::move(record));
    if (ends) finished_ = true;
  }
  batches_[slot].records.clear();
  if (!finished_ && has_lost_too_much() && listener_.is_impatient()) {
    Record end;
    end.kind = Record::Kind::last_part_end;
    end.at = selector_.tail().at;
    selector_.add(std::move(end));
    finished_ = true;
  }
  if (with_progress_) {
    session_.report_progress(stored_bytes_,
                             scope_.only_chunk ? std::nullopt : session_.volumes().size());
  }
}

void FrameScan::cancel() noexcept {
  scanner_.cancel();
}

void FrameScan::judge_header(Record& header) {
  if (same_bytes(header.bytes, session_.copy().bytes)) return;
  if (session_.is_other_generation(header.bytes)) {
    mixed_generations_ = true;
    session_.warn_of_mixed_generations();
  } else {
    header.clues.forged = true;
    header.reject();
  }
}

bool FrameScan::has_lost_too_much() const {
  const Stretch& tail = selector_.tail();
  return tail.solid_end - tail.at.offset > longest_healed_run(parameters_) + MiB;
}

void FrameScan::gather(Arrival arrival) {
  const Parameters& p = parameters_;
  Record& record = arrival.record;
  if (record.kind == Record::Kind::stop) return stop();
  const bool is_frame = record.kind == Record::Kind::frame;
  if (is_frame && arrival.stored_here && record.at.offset == stored_offset(record.prefix, p)) {
    check_file_name(record.at.part, record.prefix, starts_again(record.prefix));
  }
  if (const Stretch& all = arrival.before;
      !is_frame && all.at.offset == 0 && all.stray && !second_copy_) {
    check_file_name(all.at.part, *all.stray, false);
  }
  if (!group_.empty()) {
    const Prefix& open = group_.back().record.prefix;
    if (!is_frame || record.prefix.chunk != open.chunk ||
        group_start(record.prefix.frame, p) != group_start(open.frame, p)) {
      close_group();
    }
  }
  if (!is_frame || !p.has_parity()) {
    layout_check_.add(arrival);
    if (is_frame) release(record);
    return;
  }
  // What follows a gap waits for the group's parity. The rest goes on at once.
  if (record.is_data() && place_of(record.prefix, p) == next_data_) release(record);
  const bool ends_group = record.prefix.parity == p.group_parity - 1;
  record.opened.reset();
  group_.push_back(std::move(arrival));
  if (ends_group) close_group();
}

// Whether a chunk begins here though a file of its own name has gone by, which repair would blame.
bool FrameScan::starts_again(const Prefix& held) const {
  return options_.needs_true_names && held.frame == 0 && !held.parity &&
         session_.volumes().part_named_for(held.chunk);
}

// Going on gives up the chunk that is due, which may well lie under another name.
void FrameScan::check_file_name(std::size_t file, const Prefix& held, bool even_if_earlier) const {
  const Volumes& volumes = session_.volumes();
  const Part& part = volumes.parts()[file];
  if (!volumes.is_chunk_set() || held.chunk == part.chunk) return;
  if (held.chunk < part.chunk && !even_if_earlier) return;
  const Error error(Code::truncated,
                    part.name + " holds chunk " + std::to_string(held.chunk) + ", so chunk " +
                        std::to_string(part.chunk.value_or(0)) + " is missing or has another name",
                    "mend the names, or give the files themselves, which are taken in any order: " +
                        volumes.name() + ".*");
  if (!options_.tolerant || options_.needs_true_names) throw Error(error);
  if (held.frame == 0 && !held.parity) session_.warn(error.what() + ("; " + error.hint()));
}

void FrameScan::close_group() {
  const Parameters& p = parameters_;
  const Prefix& any = group_.front().record.prefix;
  if (data_place(any.chunk, group_start(any.frame, p), p) >= scope_.from) {
    complete_group(group_, p, checker_, session_.volumes(), options_.recompute_parity);
  }
  for (const Arrival& arrival : group_) layout_check_.add(arrival);
  for (Arrival& arrival : group_) {
    Record& frame = arrival.record;
    if (frame.is_data() && place_of(frame.prefix, p) >= next_data_) release(frame);
  }
  group_.clear();
}

void FrameScan::stop() {
  for (const Arrival& arrival : group_) {
    if (place_of(arrival.record.prefix, parameters_) < next_data_) layout_check_.add(arrival);
  }
  group_.clear();
  finished_ = true;
}

void FrameScan::release(Record& frame) {
  const Prefix& prefix = frame.prefix;
  next_data_ = prefix.ends_chunk() ? Place{std::uint64_t{prefix.chunk} + 1, 0}
                                   : data_place(prefix.chunk, prefix.frame + 1, parameters_);
  if (std::exchange(admitted_chunk_, prefix.chunk) != prefix.chunk &&
      !session_.ledger().admit(prefix, parameters_)) {
    Finding clash;
    clash.damage = {Damage::Kind::broken_link,
                    session_.volumes().parts()[frame.at.part].name,
                    {frame.at.offset, 0},
                    prefix.chunk};
    clash.in_annex = prefix.annex;
    clash.damage.description = cause_of(clash);
    on_finding(clash);
  }
  if (scope_.only_chunk.value_or(prefix.chunk) == prefix.chunk) {
    if (checker_.authenticates() && !frame.opened) open_again(frame);
    listener_.on_data(frame);
  }
  frame.opened.reset();
}

// A frame that has to wait lets go of its plaintext, or healing would need twice the memory.
void FrameScan::open_again(Record& frame) {
  frame.opened = checker_.open_again(frame, session_.volumes(), keys_to_open_again_);
  if (frame.opened) return;
  throw Error(Code::io,
              session_.volumes().parts()[frame.at.part].name +
                  " gave other bytes when it was read again (stored offset " +
                  std::to_string(frame.at.offset) + ")",
              "something is writing to it, or its disk is failing; copy it, and read the copy");
}

bool FrameScan::is_heard(std::uint64_t chunk, std::uint64_t count) const {
  if (!scope_.only_chunk) return true;
  return chunk <= *scope_.only_chunk && *scope_.only_chunk < end_of({chunk, count});
}

void FrameScan::on_piece(const Piece& piece) {
  // The findings that belong to the pieces before this one still follow.
  if (scope_.only_chunk && piece.chunk > *scope_.only_chunk) finished_ = true;
  if (is_heard(piece.chunk, piece.chunk_count)) listener_.on_piece(piece);
}

void FrameScan::on_finding(const Finding& finding) {
  const Damage& damage = finding.damage;
  const bool to_the_end = damage.plaintext && damage.plaintext->length == Range::to_end;
  if (is_heard(damage.chunk, to_the_end ? Range::to_end : finding.chunk_count)) {
    listener_.on_finding(finding);
  }
}

}  // namespace arc::detail
