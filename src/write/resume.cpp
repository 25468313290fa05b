#include "write/resume.hpp"

#include <utility>

#include "arc/verify.hpp"
#include "base/errors.hpp"
#include "crypto/random.hpp"
#include "format/public_label.hpp"
#include "read/range_read.hpp"
#include "sign/signing.hpp"
#include "write/chunk_files.hpp"
#include "write/new_archive.hpp"
#include "write/ownership.hpp"

namespace arc::detail {
namespace {

Error input_changed(const std::string& name, const std::string& how, std::uint64_t offset) {
  return {Code::usage,
          "the input has changed since " + name + " was begun: it " + how + " at offset " +
              std::to_string(offset),
          "nothing was written; to start again, use Destination::overwrite in place of "
          "Destination::resume",
          offset};
}

/// Reads the input alongside the plaintext that it is given, and throws where they part.
class InputComparison final : public Sink {
 public:
  InputComparison(Source& input, std::string name) : input_(input), name_(std::move(name)) {}

  std::uint64_t matched() const { return matched_; }

  void write(Bytes stored) override {
    const MutableBytes room = buffer_.reserve(stored.size());
    const Bytes fresh = room.first(read_fully(input_, room));
    if (!same_bytes(fresh, stored)) {
      const auto parting = std::mismatch(fresh.begin(), fresh.end(), stored.begin()).first;
      throw input_changed(name_, parting == fresh.end() ? "ends" : "differs",
                          matched_ + (parting - fresh.begin()));
    }
    matched_ += stored.size();
  }

 private:
  Source& input_;
  std::string name_;
  Buffer buffer_;
  std::uint64_t matched_ = 0;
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
    throw refusal("with an index", "add WriteOptions::index");
  if (p.is_signed() && !wanted.signing_key) {
    throw refusal("with a signature", "give the same key to WriteOptions::signing_key");
  }
  if (!p.is_signed() && wanted.signing_key) {
    throw refusal("with no signature", "leave out WriteOptions::signing_key, or start again");
  }
  if (wanted.signing_key) require_opening_key(*wanted.signing_key, stored.header, stored.key);
}

class Resumption {
 public:
  Resumption(Source& input, const Destination& destination, ChunkFiles& files, const Keys& keys,
             const Context& context)
      : input_(input),
        keys_(keys),
        destination_(destination),
        files_(files),
        existing_(files.existing()),
        context_(context),
        session_(Archive(files.name()), &keys, without_warnings(context)),
        comparison_(input, files.name()) {}

  Receipt run(const WriteOptions& wanted) {
    if (session_.parameters().planned) {
      throw Error(Code::usage, files_.name() + " was planned for many writers",
                  "write each missing chunk with arc::encrypt_chunk()");
    }
    KeyedHeader stored = adopt_header(session_, keys_, destination_, context_);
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
    std::uint8_t next = 0;
    const Bytes peeked(&next, read_fully(input_, {&next, 1}));
    const std::uint64_t matched = comparison_.matched();
    if (ends_at_ == matched && !peeked.empty())
      throw input_changed(files_.name(), "goes on", matched);
    if (!complete_ && peeked.empty() && matched == kept_size() && origin_.chunk != 0) {
      throw input_changed(files_.name(), "ends", matched);
    }
    if (!complete_ && matched == 0 && existing_.chunks.rbegin()->first != 0 &&
        !destination_.overwrite) {
      throw Error(Code::usage,
                  "chunk 0 of " + files_.name() + " is missing or damaged, so nothing can be kept",
                  "add Destination::overwrite to replace the other chunks too");
    }
    Receipt receipt;
    if (complete_ && stored.header.parameters.has_annex()) {
      files_.start_at(origin_.chunk);
      receipt = WriteSession(std::move(stored), files_, wanted, context_, origin_)
                    .write_only_annex(matched);
    } else if (complete_) {
      receipt = begin_receipt(stored.header.parameters, stored.key, origin_.chunk, context_);
      files_.end_before(origin_.chunk);
    } else {
      receipt = write_the_rest(origin_.chunk == 0 ? begin_anew(wanted) : std::move(stored), wanted,
                               peeked);
    }
    for (const std::uint64_t chunk : blemished_) mend(chunk);
    add_what_was_kept(receipt);
    return receipt;
  }

 private:
  std::uint64_t kept_size() const { return origin_.chunk * session_.parameters().chunk_size; }

  struct Decrypted {
    std::optional<Error> failure;
    std::optional<std::uint64_t> ends_at;
  };

  /// Decrypts the chunk that is due, or as much of it as `length` says and damage allows.
  Decrypted decrypt_next_chunk(Sink& sink, std::uint64_t length, bool all_of_it) {
    Gate gate(session_.unlocked(), {kept_size(), length});
    gate.deliver_to(&sink);
    if (all_of_it && session_.parameters().is_signed()) {
      gate.witness = [this](const OpenedFrame& frame) {
        if (!frame.prefix().annex) append(compared_tags_, frame.tag());
      };
    }
    Extraction extraction(
        session_, Locator(session_.volumes(), session_.parameters()).scope_of_chunk(origin_.chunk),
        gate, Goal{all_of_it}, all_of_it ? team_size(context_.threads) : 1);
    if (all_of_it)
      extraction.on_progress = [this] { session_.report_progress(comparison_.matched(), {}); };
    extraction.run();
    if (!extraction.failure()) gate.require_success();
    return {extraction.failure(), gate.size()};
  }

  bool keep_next_chunk() {
    if (!session_.volumes().part_named_for(origin_.chunk)) return false;
    const std::size_t warnings = session_.warnings();
    DigestingSink digesting(comparison_);
    Sink& sink = session_.parameters().is_signed() ? static_cast<Sink&>(digesting) : comparison_;
    const auto result = decrypt_next_chunk(sink, session_.parameters().chunk_size, true);
    last_compared_ = digesting.digest();
    if (session_.has_mixed_generations()) {
      throw Error(Code::usage, "a rekey of " + files_.name() + " did not finish",
                  "nothing was written; run that rekey again first");
    }
    ends_at_ = result.ends_at;
    const bool is_blemished = session_.warnings() != warnings;
    // Writing a chunk again costs all that follow it, which only lost plaintext is worth.
    const bool is_last = origin_.chunk == existing_.chunks.rbegin()->first;
    if (result.failure || next_file_is_too_long() || (is_blemished && is_last)) {
      warn(context_,
           chunk_file_name(files_.name(), origin_.chunk) +
               " is damaged or does not belong; it and all after it will be written again");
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
    std::string outcome = "; RepairOptions::output mends it";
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

  /// With nothing to keep, there is no reason to stay under a file key that others may know.
  KeyedHeader begin_anew(WriteOptions options) const {
    const Header& old = session_.copy().header;
    Parameters parameters = old.parameters;
    fill_random(parameters.id);
    options.label = public_label_of(old);
    KeyedHeader fresh = KeyedHeader::draw(parameters, keys_, options, context_);
    const bool loses_slots = fresh.header.slots.size() < old.slots.size();
    warn(context_, "nothing of " + files_.name() +
                       " can be kept, so it is begun anew, with a new fingerprint" +
                       (loses_slots ? "; only the keys given now will open it" : ""));
    return fresh;
  }

  Receipt write_the_rest(KeyedHeader keyed, const WriteOptions& options, Bytes peeked) {
    files_.start_at(origin_.chunk);
    WriteSession writer(std::move(keyed), files_, options, context_, origin_);
    // A pipe cannot give again what was compared with a chunk that then failed. That chunk can.
    if (const std::uint64_t used = comparison_.matched() - kept_size(); used != 0) {
      DigestingSink again(writer);
      if (const auto failure = decrypt_next_chunk(again, used, false).failure)
        throw Error(*failure);
      // Another recipient could have changed it since, and that must not be signed.
      if (session_.parameters().is_signed() && again.digest() != last_compared_) {
        throw Error(Code::damaged,
                    chunk_file_name(files_.name(), origin_.chunk) + " changed while it was read",
                    "someone who can open it may be tampering with it; it has not been signed");
      }
    }
    writer.write(peeked);
    writer.write_from(input_);
    return writer.finish();
  }

  void add_what_was_kept(Receipt& receipt) const {
    receipt.plaintext_size += complete_ ? comparison_.matched() : kept_size();
    receipt.chunks += origin_.chunk;
    for (const auto& [chunk, file] : existing_.chunks) {
      if (chunk >= origin_.chunk) break;
      const bool was_mended = std::ranges::binary_search(blemished_, chunk);
      receipt.stored_size += was_mended ? find_object(file.name).value_or(file).size : file.size;
    }
  }

  Source& input_;
  const Keys& keys_;
  const Destination& destination_;
  ChunkFiles& files_;
  const ChunkSet& existing_;
  const Context& context_;
  ReadSession session_;
  InputComparison comparison_;
  Origin origin_;
  ByteVector compared_tags_;  ///< they count once their chunk is kept
  ByteArray<32>
      last_compared_{};  ///< the digest of what matched in the latest chunk, if it is to be signed
  std::optional<std::uint64_t> ends_at_;
  std::vector<std::uint64_t> blemished_;
  bool complete_ = false;
};

}  // namespace

Receipt resume_archive(Source& input, const Destination& destination, ChunkFiles& files,
                       const Keys& keys, const WriteOptions& wanted, const Context& context) {
  return Resumption(input, destination, files, keys, context).run(wanted);
}

}  // namespace arc::detail
