#include "past.hpp"

#include "arc/rekey.hpp"
#include "arc/writer.hpp"
#include "base/memory_io.hpp"
#include "crypto/random.hpp"
#include "forger.hpp"
#include "keys/fingerprint.hpp"
#include "os/search.hpp"

namespace arc::fuzz {
namespace {

/// Texts with different numbers share no run of bytes at one offset.
ByteVector numbered_text(std::size_t number, std::size_t size) {
  return plaintext_at(number * MiB, size);
}

Parameters any_shape(Script& script) {
  Parameters parameters = tiny_parameters(script);
  if (!parameters.planned && script.below(3) == 1) parameters.annex = {annex_index};
  return parameters;
}

std::string describe_shape(const Parameters& p, std::size_t size) {
  return std::to_string(size) + " bytes, chunks of " + std::to_string(p.chunk_size) +
         ", frames of " + std::to_string(p.frame_size) + ", " +
         std::string(name_of(p.compression)) + ", parity " + std::to_string(p.group_data) + "+" +
         std::to_string(p.group_parity) + (p.planned ? ", planned" : "") +
         (p.has_annex() ? ", annex" : "") + (p.is_signed() ? ", signed" : "") + "\n";
}

}  // namespace

Past::Past(Script& script, const Shelf& shelf, bool is_signed) : split(script.flag()), archives(1) {
  diary = split ? "a set\n" : "one file\n";
  Parameters usual = any_shape(script);
  if (is_signed) {
    usual.planned.reset();
    usual.mac = Mac::hmac_sha256;
    usual.annex = {annex_signature};
    if (script.flag()) usual.annex.insert(annex_index);
  }
  for (std::uint32_t older = script.below(3); older != 0; --older) {
    lay_over_stored(write_other(script, usual), true);
  }
  // Written now, while the first key is still there to write it with.
  if (!split && script.below(3) == 1) follower = write_other(script, usual).bytes();
  write_meant(script, usual, shelf);
  Medium newest = pristine;
  append(newest.files[0], follower);
  lay_over_stored(newest, script.below(3) == 1);
  if (!follower.empty()) diary += "the last of the others follows it\n";
}

Medium Past::write_other(Script& script, const Parameters& usual) {
  Parameters parameters = script.below(4) == 3 ? any_shape(script) : usual;
  fill_random(parameters.id);
  const ByteVector text = numbered_text(archives.size(), tiny_plaintext_size(script, parameters));
  diary += "another: " + describe_shape(parameters, text.size());
  archives.push_back({parameters, {text}});
  return earlier.emplace_back(write_units(Vault(parameters, keys), text), split);
}

void Past::write_meant(Script& script, const Parameters& parameters, const Shelf& shelf) {
  vault.emplace(parameters, keys);
  const ByteVector text = numbered_text(0, tiny_plaintext_size(script, parameters));
  diary += "meant: " + describe_shape(parameters, text.size());
  archives.front() = {parameters, {text}};
  fingerprint = to_hex(fingerprint_of(vault->file_key, parameters));
  const bool lacks_tags = parameters.is_signed() && script.flag();
  if (lacks_tags) diary += "with no list of tags\n";
  units = lacks_tags ? write_without_tags(*vault, text) : write_units(*vault, text);
  if (script.below(3) == 1) {
    earlier.emplace_back(units, split);
    if (parameters.planned) {
      units = write_units(*vault, text);
      archives.front().plaintexts.push_back(text);
      diary += "its chunks were written twice\n";
    } else if (text.size() > parameters.chunk_size) {
      resume(script, shelf);
    }
  }
  if (script.below(3) == 1) change_key(script, shelf);
  pristine = Medium(units, split);
}

// The input is another from the first chunk on that was not kept.
void Past::resume(Script& script, const Shelf& shelf) {
  const Parameters& p = meant().parameters;
  ByteVector text = meant().plaintexts.back();
  const std::size_t kept = 1 + script.below(p.last_chunk_of(text.size()));
  const auto same = static_cast<std::size_t>(kept * p.chunk_size);
  splice(text, same, text.size(), numbered_text(9, 1 + script.below(2 * p.chunk_size)));
  std::erase_if(units, [&](const Unit& unit) { return unit.file >= kept; });

  SpanSource input(text);
  const Destination set{shelf.put("a", Medium(units, true)), false, true, true};
  encrypt(input, set, keys, options_for(p, text.size()), single_threaded());
  units = units_of(shelf.get("a", true).bytes(), p);
  archives.front().plaintexts.push_back(text);
  diary += "resumed after " + std::to_string(kept) + " chunks, to " + std::to_string(text.size()) +
           " bytes\n";
}

void Past::change_key(Script& script, const Shelf& shelf) {
  const Key key = Key::generate_symmetric();
  rekey(Archive(shelf.put("a", earlier.emplace_back(units, split))), keys, {.replacement = key},
        single_threaded());
  units = units_of(shelf.get("a", split).bytes(), meant().parameters);
  if (script.flag()) keys.clear();
  keys.push_back(key);
  diary += keys.size() == 1 ? "rekeyed, and the old key is gone\n" : "rekeyed\n";
}

void Past::lay_over_stored(const Medium& newer, bool keeps_the_rest) {
  if (!keeps_the_rest) stored.files.clear();
  for (const auto& [number, bytes] : newer.files) {
    splice(stored.files[number], 0, split ? SIZE_MAX : bytes.size(), bytes);
  }
}

const Written* Past::find(const ArchiveId& id) const {
  const auto found = std::find_if(archives.begin(), archives.end(),
                                  [&](const Written& one) { return one.parameters.id == id; });
  return found == archives.end() ? nullptr : &*found;
}

bool Past::may_be_taken_for(const ArchiveId& id, const Medium& medium) const {
  if (id == meant().parameters.id) return true;
  const ByteVector bytes = medium.bytes();
  const std::string hex = to_hex(id);
  std::size_t shows_at = bytes.size();
  // By halves, since an id with a flipped bit can be mended.
  for (const Bytes whole : {Bytes(id), bytes_of(hex)}) {
    for (const Bytes half : {whole.first(whole.size() / 2), whole.last(whole.size() / 2)}) {
      shows_at = std::min(shows_at, os::find_bytes(bytes, half).value_or(shows_at));
    }
  }
  return std::none_of(units.begin(), units.end(), [&](const Unit& unit) {
    if (unit.prefix && unit.prefix->parity) return false;
    return os::find_bytes(bytes, unit.bytes).value_or(shows_at) < shows_at;
  });
}

}  // namespace arc::fuzz
