#include "parity/columns.hpp"

#include <map>
#include <numeric>

#include "base/buffer.hpp"
#include "base/sizes.hpp"
#include "parity/elimination.hpp"

// A syndrome is a parity shard plus what the data, as found, says it should be. So it is a weighted
// sum of the errors alone. Over a window of columns, unrelated errors in r shards give the
// syndromes the rank r, and these span the weights of just those shards (Metzner and Kapturowski,
// 1990).
namespace arc::detail {
namespace {

class ColumnDecoder {
 public:
  ColumnDecoder(const ReedSolomon& code, std::span<const FoundShard> shards) : code_(code) {
    for (const FoundShard& found : shards) {
      (found.is_parity ? parity_ : data_).push_back(found.shard);
      if (found.is_suspect) suspects_.push_back({&found, {}});
    }
    for (Suspect& suspect : suspects_) suspect.weights = weights_of(*suspect.found);
    syndromes_.reserve(parity_.size() * code.shard_size());
  }

  /// Whether there are so few suspects that it does not matter where they are wrong.
  bool has_few_suspects() const { return suspects_.size() <= parity_.size(); }

  void heal_all_suspects() {
    start_again();
    Culprits all(suspects_.size());
    std::iota(all.begin(), all.end(), std::size_t{0});
    heal_between(0, code_.shard_size(), all);
  }

  void find_and_heal() {
    start_again();
    // Between two edges, the same suspects are known to be bad.
    std::multimap<std::uint64_t, std::pair<std::size_t, int>> edges;
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
      for (const Range bad : suspects_[i].found->known_bad) {
        edges.insert({bad.offset, {i, 1}});
        edges.insert({end_of(bad), {i, -1}});
      }
    }
    std::vector<int> depth(suspects_.size());
    auto edge = edges.begin();
    for (std::size_t begin = 0, end = 0; begin < code_.shard_size(); begin = end) {
      for (; edge != edges.end() && edge->first <= begin; ++edge) {
        depth[edge->second.first] += edge->second.second;
      }
      end = at_most(edge == edges.end() ? Range::to_end : edge->first, code_.shard_size());
      Culprits known;
      for (std::size_t i = 0; i < depth.size(); ++i) {
        if (depth[i] > 0) known.push_back(i);
      }
      heal_between(begin, end, known);
    }
  }

  /// Where too many sectors overlap, those that stick out on either side show whose they are.
  void guess_from_neighbours() {
    for (std::size_t i = 0; i < spans_.size(); ++i) {
      if (spans_[i].is_healed) continue;
      Culprits guess = spans_[i].culprits;
      for (const std::size_t side : {i - 1, i + 1}) {
        if (side >= spans_.size()) continue;
        guess.insert(guess.end(), spans_[side].culprits.begin(), spans_[side].culprits.end());
      }
      std::erase_if(guess, [&](std::size_t suspect) { return suspects_[suspect].is_cleared; });
      std::sort(guess.begin(), guess.end());
      guess.erase(std::unique(guess.begin(), guess.end()), guess.end());
      if (guess.size() != parity_.size()) continue;
      correct(spans_[i].columns, guess);
      spans_[i].is_healed = true;
    }
  }

  /// Returns how many suspects are left.
  std::size_t clear_sound_suspects(const std::function<bool(const FoundShard&)>& is_sound) {
    std::size_t left = 0;
    for (Suspect& suspect : suspects_) {
      suspect.is_cleared = suspect.is_cleared || is_sound(*suspect.found);
      if (!suspect.is_cleared) ++left;
    }
    return left;
  }

  void forget_cleared_suspects() {
    std::erase_if(suspects_, [](const Suspect& suspect) { return suspect.is_cleared; });
  }

  std::size_t parity_count() const { return parity_.size(); }

  std::vector<Range> unhealed() const {
    std::vector<Range> ranges;
    for (const Span& span : spans_) {
      if (span.is_healed) continue;
      if (ranges.empty() || end_of(ranges.back()) != span.columns.begin) {
        ranges.push_back({span.columns.begin, 0});
      }
      ranges.back().length += span.columns.size;
    }
    return ranges;
  }

 private:
  using Culprits = std::vector<std::size_t>;  ///< places in `suspects_`

  struct Suspect {
    const FoundShard* found;
    ByteVector weights;  ///< in each syndrome
    bool is_cleared = false;
  };
  struct Columns {
    std::size_t begin;
    std::size_t size;
  };
  /// Neighbouring columns with one fate. Unless they are healed, the culprits are those known.
  struct Span {
    Columns columns;
    bool is_healed;
    Culprits culprits;
  };

  /// A window must be wider than the rank that it is to show.
  std::size_t narrowest() const { return std::max<std::size_t>(16, 2 * parity_.size()); }
  std::size_t widest() const { return std::max<std::size_t>(512, 4 * narrowest()); }

  ByteVector weights_of(const FoundShard& found) const {
    if (!found.is_parity) return code_.coefficients({&found.shard, 1}, parity_);
    ByteVector weights;
    for (const Shard& row : parity_) weights.push_back(row.number == found.shard.number ? 1 : 0);
    return weights;
  }

  MutableBytes syndrome(std::size_t row, Columns columns) const {
    return syndromes_.bytes().subspan(row * code_.shard_size() + columns.begin, columns.size);
  }

  void start_again() {
    spans_.clear();
    const Columns all{0, code_.shard_size()};
    std::vector<Shard> sums = parity_;
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i].bytes = syndrome(i, all).data();
    code_.encode(data_, sums);
    for (std::size_t i = 0; i < sums.size(); ++i) xor_into(syndrome(i, all), parity_[i].bytes);
  }

  void heal_between(std::size_t begin, std::size_t end, const Culprits& known) {
    while (begin < end) {
      const std::size_t size = end - begin < 2 * widest() ? end - begin : widest();
      heal_window({begin, size}, known);
      begin += size;
    }
  }

  bool agrees(Columns columns) const {
    for (std::size_t row = 0; row < parity_.size(); ++row) {
      if (length_before_nuls(syndrome(row, columns)) != 0) return false;
    }
    return true;
  }

  void heal_window(Columns columns, const Culprits& known) {
    if (agrees(columns)) return note({columns, true, {}});
    std::optional<Culprits> culprits;
    if (known.size() < parity_.size()) culprits = locate(columns, known);
    // What is known to be bad may be so only here and there.
    if (!culprits && !known.empty()) culprits = locate(columns, {});
    if (!culprits && known.size() == parity_.size()) culprits = known;
    if (culprits) {
      correct(columns, *culprits);
      return note({columns, true, *culprits});
    }
    if (columns.size < 2 * narrowest()) return note({columns, false, known});
    // Damage that shares a window need not share a column.
    const std::size_t half = columns.size / 2;
    heal_window({columns.begin, half}, known);
    heal_window({columns.begin + half, columns.size - half}, known);
  }

  void note(Span span) {
    if (spans_.empty() || spans_.back().is_healed != span.is_healed ||
        spans_.back().culprits != span.culprits) {
      return spans_.push_back(std::move(span));
    }
    spans_.back().columns.size += span.columns.size;
  }

  /// Sets the syndromes, and after them the weights of every suspect, side by side.
  void load(Columns columns, const Culprits& pivots) {
    matrix_.reset(parity_.size(), columns.size + suspects_.size());
    for (std::size_t row = 0; row < parity_.size(); ++row) {
      std::uint8_t* const cells = matrix_.row(row);
      copy_bytes(syndrome(row, columns), cells);
      for (std::size_t i = 0; i < suspects_.size(); ++i) {
        cells[columns.size + i] = suspects_[i].weights[row];
      }
    }
    for (const std::size_t suspect : pivots) matrix_.pivot_on(columns.size + suspect, 1);
  }

  std::optional<Culprits> locate(Columns columns, const Culprits& known) {
    // With fewer columns to spare, a low rank could be chance.
    constexpr std::size_t margin = 4;
    load(columns, known);
    matrix_.pivot_on(0, columns.size);
    const std::size_t unknown = matrix_.rank() - known.size();
    if (unknown == 0) return known;
    if (matrix_.rank() == parity_.size() || unknown + margin > columns.size) return std::nullopt;
    Culprits culprits;
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
      if (matrix_.spans(columns.size + i)) culprits.push_back(i);
    }
    if (culprits.size() != matrix_.rank()) return std::nullopt;
    return culprits;
  }

  void correct(Columns columns, const Culprits& culprits) {
    load(columns, culprits);
    for (std::size_t i = 0; i < culprits.size(); ++i) {
      std::uint8_t* const bytes = suspects_[culprits[i]].found->shard.bytes;
      xor_into({bytes + columns.begin, columns.size}, matrix_.row(i));
    }
  }

  const ReedSolomon& code_;
  std::vector<Shard> data_;
  std::vector<Shard> parity_;
  std::vector<Suspect> suspects_;
  Buffer syndromes_;
  Elimination matrix_;
  std::vector<Span> spans_;
};

}  // namespace

std::vector<Range> heal_columns(const ReedSolomon& code, std::span<const FoundShard> shards,
                                const std::function<bool(const FoundShard&)>& is_sound) {
  ColumnDecoder decoder(code, shards);
  const std::size_t parity = decoder.parity_count();
  if (parity == 0) return {{0, code.shard_size()}};
  if (!decoder.has_few_suspects()) {
    decoder.find_and_heal();
    if (!is_sound) return decoder.unhealed();
    std::size_t left = decoder.clear_sound_suspects(is_sound);
    if (left > parity) {
      decoder.guess_from_neighbours();
      left = decoder.clear_sound_suspects(is_sound);
    }
    if (left == 0) return {};
    if (left > parity) return decoder.unhealed();
    decoder.forget_cleared_suspects();
  }
  decoder.heal_all_suspects();
  return decoder.unhealed();
}

}  // namespace arc::detail
