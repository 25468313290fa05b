#include "spare/sweep.hpp"

#include "parity/reed_solomon.hpp"
#include "pipeline/pipeline.hpp"

namespace arc::detail {
namespace {

/// For the pieces that all threads hold together.
constexpr std::size_t memory_for_pieces = 32 * MiB;

}  // namespace

/// A job is a few segments, since adding several to the rows at once costs little more than one.
class Sweep::Run final : public Stages {
 public:
  Run(Sweep& sweep, const Stripes& stripes, unsigned threads)
      : sweep_(sweep),
        stripes_(stripes),
        piece_size_(stripes.count() * sweep.block_size_),
        per_job_(static_cast<unsigned>(std::clamp<std::size_t>(
            memory_for_pieces / threads / (sweep.capacity_ * sweep.block_size_), 1, 4))),
        firsts_(slot_count(threads)),
        stripe_locks_(stripes.count()) {}

  bool take(std::size_t slot) override {
    if (next_ >= sweep_.group_.segments()) return false;
    firsts_[slot] = next_;
    next_ += per_job_;
    return true;
  }

  void work(std::size_t slot) override {
    const SpareGroup& group = sweep_.group_;
    const unsigned first = firsts_[slot];
    const unsigned count = std::min(per_job_, group.segments() - first);
    const auto buffer = sweep_.pieces_.borrow();
    const MutableBytes pieces = buffer->reserve(per_job_ * piece_size_);
    std::vector<Shard> data;
    for (unsigned i = 0; i < count; ++i) {
      const MutableBytes piece = pieces.subspan(i * piece_size_, piece_size_);
      sweep_.segments_[first + i] = group.read(first + i, stripes_, piece);
      data.push_back({first + i, piece.data()});
    }
    const ReedSolomon code(group.segments(), sweep_.block_size_);
    std::vector<Shard> rows(sweep_.rows_.size());
    for (std::size_t stripe = 0; stripe < stripes_.count(); ++stripe) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i] = {sweep_.rows_[i], sweep_.block(i, stripe).data()};
      }
      const std::lock_guard lock(stripe_locks_[stripe]);
      code.accumulate(data, rows);
      for (Shard& shard : data) shard.bytes += sweep_.block_size_;
    }
  }

  void commit(std::size_t /*slot*/) override {}

 private:
  Sweep& sweep_;
  const Stripes& stripes_;
  std::size_t piece_size_;
  unsigned per_job_;
  unsigned next_ = 0;
  std::vector<unsigned> firsts_;
  std::vector<std::mutex> stripe_locks_;
};

Sweep::Sweep(const SpareGroup& group, std::vector<unsigned> rows, std::size_t memory,
             unsigned threads)
    : group_(group),
      rows_(std::move(rows)),
      block_size_(group.plan().block_size),
      segments_(group.segments()) {
  // Reading 4 MiB takes a hard disk several times as long as seeking to it.
  const std::size_t piece = std::min(memory / rows_.size(), group.is_remote() ? 8 * MiB : 4 * MiB);
  capacity_ = at_most(group.plan().stripes(), std::clamp<std::size_t>(piece / block_size_, 1, 512));
  threads_ = static_cast<unsigned>(
      std::min<std::size_t>(threads, memory_for_pieces / (capacity_ * block_size_)));
  blocks_.reserve(rows_.size() * capacity_ * block_size_);
}

void Sweep::run(const Stripes& stripes) {
  std::ranges::fill(blocks_.bytes().first(stripes.count() * rows_.size() * block_size_), 0);
  Run run(*this, stripes, threads_);
  run_pipeline(run, threads_);
}

MutableBytes Sweep::block(std::size_t row, std::size_t stripe) const {
  return blocks_.bytes().subspan((stripe * rows_.size() + row) * block_size_, block_size_);
}

BlockSums Sweep::sums(std::size_t stripe) const {
  BlockSums sums;
  for (const SegmentRead& segment : segments_) sums.push_back(segment.sums[stripe]);
  return sums;
}

std::vector<std::optional<BlockSums>> Sweep::subtract(std::size_t row, const SpareFile& spare,
                                                      const Stripes& stripes) {
  const std::size_t size = spare.records.record_size();
  const auto buffer = pieces_.borrow();
  const MutableBytes records = buffer->reserve(stripes.count() * size);
  spare.read_records(stripes.first, records);
  std::vector<std::optional<BlockSums>> sums;
  for (std::size_t i = 0; i < stripes.count(); ++i) {
    const Bytes record = records.subspan(i * size, size);
    sums.push_back(spare.records.sums_of_sound(stripes.first + i, record));
    xor_into(block(row, i), record.data());
  }
  return sums;
}

}  // namespace arc::detail
