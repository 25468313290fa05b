#include "tar/index.hpp"

#include "base/memory_io.hpp"
#include "script.hpp"

namespace arc::fuzz {
namespace {

std::uint64_t index_number(Script& script) {
  return (std::uint64_t{1} << script.below(64)) + script.below(3) - 1;
}

void vary_index_text(Script& script, std::string& text) {
  text.resize(script.below(std::min<std::size_t>(text.size(), 100) + 1));
  for (const std::uint8_t byte : script.take(script.below(8))) {
    text += static_cast<char>(std::max<std::uint8_t>(byte, 1));
  }
}

tar::Member member_after(const tar::Member& previous, Script& script) {
  tar::Member m = previous;
  m.kind = static_cast<tar::Kind>("0123456?"[script.below(8)]);
  m.offset = previous.end + script.below(3) / 2 * tar::block_size;
  if (script.below(4) == 3) m.globals = tar::GlobalRecords(std::string(script.below(3), '\0'));
  m.uid_is_from_pax = script.below(4) == 3;
  m.data_offset = m.offset + (1 + script.below(3)) * tar::block_size;
  m.may_have_attributes = m.data_offset - m.offset > 2 * tar::block_size;
  m.end = m.data_offset + index_number(script) % (std::uint64_t{1} << 40) * tar::block_size;
  for (std::string* text : {&m.name, &m.link, &m.user, &m.group}) vary_index_text(script, *text);
  if (!m.is_link()) m.link.clear();
  m.mode = script.below(010000);
  m.uid = m.gid = index_number(script);
  m.size = m.uid >> 1;
  m.mtime = static_cast<std::int64_t>(script.flag() ? index_number(script) : ~index_number(script));
  m.mtime_nanoseconds = static_cast<std::uint32_t>(m.uid % 1'000'000'000);
  m.device_major = m.device_minor = m.is_device() ? m.uid : 0;
  return m;
}

ByteVector encoded_index(const std::vector<tar::Member>& members, tar::IndexEnding ending) {
  tar::IndexEncoder encoder;
  ByteVector bytes;
  for (const tar::Member& member : members) append(bytes, bytes_of(encoder.record_of(member)));
  append(bytes, bytes_of(tar::IndexEncoder::end_record(ending)));
  splice(bytes, 0, 0, bytes_of(encoder.magic()));
  return bytes;
}

/// Gives the ending unless the index is refused.
std::optional<tar::IndexEnding> decode_index(Bytes bytes, std::vector<tar::Member>& members) {
  SpanSource source(bytes);
  tar::IndexDecoder decoder(source);
  const bool refused = is_refused([&] {
    while (const tar::Member* member = decoder.next()) members.push_back(*member);
  });
  return refused ? std::nullopt : std::optional(decoder.ending());
}

}  // namespace

void fuzz_index(Script& script) {
  std::vector<tar::Member> members;
  for (auto count = script.below(4); count > 0; --count) {
    members.push_back(member_after(members.empty() ? tar::Member() : members.back(), script));
  }
  ByteVector bytes = encoded_index(members, tar::IndexEnding::whole);
  std::vector<tar::Member> read;
  require(decode_index(bytes, read) == tar::IndexEnding::whole && read == members,
          "an index gives back its members");
  read.clear();
  require(!decode_index(Bytes(bytes).first(script.below(bytes.size())), read),
          "an index that is cut is refused");

  while (!script.ended()) {
    const std::size_t at = script.below(bytes.size() + 1);
    const std::size_t count = script.below(4);
    splice(bytes, at, count, script.take(script.below(24)));
  }
  read.clear();
  const auto ending = decode_index(bytes, read);
  std::uint64_t due = 0;
  for (const tar::Member& m : read) {
    require(m.offset >= due && m.offset < m.data_offset && m.data_offset <= m.end &&
                m.end <= tar::max_offset,
            "members follow one another, within the limit");
    require(m.name.size() <= tar::max_text_size && m.name.find('\0') == std::string::npos,
            "a name is within its limit, and has no NUL");
    due = m.end;
  }
  if (!ending) return;
  std::vector<tar::Member> again;
  require(decode_index(encoded_index(read, *ending), again) == ending, "its ending survives");
  for (std::size_t i = 0; i < std::min(read.size(), again.size()); ++i) {
    // The first edition has no room for this, and guesses.
    again[i].may_have_attributes = read[i].may_have_attributes;
  }
  require(again == read, "what was read survives being written again");
}

}  // namespace arc::fuzz
