#include "format/slot.hpp"

#include <bit>

#include "base/names.hpp"
#include "base/sizes.hpp"
#include "format/fields.hpp"

namespace arc::detail {
namespace {

std::string_view fixed_fields(Kdf kdf) {
  if (kdf == Kdf::argon2id) return " version=19 lanes=1";
  return kdf == Kdf::scrypt ? " r=8" : "";
}

bool is_kind_name(std::string_view name) {
  return !name.empty() && name.size() <= 64 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

Stretching parse_stretching(Kdf kdf, FieldReader& fields) {
  fields.expect(fixed_fields(kdf));
  Stretching stretching{kdf, fields.number(" iterations=")};
  if (stretching.uses_memory()) stretching.memory = fields.number(" memory=");
  if (const std::string limit = stretching.broken_limit(); !limit.empty()) {
    fields.refuse_limit(limit);
  }
  return stretching;
}

}  // namespace

std::string Stretching::broken_limit() const {
  if (iterations == 0) return "at least 1 iteration";
  if (kdf == Kdf::argon2id && (memory < 8 * KiB || memory % KiB != 0)) {
    return "memory of at least 8 KiB, in whole KiB";
  }
  if (kdf == Kdf::scrypt && (memory < 2 * KiB || !std::has_single_bit(memory))) {
    return "memory that is a power of two, and at least 2 KiB";
  }
  return {};
}

std::uint64_t Stretching::cost() const {
  // Far past any budget that could be spent, and small enough for a header's slots to be added up.
  constexpr std::uint64_t endless = std::uint64_t{1} << 48;
  if (!uses_memory()) {
    return std::min(divide_up(iterations, kdf == Kdf::pbkdf2_sha256 ? 2000 : 1000), endless);
  }
  const std::uint64_t rounds = std::min(iterations, endless);
  const std::uint64_t passes = kdf == Kdf::scrypt ? 4 * rounds : std::max<std::uint64_t>(rounds, 4);
  const std::uint64_t mebibytes = divide_up(memory, MiB);
  return mebibytes > endless / passes ? endless : mebibytes * passes;
}

std::string Slot::kind_name() const {
  if (kind == Kind::passphrase) return std::string(name_of(stretching.kdf));
  if (kind == Kind::unknown) return unknown_text.substr(0, unknown_text.find(' '));
  return kind == Kind::key_file ? "key-file" : "x25519";
}

std::string Slot::label() const {
  std::string text = kind_name();
  if (kind == Kind::passphrase) {
    text += fixed_fields(stretching.kdf);
    text += " iterations=" + std::to_string(stretching.iterations);
    if (stretching.uses_memory()) text += " memory=" + std::to_string(stretching.memory);
  }
  if (kind == Kind::x25519) text += " ephemeral=" + to_hex(ephemeral);
  return text + " salt=" + to_hex(salt);
}

Slot parse_slot(std::string_view line) {
  FieldReader fields(line);
  Slot slot;
  slot.number = static_cast<unsigned>(fields.number("slot: ", 0, max_slot_number));
  fields.expect(" ");
  const std::string_view text = fields.rest();
  const std::string_view kind = fields.word();
  if (const auto kdf = find_named<Kdf>(kdf_names, kind)) {
    slot.kind = Slot::Kind::passphrase;
    slot.stretching = parse_stretching(*kdf, fields);
  } else if (kind == "key-file") {
    slot.kind = Slot::Kind::key_file;
  } else if (kind == "x25519") {
    slot.kind = Slot::Kind::x25519;
    fields.hex(" ephemeral=", slot.ephemeral);
  } else {
    if (!is_kind_name(kind)) fields.refuse();
    slot.unknown_text = text;
    return slot;
  }
  fields.hex(" salt=", slot.salt);
  fields.hex(" key=", slot.wrapped_key);
  fields.hex(" tag=", slot.tag);
  fields.expect_end();
  return slot;
}

std::string encode_slot(const Slot& slot) {
  const std::string start = "slot: " + std::to_string(slot.number) + " ";
  if (slot.kind == Slot::Kind::unknown) return start + slot.unknown_text;
  return start + slot.label() + " key=" + to_hex(slot.wrapped_key) + " tag=" + to_hex(slot.tag);
}

}  // namespace arc::detail
