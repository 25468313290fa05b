#include "archive/resume.hpp"

#include "archive/chunk_files.hpp"
#include "archive/range_read.hpp"
#include "base/errors.hpp"

namespace arc::detail {
namespace {

Error input_changed(const std::string& name, const std::string& how, std::uint64_t offset) {
  return {Code::usage,
          "the input has changed since " + name + " was begun: it " + how + " at offset " +
              std::to_string(offset),
          "nothing was written; to start again, use --force in place of --resume", offset};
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

/// Feeds decrypted plaintext back to the encoder.
class EncoderSink final : public Sink {
 public:
  explicit EncoderSink(Encoder& encoder) : encoder_(encoder) {}
  void write(Bytes bytes) override { encoder_.write(bytes); }

 private:
  Encoder& encoder_;
};

Context without_warnings(Context context) {
  context.on_warning = nullptr;
  return context;
}

class Resumption {
 public:
  Resumption(Source& input, const Destination& destination, const Listing& existing,
             const Keys& keys, const Context& context)
      : input_(input),
        destination_(destination),
        existing_(existing),
        context_(context),
        reading_(Archive(destination.name), &keys, without_warnings(context)),
        comparison_(input, destination.name) {}

  void run() {
    if (reading_.parameters().planned) {
      throw Error(Code::usage, destination_.name + " was planned for many writers",
                  "write each missing chunk with --header and --chunk");
    }
    while (!complete_ && keep_next_chunk()) {
      origin_ = {origin_.chunk + 1,
                 reading_.ledger().nonce_of(static_cast<std::uint32_t>(origin_.chunk)).value()};
    }
    std::uint8_t next = 0;
    const Bytes peeked(&next, read_fully(input_, {&next, 1}));
    const std::uint64_t matched = comparison_.matched();
    if (ends_at_ == matched && !peeked.empty())
      throw input_changed(destination_.name, "goes on", matched);
    if (complete_) return remove_later_chunks();
    if (peeked.empty() && matched == kept_size() && origin_.chunk != 0) {
      throw input_changed(destination_.name, "ends", matched);
    }
    if (matched == 0 && existing_.chunks.rbegin()->first != 0 && !destination_.overwrite) {
      throw Error(
          Code::usage,
          "chunk 0 of " + destination_.name + " is missing or damaged, so nothing can be kept",
          "add --force to replace the other chunks too");
    }
    write_the_rest(peeked);
  }

 private:
  std::uint64_t kept_size() const { return origin_.chunk * reading_.parameters().chunk_size; }

  /// Decrypts the chunk that is due, or as much of it as `length` says and damage allows.
  std::unique_ptr<Extraction> decrypt_next_chunk(Sink& sink, std::uint64_t length, bool all_of_it) {
    const Range range{kept_size(), length};
    auto extraction = std::make_unique<Extraction>(
        reading_, Locator(reading_.volumes(), reading_.parameters()).scope_of_chunk(origin_.chunk),
        Goal{range, all_of_it}, all_of_it ? team_size(context_.threads) : 1);
    if (all_of_it)
      extraction->on_progress = [this] { reading_.report_progress(comparison_.matched(), {}); };
    extraction->run(sink);
    return extraction;
  }

  // Even damage that could be healed is reason enough to write a chunk again.
  bool keep_next_chunk() {
    if (!reading_.volumes().part_named_for(origin_.chunk)) return false;
    const std::size_t warnings = reading_.warnings();
    const auto result = decrypt_next_chunk(comparison_, reading_.parameters().chunk_size, true);
    ends_at_ = result->archive_size();
    if (result->failure() || reading_.warnings() != warnings) {
      warn(context_,
           chunk_file_name(destination_.name, origin_.chunk) +
               " is damaged or does not belong; it and all after it will be written again");
      return false;
    }
    complete_ = ends_at_.has_value();
    return true;
  }

  void write_the_rest(Bytes peeked) {
    ChunkFiles files(destination_.name, origin_.chunk, existing_);
    Encoder encoder(reading_.copy().header, *reading_.key(), files, context_, origin_);
    // A pipe cannot give again what was compared with a chunk that then failed. That chunk can.
    if (const std::uint64_t used = comparison_.matched() - kept_size(); used != 0) {
      EncoderSink again(encoder);
      if (const auto failure = decrypt_next_chunk(again, used, false)->failure())
        throw Error(*failure);
    }
    encoder.write(peeked);
    encoder.write_from(input_);
    encoder.finish();
  }

  void remove_later_chunks() const {
    for (const auto& [chunk, object] : existing_.chunks) {
      if (chunk >= origin_.chunk) remove_object(object.name);
    }
  }

  Source& input_;
  const Destination& destination_;
  const Listing& existing_;
  const Context& context_;
  Reading reading_;
  InputComparison comparison_;
  Origin origin_;
  std::optional<std::uint64_t> ends_at_;
  bool complete_ = false;
};

}  // namespace

void resume_archive(Source& input, const Destination& destination, const Listing& existing,
                    const Keys& keys, const Context& context) {
  Resumption(input, destination, existing, keys, context).run();
}

}  // namespace arc::detail
