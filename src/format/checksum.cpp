#include "format/checksum.hpp"

#include <bit>

#include "crypto/crc64.hpp"
#include "format/parameters.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view checksum_name = "checksum: ";

/// The CRC computed XOR the CRC stored. It is 0 if they match, and linear in the damage.
std::uint64_t frame_syndrome(Bytes frame) {
  const std::size_t covered = frame.size() - crc_size;
  return crc64(frame.first(covered)) ^ load_big_endian<std::uint64_t>(&frame[covered]);
}

std::string checksum_line(Bytes header) {
  ByteArray<crc_size> crc{};
  store_big_endian(crc64(header.first(header.size() - checksum_line_size)), crc.data());
  return std::string(checksum_name) + to_hex(crc) + "\n";
}

/// Runs the CRC's register backwards until the syndrome is that of a bit just shifted in. The
/// polynomial's period is far longer than any frame, so at most one bit fits.
bool flip_bit_with_syndrome(MutableBytes covered, std::uint64_t syndrome) {
  constexpr std::uint64_t reflected_polynomial = 0xc96c5795d7870f42;
  for (std::size_t bit = covered.size() * 8; bit-- > 0;) {
    const std::uint64_t top = syndrome >> 63;
    syndrome = (syndrome ^ (reflected_polynomial & (0 - top))) << 1 | top;
    if (syndrome == 1) {
      covered[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
      return true;
    }
  }
  return false;
}

struct Difference {
  std::size_t begin;
  std::size_t end;
};

/// Runs of differing bytes, which are also broken at each multiple of `sector`.
std::vector<Difference> differences(Bytes first, Bytes second, std::uint64_t offset,
                                    std::uint64_t sector) {
  constexpr std::size_t chance_agreement = 8;
  std::vector<Difference> runs;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i] == second[i]) continue;
    if (runs.empty() || i - runs.back().end >= chance_agreement ||
        (offset + i) / sector != (offset + runs.back().begin) / sector) {
      runs.push_back({i, i});
    }
    runs.back().end = i + 1;
  }
  return runs;
}

/// Gaussian elimination over GF(2): which of `effects` XOR to `goal`, as a bit mask.
std::optional<std::uint64_t> subset_with_sum(const std::vector<std::uint64_t>& effects,
                                             std::uint64_t goal) {
  struct Row {
    std::uint64_t sum;
    std::uint64_t members;
  };
  std::vector<Row> basis;
  const auto reduce = [&](Row row) {
    for (const Row& known : basis) {
      if ((row.sum ^ known.sum) < row.sum) row = {row.sum ^ known.sum, row.members ^ known.members};
    }
    return row;
  };
  for (std::size_t i = 0; i < effects.size(); ++i) {
    const Row row = reduce({effects[i], std::uint64_t{1} << i});
    if (row.sum == 0) return std::nullopt;  // two answers would fit
    basis.push_back(row);
  }
  const Row answer = reduce({goal, 0});
  if (answer.sum != 0) return std::nullopt;
  return answer.members;
}

}  // namespace

void set_frame_crc(MutableBytes frame) {
  const std::size_t covered = frame.size() - crc_size;
  store_big_endian(crc64(frame.first(covered)), &frame[covered]);
}

bool frame_crc_matches(Bytes frame) {
  return frame_syndrome(frame) == 0;
}

void set_header_checksum(MutableBytes header) {
  copy_bytes(bytes_of(checksum_line(header)), header.last(checksum_line_size).data());
}

bool header_checksum_matches(Bytes header) {
  return text_of(header.last(checksum_line_size)) == checksum_line(header);
}

bool mend_frame_bit(MutableBytes frame) {
  const std::uint64_t syndrome = frame_syndrome(frame);
  if (!std::has_single_bit(syndrome)) {
    return flip_bit_with_syndrome(frame.first(frame.size() - crc_size), syndrome);
  }
  set_frame_crc(frame);
  return true;
}

bool mend_header_bit(MutableBytes header) {
  const Bytes line = header.last(checksum_line_size);
  if (bit_distance(line, bytes_of(checksum_line(header))) == 1) {
    set_header_checksum(header);
    return true;
  }
  const std::string_view text = text_of(line);
  ByteArray<crc_size> stored{};
  if (!text.starts_with(checksum_name) || !text.ends_with('\n') ||
      !from_hex(text.substr(checksum_name.size(), 2 * crc_size), stored)) {
    return false;
  }
  const MutableBytes covered = header.first(header.size() - checksum_line_size);
  return flip_bit_with_syndrome(covered,
                                crc64(covered) ^ load_big_endian<std::uint64_t>(stored.data()));
}

bool mend_frame_from_twin(MutableBytes frame, Bytes twin, std::uint64_t offset) {
  // Each choice uses up one bit of the CRC. The other 40 guard against a false fit.
  constexpr std::size_t most_choices = 24;
  std::vector<Difference> runs;
  for (const std::uint64_t sector : {std::uint64_t{512}, std::uint64_t{4096}, Range::to_end}) {
    runs = differences(frame, twin, offset, sector);
    if (runs.size() <= most_choices) break;
  }
  if (runs.size() > most_choices) return false;

  const auto take = [&](Bytes from, Difference run, MutableBytes to) {
    copy_bytes(from.subspan(run.begin, run.end - run.begin), &to[run.begin]);
  };
  const std::uint64_t syndrome = frame_syndrome(frame);
  ByteVector trial(frame.begin(), frame.end());
  std::vector<std::uint64_t> effects;
  for (const Difference run : runs) {
    take(twin, run, trial);
    effects.push_back(frame_syndrome(trial) ^ syndrome);
    take(frame, run, trial);
  }
  const auto chosen = subset_with_sum(effects, syndrome);
  if (!chosen) return false;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if ((*chosen >> i & 1) != 0) take(twin, runs[i], frame);
  }
  return true;
}

std::size_t bit_distance(Bytes first, Bytes second) {
  std::size_t distance = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    distance += std::popcount(static_cast<unsigned>(first[i] ^ second[i]));
  }
  return distance;
}

}  // namespace arc::detail
