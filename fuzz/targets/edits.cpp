// What storage, accidents and attackers do to an archive.
#include "crypto/random.hpp"
#include "format/layout.hpp"
#include "specimen.hpp"

namespace arc::fuzz {
namespace {

/// Each edit starts at the unit `at_`, and says what harm it has done.
class Editor {
 public:
  Editor(Script& script, Specimen& specimen)
      : script_(script), specimen_(specimen), units_(specimen.units) {}

  void run_script() {
    static constexpr std::array edits = {
        &Editor::flip_bit,     &Editor::burst,        &Editor::shift_bytes,  &Editor::drop_units,
        &Editor::cut,          &Editor::pad,          &Editor::repeat_units, &Editor::swap_units,
        &Editor::mix_attempts, &Editor::mix_archives, &Editor::half_rekey,   &Editor::forge_bytes,
        &Editor::forge_prefix, &Editor::reseal_frame,
    };
    // They rise in harm. Without a ceiling most scripts would do the worst, and face few checks.
    const std::size_t ceiling = 1 + script_.below(edits.size());
    for (std::uint32_t left = script_.below(9); left != 0; --left) {
      const auto edit = edits[script_.below(ceiling)];
      at_ = script_.below(units_.size());
      Harm harm = (this->*edit)();
      if (harm == Harm::one_bit && specimen_.harm == Harm::one_bit) harm = Harm::rot;
      specimen_.harm = std::max(specimen_.harm, harm);
    }
  }

 private:
  const Parameters& parameters() const { return specimen_.vault.parameters(); }
  ByteVector& bytes() { return units_[at_].bytes; }

  /// Most of the structure is near a unit's ends.
  std::size_t offset() {
    const std::size_t size = bytes().size();
    const std::uint32_t zone = script_.below(3);
    if (size == 0) return 0;
    if (zone == 0) return script_.below(std::min(size, prefix_size));
    if (zone == 1) return size - 1 - script_.below(std::min(size, header_tail_size));
    return script_.below(std::min(size, 64 * KiB));
  }

  std::span<Unit> run() {
    return std::span(units_).subspan(at_, 1 + script_.below(units_.size() - at_));
  }

  Harm flip_bit() {
    if (bytes().empty()) return Harm::none;
    const std::size_t at = offset();
    bytes()[at] ^= static_cast<std::uint8_t>(1U << script_.below(8));
    return Harm::one_bit;
  }

  Harm burst() {
    std::size_t at = offset();
    std::size_t left = 1 + script_.below(script_.flag() ? 12 * KiB : 16);
    const bool zeros = script_.flag();
    for (; left != 0 && at_ < units_.size(); ++at_, at = 0) {
      const auto hit = MutableBytes(bytes()).subspan(at, std::min(left, bytes().size() - at));
      zeros ? std::fill(hit.begin(), hit.end(), 0) : fill_random(hit);
      left -= hit.size();
    }
    return Harm::rot;
  }

  Harm shift_bytes() {
    const std::size_t at = offset();
    const std::size_t lost = script_.byte();
    splice(bytes(), at, lost, script_.take(script_.below(8)));
    return Harm::shift;
  }

  Harm drop_units() {
    for (Unit& unit : run()) unit.bytes.clear();
    return Harm::shift;
  }

  Harm cut() {
    bytes().resize(offset());
    while (++at_ < units_.size()) bytes().clear();
    return Harm::shift;
  }

  Harm pad() {
    bytes().resize(bytes().size() + script_.below(10 * KiB));
    return Harm::shift;
  }

  /// Puts a run of `source` in front of the units here, or in their place.
  void copy_from(const Units& source, std::size_t from) {
    const bool replace = script_.flag();
    ByteVector inserted;
    for (Unit& unit : run()) {
      if (from >= source.size()) break;
      if (replace) {
        unit.bytes = source[from++].bytes;
      } else {
        append(inserted, source[from++].bytes);
      }
    }
    splice(bytes(), 0, 0, inserted);
  }

  Harm repeat_units() {
    copy_from(specimen_.original, script_.below(units_.size()));
    return Harm::disorder;
  }

  Harm swap_units() {
    std::swap(bytes(), units_[script_.below(units_.size())].bytes);
    return Harm::disorder;
  }

  Harm mix_attempts() {
    if (second_attempt_.empty()) {
      const bool same_size = !script_.flag();
      const std::size_t size =
          same_size ? specimen_.size : tiny_plaintext_size(script_, parameters());
      second_attempt_ = write_units(specimen_.vault, plaintext_at(0, size, true));
      specimen_.ends.insert(size);
    }
    copy_from(second_attempt_, at_);
    return Harm::intrusion;
  }

  Harm mix_archives() {
    Parameters other = parameters();
    fill_random(other.id);
    copy_from(write_units(Vault(other), plaintext_at(1, specimen_.size)), at_);
    return Harm::intrusion;
  }

  Harm half_rekey() {
    Header header = specimen_.vault.header;
    header.generation += 1 + script_.below(2);
    const Key key = script_.flag() ? Key::generate_symmetric() : specimen_.vault.keys[0];
    specimen_.later_keys.push_back(key);
    header.slots = {make_slot(key, {}, specimen_.vault.file_key, parameters().id)};
    sign_header(header, specimen_.vault.file_key);
    for (Unit& unit : run()) {
      if (!unit.prefix) unit.bytes = encode_header(header);
    }
    return Harm::intrusion;
  }

  Harm forge_bytes() {
    if (bytes().size() < frame_overhead) return Harm::none;
    const std::size_t at = offset();
    bytes()[at] ^= script_.byte();
    units_[at_].prefix ? set_frame_crc(bytes()) : set_header_checksum(bytes());
    return Harm::forgery;
  }

  Prefix altered(Prefix prefix) {
    const std::uint8_t fields = script_.byte();
    if ((fields & 1) != 0) prefix.chunk = script_.below(8);
    if ((fields & 2) != 0) prefix.frame = script_.below(24);
    if ((fields & 4) != 0) prefix.length = script_.below(parameters().frame_size + 1);
    if ((fields & 8) != 0) prefix.length = static_cast<std::uint32_t>(parameters().frame_size);
    if ((fields & 16) != 0) prefix.ending = static_cast<Ending>(script_.below(4));
    if ((fields & 32) != 0) prefix.parity = script_.below(4);
    if ((fields & 64) != 0) prefix.parity.reset();
    return prefix;
  }

  Harm forge_prefix() {
    const std::optional<Prefix>& written = units_[at_].prefix;
    if (!written) return Harm::none;
    const Prefix prefix = altered(*written);
    bytes().resize(stored_size(prefix, parameters()));
    encode_prefix(prefix, parameters().id, bytes().data());
    set_frame_crc(bytes());
    return Harm::forgery;
  }

  /// The frame gets the plaintext of the place that it claims, so that there is still one truth.
  Harm reseal_frame() {
    const Parameters& p = parameters();
    const std::optional<Prefix>& written = units_[at_].prefix;
    if (!written || p.compressed()) return Harm::none;
    const Prefix prefix = altered(*written).as_data();
    const std::uint64_t end = prefix.chunk * p.chunk_size + body_end(prefix, p);
    bytes() = specimen_.vault.seal(prefix, plaintext_at(end - prefix.length, prefix.length));
    if (prefix.ends_content() && !prefix.annex) specimen_.ends.insert(end);
    return Harm::resealing;
  }

  Script& script_;
  Specimen& specimen_;
  Units& units_;
  Units second_attempt_;
  std::size_t at_ = 0;
};

}  // namespace

void apply_edits(Script& script, Specimen& specimen) {
  Editor(script, specimen).run_script();
}

}  // namespace arc::fuzz
