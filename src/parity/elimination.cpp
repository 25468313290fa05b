#include "parity/elimination.hpp"

#include <isa-l/erasure_code.h>

#include "base/sizes.hpp"
#include "crypto/crc64.hpp"

namespace arc::detail {

void Elimination::reset(std::size_t rows, std::size_t columns) {
  // ISA-L works on anything shorter byte by byte.
  constexpr std::size_t vector_size = 64;
  row_size_ = static_cast<std::size_t>(divide_up(columns, vector_size)) * vector_size;
  cells_.assign((rows + 1) * row_size_, 0);
  rows_.resize(rows);
  for (std::size_t i = 0; i < rows; ++i) rows_[i] = &cells_[i * row_size_];
  spare_row_ = &cells_[rows * row_size_];
  factors_.resize(rows);
  tables_.resize(32 * rows);
  rank_ = 0;
}

bool Elimination::spans(std::size_t column) const {
  return std::ranges::all_of(std::span(rows_).subspan(rank_),
                             [&](const std::uint8_t* cells) { return cells[column] == 0; });
}

void Elimination::pivot_on(std::size_t first_column, std::size_t count) {
  // A row that is all zeros here stays so, since nothing is added to it.
  for (std::size_t i = rank_; i < rows_.size(); ++i) {
    const std::size_t used = length_before_nuls({rows_[i] + first_column, count});
    if (used != 0) pivot(i, first_column + used - 1);
  }
}

void Elimination::pivot(std::size_t row, std::size_t column) {
  std::swap(rows_[row], rows_[rank_]);
  const std::uint8_t inverse = gf_inv(rows_[rank_][column]);
  for (std::size_t i = 0; i < rows_.size(); ++i) factors_[i] = gf_mul(rows_[i][column], inverse);
  // Adding this multiple of the pivot's row to itself turns the pivot into 1.
  factors_[rank_] = inverse ^ 1;
  copy_bytes({rows_[rank_], row_size_}, spare_row_);
  const auto rows = static_cast<int>(rows_.size());
  ec_init_tables(1, rows, factors_.data(), tables_.data());
  ec_encode_data_update(static_cast<int>(row_size_), 1, rows, 0, tables_.data(), spare_row_,
                        rows_.data());
  settle_vector_registers();
  ++rank_;
}

}  // namespace arc::detail
