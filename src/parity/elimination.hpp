#pragma once

#include "base/bytes.hpp"

namespace arc::detail {

/// Gauss-Jordan elimination over GF(2^8), on rows that are long enough for vector instructions.
class Elimination {
 public:
  /// Starts again, with rows of zeros for the caller to fill.
  void reset(std::size_t rows, std::size_t columns);
  std::uint8_t* row(std::size_t number) const { return rows_[number]; }

  /// How many rows have a pivot. They come first, in the order of their pivots.
  std::size_t rank() const { return rank_; }
  /// Whether the column is a sum of multiples of the pivots' columns.
  bool spans(std::size_t column) const;
  /// Takes pivots among these columns until all of them are spanned.
  void pivot_on(std::size_t first_column, std::size_t count);

 private:
  void pivot(std::size_t row, std::size_t column);

  ByteVector cells_;
  std::vector<std::uint8_t*> rows_;
  std::uint8_t* spare_row_ = nullptr;
  std::size_t row_size_ = 0;
  std::size_t rank_ = 0;
  ByteVector factors_;
  ByteVector tables_;
};

}  // namespace arc::detail
