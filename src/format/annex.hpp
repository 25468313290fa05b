#pragma once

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
  /// Ends the index, and gives the digest of all the records so far.
  ByteArray<32> end_index();
  void add_signature(Bytes sshsig);

 private:
  void put_record(std::string_view type, Bytes contents);

  Sink& annex_;
  RunningDigest digest_;
  ByteVector index_;
};

/// What is written to it is the annex, in any pieces. It ignores all that follows a fault.
class AnnexParser final : public Sink {
 public:
  /// The index is passed on to `index`. Only a parser without one keeps a digest.
  explicit AnnexParser(Sink* index = nullptr) : index_(index) {}

  void write(Bytes annex) override;

  /// Whether what came so far is a whole annex.
  bool is_whole() const {
    return summary_ && state_ != State::malformed && left_ == 0 && held_.empty();
  }
  const std::optional<DataSummary>& summary() const { return summary_; }
  /// Empty if there is none.
  const ByteVector& signature() const { return signature_; }
  /// Of all the records before the signature's.
  ByteArray<32> digest() const { return digest_.value(); }

 private:
  enum class State { start, summary, index, signature, unknown, malformed };

  void begin_record();
  void take_contents(Bytes piece);

  Sink* index_;
  State state_ = State::start;  ///< of the present record, or between records of the last one
  std::size_t left_ = 0;        ///< of its contents
  ByteVector held_;             ///< the start of a record's heading, or of the summary
  std::optional<DataSummary> summary_;
  ByteVector signature_;
  RunningDigest digest_;
};

}  // namespace arc::detail
