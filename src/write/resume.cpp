#include "write/resume.hpp"

#include <utility>

#include "arc/verify.hpp"
#include "base/errors.hpp"
#include "base/options.hpp"
#include "crypto/digest.hpp"
#include "crypto/random.hpp"
#include "format/public_label.hpp"
#include "read/range_read.hpp"
#include "sign/signing.hpp"
#include "write/destination.hpp"
#include "write/leftovers.hpp"
#include "write/new_archive.hpp"
#include "write/ownership.hpp"

namespace arc::detail {
namespace {

Error cannot_resume(const std::string& cause) {
  return {Code::usage, cause,
          "nothing was written; to start again, use " + option::overwrite + " in place of " +
              option::resume};
}

/// A part of a file, read without moving its position.
class FilePart final : public Source {
 public:
  FilePart(const RandomSource& file, Range range) : file_(file), rest_(range) {}

  std::size_t read(MutableBytes out) override {
    const std::size_t count =
        file_.read_at(rest_.offset, out.first(at_most(rest_.length, out.size())));
    rest_ = range_between(rest_.offset + count, end_of(rest_));
    return count;
  }

 private:
  const RandomSource& file_;
  Range rest_;
};

class DigestingSink final : public Sink {
 public:
  explicit DigestingSink(Sink& next) : next_(next) {}
  ByteArray<32> digest() const { return digest_.value(); }

  void write(Bytes bytes) override {
    next_.write(bytes);
    digest_.add(bytes);
  }

 private:
  Sink& next_;
  RunningDigest digest_;
};

Context without_warnings(Context context) {
  context.on_warning = nullptr;
  return context;
}

/// A default may be just an option that was left out.
bool asks_for_other_settings(const Parameters& wanted, const Parameters& actual) {
  const Parameters usual = parameters_for({});
  const auto differs = [&](auto Parameters::*field) {
    return wanted.*field != usual.*field && wanted.*field != actual.*field;
  };
  return differs(&Parameters::cipher) || differs(&Parameters::mac) ||
         differs(&Parameters::chunk_size) || differs(&Parameters::compression) ||
         differs(&Parameters::level) || differs(&Parameters::group_data) ||
         differs(&Parameters::group_parity) || differs(&Parameters::annex);
}

void require_makings_of_annex(const KeyedHeader& stored, const WriteOptions& wanted,
                              const std::string& name) {
  const auto refusal = [&](const std::string& how, const std::string& next_step) {
    return Error(Code::usage, name + " was begun " + how, "nothing was written; " + next_step);
  };
  const Parameters& p = stored.header.parameters;
  if (p.annex.contains(annex_index) && !wanted.index)
    throw refusal("with an index", "add " + option::index);
  if (p.is_signed() && !wanted.signing_key) {
    throw refusal("with a signature", "give the same key to " + option::signing_key);
  }
  if (!p.is_signed() && wanted.signing_key) {
    throw refusal("with no signature", "leave out " + option::signing_key + ", or start again");
  }
  if (wanted.signing_key) require_opening_key(*wanted.signing_key, stored.header, stored.key);
}

class Resumption {
 public:
  Resumption(GuardedInput& input, const Destination& destination, const ResumedSet& set,
             const Keys& keys, const Context& context)
      : input_(input),
        file_(input.random_access()),
        file_start_(file_ != nullptr ? file_->position() : 0),
        keys_(keys),
        destination_(destination),
        set_(set),
        files_(set.files),
        existing_(files_.existing()),
        context_(context),
        session_(Archive(files_.name()), &keys, without_warnings(context)),
        comparison_(input, files_.name()) {}

  Receipt run(const WriteOptions& wanted) {
    if (session_.parameters().planned) {
      throw Error(Code::usage, files_.name() + " was planned for many writers",
                  "write each missing chunk with " + option::encrypt_chunk);
    }
    KeyedHeader stored = adopt_header(session_, keys_, destination_, context_);
    refuse_removed_slots();
    require_makings_of_annex(stored, wanted, files_.name());
    if (asks_for_other_settings(parameters_for(wanted), session_.parameters()) ||
        (!wanted.label.empty() && wanted.label != public_label_of(session_.copy().header))) {
      warn(context_,
           files_.name() + " keeps the settings that it was begun with, not those given now");
    }
    while (!complete_ && keep_next_chunk()) {
      origin_.link = session_.ledger().nonce_of(static_cast<std::uint32_t>(origin_.chunk)).value();
      origin_.tags->add(origin_.chunk, std::exchange(compared_tags_, {}));
      ++origin_.chunk;
    }
    const Leftovers leftovers(session_, origin_.chunk);
    if (leftovers.stranger() && !destination_.overwrite) {
      throw cannot_resume(*leftovers.stranger() + " is not a chunk of " + files_.name() +
                          ", or is damaged past telling");
    }
    // With the data whole, the rest is an annex, or is of an attempt that was given up.
    const bool has_all_data = ends_at_ == comparison_.offset();
    if (has_all_data) comparison_.require_end();
    if (!has_all_data && leftovers.hold_frames()) {
      if (file_ != nullptr) compare_file_with(leftovers);
      // What is lost cannot be compared, and two inputs must not end under one fingerprint. A pipe
      // can be compared only while it is written, so the old files have to stay until then.
      if (leftovers.show_end() || leftovers.stranger() || file_ == nullptr ||
          (origin_.chunk == 0 && set_.open_successor)) {
        return write_again(wanted, leftovers);
      }
    } else if (has_all_data && !destination_.overwrite) {
      leftovers.compare_with(comparison_, team_size(context_.threads));
    }
    Receipt receipt =
        has_all_data ? close(std::move(stored), wanted) : go_on(std::move(stored), wanted);
    for (const std::uint64_t chunk : blemished_) mend(chunk);
    add_what_was_kept(receipt);
    return receipt;
  }

 private:
  std::uint64_t kept_size() const { return origin_.chunk * session_.parameters().chunk_size; }

  /// The file key is known to whoever has ever had a slot, so leaving one out would not help.
  void refuse_removed_slots() const {
    const bool lists_readers = std::any_of(keys_.begin(), keys_.end(), [](const Key& key) {
      return key.kind() == Key::Kind::recipient;
    });
    if (!lists_readers && !set_.may_have_removed_slot) return;
    for (const Slot& slot : slots_of_others(session_, keys_)) {
      if (!set_.may_have_removed_slot && !slot.takes_public_key()) continue;
      throw Error(
          Code::usage,
          "slot " + std::to_string(slot.number) + " of " + files_.name() +
              " is for none of the keys given, and may be of a reader who was removed",
          "nothing was written; give every key that is to open the archive, or start again with " +
              option::overwrite + " in place of " + option::resume);
    }
  }

  /// As a replacement that was asked for, of a set whose start shows nothing.
  bool may_skip_comparison() const { return destination_.overwrite && comparison_.offset() == 0; }

  void compare_file_with(const Leftovers& leftovers) const {
    if (may_skip_comparison()) return;
    FilePart rest(*file_, {file_start_ + comparison_.offset()});
    InputComparison ahead(rest, files_.name(), comparison_.offset());
    require_evidence(leftovers.compare_with(ahead, team_size(context_.threads)));
  }

  void require_evidence(bool has_compared_leftovers) const {
    if (has_compared_leftovers || comparison_.offset() != 0) return;
    throw cannot_resume("no data of " + files_.name() +
                        " can be read, so nothing shows that it is of this input");
  }

  struct Decrypted {
    std::optional<Error> failure;
    std::optional<std::uint64_t> ends_at;
  };

  /// Decrypts a chunk, or as much of it as `length` says and damage allows.
  Decrypted decrypt_chunk(std::uint64_t chunk, Sink& sink, std::uint64_t length, bool all_of_it) {
    Gate gate(session_.unlocked(), {chunk * session_.parameters().chunk_size, length});
    gate.deliver_to(sink);
    if (all_of_it && session_.parameters().is_signed()) {
      gate.witness = [this](const OpenedFrame& frame) {
        if (!frame.prefix().annex) append(compared_tags_, frame.tag());
      };
    }
    Extraction extraction(session_,
                          Locator(session_.volumes(), session_.parameters()).scope_of_chunk(chunk),
                          gate, Goal{all_of_it}, all_of_it ? team_size(context_.threads) : 1);
    if (all_of_it)
      extraction.on_progress = [this] { session_.report_progress(comparison_.offset(), {}); };
    extraction.run();
    if (!extraction.failure()) gate.require_success();
    return {extraction.failure(), gate.size()};
  }

  bool keep_next_chunk() {
    if (!session_.volumes().part_named_for(origin_.chunk)) return false;
    const std::size_t warnings = session_.warnings();
    DigestingSink digesting(comparison_);
    Sink& sink = session_.parameters().is_signed() ? static_cast<Sink&>(digesting) : comparison_;
    const auto result = decrypt_chunk(origin_.chunk, sink, session_.parameters().chunk_size, true);
    if (session_.parameters().is_signed()) compared_.push_back(digesting.digest());
    if (session_.has_mixed_generations()) throw unfinished_rekey(files_.name());
    ends_at_ = result.ends_at;
    const bool is_blemished = session_.warnings() != warnings;
    // Writing a chunk again costs all that follow it, which only lost plaintext is worth.
    const bool is_last = origin_.chunk == existing_.chunks.rbegin()->first;
    if (result.failure || next_file_is_too_long() || (is_blemished && is_last)) {
      warn(context_,
           chunk_file_name(files_.name(), origin_.chunk) +
               " is damaged or does not belong; it and all after it must be written again");
      return false;
    }
    if (is_blemished) blemished_.push_back(origin_.chunk);
    complete_ = ends_at_.has_value();
    return true;
  }

  // The scan of one chunk takes whatever follows it for the start of the next.
  bool next_file_is_too_long() const {
    const auto chunk = static_cast<std::uint32_t>(origin_.chunk);
    Volumes& volumes = session_.volumes();
    const std::size_t part = volumes.part_named_for(chunk).value();
    const auto last = Locator(volumes, session_.parameters()).chunk_end(chunk, {part, 0});
    return last && !last->ends_archive() &&
           volumes.parts()[part].size > stored_chunk_size(*last, session_.parameters());
  }

  void mend(std::uint64_t chunk) const {
    std::string outcome = "; " + option::repair_output + " mends it";
    try {
      const Report report =
          repair(Archive(files_.name()), {.chunk = chunk}, {.threads = context_.threads});
      if (!report.failure) outcome = ", and is repaired";
    } catch (const Error& error) {
      // The archive is finished and whole, whether or not its storage can be changed.
      outcome = std::string(", and is left so: ") + error.what();
    }
    warn(context_,
         chunk_file_name(files_.name(), chunk) + " had damage that lost no data" + outcome);
  }

  KeyedHeader with_new_key(WriteOptions options) const {
    const Header& old = session_.copy().header;
    Parameters parameters = old.parameters;
    fill_random(parameters.id);
    options.label = public_label_of(old);
    return KeyedHeader::draw(parameters, keys_, options, context_);
  }

  /// With nothing to keep, there is no reason to stay under a file key that others may know.
  KeyedHeader begin_anew(const WriteOptions& options) const {
    KeyedHeader fresh = with_new_key(options);
    const bool loses_slots = fresh.header.slots.size() < session_.copy().header.slots.size();
    warn(context_, "nothing of " + files_.name() +
                       " can be kept, so it is begun anew, with a new fingerprint" +
                       (loses_slots ? "; only the keys given now will open it" : ""));
    return fresh;
  }

  /// Writes what was read of the input to be compared, from the start of a chunk on.
  void replay_from(std::uint64_t chunk, WriteSession& writer) {
    const std::uint64_t chunk_size = session_.parameters().chunk_size;
    const Range used = range_between(chunk * chunk_size, comparison_.offset());
    if (file_ != nullptr) {
      FilePart again(*file_, {file_start_ + used.offset, used.length});
      if (writer.write_from(again) != used.length) throw input_shrank(file_->name());
      return;
    }
    // A pipe cannot give it again. The chunks that it matched can.
    for (; chunk * chunk_size < end_of(used); ++chunk) {
      DigestingSink again(writer);
      const bool is_signed = session_.parameters().is_signed();
      const std::uint64_t length = std::min(chunk_size, end_of(used) - chunk * chunk_size);
      const auto result =
          decrypt_chunk(chunk, is_signed ? static_cast<Sink&>(again) : writer, length, false);
      if (result.failure) throw Error(*result.failure);
      // Another recipient could have changed it since, and that must not be signed.
      if (is_signed && again.digest() != compared_.at(static_cast<std::size_t>(chunk))) {
        throw Error(Code::damaged,
                    chunk_file_name(files_.name(), chunk) + " changed while it was read",
                    "someone who can open it may be tampering with it; it has not been signed");
      }
    }
  }

  /// Writes the chunks that are due, in place of any that were shown to be of this input.
  Receipt go_on(KeyedHeader stored, const WriteOptions& options) {
    std::uint8_t next = 0;
    const Bytes peeked(&next, read_fully(input_, {&next, 1}));
    if (peeked.empty() && comparison_.offset() == kept_size() && origin_.chunk != 0) {
      throw not_the_input(files_.name(), "ends", kept_size());
    }
    KeyedHeader keyed = origin_.chunk == 0 ? begin_anew(options) : std::move(stored);
    files_.start_at(origin_.chunk, session_.parameters());
    WriteSession writer(std::move(keyed), files_, options, context_, origin_);
    replay_from(origin_.chunk, writer);
    writer.write(peeked);
    writer.write_from(input_);
    return writer.finish();
  }

  /// Where all of the data is stored: writes the annex, and the last chunk if that is blemished.
  Receipt close(KeyedHeader stored, const WriteOptions& options) {
    if (complete_ && !stored.header.parameters.has_annex()) {
      Receipt receipt =
          begin_receipt(stored.header.parameters, stored.key, origin_.chunk, context_);
      receipt.failure = change_in(input_, options, context_);
      if (!receipt.failure) files_.end_before(origin_.chunk);
      return receipt;
    }
    const bool replaces = existing_.chunks.rbegin()->first >= origin_.chunk;
    files_.start_at(origin_.chunk, session_.parameters(), replaces);
    WriteSession writer(std::move(stored), files_, options, context_, origin_);
    if (!complete_) replay_from(origin_.chunk, writer);
    Receipt receipt = complete_ ? writer.write_only_annex(comparison_.offset()) : writer.finish();
    if (!receipt.failure) receipt.failure = change_in(input_, options, context_);
    if (receipt.failure && replaces) throw with_old_archive_kept(*receipt.failure, files_.name());
    files_.release();
    return receipt;
  }

  /// Writes all of the input under a new file key, to replace the set once it is whole.
  Receipt write_again(const WriteOptions& options, const Leftovers& leftovers) {
    const std::string damage = files_.name() + " has lost data, and must be written again whole";
    if (!set_.open_successor && file_ == nullptr) throw cannot_resume(damage);
    if (!destination_.overwrite && !slots_of_others(session_, keys_).empty()) {
      throw Error(
          Code::usage, damage + ", which only the keys given now would open",
          "nothing was written; give every key that is to open it, or add " + option::overwrite);
    }
    KeyedHeader fresh = with_new_key(options);
    warn(context_, damage + ", with a new fingerprint");
    ChunkFiles& files = set_.open_successor ? set_.open_successor() : files_;
    files.start_at(0, session_.parameters());
    WriteSession writer(std::move(fresh), files, options, context_);
    replay_from(0, writer);
    if (file_ == nullptr && !may_skip_comparison()) {
      InputComparison rest(input_, files_.name(), comparison_.offset());
      rest.copy_to(writer);
      require_evidence(leftovers.compare_with(rest, 1));
    }
    writer.write_from(input_);
    return writer.finish();
  }

  void add_what_was_kept(Receipt& receipt) const {
    receipt.plaintext_size += complete_ ? comparison_.offset() : kept_size();
    receipt.chunks += origin_.chunk;
    for (const auto& [chunk, file] : existing_.chunks) {
      if (chunk >= origin_.chunk) break;
      const bool was_mended = std::ranges::binary_search(blemished_, chunk);
      receipt.stored_size += was_mended ? find_object(file.name).value_or(file).size : file.size;
    }
  }

  GuardedInput& input_;
  RandomAccess* file_;  ///< the input, if it can seek
  std::uint64_t file_start_;
  const Keys& keys_;
  const Destination& destination_;
  const ResumedSet& set_;
  ChunkFiles& files_;
  const ChunkSet& existing_;
  const Context& context_;
  ReadSession session_;
  InputComparison comparison_;
  Origin origin_;
  ByteVector compared_tags_;             ///< they count once their chunk is kept
  std::vector<ByteArray<32>> compared_;  ///< digests of what matched in each chunk, if signed
  std::optional<std::uint64_t> ends_at_;
  std::vector<std::uint64_t> blemished_;
  bool complete_ = false;
};

}  // namespace

Receipt resume_archive(GuardedInput& input, const Destination& destination, const ResumedSet& set,
                       const Keys& keys, const WriteOptions& wanted, const Context& context) {
  return Resumption(input, destination, set, keys, context).run(wanted);
}

}  // namespace arc::detail
