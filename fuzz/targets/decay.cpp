#include <utility>

#include "forger.hpp"
#include "format/checksum.hpp"

namespace arc::fuzz {
namespace {

/// One fault, with its place chosen among the bounds of frames and headers, where most can go
/// wrong.
class Fault {
 public:
  Fault(Script& script, const Past& past, Decayed& decayed)
      : script_(script),
        past_(past),
        decayed_(decayed),
        files_(decayed.medium.files),
        place_(any_place()),
        file_(files_.lower_bound(place_.file) == files_.end()
                  ? files_.begin()->second
                  : files_.lower_bound(place_.file)->second),
        at_(std::min(place_.offset, file_.size())),
        size_(std::min(place_.size, file_.size() - at_)) {}

  /// Gives its name, or null if it does not apply here.
  const char* strike() {
    const std::uint32_t kind = script_.below(past_.split ? 20 : 16);
    if (kind < 8) return strike_bytes(kind);
    const char* name = kind < 16 ? strike_with_sound_bytes(kind - 8) : strike_file(kind - 16);
    decayed_.misplaced |= name != nullptr;
    return name;
  }

  std::string where() const {
    return " in file " + std::to_string(place_.file) + " at " + std::to_string(at_) + "+" +
           std::to_string(size_) + "\n";
  }

 private:
  struct Place {
    std::size_t file = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  Place place_of_unit(std::size_t index) const {
    const Units& units = past_.units;
    Place place{past_.split ? units[index].file : 0, 0, units[index].bytes.size()};
    for (std::size_t i = 0; i < index; ++i) {
      if (!past_.split || units[i].file == place.file) place.offset += units[i].bytes.size();
    }
    return place;
  }

  Place any_place() {
    const std::size_t count = past_.units.size();
    const std::uint32_t which = script_.below(8);
    // The two ends say which archive it is.
    const std::size_t near = script_.below(std::min<std::size_t>(count, 3));
    const std::size_t index = which == 1   ? 0
                              : which == 2 ? near
                              : which == 3 ? count - 1 - near
                                           : script_.below(count);
    Place place = place_of_unit(index);
    const std::uint32_t shape = script_.below(6);
    if (shape == 1) place.size += script_.below(4) * past_.meant().parameters.stride();
    if (shape == 2) place.offset += script_.below(80);
    if (shape >= 3) place.offset += script_.below(place.size);
    if (shape >= 2) place.size = 1 + script_.below(shape == 5 ? 12000 : 600);
    return place;
  }

  static ByteVector cut_from(const Medium& medium, Place place) {
    const auto file = medium.files.find(place.file);
    if (file == medium.files.end()) return {};
    const Bytes rest = Bytes(file->second).subspan(std::min(place.offset, file->second.size()));
    return {rest.begin(),
            rest.begin() + static_cast<std::ptrdiff_t>(std::min(place.size, rest.size()))};
  }

  ByteVector noise() { return plaintext_at(GiB + script_.below(65536), size_, true); }

  const Medium& any_earlier() {
    return past_.earlier.empty() ? past_.pristine
                                 : past_.earlier[script_.below(past_.earlier.size())];
  }

  /// The name, if the file has changed.
  const char* replace(std::size_t count, Bytes bytes, const char* name) {
    if (same_bytes(Bytes(file_).subspan(at_, std::min(count, file_.size() - at_)), bytes))
      return nullptr;
    splice(file_, at_, count, bytes);
    return name;
  }

  const char* strike_bytes(std::uint32_t kind) {
    switch (kind) {
      case 0:
      case 1:
        if (size_ == 0) return nullptr;
        file_[at_] ^= static_cast<std::uint8_t>(1U << script_.below(8));
        return "a flipped bit";
      case 2:
      case 3:
        return replace(size_, noise(), "noise");
      case 4:
        return replace(size_, ByteVector(size_), "zeros");
      case 5:
        return replace(size_, {}, "lost bytes");
      case 6:
        return replace(0, noise(), "inserted noise");
      default:
        return replace(SIZE_MAX, ByteVector(script_.flag() ? script_.below(9000) : 0), "a cut");
    }
  }

  const char* strike_with_sound_bytes(std::uint32_t kind) {
    const Place other = any_place();
    switch (kind) {
      case 0:
      case 1:
      case 2: {
        const ByteVector stale = cut_from(any_earlier(), place_);
        return replace(stale.size(), stale, "a lost write");
      }
      case 3: {
        const ByteVector moved = cut_from(decayed_.medium, other);
        return replace(moved.size(), moved, "a misdirected write");
      }
      case 4:
        return replace(0, cut_from(decayed_.medium, other), "repeated bytes");
      case 5: {
        const ByteVector foreign = cut_from(any_earlier(), other);
        return replace(script_.flag() ? foreign.size() : 0, foreign, "stale bytes from elsewhere");
      }
      case 6:
        return replace(SIZE_MAX, any_earlier().bytes(), "a cut, and another archive behind it");
      default:
        return forge();
    }
  }

  const char* forge() {
    const std::size_t index = script_.below(past_.units.size());
    place_ = place_of_unit(index);
    ByteVector unit = past_.units[index].bytes;
    const auto file = files_.find(place_.file);
    if (file == files_.end() || cut_from(decayed_.medium, place_) != unit) return nullptr;
    const bool is_frame = past_.units[index].prefix.has_value();
    const std::size_t checked = unit.size() - (is_frame ? crc_size : checksum_line_size);
    unit[script_.below(script_.flag() ? checked : (is_frame ? prefix_size : 500))] ^=
        static_cast<std::uint8_t>(1U << script_.below(3));
    is_frame ? set_frame_crc(unit) : set_header_checksum(unit);
    at_ = place_.offset;
    size_ = unit.size();
    splice(file->second, at_, size_, unit);
    decayed_.forged = true;
    return "a forgery";
  }

  const char* strike_file(std::uint32_t kind) {
    if (kind == 0) {
      return files_.size() > 1 && files_.erase(place_.file) != 0 ? "a lost file" : nullptr;
    }
    if (kind == 1) {
      ByteVector& other = std::next(files_.begin(), script_.below(files_.size()))->second;
      if (other == file_) return nullptr;
      file_.swap(other);
      return "swapped names";
    }
    const Medium& stale = any_earlier();
    const auto& [number, bytes] =
        *std::next(stale.files.begin(), script_.below(stale.files.size()));
    place_.file = number;
    return std::exchange(files_[number], bytes) == bytes ? nullptr : "a stale file";
  }

  Script& script_;
  const Past& past_;
  Decayed& decayed_;
  std::map<std::size_t, ByteVector>& files_;
  Place place_;
  ByteVector& file_;
  std::size_t at_;
  std::size_t size_;
};

/// Dead sectors in more frames than whole parity frames could make up for.
void scatter_sectors(Script& script, const Parameters& p, Decayed& decayed) {
  auto& [number, file] =
      *std::next(decayed.medium.files.begin(), script.below(decayed.medium.files.size()));
  const std::size_t size = 1 + script.below(p.frame_size / 4);
  const std::uint32_t filling = script.below(3);
  std::size_t at = p.header_size + script.below(file.size());
  for (std::uint32_t left = p.group_parity + 1 + script.below(8); left != 0; --left) {
    if (at + size > file.size()) return;
    const MutableBytes sector = MutableBytes(file).subspan(at, size);
    const ByteVector before(sector.begin(), sector.end());
    if (filling == 0) copy_bytes(plaintext_at(GiB + at, size, true), sector.data());
    if (filling == 1) std::ranges::fill(sector, 0);
    // Errors that are all alike are the likeliest to be blamed on the wrong frame.
    if (filling == 2) std::ranges::transform(sector, sector.begin(), std::bit_not<std::uint8_t>());
    if (!same_bytes(sector, before)) {
      ++decayed.faults;
      decayed.diary += "a dead sector in file " + std::to_string(number) + " at " +
                       std::to_string(at) + "+" + std::to_string(size) + "\n";
    }
    at += script.flag() ? p.stride() : size + script.below(2 * p.stride());
  }
}

}  // namespace

Decayed decay(Script& script, const Past& past) {
  Decayed decayed{past.stored};
  if (past.meant().parameters.is_signed() && script.flag()) {
    decayed = reseal(script, past);
    // Most other faults would make the read fail anyway.
    if (script.flag()) return decayed;
  }
  if (past.meant().parameters.has_parity() && script.flag()) {
    scatter_sectors(script, past.meant().parameters, decayed);
    if (script.flag()) return decayed;
  }
  for (std::uint32_t left = script.below(script.flag() ? 4 : 9); left != 0; --left) {
    Fault fault(script, past, decayed);
    if (const char* name = fault.strike()) {
      ++decayed.faults;
      decayed.diary += name + fault.where();
    }
  }
  return decayed;
}

}  // namespace arc::fuzz
