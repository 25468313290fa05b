#include "format/slot.hpp"

#include <bit>

#include "base/names.hpp"
#include "base/sizes.hpp"
#include "crypto/base64.hpp"
#include "format/age_file.hpp"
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

void read_stretching(std::string_view kind_name, FieldReader& fields, Slot& slot) {
  Stretching& stretching = slot.stretching;
  stretching.kdf = kdf_named(kind_name);
  fields.expect(fixed_fields(stretching.kdf));
  stretching.iterations = fields.number(" iterations=");
  if (stretching.uses_memory()) stretching.memory = fields.number(" memory=");
  if (const std::string limit = stretching.broken_limit(); !limit.empty()) {
    fields.refuse_limit(limit);
  }
}

std::string stretching_fields(const Slot& slot) {
  std::string text(fixed_fields(slot.stretching.kdf));
  text += " iterations=" + std::to_string(slot.stretching.iterations);
  if (slot.stretching.uses_memory()) text += " memory=" + std::to_string(slot.stretching.memory);
  return text;
}

// A rekey can add this slot to a header whose description is older, so the name explains it.
constexpr std::string_view age_file_field = " secret-S-in-base64-age-file=";

void read_age_file(std::string_view /*kind_name*/, FieldReader& fields, Slot& slot) {
  fields.expect(age_file_field);
  auto file = from_base64(fields.word());
  if (!file || file->empty()) fields.refuse();
  slot.age_file = std::move(*file);
}

/// How a kind of slot is written. keys/slots.cpp has how each is locked and opened.
struct SlotSpelling {
  Slot::Kind kind;
  std::span<const std::string_view> names;
  bool takes_public_key;
  /// Its own fields, which lie between the kind and the salt.
  void (*read)(std::string_view kind_name, FieldReader& fields, Slot& slot);
  std::string (*write)(const Slot& slot);
};

constexpr std::array<std::string_view, 1> key_file_kind_name{"key-file"};
constexpr std::array<std::string_view, 1> x25519_kind_name{"x25519"};
constexpr std::array<std::string_view, 1> age_kind_name{"age"};

// In the order of the enum.
constexpr std::array slot_spellings = {
    SlotSpelling{Slot::Kind::passphrase, kdf_names, false, read_stretching, stretching_fields},
    SlotSpelling{Slot::Kind::key_file, key_file_kind_name, false,
                 [](std::string_view, FieldReader&, Slot&) {},
                 [](const Slot&) { return std::string(); }},
    SlotSpelling{Slot::Kind::x25519, x25519_kind_name, true,
                 [](std::string_view, FieldReader& fields, Slot& slot) {
                   fields.hex(" ephemeral=", slot.ephemeral);
                 },
                 [](const Slot& slot) { return " ephemeral=" + to_hex(slot.ephemeral); }},
    SlotSpelling{
        Slot::Kind::age, age_kind_name, true, read_age_file,
        [](const Slot& slot) { return std::string(age_file_field) + to_base64(slot.age_file); }},
};

const SlotSpelling& spelling_of(const Slot& slot) {
  return slot_spellings.at(static_cast<std::size_t>(slot.kind));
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

bool Slot::takes_public_key() const {
  return is_known() && spelling_of(*this).takes_public_key;
}

bool Slot::is_post_quantum() const {
  return are_post_quantum(stanzas_of(age_file));
}

std::string Slot::kind_name() const {
  if (!is_known()) return unknown_text.substr(0, unknown_text.find(' '));
  return std::string(takes_passphrase() ? name_of(stretching.kdf) : spelling_of(*this).names[0]);
}

std::string Slot::label() const {
  return kind_name() + spelling_of(*this).write(*this) + " salt=" + to_hex(salt);
}

Slot parse_slot(std::string_view line) {
  FieldReader fields(line);
  Slot slot;
  slot.number = static_cast<unsigned>(fields.number("slot: ", 0, max_slot_number));
  fields.expect(" ");
  const std::string_view text = fields.rest();
  const std::string_view kind = fields.word();
  const auto spelling =
      std::find_if(slot_spellings.begin(), slot_spellings.end(), [&](const SlotSpelling& one) {
        return std::find(one.names.begin(), one.names.end(), kind) != one.names.end();
      });
  if (spelling == slot_spellings.end()) {
    if (!is_kind_name(kind)) fields.refuse();
    slot.unknown_text = text;
    return slot;
  }
  slot.kind = spelling->kind;
  spelling->read(kind, fields, slot);
  fields.hex(" salt=", slot.salt);
  fields.hex(" key=", slot.wrapped_key);
  fields.hex(" tag=", slot.tag);
  fields.expect_end();
  return slot;
}

std::string encode_slot(const Slot& slot) {
  const std::string start = "slot: " + std::to_string(slot.number) + " ";
  if (!slot.is_known()) return start + slot.unknown_text;
  return start + slot.label() + " key=" + to_hex(slot.wrapped_key) + " tag=" + to_hex(slot.tag);
}

}  // namespace arc::detail
