#include "format/header.hpp"

#include <charconv>

#include "arc/error.hpp"
#include "base/names.hpp"
#include "crypto/base64.hpp"
#include "format/fields.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t least_unit_size = 256;
constexpr std::size_t most_unit_size = 16 * MiB;
constexpr std::uint64_t most_blocks = 65536;
constexpr std::uint32_t most_group_frames = 255;

class HeaderLines {
 public:
  explicit HeaderLines(std::string_view text) : rest_(text) {}

  bool next_is(std::string_view start) const { return rest_.starts_with(start); }
  std::string_view rest() const { return rest_; }

  std::string_view next() {
    const std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) FieldReader(rest_).refuse();
    const std::string_view line = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return line;
  }

  /// `read` must use up the line.
  template <class Read>
  void parse(Read&& read) {
    FieldReader fields(next());
    read(fields);
    fields.expect_end();
  }

  std::uint64_t number(std::string_view name, std::uint64_t least, std::uint64_t most) {
    std::uint64_t value = 0;
    parse([&](FieldReader& fields) { value = fields.number(name, least, most); });
    return value;
  }

 private:
  std::string_view rest_;
};

template <class Enum, std::size_t Count>
Enum parse_choice(FieldReader& fields, std::string_view name,
                  const std::array<std::string_view, Count>& names) {
  fields.expect(name);
  const auto found = find_named<Enum>(names, fields.word());
  if (!found) fields.refuse();
  return *found;
}

void parse_compression(FieldReader& fields, Parameters& p) {
  p.compression = parse_choice<Compression>(fields, "compression: ", compression_names);
  if (!p.compressed()) return;
  if (p.compression == Compression::zstd) {
    p.level = static_cast<int>(fields.number(" level=", 1, max_compression_level));
  }
  p.block_size =
      static_cast<std::size_t>(fields.number(" block-size=", least_unit_size, most_unit_size));
  if (divide_up(p.chunk_size, p.block_size) > most_blocks) {
    fields.refuse_limit("65536 blocks in a chunk");
  }
}

void parse_parity(FieldReader& fields, Parameters& p) {
  if (fields.accept("parity: none")) return;
  p.group_data = static_cast<std::uint32_t>(
      fields.number("parity: reed-solomon data=", 1, most_group_frames - 1));
  p.group_parity =
      static_cast<std::uint32_t>(fields.number(" parity=", 1, most_group_frames - p.group_data));
  if (std::uint64_t{p.group_data + p.group_parity} * p.stride() > max_group_bytes) {
    fields.refuse_limit("64 MiB in a group");
  }
}

void parse_annex(FieldReader& fields, Parameters& p) {
  fields.expect("annex:");
  while (fields.accept(" ")) {
    const std::string word(fields.word());
    if (word.empty() ||
        word.find_first_not_of("-0123456789abcdefghijklmnopqrstuvwxyz") != word.npos ||
        (p.has_annex() && word <= *p.annex.rbegin())) {
      fields.refuse();
    }
    p.annex.insert(word);
  }
  // A key holder can find GMAC collisions, so a signature over its tags would show nothing.
  if (!p.has_annex() || (p.is_signed() && p.mac == Mac::gmac)) fields.refuse();
}

OpeningSignature parse_signature(FieldReader& fields) {
  fields.expect("signature: time=");
  const std::string time(fields.word());
  std::string shape = time;
  std::replace_if(
      shape.begin(), shape.end(), [](char c) { return c >= '0' && c <= '9'; }, '0');
  fields.expect(" sshsig=");
  const auto sshsig = from_base64(fields.word());
  if (shape != "0000-00-00T00:00:00Z" || !sshsig || sshsig->empty()) fields.refuse();
  return {time, *sshsig};
}

Parameters parse_parameters(HeaderLines& lines, std::size_t size) {
  Parameters p;
  const std::optional<unsigned> format = known_format(lines.rest());
  const FieldReader first_line(lines.next());
  if (!format) first_line.refuse();
  p.header_size = static_cast<std::size_t>(lines.number("header-size: ", size, size));
  lines.parse([&](FieldReader& f) { f.hex("archive-id: ", p.id); });
  lines.parse(
      [&](FieldReader& f) { p.cipher = parse_choice<Cipher>(f, "cipher: ", cipher_names); });
  lines.parse([&](FieldReader& f) { p.mac = parse_choice<Mac>(f, "mac: ", mac_names); });
  p.chunk_size = lines.number("chunk-size: ", least_unit_size, max_chunk_size);
  p.frame_size =
      static_cast<std::size_t>(lines.number("frame-size: ", least_unit_size, most_unit_size));
  lines.parse([&](FieldReader& f) { parse_compression(f, p); });
  lines.parse([&](FieldReader& f) { parse_parity(f, p); });
  if (lines.next_is("planned-input: ")) {
    lines.parse([&](FieldReader& f) {
      PlannedInput& planned = p.planned.emplace();
      f.hex("planned-input: sample=", planned.sample);
      f.hex(" time=", planned.time);
    });
  } else if (lines.next_is("annex:")) {
    lines.parse([&](FieldReader& f) { parse_annex(f, p); });
  }
  if (*format != p.format()) {
    throw Error(Code::unsupported,
                "the header says format " + std::to_string(*format) +
                    ", but the settings that this arc knows in it are those of format " +
                    std::to_string(p.format()),
                "it was not written by this version of arc; a newer arc may read it");
  }
  return p;
}

std::vector<Slot> parse_slots(HeaderLines& lines) {
  std::vector<Slot> slots;
  while (slots.empty() || !lines.next_is("\n")) {
    const std::string_view line = lines.next();
    Slot slot = parse_slot(line);
    if (!slots.empty() && slot.number <= slots.back().number) FieldReader(line).refuse();
    slots.push_back(std::move(slot));
  }
  lines.next();
  return slots;
}

std::string without_padding(std::string_view text) {
  if (!text.ends_with('\n')) FieldReader(text).refuse();
  text.remove_suffix(1);
  const std::size_t padding = text.rfind('\n') + 1;
  if (text.find_first_not_of(' ', padding) != std::string_view::npos) {
    FieldReader(text.substr(padding)).refuse();
  }
  return std::string(text.substr(0, padding));
}

std::string text_before_padding(const Header& header) {
  std::string text = encode_parameters(header.parameters);
  text += "generation: " + std::to_string(header.generation) + "\n";
  if (const auto& signature = header.signature) {
    text += "signature: time=" + signature->time + " sshsig=" + to_base64(signature->sshsig) + "\n";
  }
  for (const Slot& slot : header.slots) text += encode_slot(slot) + "\n";
  return text + "\n" + header.description;
}

}  // namespace

std::string_view first_line_of(unsigned format) {
  constexpr std::array<std::string_view, newest_format> lines = {
      "arc encrypted archive, format 1\n", "arc encrypted archive, format 2\n"};
  return lines.at(format - 1);
}

std::optional<unsigned> known_format(std::string_view text) {
  for (unsigned format = 1; format <= newest_format; ++format) {
    if (text.starts_with(first_line_of(format))) return format;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> declared_header_size(Bytes start) {
  constexpr std::string_view name = "header-size: ";
  std::string_view text = text_of(start.first(std::min(start.size(), header_lead)));
  if (!text.starts_with(header_marker)) return std::nullopt;
  text.remove_prefix(text.find('\n') + 1);
  if (!text.starts_with(name)) return std::nullopt;
  std::uint64_t size = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data() + name.size(), end, size);
  if (error != std::errc() || stop == end || *stop != '\n') return std::nullopt;
  return size;
}

bool names_archive(Bytes header, const ArchiveId& id) {
  const std::string_view start = text_of(header.first(2 * header_lead));
  return start.find("\narchive-id: " + to_hex(id) + "\n") != std::string_view::npos;
}

Header parse_header(Bytes bytes) {
  const auto printable = [](std::uint8_t c) { return c == '\n' || (c >= ' ' && c <= '~'); };
  if (!is_header_size(bytes.size()) || !std::all_of(bytes.begin(), bytes.end(), printable)) {
    throw Error(Code::unsupported, "the header is not plain ASCII text",
                "the archive needs a newer arc");
  }
  HeaderLines lines(text_of(bytes.first(bytes.size() - header_tail_size)));
  Header header;
  header.parameters = parse_parameters(lines, bytes.size());
  header.generation = lines.number("generation: ", 1, INT64_MAX);
  if (header.parameters.is_signed() && lines.next_is("signature: ")) {
    lines.parse([&](FieldReader& fields) { header.signature = parse_signature(fields); });
  }
  header.slots = parse_slots(lines);
  header.description = without_padding(lines.rest());
  HeaderLines(text_of(bytes.last(header_tail_size))).parse([&](FieldReader& fields) {
    fields.hex("hmac: ", header.hmac);
  });
  return header;
}

std::string encode_parameters(const Parameters& p) {
  std::string text(first_line_of(p.format()));
  text += "header-size: " + std::to_string(p.header_size);
  text += "\narchive-id: " + to_hex(p.id);
  text.append("\ncipher: ").append(name_of(p.cipher));
  text.append("\nmac: ").append(name_of(p.mac));
  text += "\nchunk-size: " + std::to_string(p.chunk_size);
  text += "\nframe-size: " + std::to_string(p.frame_size);
  text.append("\ncompression: ").append(name_of(p.compression));
  if (p.compression == Compression::zstd) text += " level=" + std::to_string(p.level);
  if (p.compressed()) text += " block-size=" + std::to_string(p.block_size);
  if (p.has_parity()) {
    text += "\nparity: reed-solomon data=" + std::to_string(p.group_data);
    text += " parity=" + std::to_string(p.group_parity);
  } else {
    text += "\nparity: none";
  }
  if (p.planned) {
    text += "\nplanned-input: sample=" + to_hex(p.planned->sample);
    text += " time=" + to_hex(p.planned->time);
  }
  if (p.has_annex()) text += "\nannex:";
  for (const std::string& word : p.annex) text += " " + word;
  return text + "\n";
}

std::size_t space_needed(const Header& header) {
  return text_before_padding(header).size() + 1 + header_tail_size;
}

ByteVector encode_header_text(const Header& header) {
  if (space_needed(header) > header.parameters.header_size) {
    throw std::logic_error("the header does not fit its size");
  }
  std::string text = text_before_padding(header);
  text.resize(header.parameters.header_size - header_tail_size - 1, ' ');
  text += '\n';
  return {text.begin(), text.end()};
}

ByteVector encode_header(const Header& header) {
  ByteVector bytes = encode_header_text(header);
  append(bytes, bytes_of("hmac: " + to_hex(header.hmac) + "\n"));
  bytes.resize(header.parameters.header_size);
  set_header_checksum(bytes);
  return bytes;
}

}  // namespace arc::detail
