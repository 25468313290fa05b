#include "arc/info.hpp"
#include "base/names.hpp"
#include "keys/unlock.hpp"
#include "media.hpp"
#include "specimen.hpp"

namespace arc::fuzz {
namespace {

/// Adds a slot of every kind, as cheap as the format allows, and the keys that open them.
void add_every_slot(Vault& vault) {
  const Key passphrase = Key::passphrase("open sesame");
  const Key identity = Key::generate_identity();
  vault.keys.insert(vault.keys.end(), {passphrase, identity});
  std::vector<Slot>& slots = vault.header.slots;
  const auto add = [&](const Key& key, const Stretching& stretching) {
    slots.push_back(make_slot(key, stretching, vault.file_key, vault.parameters().id));
  };
  add(passphrase, {Kdf::argon2id, 1, 8 * KiB});
  add(passphrase, {Kdf::scrypt, 1, 2 * KiB});
  add(passphrase, {Kdf::pbkdf2_sha256, 1});
  add(passphrase, {Kdf::pbkdf2_sha512, 1});
  add(identity, {});
  slots.emplace_back().unknown_text = "future-kind a=1";
  for (unsigned i = 0; i < slots.size(); ++i) slots[i].number = 2 * i;
  sign_header(vault.header, vault.file_key);
}

std::string number_near_a_limit(Script& script) {
  const std::uint64_t power = std::uint64_t{1} << script.below(64);
  return std::to_string(power + script.below(3) - 1);
}

void edit_header_line(Script& script, std::vector<std::string>& lines) {
  std::string& line = lines[script.below(lines.size())];
  const std::uint32_t edit = script.below(4);
  const std::size_t at = script.below(std::min<std::size_t>(line.size(), 255) + 1);
  if (edit == 0) {
    const std::size_t count = script.byte();
    line.replace(at, count, text_of(script.take(script.below(16))));
  } else if (edit == 1) {
    const std::size_t begin = std::min(line.find_first_of("0123456789", at), line.size());
    line.replace(begin, line.find_first_of(" \n", begin) - begin, number_near_a_limit(script));
  } else {
    std::string& other = lines[script.below(lines.size())];
    edit == 2 ? line.swap(other) : void(line = other);
  }
}

/// The padding gives or takes what keeps the header at the size that it declares.
ByteVector edited_header(Script& script, Bytes original) {
  std::vector<std::string> lines(1);
  for (const char c : text_of(original.first(original.size() - checksum_line_size))) {
    if (lines.back().ends_with('\n')) lines.emplace_back();
    lines.back() += c;
  }
  lines[lines.size() - 2] = "";
  for (std::uint32_t left = script.below(8); left != 0; --left) edit_header_line(script, lines);

  ByteVector bytes;
  for (const std::string& line : std::span(lines).first(lines.size() - 1)) {
    append(bytes, bytes_of(line));
  }
  const std::uint64_t declared = declared_header_size(bytes).value_or(0);
  const auto size = static_cast<std::size_t>(is_header_size(declared) ? declared : header_unit);
  bytes.resize(size - header_tail_size - 1, ' ');
  append(bytes, bytes_of("\n" + lines.back()));
  bytes.resize(size);
  set_header_checksum(bytes);
  return bytes;
}

void check_unlocking(Header header, const Vault& vault, const Key& key, bool sign_again) {
  // Just over what the unedited slots cost, so that no edit makes a run slow.
  constexpr std::uint64_t budget = 12;
  if (sign_again) sign_header(header, vault.file_key);
  Unlocker unlocker({key}, budget);
  const std::optional<FileKey> opened = unlocker.unlock(header);
  if (!opened) {
    require(header != vault.header, "every key opens an intact header");
    is_refused([&] { throw unlocker.failure("it"); });
    return;
  }
  require(same_bytes(opened->bytes(), vault.file_key.bytes()), "a header has one file key");
  require(sign_again || header == vault.header, "a header that was changed does not open");
}

}  // namespace

void fuzz_header(Script& script) {
  const std::uint32_t kind = script.below(8);
  if (kind == 7) {
    const Disk disk(script.rest());
    is_refused([&] { info(Archive(disk)); });
    return;
  }
  Vault vault(tiny_parameters(script));
  if (kind == 6 && !vault.parameters().planned && vault.parameters().mac != Mac::gmac) {
    vault.header.parameters.annex = {annex_index, annex_signature};
    vault.header.signature = {"2026-12-31T23:59:59Z", {1, 2, 3, 4}};
  }
  add_every_slot(vault);
  const Key key = vault.keys[script.below(vault.keys.size())];
  const bool sign_again = script.flag();
  const ByteVector bytes = edited_header(script, encode_header(vault.header));

  Header header;
  const bool refused = is_refused([&] { header = parse_header(bytes); });
  const Disk disk(bytes);
  require(is_refused([&] { info(Archive(disk)); }) == refused,
          "an archive opens if and only if its header parses");
  if (refused) return;
  require(encode_header(header) == bytes, "a header has one encoding");
  check_unlocking(header, vault, key, sign_again);
}

}  // namespace arc::fuzz
