#include "parity/reed_solomon.hpp"

#include <isa-l/erasure_code.h>

#include <cstring>
#include <stdexcept>

#include "base/buffer.hpp"
#include "base/bytes.hpp"
#include "base/sizes.hpp"
#include "crypto/crc64.hpp"

namespace arc::detail {
namespace {

/// A matrix over GF(2^8), in the form in which ISA-L applies it to shards.
class ShardMatrix {
 public:
  ShardMatrix(ByteVector coefficients, std::span<const Shard> inputs, std::size_t rows)
      : inputs_(inputs),
        at_(inputs.size()),
        rows_(static_cast<int>(rows)),
        tables_(32 * coefficients.size()) {
    ec_init_tables(static_cast<int>(inputs.size()), rows_, coefficients.data(), tables_.data());
  }

  void apply(std::size_t offset, std::size_t size, std::uint8_t** outputs) {
    for (std::size_t i = 0; i < at_.size(); ++i) at_[i] = inputs_[i].bytes + offset;
    ec_encode_data(static_cast<int>(size), static_cast<int>(at_.size()), rows_, tables_.data(),
                   at_.data(), outputs);
    settle_vector_registers();
  }

  void apply(std::size_t size, std::span<const Shard> outputs) {
    // ISA-L makes a pass for every six rows; strips keep the inputs in the cache between passes.
    constexpr std::size_t strip = 16 * KiB;
    std::vector<std::uint8_t*> out(outputs.size());
    for (std::size_t offset = 0; offset < size; offset += strip) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = outputs[i].bytes + offset;
      apply(offset, std::min(strip, size - offset), out.data());
    }
  }

  /// Adds the products one input at a time, which is the faster way for few rows.
  void add(std::size_t size, std::span<const Shard> sums) {
    constexpr std::size_t strip = 8 * KiB;
    const auto inputs = static_cast<int>(inputs_.size());
    std::vector<std::uint8_t*> out(sums.size());
    for (std::size_t offset = 0; offset < size; offset += strip) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = sums[i].bytes + offset;
      for (int i = 0; i < inputs; ++i) {
        ec_encode_data_update(static_cast<int>(std::min(strip, size - offset)), inputs, rows_, i,
                              tables_.data(), inputs_[static_cast<std::size_t>(i)].bytes + offset,
                              out.data());
      }
    }
    settle_vector_registers();
  }

 private:
  std::span<const Shard> inputs_;
  std::vector<std::uint8_t*> at_;
  int rows_;
  ByteVector tables_;
};

}  // namespace

void xor_into(MutableBytes sum, const std::uint8_t* addend) {
  using Words = std::uint64_t __attribute__((vector_size(16)));
  std::size_t done = 0;
#pragma GCC unroll 4
  for (; done + sizeof(Words) <= sum.size(); done += sizeof(Words)) {
    Words first{};
    Words second{};
    std::memcpy(&first, &sum[done], sizeof first);
    std::memcpy(&second, addend + done, sizeof second);
    first ^= second;
    std::memcpy(&sum[done], &first, sizeof first);
  }
  for (; done < sum.size(); ++done) sum[done] ^= addend[done];
}

ByteVector ReedSolomon::coefficients(std::span<const Shard> data,
                                     std::span<const Shard> parity) const {
  ByteVector matrix;
  for (const Shard& row : parity) {
    for (const Shard& column : data) {
      matrix.push_back(
          gf_inv(static_cast<std::uint8_t>((group_data_ + row.number) ^ column.number)));
    }
  }
  return matrix;
}

void ReedSolomon::encode(std::span<const Shard> data, std::span<const Shard> parity) const {
  ShardMatrix(coefficients(data, parity), data, parity.size()).apply(shard_size_, parity);
}

void ReedSolomon::accumulate(std::span<const Shard> data, std::span<const Shard> parity) const {
  if (parity.size() <= 2) {
    return ShardMatrix(coefficients(data, parity), data, parity.size()).add(shard_size_, parity);
  }
  // Products go to scratch that stays in the first-level cache. The gap staggers its rows there.
  constexpr std::size_t strip = 2 * KiB;
  constexpr std::size_t row_size = strip + 64;
  const Buffer scratch(row_size * parity.size());
  std::vector<std::uint8_t*> rows(parity.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = scratch.data() + i * row_size;

  ShardMatrix matrix(coefficients(data, parity), data, parity.size());
  for (std::size_t offset = 0; offset < shard_size_; offset += strip) {
    const std::size_t size = std::min(strip, shard_size_ - offset);
    // The sums arrive from the outer cache while the products are being made.
    for (const Shard& sum : parity) {
      for (std::size_t line = 0; line < size; line += 64)
        __builtin_prefetch(sum.bytes + offset + line, 1);
    }
    matrix.apply(offset, size, rows.data());
    for (std::size_t i = 0; i < rows.size(); ++i)
      xor_into({parity[i].bytes + offset, size}, rows[i]);
  }
}

void ReedSolomon::rebuild(std::span<const Shard> data, std::span<const Shard> parity,
                          std::span<const Shard> lost) const {
  // parity = known * data + square * lost, so lost = inverse * (known * data + parity).
  const std::size_t count = lost.size();
  ByteVector square = coefficients(lost, parity);
  ByteVector inverse(square.size());
  if (parity.size() != count ||
      gf_invert_matrix(square.data(), inverse.data(), static_cast<int>(count)) != 0) {
    throw std::logic_error("the parity does not determine the lost frames");
  }
  const ByteVector known = coefficients(data, parity);
  ByteVector matrix;
  for (std::size_t row = 0; row < count; ++row) {
    const Bytes weights = Bytes(inverse).subspan(row * count, count);
    for (std::size_t column = 0; column < data.size(); ++column) {
      std::uint8_t sum = 0;
      for (std::size_t i = 0; i < count; ++i) {
        sum ^= gf_mul(weights[i], known[i * data.size() + column]);
      }
      matrix.push_back(sum);
    }
    append(matrix, weights);
  }
  std::vector<Shard> inputs(data.begin(), data.end());
  inputs.insert(inputs.end(), parity.begin(), parity.end());
  ShardMatrix(std::move(matrix), inputs, count).apply(shard_size_, lost);
}

}  // namespace arc::detail
