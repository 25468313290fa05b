#include "read/extraction.hpp"

#include "base/options.hpp"

namespace arc::detail {

Extraction::Extraction(ReadSession& session, const Scope& scope, Gate& gate, Goal goal,
                       unsigned threads)
    : session_(session),
      parameters_(session.parameters()),
      gate_(gate),
      range_(gate.rest()),
      goal_(goal),
      threads_(threads),
      scan_(session, scope, {Depth::plaintext, goal.salvage}, threads, *this),
      codecs_([this] { return make_codec(parameters_.compression, parameters_.level); }),
      jobs_(slot_count(threads)),
      accepted_(range_.offset) {
  gate.hand_blocks_to(*this);
}

void Extraction::run(std::uint64_t pause_after) {
  if (finished_) return;
  pause_at_ = end_of({gate_.rest().offset, pause_after});
  paused_ = false;
  run_pipeline(*this, threads_);
  if (blocks_.empty() && (halted_ || scan_.finished())) conclude();
}

void Extraction::conclude() {
  finished_ = true;
  if (!failure_ && (!gate_.is_through() || !gate_.holes().empty())) failure_ = loss_error();
  if (gate_.refusal()) failure_ = gate_.refusal();
  if (!gate_.is_through() && (has_seen_end_ || accepted_ < end_of(range_))) {
    report_loss(Range::to_end);
  }
  if (failure_) {
    std::optional<std::uint64_t> position;
    if (!gate_.is_through()) position = gate_.rest().offset;
    if (!gate_.holes().empty()) position = gate_.holes().front().offset;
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
  if (job.block) {
    job.is_sound = job.block->decompress(*codecs_.borrow());
  } else if (!job.read_error) {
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
  if (gate_.rest().offset >= pause_at_) paused_ = true;
  if (on_progress) on_progress();
}

void Extraction::commit_block(Job& job) {
  if (blocks_are_void_ || !job.block) return;
  if (!job.is_sound) {
    Error error = malformed_error(job.block->range().offset / parameters_.chunk_size);
    if (!goal_.salvage) {
      // This comes before whatever the scan has met since.
      failure_ = std::move(error);
      blocks_are_void_ = true;
      return halt();
    }
    fail(std::move(error));
  }
  gate_.pass(*job.block);
  job.block.reset();
}

// Whether this plaintext goes on to the gate, which a gap before it allows only in a salvage.
bool Extraction::accept(Range plaintext, bool is_end) {
  if (halted_) return false;
  if (std::min(plaintext.offset, end_of(range_)) > accepted_) {
    fail(loss_error());
    report_loss(plaintext.offset);
  }
  if (halted_) return false;
  seen_ = end_of(plaintext);
  has_seen_end_ |= is_end;
  cause_.reset();
  const bool is_new = end_of(plaintext) > accepted_;
  if (is_new) {
    accepted_ = end_of(plaintext);
    if (loss_ && !passed_loss_) passed_loss_ = loss_;
    loss_.reset();
  }
  if ((is_end || accepted_ >= end_of(range_)) && !goal_.whole_scope) halt();
  return is_new || is_end;
}

void Extraction::report_loss(std::uint64_t end) {
  if (!on_loss || !goal_.salvage) return;
  const Error cause = gate_.refusal().value_or(cause_.value_or(loss_error()));
  on_loss(range_between(std::min(seen_.value_or(accepted_), accepted_), end), cause);
}

void Extraction::on_data(const Record& frame) {
  if (halted_ || !frame.opened) return;
  const Prefix& prefix = frame.prefix;
  frame_ = prefix.frame;
  if (prefix.annex && !gate_.reads_annex() && !goal_.whole_scope) return halt();
  const std::uint64_t end = prefix.chunk * parameters_.chunk_size + body_end(prefix, parameters_);
  if (parameters_.compressed() || prefix.annex != gate_.reads_annex() ||
      accept({end - prefix.length, prefix.length}, prefix.ends_content())) {
    gate_.pass(*frame.opened);
  }
  data_has_ended_ |= prefix.ending == Ending::data;
}

bool Extraction::wants(Range plaintext) const {
  return plaintext.offset < end_of(range_) && end_of(plaintext) > range_.offset;
}

void Extraction::on_block(Block block) {
  if (on_block_start && block.range().length == parameters_.block_size) {
    const std::uint64_t next = end_of(block.range());
    if (next % parameters_.chunk_size != 0) on_block_start(next, frame_);
  }
  if (!accept(block.range(), block.is_end())) return;
  const std::lock_guard lock(blocks_mutex_);
  blocks_.push_back(std::move(block));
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
      session_.warn(sentence_for(finding) + "; " + outcome + "; run " + option::repair);
    }
  } else if (halted_) {
    return;
  } else if (spares_the_data(finding)) {
    session_.warn(sentence_for(finding) + "; no data is lost");
  } else if (goal_.whole_scope || damage.kind == Damage::Kind::broken_link) {
    if (goal_.salvage && !on_loss) session_.warn(sentence_for(finding));
    fail(error_for(finding, {}));
  } else if (damage.plaintext && damage.plaintext->offset <= accepted_ &&
             accepted_ < end_of(*damage.plaintext)) {
    if (!loss_) loss_ = finding;
  } else if (!finding.is_cut() && !passed_loss_) {
    passed_loss_ = finding;
  }
}

bool Extraction::spares_the_data(const Finding& finding) const {
  return finding.in_annex && data_has_ended_ && !gate_.reads_annex() && !finding.trailing &&
         !finding.clues.foreign;
}

bool Extraction::is_impatient() const {
  if (goal_.salvage) return on_loss && has_seen_end_;
  return goal_.whole_scope || accepted_ > range_.offset;
}

Error Extraction::malformed_error(std::uint64_t chunk) const {
  return {Code::damaged, session_.volumes().name() + ": " + describe_malformed(chunk),
          "whatever wrote it broke the format; " + option::salvage + " recovers the rest"};
}

Error Extraction::loss_error() const {
  if (loss_) return error_for(*loss_, {});
  return {Code::damaged,
          session_.volumes().name() + ": the data at plaintext offset " +
              std::to_string(accepted_) + " is damaged, or could not be found",
          "try " + option::repair + "; if that cannot mend it, " + option::salvage +
              " recovers the rest"};
}

void Extraction::fail(Error error) {
  // A salvage goes on, and reports a cut in preference to the damage before it.
  const bool outranks = goal_.salvage && failure_ && failure_->code() != Code::truncated &&
                        error.code() == Code::truncated;
  if (!cause_) cause_ = error;
  if (!failure_ || outranks) failure_ = std::move(error);
  if (!goal_.salvage) halt();
}

void Extraction::halt() {
  if (!halted_.exchange(true)) scan_.cancel();
}

}  // namespace arc::detail
