// GHASH on vectors of any width. This is included once for each, after `Vector`, ARC_GHASH_TARGET
// and the four functions that name instructions. A template would not do, as it can have only one
// target.
//
// Each 128-bit lane holds one field element with its bytes reversed, which turns GHASH into POLYVAL
// (RFC 8452, appendix A), whose bit order is that of the carry-less multiplication.

inline constexpr std::size_t lanes = sizeof(Vector) / aes_block_size;
/// So many vectors share one reduction.
inline constexpr std::size_t batch_vectors = 8;

ARC_GHASH_TARGET ARC_INLINE Vector reversed(Vector x) {
  return shuffled(x, in_each_lane(_mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f)));
}

ARC_GHASH_TARGET ARC_INLINE Vector halves_swapped(Vector x) {
  return shuffled(x, in_each_lane(_mm_set_epi64x(0x0706050403020100, 0x0f0e0d0c0b0a0908)));
}

ARC_GHASH_TARGET ARC_INLINE Vector element_at(const std::uint8_t* block) {
  return reversed(in_each_lane(load_128(block)));
}

struct Factor {
  Vector value;
  Vector sum_of_halves;
};

ARC_GHASH_TARGET ARC_INLINE Factor factor_of(Vector x) {
  return {x, x ^ halves_swapped(x)};
}

/// A sum of products, in Karatsuba's three parts.
struct Products {
  Vector low;
  Vector crossed;
  Vector high;
};

ARC_GHASH_TARGET ARC_INLINE void add_product(Products& sum, Vector x, const Factor& y) {
  sum.low ^= carryless<0x00>(x, y.value);
  sum.crossed ^= carryless<0x00>(x ^ halves_swapped(x), y.sum_of_halves);
  sum.high ^= carryless<0x11>(x, y.value);
}

/// Montgomery's reduction, 64 bits at a time.
ARC_GHASH_TARGET ARC_INLINE Vector reduced(const Products& sum) {
  const Vector polynomial = in_each_lane(polyval_polynomial());
  const Vector middle = sum.crossed ^ sum.low ^ sum.high ^ halves_swapped(sum.low) ^
                        carryless<0x10>(sum.low, polynomial);
  return sum.high ^ halves_swapped(middle) ^ carryless<0x10>(middle, polynomial);
}

ARC_GHASH_TARGET ARC_INLINE Vector times(Vector x, const Factor& y) {
  Products product{};
  add_product(product, x, y);
  return reduced(product);
}

/// Entry i carries a block forward over i + 1 vectors.
using Powers = std::array<Factor, batch_vectors>;

ARC_GHASH_TARGET ARC_INLINE Powers powers_of(const Factor& key) {
  Powers powers{key};
  for (std::size_t power = 1; power < lanes; power *= 2) {
    powers[0] = factor_of(times(powers[0].value, powers[0]));
  }
  for (std::size_t i = 1; i < batch_vectors; ++i) {
    powers[i] = factor_of(times(powers[i - 1].value, powers[0]));
  }
  return powers;
}

/// Folds the batches into one vector of blocks that has the same hash.
ARC_GHASH_TARGET ARC_INLINE Vector fold(const Factor& key, const std::uint8_t* data,
                                        std::size_t batches) {
  const Powers powers = powers_of(key);
  Vector folded{};
  for (; batches > 0; --batches) {
    Products sum{};
    ARC_UNROLL
    for (std::size_t i = batch_vectors - 1; i > 0; --i, data += sizeof(Vector)) {
      add_product(sum, reversed(load_vector(data)), powers[i - 1]);
    }
    add_product(sum, folded, powers.back());
    folded = reduced(sum) ^ reversed(load_vector(data));
    data += sizeof(Vector);
  }
  return reversed(folded);
}

ARC_GHASH_TARGET ARC_INLINE Vector hash_blocks(Vector hash, const Factor& key, const void* blocks,
                                               std::size_t count) {
  const auto* block = static_cast<const std::uint8_t*>(blocks);
  for (; count > 0; --count, block += aes_block_size) hash = times(hash ^ element_at(block), key);
  return hash;
}

ARC_GHASH_TARGET ARC_INLINE void run_ghash(const AesBlock& hash_key, Bytes blocks, Bytes ending,
                                           AesBlock& out) {
  constexpr std::size_t batch_size = batch_vectors * sizeof(Vector);
  const Factor key = factor_of(in_each_lane(polyval_key(hash_key)));
  const Vector folded = fold(key, blocks.data(), blocks.size() / batch_size);
  const Bytes rest = blocks.last(blocks.size() % batch_size);
  Vector hash = hash_blocks(Vector{}, key, &folded, lanes);
  hash = hash_blocks(hash, key, rest.data(), rest.size() / aes_block_size);
  hash = reversed(hash_blocks(hash, key, ending.data(), ending.size() / aes_block_size));
  store_128(load_128(&hash), out.data());
}
