#include "read/extraction.hpp"

namespace arc::detail {

Extraction::Extraction(ReadSession& session, const Scope& scope, const Goal& goal, unsigned threads)
    : session_(session),
      parameters_(session.parameters()),
      goal_(goal),
      threads_(threads),
      scan_(session, scope, {Depth::plaintext, goal.salvage}, threads, *this),
      parser_(parameters_, *session.key(), *this),
      codecs_([this] { return make_codec(parameters_.compression, parameters_.level); }),
      delivery_(goal.range, goal.salvage),
      jobs_(slot_count(threads)),
      accepted_(goal.range.offset) {}

void Extraction::run(Sink& sink, std::uint64_t pause_after) {
  if (finished_) return;
  sink_ = &sink;
  pause_at_ = end_of({delivery_.position(), pause_after});
  paused_ = false;
  run_pipeline(*this, threads_);
  if (blocks_.empty() && (halted_ || scan_.finished())) conclude();
}

bool Extraction::is_satisfied() const {
  return delivery_.position() >=
         std::min(end_of(goal_.range), archive_size_.value_or(Range::to_end));
}

void Extraction::conclude() {
  finished_ = true;
  if (!failure_ && !is_satisfied()) failure_ = loss_error();
  if (!failure_ && !delivery_.holes().empty()) failure_ = loss_error();
  if (failure_) {
    std::optional<std::uint64_t> position;
    if (!is_satisfied()) position = delivery_.position();
    if (!delivery_.holes().empty()) position = delivery_.holes().front().offset;
    failure_ = Error(failure_->code(), failure_->what(), failure_->hint(), position);
  } else if (passed_loss_) {
    session_.warn(sentence_for(*passed_loss_) + "; that is outside the range asked for");
  }
}

bool Extraction::take(std::size_t slot) {
  if (paused_) return false;
  Job& job = jobs_[slot];
  job.block.reset();
  job.read_error = nullptr;
  {
    const std::lock_guard lock(blocks_mutex_);
    if (!blocks_.empty()) {
      job.block = std::move(blocks_.front());
      blocks_.pop_front();
      return true;
    }
  }
  if (halted_ || read_failed_) return false;
  try {
    return scan_.take(slot);
  } catch (...) {
    // It counts only if reading gets that far.
    job.read_error = std::current_exception();
    read_failed_ = true;
    return true;
  }
}

void Extraction::work(std::size_t slot) {
  Job& job = jobs_[slot];
  if (job.block && !job.block->compressed.empty()) {
    job.decompressed = codecs_.borrow()->decompress(
        job.block->compressed, job.plaintext.reserve(job.block->plaintext_size));
  } else if (!job.block && !job.read_error) {
    try {
      scan_.work(slot);
    } catch (...) {
      job.read_error = std::current_exception();
    }
  }
}

void Extraction::commit(std::size_t slot) {
  Job& job = jobs_[slot];
  if (job.block) {
    commit_block(job);
  } else if (!halted_) {
    if (job.read_error) std::rethrow_exception(job.read_error);
    scan_.commit(slot);
    if (halted_) scan_.stop();
  }
  if (delivery_.position() >= pause_at_) paused_ = true;
  if (on_progress) on_progress();
}

void Extraction::commit_block(Job& job) {
  const Block& block = *job.block;
  if (blocks_are_void_) return;
  if (block.compressed.empty()) {
    delivery_.put(*sink_, block.offset, {});
  } else if (job.decompressed) {
    delivery_.put(*sink_, block.offset, job.plaintext.bytes().first(block.plaintext_size));
  } else if (goal_.salvage) {
    fail(malformed_error(block.offset / parameters_.chunk_size));
    delivery_.put(*sink_, block.offset + block.plaintext_size, {});
  } else {
    // This comes before whatever the scan has met since.
    failure_ = malformed_error(block.offset / parameters_.chunk_size);
    blocks_are_void_ = true;
    halt();
  }
}

// Whether this plaintext goes on to delivery, which a gap before it allows only in a salvage.
bool Extraction::accept(Range plaintext) {
  if (halted_) return false;
  const std::uint64_t range_end = end_of(goal_.range);
  if (std::min(plaintext.offset, range_end) > accepted_) fail(loss_error());
  if (halted_ || end_of(plaintext) <= accepted_) return false;
  accepted_ = end_of(plaintext);
  if (loss_ && !passed_loss_) passed_loss_ = loss_;
  loss_.reset();
  if (accepted_ >= range_end && !goal_.whole_scope) halt();
  return true;
}

void Extraction::on_data(const Record& frame) {
  if (halted_) return;
  const Prefix& prefix = frame.prefix;
  if (parameters_.compressed()) return parser_.feed(prefix, frame.plaintext);
  const std::uint64_t end = prefix.chunk * parameters_.chunk_size + body_end(prefix, parameters_);
  const Range plaintext{end - prefix.length, prefix.length};
  if (accept(plaintext)) delivery_.put(*sink_, plaintext.offset, frame.plaintext);
  if (prefix.ends_archive()) on_archive_end(end);
}

bool Extraction::wants(Range plaintext) const {
  return plaintext.offset < end_of(goal_.range) && end_of(plaintext) > goal_.range.offset;
}

void Extraction::on_block(Block block) {
  if (!accept({block.offset, block.plaintext_size})) return;
  const std::lock_guard lock(blocks_mutex_);
  blocks_.push_back(std::move(block));
}

void Extraction::on_archive_end(std::uint64_t plaintext_size) {
  // A block of no bytes, for the hole that it may close.
  if (parameters_.compressed()) on_block({plaintext_size});
  if (failure_ && !goal_.salvage) return;
  archive_size_ = plaintext_size;
  if (!goal_.whole_scope) halt();
}

void Extraction::on_malformed(std::uint32_t chunk) {
  if (!halted_ && wants({chunk * parameters_.chunk_size, parameters_.chunk_size})) {
    fail(malformed_error(chunk));
  }
}

void Extraction::on_finding(const Finding& finding) {
  const Damage& damage = finding.damage;
  const bool is_extra = damage.kind == Damage::Kind::extra_bytes;
  // What parity would have healed had it overwritten frames. A repeated chunk is always more.
  const bool is_slight = damage.stored.length <= parameters_.group_parity * parameters_.stride();
  const bool is_harmless =
      damage.kind == Damage::Kind::parity ||
      (damage.repairable && (!finding.is_cut() || finding.inner_cut) && !is_extra) ||
      (is_extra && !finding.trailing && (goal_.salvage || is_slight));
  if (is_harmless) {
    const std::string outcome =
        damage.kind == Damage::Kind::data ? "it was healed" : "no data is lost";
    if (!failure_ || goal_.salvage) {
      session_.warn(sentence_for(finding) + "; " + outcome + "; run arc::repair()");
    }
  } else if (halted_) {
    return;
  } else if (goal_.whole_scope || damage.kind == Damage::Kind::broken_link) {
    if (goal_.salvage) session_.warn(sentence_for(finding));
    fail(error_for(finding, {}));
  } else if (damage.plaintext && damage.plaintext->offset <= accepted_ &&
             accepted_ < end_of(*damage.plaintext)) {
    if (!loss_) loss_ = finding;
  } else if (!finding.is_cut() && !passed_loss_) {
    passed_loss_ = finding;
  }
}

bool Extraction::is_impatient() const {
  return !goal_.salvage && (goal_.whole_scope || accepted_ > goal_.range.offset);
}

Error Extraction::malformed_error(std::uint64_t chunk) const {
  return {Code::damaged, session_.volumes().name() + ": " + describe_malformed(chunk),
          "whatever wrote it broke the format; arc::salvage() recovers the rest"};
}

Error Extraction::loss_error() const {
  if (loss_) return error_for(*loss_, {});
  return {Code::damaged,
          session_.volumes().name() + ": the data at plaintext offset " +
              std::to_string(accepted_) + " is damaged, or could not be found",
          "try arc::repair(); if that cannot mend it, arc::salvage() recovers the rest"};
}

void Extraction::fail(Error error) {
  // A salvage goes on, and reports a cut in preference to the damage before it.
  const bool outranks = goal_.salvage && failure_ && failure_->code() != Code::truncated &&
                        error.code() == Code::truncated;
  if (!failure_ || outranks) failure_ = std::move(error);
  if (!goal_.salvage) halt();
}

void Extraction::halt() {
  if (!halted_.exchange(true)) scan_.cancel();
}

}  // namespace arc::detail
