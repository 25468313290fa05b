#include "forger.hpp"

#include "format/annex.hpp"
#include "media.hpp"
#include "read/annex_read.hpp"
#include "sign/signing.hpp"
#include "write/encoder.hpp"

namespace arc::fuzz {
namespace {

/// What goes into an annex, true or not.
struct Claims {
  ByteVector index;
  bool lists_tags = false;
  const TagList* tags = nullptr;  ///< if not those of the data
  std::string signer;             ///< if empty, the signature is the one below, if any
  ByteVector signature = {};
};

class EncoderSink final : public Sink {
 public:
  explicit EncoderSink(Encoder& encoder) : encoder_(encoder) {}
  void write(Bytes bytes) override { encoder_.write(bytes); }

 private:
  Encoder& encoder_;
};

Units write_claiming(const Vault& vault, Bytes plaintext, const Claims& claims) {
  ByteVector stored;
  VectorSink sink(stored);
  JoinedChunks chunks(sink);
  Encoder data(vault.header, vault.file_key, chunks, single_threaded());
  data.write(plaintext);
  data.finish(Ending::data);
  const Origin origin{data.next().chunk, data.next().link, true};
  Encoder encoder(vault.header, vault.file_key, chunks, single_threaded(), origin);
  EncoderSink records(encoder);
  AnnexEncoder annex(records, {origin.chunk, plaintext.size(), origin.link});
  if (vault.parameters().annex.contains(annex_index)) annex.write(claims.index);
  annex.end_index();
  const TagList& tags = claims.tags != nullptr ? *claims.tags : *data.next().tags;
  for (std::uint64_t chunk = 0; claims.lists_tags && chunk < tags.chunks(); ++chunk) {
    const Range place = tags.place_of(chunk);
    ByteVector listed(static_cast<std::size_t>(place.length));
    tags.read_at(place.offset, listed);
    annex.begin_tags(static_cast<std::uint32_t>(listed.size()));
    annex.add_tags(listed);
  }
  const Statement statement = closing_statement(vault.header, vault.file_key, plaintext.size(),
                                                tags.digest(), annex.digest());
  const ByteVector signature =
      claims.signer.empty()
          ? claims.signature
          : sign_closing(claims.signer, vault.header.signature.value(), statement);
  if (!signature.empty()) annex.add_signature(signature);
  encoder.finish();
  return units_of(stored, vault.parameters());
}

/// The annex as the signer wrote it, but for the tags.
Claims true_claims(const Past& past) {
  const ByteVector stored = past.pristine.bytes();
  Disk disk(stored);
  ReadSession session(Archive(disk), &past.keys, single_threaded());
  SeekIndex seeks(session);
  ByteVector index;
  VectorSink sink(index);
  AnnexParser annex({.index = &sink});
  AnnexRead(session, seeks, annex).run();
  return {index, annex.lists_tags(), nullptr, {}, annex.signature()};
}

/// Changes a few bytes, the size, or nothing. No text that was signed has a byte above 127.
void falsify(Script& script, ByteVector& text) {
  const std::uint32_t way = script.below(6);
  const std::size_t at = script.below(text.size() + 1);
  const ByteVector lie = plaintext_at(at, 1 + script.below(script.flag() ? 4 : 2000), true);
  if (way < 3) splice(text, at, lie.size(), lie);
  if (way == 3) text.resize(at);
  if (way == 4) append(text, lie);
}

Units write_rival(Script& script, const Past& past) {
  TagList signed_tags;
  std::deque<ByteVector> nonces;
  for (const Unit& unit : past.units) {
    if (!unit.prefix || unit.prefix->parity) continue;
    const Prefix& prefix = *unit.prefix;
    if (prefix.frame == 0) nonces.emplace_back(prefix.nonce.begin(), prefix.nonce.end());
    if (prefix.annex) continue;
    signed_tags.add(prefix.chunk, Bytes(unit.bytes).last(tag_size + crc_size).first(tag_size));
  }
  Claims claims = true_claims(past);
  ByteVector text = past.meant().plaintexts.back();
  falsify(script, text);
  if (script.below(3) == 1) falsify(script, claims.index);
  if (script.below(4) == 1) claims.lists_tags = !claims.lists_tags;
  if (script.flag()) claims.tags = &signed_tags;
  if (script.below(8) == 1) claims.signature.clear();
  if (script.below(8) == 1) claims.signer = "a recipient";

  // With the signer's nonces, no link gives a false frame away.
  if (script.below(8) != 1) dictate_randomness(std::move(nonces));
  Units rival = write_claiming(past.vault.value(), text, claims);
  dictate_randomness({});
  for (Unit& unit : rival) {
    if (!unit.prefix) unit.bytes = past.units.front().bytes;
  }
  return rival;
}

Units with_chunks_of(const Units& units, const Units& rival, Range chunks) {
  Units mixed;
  const auto take = [&](const Units& from, Range wanted) {
    std::ranges::copy_if(from, std::back_inserter(mixed), [&](const Unit& unit) {
      return wanted.offset <= unit.file && unit.file < end_of(wanted);
    });
  };
  take(units, {0, chunks.offset});
  take(rival, chunks);
  take(units, {end_of(chunks), Range::to_end});
  return mixed;
}

/// Each of the rival's frames that differs takes the true one's place, or lies beside it.
Units with_frames_of(Script& script, const Units& units, const Units& rival) {
  const std::uint32_t way = script.below(4);
  std::uint32_t left = 1 + script.below(4);
  Units mixed;
  for (const Unit& unit : units) {
    mixed.push_back(unit);
    const auto twin = std::ranges::find_if(rival, [&](const Unit& other) {
      return unit.prefix && other.prefix && other.file == unit.file &&
             other.prefix->frame == unit.prefix->frame &&
             other.prefix->parity == unit.prefix->parity;
    });
    if (left == 0 || twin == rival.end() || twin->bytes == unit.bytes) continue;
    --left;
    if (way < 2) mixed.pop_back();
    mixed.insert(mixed.end() - (way == 2 ? 1 : 0), *twin);
  }
  return mixed;
}

}  // namespace

Units write_without_tags(const Vault& vault, Bytes plaintext) {
  return write_claiming(vault, plaintext, {index_for(plaintext.size()), false, nullptr, signer});
}

Decayed reseal(Script& script, const Past& past) {
  const Units rival = write_rival(script, past);
  const std::uint64_t data_chunks =
      past.meant().parameters.last_chunk_of(past.meant().plaintexts.back().size()) + 1;
  const std::array<std::pair<const char*, Range>, 4> parts = {{
      {"all", {}},
      {"the data", {0, data_chunks}},
      {"the annex", {data_chunks, Range::to_end}},
      {"a chunk", {script.below(data_chunks), 1}},
  }};
  const std::size_t part = script.below(parts.size() + 2);
  const bool by_chunks = part < parts.size();
  const Units units = by_chunks ? with_chunks_of(past.units, rival, parts[part].second)
                                : with_frames_of(script, past.units, rival);
  const Medium forged(units, past.split);

  Medium stored = past.stored;
  for (const auto& [number, bytes] : past.pristine.files) {
    if (past.split) stored.files.erase(number);
  }
  for (const auto& [number, bytes] : forged.files) {
    splice(stored.files[number], 0, past.split ? SIZE_MAX : past.pristine.files.at(0).size(),
           bytes);
  }
  if (stored == past.stored) return {stored};
  return {.medium = stored,
          .faults = 1,
          .forged = true,
          .resealed = true,
          .misplaced = !by_chunks && units.size() > past.units.size(),
          .diary = std::string(by_chunks ? parts[part].first : "frames") +
                   " sealed anew with the key\n"};
}

}  // namespace arc::fuzz
