#include "format/description.hpp"

#include "crypto/cipher.hpp"

namespace arc::detail {
namespace {

constexpr std::string_view keys_prose = R"(HOW TO DECRYPT THIS WITHOUT ARC
Sizes are in bytes, and all counts start at 0. Hex fields stand for their bytes,
"text" for its ASCII, and + joins. Binary integers are unsigned and big-endian.
HMAC(key, message) is RFC 2104 and HKDF(secret, salt, info, length) is RFC 5869,
extract then expand, both with SHA-256. If a check fails, stop.

1. Take a slot line above (number, kind, fields), and compute its secret S. A
passphrase is UTF-8 in Unicode form NFC, with no byte order mark or line end.
The first three give 32 bytes from the passphrase and the slot's salt.
 argon2id: RFC 9106, iterations passes over memory/1024 KiB, no extra inputs.
 scrypt: RFC 7914, N = memory/1024, r = 8, p = iterations.
 pbkdf2-sha256, pbkdf2-sha512: RFC 8018, with HMAC over that hash.
 key-file: the first 64 hex digits after ARC-KEY-1 in the key file, as 32 bytes,
  ignoring spaces, hyphens, line ends and comments from # on.
 x25519: X25519(I, ephemeral) + ephemeral + X25519(I, 9), by RFC 7748, where I
  is the 32 bytes that AGE-SECRET-KEY-1... encodes in Bech32 (BIP 173).
Let L be the slot line's text from its kind through the last digit of its salt,
and W = HKDF(S, archive-id, "arc 1 slot " + L, 64). The slot's tag must equal
HMAC(last 32 bytes of W, its key field); if not, try another slot. The file key
F is the key field XOR the first 32 bytes of W. The hmac line below must equal
HMAC(HKDF(F, archive-id, "arc 1 header", 32), the header before that line).

)";

constexpr std::string_view plain_layout_prose =
    R"(2. The archive is a row of chunks, in one file or in numbered files. A chunk is
a header like this one (header-size bytes), data frames, and a header again.
A frame is a 64-byte prefix, N bytes of ciphertext, a 32-byte tag, and an 8-byte
checksum.)";

constexpr std::string_view parity_layout_prose =
    R"(2. The archive is a row of chunks, in one file or in numbered files. A chunk is
a header like this one (header-size bytes), groups, and a header again, with one
more header after its first group, even if that is its only group. A group is
data= data frames (or fewer if the chunk ends) and then always parity= parity
frames. All frames take frame-size + 104 bytes. Skip the parity frames unless
data is lost: theirs is kind 1, and after its prefix, parity frame i holds the
sum over the group's data frames j of (all between prefix and checksum) divided
by ((data + i) XOR j), bytewise in GF(256) with polynomial 0x11d.
A data frame is a 64-byte prefix, N bytes of ciphertext, zeros to make that
frame-size bytes, a 32-byte tag, and an 8-byte checksum.)";

constexpr std::string_view frames_prose = R"( The prefix is, with sizes:
 archive-id 16, nonce 16, link 16, chunk number 4, frame number 4, N 4,
 kind 1 (0 is data), ending 1, and 2 bytes that are zero in a data frame.
Ending is 1 in a chunk's last data frame, 3 if it is also the archive's last,
else 0. Checksums (CRC-64/XZ of all before them in the frame or header) and the
later headers may be skipped.

3. For each chunk let P be the SHA-256 of all this header before "generation:",
and K = HKDF(F, nonce, "arc 1 chunk" + the 4-byte chunk number + P, 80). A data
frame's tag must equal HMAC(bytes 32 to 63 of K, all the frame before the tag).
Chunks must count up from 0, and so must each chunk's data frames, all with one
nonce, until ending 3. Only zeros may follow that chunk.
)";

constexpr std::string_view linked_prose =
    "A chunk's link must be the previous chunk's nonce, or zeros in chunk 0.\n";
constexpr std::string_view planned_prose = "Links are zeros here. Ignore planned-input.\n";

std::string cipher_prose(Cipher cipher) {
  std::string text = "\n4. Decrypt each data frame's ciphertext by itself, with the first " +
                     std::to_string(key_size(cipher)) + " bytes of K\nas the key. ";
  if (cipher == Cipher::chacha20) {
    return text + R"(Use ChaCha20 (RFC 8439), with the block counter starting at 0 and
the nonce 4 zero bytes + the 4-byte frame number + 4 zero bytes.
)";
  }
  text += "The IV is 8 zero bytes + the 4-byte frame number + 4 zero bytes.\n";
  if (name_of(cipher).ends_with("ofb")) {
    return text + "Use AES (FIPS 197) in OFB mode (NIST SP 800-38A), with 128-bit feedback.\n";
  }
  return text + R"(Use AES (FIPS 197) in CTR mode (NIST SP 800-38A): the IV is the first counter
block, which rises by 1 as a 128-bit integer.
)";
}

std::string output_prose(Compression compression) {
  if (compression == Compression::none) return "Joined in order, the results are the data.\n";
  const std::string format =
      compression == Compression::zstd ? "Zstandard (RFC 8878)" : "the LZ4 Frame Format (1.6)";
  return "Joined in order, the results are one stream in " + format + R"(:
compressed frames among skippable ones, or nothing if the data is empty.
Decompress all of them in order, and that is the data.
)";
}

}  // namespace

std::string describe_format(const Parameters& p) {
  std::string text(keys_prose);
  text += p.has_parity() ? parity_layout_prose : plain_layout_prose;
  text += frames_prose;
  text += p.planned ? planned_prose : linked_prose;
  return text + cipher_prose(p.cipher) + output_prose(p.compression);
}

}  // namespace arc::detail
