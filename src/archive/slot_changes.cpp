#include "archive/slot_changes.hpp"

#include <map>
#include <set>

#include "base/errors.hpp"

namespace arc::detail {
namespace {

class SlotEditor {
 public:
  SlotEditor(const std::vector<Header>& generations, const FileKey& file_key,
             const KeyChanges& changes, const Context& context)
      : generations_(generations), file_key_(file_key), context_(context) {
    if (changes.kdf) requested_ = stretching_for(*changes.kdf);
    for (const Slot& slot : generations.front().slots) slots_[slot.number] = slot;
    // No number is used twice while any copy still holds its last owner.
    for (const Header& header : generations) {
      next_number_ = std::max(next_number_, header.slots.back().number + 1);
    }
  }

  void remove(unsigned number, bool unfinished) {
    if (slots_.erase(number) != 0 || unfinished) return;
    throw Error(Code::usage, "there is no slot " + std::to_string(number),
                "'arc info' lists the slots by number");
  }

  void replace(const Keys& old_keys, const Key& replacement) {
    const std::map<unsigned, Slot> old = slots_opened_by(old_keys);
    const auto present = slot_for(replacement);
    for (const auto& [number, slot] : old) {
      if (number != present) slots_.erase(number);
    }
    if (present || old.empty()) return add(replacement, present);
    const Slot& model = old.begin()->second;
    const bool keeps_settings = model.kind == Slot::Kind::passphrase && !is_weak(model.stretching);
    put(model.number, replacement, keeps_settings ? model.stretching : stretching_for({}));
  }

  void add(const Key& key) { add(key, slot_for(key)); }

  void restretch(const Keys& keys) {
    bool found = false;
    for (const Key& key : keys) {
      const auto number = key.kind() == Key::Kind::passphrase ? slot_for(key) : std::nullopt;
      if (number) add(key, number);
      found |= number.has_value();
    }
    if (found) return;
    throw Error(Code::usage, "KDF settings apply to a passphrase, and none given opens a slot",
                "give the passphrase whose slot is to change, or a new one");
  }

  std::vector<Slot> slots() const {
    std::vector<Slot> slots;
    for (const auto& [number, slot] : slots_) slots.push_back(slot);
    return slots;
  }

 private:
  bool is_for(const Slot& slot, const Key& key) const {
    if (key.kind() == Key::Kind::passphrase && slot.kind == Slot::Kind::passphrase) {
      require_affordable(cost_of(generations_.front().slots), context_);
      require_affordable(slot.stretching.cost(), context_);
    }
    return slot_is_for(slot, key, file_key_, generations_.front().parameters.id);
  }

  std::optional<unsigned> slot_for(const Key& key) const {
    for (const auto& [number, slot] : slots_) {
      if (is_for(slot, key)) return number;
    }
    return std::nullopt;
  }

  std::map<unsigned, Slot> slots_opened_by(const Keys& keys) const {
    std::map<unsigned, Slot> opened;
    std::vector<Slot> tried;
    for (const Header& header : generations_) {
      for (const Slot& slot : header.slots) {
        if (std::find(tried.begin(), tried.end(), slot) != tried.end()) continue;
        tried.push_back(slot);
        if (std::any_of(keys.begin(), keys.end(),
                        [&](const Key& key) { return is_for(slot, key); })) {
          opened.emplace(slot.number, slot);
        }
      }
    }
    return opened;
  }

  void add(const Key& key, std::optional<unsigned> present) {
    if (!present) return put(next_number_++, key, stretching_for({}));
    const Slot& slot = slots_.at(*present);
    if (slot.kind == Slot::Kind::passphrase && requested_ && slot.stretching != *requested_) {
      put(*present, key, *requested_);
    }
  }

  void put(unsigned number, const Key& key, const Stretching& fallback) {
    if (number > max_slot_number) {
      throw Error(Code::unsupported, "the archive has used up its slot numbers",
                  "remove the slot with the highest number first");
    }
    const Stretching stretching = requested_.value_or(fallback);
    slots_.erase(number);
    if (key.kind() == Key::Kind::passphrase) {
      require_affordable(cost_of(slots()) + stretching.cost(), context_);
      warn_if_weak(stretching, context_);
    }
    slots_[number] = make_slot(key, stretching, file_key_, generations_.front().parameters.id);
    slots_[number].number = number;
  }

  const std::vector<Header>& generations_;
  const FileKey& file_key_;
  const Context& context_;
  std::optional<Stretching> requested_;
  std::map<unsigned, Slot> slots_;
  unsigned next_number_ = 0;
};

bool brings_passphrase(const KeyChanges& changes) {
  const auto is_passphrase = [](const Key& key) { return key.kind() == Key::Kind::passphrase; };
  return (changes.replacement && is_passphrase(*changes.replacement)) ||
         std::any_of(changes.add.begin(), changes.add.end(), is_passphrase);
}

}  // namespace

Header apply_key_changes(const std::vector<Header>& generations, bool unfinished,
                         const FileKey& file_key, const Keys& keys, const KeyChanges& changes,
                         const Context& context) {
  SlotEditor editor(generations, file_key, changes, context);
  for (const unsigned number : std::set(changes.remove.begin(), changes.remove.end())) {
    editor.remove(number, unfinished);
  }
  if (changes.kdf && !brings_passphrase(changes)) editor.restretch(keys);
  if (changes.replacement) editor.replace(keys, *changes.replacement);
  for (const Key& key : changes.add) editor.add(key);

  Header header = generations.front();
  header.slots = editor.slots();
  if (header.slots == generations.front().slots) return header;
  if (std::all_of(header.slots.begin(), header.slots.end(),
                  [](const Slot& slot) { return slot.kind == Slot::Kind::unknown; })) {
    throw Error(Code::usage, "that would remove the last slot that can open the archive",
                "add another key first, or in the same command");
  }
  if (header.generation == INT64_MAX)
    throw Error(Code::unsupported, "the generation is at its limit");
  ++header.generation;
  if (const std::size_t needed = space_needed(header); needed > header.parameters.header_size) {
    throw Error(Code::unsupported,
                "the header has no room for these slots: they need " + std::to_string(needed) +
                    " of its " + std::to_string(header.parameters.header_size) + " bytes",
                "nothing was changed; remove a slot, or encrypt again with all the keys");
  }
  sign_header(header, file_key);
  return header;
}

}  // namespace arc::detail
