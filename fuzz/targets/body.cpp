// Compressed bodies that a holder of the key has written wrong, in frames that are authentic.
#include "arc/verify.hpp"
#include "codec/codec.hpp"
#include "crypto/random.hpp"
#include "format/layout.hpp"
#include "frame/seal.hpp"
#include "media.hpp"
#include "specimen.hpp"

namespace arc::fuzz {
namespace {

/// What a reader may release of the bodies so far, and whether they kept all the rules.
struct Verdict {
  ByteVector plaintext;
  bool valid = true;
};

ByteVector label_bytes(std::size_t number, std::size_t compressed, std::size_t plaintext,
                       Bytes marker) {
  ByteVector bytes(label_size);
  encode_label({static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(compressed),
                static_cast<std::uint32_t>(plaintext)},
               marker, bytes.data());
  return bytes;
}

/// Labels, blocks and the table, in order.
std::vector<ByteVector> body_parts(Bytes plaintext, Bytes marker, const Parameters& p,
                                   Codec& codec) {
  std::vector<ByteVector> parts;
  SeekTable table{{}, plaintext.size()};
  while (!plaintext.empty()) {
    const Bytes text = plaintext.first(std::min(plaintext.size(), p.block_size));
    plaintext = plaintext.subspan(text.size());
    ByteVector block(p.max_compressed_block());
    block.resize(codec.compress(text, block));
    parts.push_back(label_bytes(parts.size() / 2, block.size(), text.size(), marker));
    table.compressed_sizes.push_back(static_cast<std::uint32_t>(block.size()));
    parts.push_back(std::move(block));
  }
  parts.push_back(encode_table(table, marker));
  return parts;
}

void edit_body(Script& script, std::vector<ByteVector>& parts) {
  ByteVector& part = parts[script.below(parts.size())];
  ByteVector& other = parts[script.below(parts.size())];
  const std::uint32_t edit = script.below(6);
  const std::size_t at = script.below(part.size() + 1);
  if (edit == 0 && at < part.size()) part[at] ^= script.byte();
  if (edit == 1 && at + 4 <= part.size()) {
    store_little_endian(script.below(6000), &part[at / 4 * 4]);
  }
  if (edit == 2) splice(part, at, other.size() % 8, script.take(script.below(8)));
  if (edit == 3) part.resize(at);
  if (edit == 4) splice(part, 0, 0, other);
  if (edit == 5) std::swap(part, other);
}

/// A second opinion, which parses nothing but sizes: a body is valid if writing its blocks again
/// would give the same labels and table.
bool judge_body(Bytes body, Bytes marker, bool is_last, const Parameters& p, Codec& codec,
                ByteVector& plaintext) {
  SeekTable table;
  while (body.size() >= label_size && table.plaintext_size % p.block_size == 0) {
    const auto compressed = load_little_endian<std::uint32_t>(&body[label_size - 8]);
    const auto size = load_little_endian<std::uint32_t>(&body[label_size - 4]);
    const ByteVector label = label_bytes(table.compressed_sizes.size(), compressed, size, marker);
    if (!same_bytes(body.first(label_size), label)) break;
    body = body.subspan(label_size);
    if (compressed > std::min(body.size(), p.max_compressed_block()) || size == 0 ||
        size > p.block_size || table.plaintext_size + size > p.chunk_size) {
      return false;
    }
    ByteVector text(size);
    if (!codec.decompress(body.first(compressed), text)) return false;
    body = body.subspan(compressed);
    append(plaintext, text);
    table.compressed_sizes.push_back(compressed);
    table.plaintext_size += size;
  }
  return table.plaintext_size != 0 && same_bytes(body, encode_table(table, marker)) &&
         (is_last || table.plaintext_size == p.chunk_size);
}

void store_chunk(const Vault& vault, Prefix prefix, Ending ending, Bytes body, ByteVector& stored) {
  const ByteVector header = encode_header(vault.header);
  append(stored, header);
  for (; !body.empty(); ++prefix.frame) {
    const Bytes text = body.first(std::min(body.size(), vault.parameters().frame_size));
    body = body.subspan(text.size());
    prefix.length = static_cast<std::uint32_t>(text.size());
    if (body.empty()) prefix.ending = ending;
    append(stored, vault.seal(prefix, text));
  }
  append(stored, header);
}

Verdict write_edited_bodies(Script& script, const Vault& vault, ByteVector& stored) {
  const Parameters& p = vault.parameters();
  const auto codec = make_codec(p.compression, p.level);
  const std::uint32_t last_chunk = script.below(2);
  Verdict verdict;
  for (Prefix prefix; prefix.chunk <= last_chunk; ++prefix.chunk) {
    prefix.link = p.planned ? Nonce{} : prefix.nonce;
    fill_random(prefix.nonce);
    const ChunkKeys keys(vault.file_key, p, prefix);
    // Any chunk may be short, or a little too long.
    auto size = static_cast<std::size_t>(p.chunk_size);
    if (script.flag()) size = 1 + script.below(size + p.block_size);
    auto parts =
        body_parts(plaintext_at(prefix.chunk * p.chunk_size, size), keys.marker(), p, *codec);
    for (std::uint32_t left = script.below(5); left != 0; --left) edit_body(script, parts);
    ByteVector body;
    for (const ByteVector& part : parts) append(body, part);

    const bool is_last = prefix.chunk == last_chunk;
    verdict.valid =
        verdict.valid && judge_body(body, keys.marker(), is_last, p, *codec, verdict.plaintext);
    store_chunk(vault, prefix, is_last ? Ending::archive : Ending::chunk, body, stored);
  }
  return verdict;
}

}  // namespace

void fuzz_body(Script& script) {
  Parameters p = tiny_parameters(script);
  if (!p.compressed()) return;
  p.group_data = p.group_parity = 0;
  const Vault vault(p);
  const Range range = range_near(script, 2 * p.chunk_size);
  ByteVector stored;
  const Verdict verdict = write_edited_bodies(script, vault, stored);
  const std::string_view truth = text_of(verdict.plaintext);
  const Disk disk(stored);

  const Outcome whole = read_range(disk, vault.keys, {});
  require(whole.succeeded == verdict.valid, "a body is read if and only if it keeps the rules");
  require(
      verdict.valid ? text_of(whole.released) == truth : truth.starts_with(text_of(whole.released)),
      "only the blocks before a fault are released");

  const Report verified = verify(Archive(disk), vault.keys, {}, single_threaded());
  require(verified.failure.has_value() != verdict.valid, "verify reports a malformed body");

  ByteVector salvaged;
  VectorSink sink(salvaged);
  const SalvageReport report = salvage(Archive(disk), vault.keys, sink, {}, single_threaded());
  require(report.failure.has_value() != verdict.valid, "salvage reports a malformed body");
  require(text_of(salvaged).starts_with(truth), "salvage recovers the blocks before a fault");

  // Past a fault there is no one truth: an edited label may put a block anywhere.
  const Outcome part = read_range(disk, vault.keys, range);
  require(part.released.size() <= range.length, "no more is released than was asked for");
  if (!verdict.valid) return;
  const std::string_view rest = truth.substr(at_most(range.offset, truth.size()));
  require(part.succeeded &&
              text_of(part.released) == rest.substr(0, at_most(range.length, rest.size())),
          "the seek table leads to the right blocks");
}

}  // namespace arc::fuzz
