#include "specimen.hpp"

#include "base/memory_io.hpp"
#include "base/names.hpp"
#include "crypto/random.hpp"
#include "format/layout.hpp"
#include "sign/signing.hpp"
#include "write/annex_writer.hpp"

namespace arc::fuzz {

Parameters tiny_parameters(Script& script) {
  Parameters p;
  p.header_size = header_unit;
  fill_random(p.id);
  p.cipher = static_cast<Cipher>(script.below(cipher_names.size()));
  p.frame_size = 256 + script.below(4) * 43;
  p.chunk_size = 256 + script.below(64) * 64;
  p.compression = static_cast<Compression>(script.below(compression_names.size()));
  p.level = p.compression == Compression::zstd ? 1 : 0;
  if (p.compressed()) p.block_size = 256 + script.below(8) * 96;
  p.group_parity = script.below(4);
  if (p.has_parity()) p.group_data = 1 + script.below(8);
  const std::uint8_t features = script.byte();
  if (features % 4 == 3) p.planned.emplace();
  if (features / 4 % 4 == 3) p.mac = Mac::gmac;
  return p;
}

std::size_t tiny_plaintext_size(Script& script, const Parameters& parameters) {
  return script.below(std::min<std::uint64_t>(4 * parameters.chunk_size, 8 * KiB) + 1);
}

Range range_near(Script& script, std::uint64_t size) {
  const std::uint32_t shape = script.below(8);
  Range range{script.below(size + 600), script.below(size + 600)};
  if (shape == 0) return {};
  if (shape == 1) range.length = Range::to_end;
  if (shape == 2) range.length %= 4;
  if (shape == 3) range.offset = (Range::to_end >> script.below(48)) - range.offset % 4;
  return range;
}

ByteVector plaintext_at(std::uint64_t offset, std::size_t size, bool second_attempt) {
  ByteVector text(size);
  for (std::uint8_t& byte : text) {
    const bool in_runs = offset / 700 % 3 == 1;
    std::uint64_t mixed = (in_runs ? offset / 50 : offset) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
    byte = static_cast<std::uint8_t>(1 + (mixed >> 40) % 127 + (second_attempt ? 128 : 0));
    ++offset;
  }
  return text;
}

Vault::Vault(const Parameters& parameters, Keys owners)
    : keys(std::move(owners)),
      header{parameters, 1, {make_slot(keys[0], {}, file_key, parameters.id)}, "Prose.\n"} {
  if (parameters.is_signed()) header.signature = sign_opening(signer, header, file_key);
  sign_header(header, file_key);
}

ByteVector Vault::seal(const Prefix& prefix, Bytes text) const {
  ByteVector stored(stored_size(prefix, parameters()));
  const FrameView frame{prefix, stored};
  copy_bytes(text, frame.text().data());
  seal_frames(parameters(), ChunkKeys(file_key, parameters(), prefix), {&frame, 1});
  return stored;
}

ByteVector index_for(std::size_t plaintext_size) {
  return plaintext_at(2 * GiB, plaintext_size * 7 % 1500);
}

WriteOptions options_for(const Parameters& parameters, std::size_t plaintext_size) {
  WriteOptions options;
  if (parameters.is_signed()) options.signing_key = signer;
  if (parameters.annex.contains(annex_index))
    options.index = [=](Sink& annex) { annex.write(index_for(plaintext_size)); };
  return options;
}

Units write_units(const Vault& vault, Bytes plaintext) {
  ByteVector stored;
  VectorSink sink(stored);
  JoinedChunks chunks(sink);
  Encoder encoder(vault.header, vault.file_key, chunks, single_threaded());
  encoder.write(plaintext);
  const bool has_annex = vault.parameters().has_annex();
  encoder.finish(has_annex ? Ending::data : Ending::archive);
  if (has_annex) {
    write_annex(vault.header, vault.file_key, encoder.next(), plaintext.size(), chunks,
                options_for(vault.parameters(), plaintext.size()), single_threaded());
  }
  return units_of(stored, vault.parameters());
}

Units units_of(Bytes stored, const Parameters& p) {
  Units units;
  std::size_t file = 0;
  for (Bytes rest = stored; !rest.empty(); rest = rest.subspan(units.back().bytes.size())) {
    const std::optional<Prefix> prefix = parse_prefix(rest, p);
    // The header before a chunk's first frame belongs to that chunk.
    if (prefix) units.back().file = file = prefix->chunk;
    const Bytes bytes = rest.first(prefix ? stored_size(*prefix, p) : p.header_size);
    units.push_back({{bytes.begin(), bytes.end()}, prefix, file});
  }
  return units;
}

ByteVector joined(const Units& units) {
  ByteVector bytes;
  for (const Unit& unit : units) append(bytes, unit.bytes);
  return bytes;
}

Specimen::Specimen(Script& script)
    : vault(tiny_parameters(script)),
      size(tiny_plaintext_size(script, vault.parameters())),
      original(write_units(vault, plaintext_at(0, size))),
      units(original),
      ends{size} {}

void Specimen::check_bytes(std::uint64_t offset, Bytes released) const {
  const ByteVector truth = plaintext_at(offset, released.size());
  const std::uint8_t mask = harm >= Harm::intrusion ? 0x7f : 0xff;
  const auto agree = [&](std::uint8_t right, std::uint8_t got) { return right == (got & mask); };
  require(std::equal(truth.begin(), truth.end(), released.begin(), agree),
          "what is released is the plaintext at that offset");
}

void Specimen::check_read(Range range, Bytes released, bool succeeded) const {
  require(released.size() <= range.length, "no more is released than was asked for");
  check_bytes(range.offset, released);
  const auto differ_in_attempt = [](std::uint8_t a, std::uint8_t b) { return (a ^ b) >= 128; };
  require(vault.parameters().planned || std::adjacent_find(released.begin(), released.end(),
                                                           differ_in_attempt) == released.end(),
          "two attempts are never spliced");
  if (!succeeded || released.size() == range.length) return;
  require(released.empty() ? *ends.begin() <= range.offset
                           : ends.contains(range.offset + released.size()),
          "a read that succeeds is short only at the archive's end");
}

}  // namespace arc::fuzz
