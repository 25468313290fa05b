// SHA-256 of as many messages as a vector has words. This is included once for each width, after
// ARC_LANES_TARGET, `LaneWords`, which has one 32-bit word from each message, and the two functions
// that name instructions. With those, it is FIPS 180-4 as written.

using LaneState = std::array<LaneWords, 8>;
using LanePointers = std::array<const std::uint8_t*, sizeof(LaneWords) / 4>;

ARC_LANES_TARGET ARC_INLINE LaneWords rotate_lanes(LaneWords x, int bits) {
  return x >> bits | x << (32 - bits);
}

/// Reads four words at `at` of every lane, and turns them from rows into columns.
ARC_LANES_TARGET ARC_INLINE void load_four_words(const LanePointers& data, std::size_t at,
                                                 LaneWords* out) {
  std::array<LaneWords, 4> rows{};
  ARC_UNROLL
  for (std::size_t i = 0; i < 4; ++i) rows[i] = load_every_fourth_lane(&data[i], at);
  const auto [low_02, high_02] = interleaved(rows[0], rows[2]);
  const auto [low_13, high_13] = interleaved(rows[1], rows[3]);
  const auto [first, second] = interleaved(low_02, low_13);
  const auto [third, fourth] = interleaved(high_02, high_13);
  out[0] = first;
  out[1] = second;
  out[2] = third;
  out[3] = fourth;
}

/// Replaces the oldest of the schedule's last 16 words, which is at `i`, with the next.
ARC_LANES_TARGET ARC_INLINE void extend_schedule(std::array<LaneWords, 16>& words, std::size_t i) {
  const LaneWords x = words[(i + 1) % 16];
  const LaneWords y = words[(i + 14) % 16];
  words[i] += (rotate_lanes(x, 7) ^ rotate_lanes(x, 18) ^ x >> 3) + words[(i + 9) % 16] +
              (rotate_lanes(y, 17) ^ rotate_lanes(y, 19) ^ y >> 10);
}

ARC_LANES_TARGET ARC_INLINE void run_lane_round(LaneState& state, LaneWords word_and_constant) {
  const auto [a, b, c, d, e, f, g, h] = state;
  const LaneWords choice = ((f ^ g) & e) ^ g;
  const LaneWords majority = ((a ^ b) & (b ^ c)) ^ b;
  const LaneWords first = h + word_and_constant + choice +
                          (rotate_lanes(e, 6) ^ rotate_lanes(e, 11) ^ rotate_lanes(e, 25));
  const LaneWords second =
      majority + (rotate_lanes(a, 2) ^ rotate_lanes(a, 13) ^ rotate_lanes(a, 22));
  state = {first + second, a, b, c, d + first, e, f, g};
}

ARC_LANES_TARGET ARC_INLINE void compress_lane_block(LaneState& state, const LanePointers& data,
                                                     std::size_t at,
                                                     std::array<LaneWords, 16>& words) {
  for (std::size_t i = 0; i < 16; i += 4) load_four_words(data, at + 4 * i, &words[i]);
  LaneState working = state;
  for (std::size_t round = 0; round < 64; round += 16) {
    ARC_UNROLL
    for (std::size_t i = 0; i < 16; ++i) {
      run_lane_round(working, words[i] + sha256_round_constants[round + i]);
      if (round < 48) extend_schedule(words, i);
    }
  }
  ARC_UNROLL
  for (std::size_t i = 0; i < 8; ++i) state[i] += working[i];
}

ARC_LANES_TARGET ARC_INLINE void compress_lanes(std::span<Sha256Lane> lanes, std::size_t blocks) {
  LanePointers data{};
  LaneState state{};
  for (std::size_t i = 0; i < data.size(); ++i) {
    const Sha256Lane& lane = lanes[i < lanes.size() ? i : 0];
    data[i] = lane.data;
    for (std::size_t word = 0; word < state.size(); ++word) state[word][i] = lane.state[word];
  }
  std::array<LaneWords, 16> words{};
  for (std::size_t block = 0; block < blocks; ++block) {
    compress_lane_block(state, data, block * sha256_block_size, words);
  }
  for (std::size_t i = 0; i < lanes.size(); ++i) {
    for (std::size_t word = 0; word < state.size(); ++word) lanes[i].state[word] = state[word][i];
  }
  wipe(&state, sizeof state);
  wipe(&words, sizeof words);
  _mm256_zeroall();
}
