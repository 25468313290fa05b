#pragma once

#include <functional>

#include "crypto/digest.hpp"
#include "format/prefix.hpp"

// The annex's records: what is known only once the data has ended.
namespace arc::detail {

/// The first record, which ties the annex to the data before it.
struct DataSummary {
  std::uint64_t chunks = 0;
  std::uint64_t size = 0;
  Nonce last_nonce{};

  bool operator==(const DataSummary&) const = default;
};

inline constexpr std::size_t summary_record_size = 40;

/// What is written to it is the index.
class AnnexEncoder final : public Sink {
 public:
  AnnexEncoder(Sink& annex, const DataSummary& summary);

  void write(Bytes index) override;
  void end_index();
  /// Begins the record of the next data chunk's tags, which take so many bytes.
  void begin_tags(std::uint32_t size);
  void add_tags(Bytes tags) { put(tags); }
  /// Of all the records so far.
  ByteArray<32> digest() const { return digest_.value(); }
  void add_signature(Bytes sshsig);

 private:
  void put(Bytes bytes);
  void put_heading(std::string_view type, std::uint32_t size);
  void put_record(std::string_view type, Bytes contents);

  Sink& annex_;
  RunningDigest digest_;
  ByteVector index_;
};

/// What is written to it is the annex, in any pieces. It ignores all that follows a fault.
class AnnexParser final : public Sink {
 public:
  struct Listeners {
    Sink* index = nullptr;
    std::function<void(std::uint64_t chunk, Bytes tags)> tags = {};
    bool wants_digest = true;
  };

  explicit AnnexParser(Listeners listeners) : listeners_(std::move(listeners)) {}

  void write(Bytes annex) override;

  /// Whether what came so far is a whole annex.
  bool is_whole() const {
    return summary_ && state_ != State::malformed && left_ == 0 && held_.empty() &&
           (!lists_tags() || tag_records_ == summary_->chunks);
  }
  /// Whether the tags have begun. No more of the index can follow then.
  bool lists_tags() const { return tag_records_ != 0; }
  const std::optional<DataSummary>& summary() const { return summary_; }
  /// Empty if there is none.
  const ByteVector& signature() const { return signature_; }
  /// Of all the records before the signature's.
  ByteArray<32> digest() const { return digest_.value(); }

 private:
  enum class State { start, summary, index, tags, signature, unknown, malformed };

  void begin_record();
  void take_contents(Bytes piece);

  Listeners listeners_;
  State state_ = State::start;  ///< of the present record, or between records of the last one
  std::size_t left_ = 0;        ///< of its contents
  ByteVector held_;             ///< the start of a record's heading, or of the summary
  std::optional<DataSummary> summary_;
  std::uint64_t tag_records_ = 0;
  ByteVector signature_;
  RunningDigest digest_;
};

}  // namespace arc::detail
