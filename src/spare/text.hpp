#pragma once

#include "spare/plan.hpp"

// The text with which a spare file starts and ends.
namespace arc::detail {

inline constexpr std::size_t most_spare_text = 16 * MiB;

struct SpareText {
  SpareOrder order;
  std::uint32_t number = 0;
  std::vector<CoveredChunk> chunks;  ///< those of its group
};

ByteVector encode_spare_text(const SpareText& text);
/// The size that the start of a text claims, if that is within the limit.
std::optional<std::size_t> declared_text_size(Bytes start);
/// Nothing unless `bytes` is one whole text that keeps every rule. Encoding the result gives the
/// same bytes.
std::optional<SpareText> parse_spare_text(Bytes bytes);

inline constexpr std::string_view spare_first_line = "arc spare file, format 1\n";

inline constexpr std::string_view spare_description =
    R"(This is a spare file for the arc encrypted archive with the archive-id above.
It can rebuild lost parts of that archive: run "arc repair ARCHIVE". It needs
no key and holds none. Without arc, go on as follows, counting all from 0.

FILES. If "files" is 1, the archive is one file: the chunks above, joined. Cut
it into segments of segment-size bytes. Otherwise each chunk is a file, and each
of those listed above is one segment. Fill every segment up to segment-size with
zeros. In each chunk, count the header-size bytes at each offset in "headers" as
zeros too. They are equal copies of the text with which the archive starts, so
put one that has survived there when you are done. Let k be the number of
segments. Cut each into blocks of block-size bytes. Stripe s is block s of each.

THIS FILE is this text, then one record for each stripe, then this text again.
A record is a block P, then k + 2 CRCs of 8 bytes each, high byte first:
  the CRC of the stripe's block of segment 0, of segment 1, and so on;
  the CRC of P;
  the CRC of: the 8 bytes of "checksum" below, s as 8 bytes with the high byte
  first, and the k + 1 CRCs before this one.
The CRC is CRC-64/XZ: polynomial 0x42f0e1eba9ea3693, reflected, with all ones as
first value and final XOR. That of "123456789" is 0x995dc9bbdf1939fa. "checksum"
is the CRC of this text before that line, in hex.

THE CODE. Divide the first number in "spare" by "groups". Call the quotient r.
Spares with the same remainder list the same chunks, and work together. With D_j
as the stripe's block of segment j, byte by byte,
  P = the sum over j of D_j / ((k + r) XOR j)
in GF(2^8) with the polynomial x^8 + x^4 + x^3 + x^2 + 1, where a sum is an XOR
and a byte's lowest bit is the constant term. (k + r) XOR j is done in integers.

TO REBUILD, take each stripe by itself. Its CRCs show which n blocks are wrong.
Take n spares whose P is right. They give n linear equations, which always have
one solution. Check it against the CRCs.

A chunk's nonce is bytes 16 to 31 after its first header. If an undamaged chunk
has another than is listed above, it was written again: do not use this file.
)";

}  // namespace arc::detail
