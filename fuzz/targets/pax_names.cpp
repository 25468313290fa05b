#include "tar/pax_names.hpp"

#include "script.hpp"
#include "tar/member.hpp"

namespace arc::fuzz {
namespace {

std::string tar_block(char type_flag, std::size_t size) {
  std::string block(tar::block_size, '\0');
  for (std::size_t at = 134; at >= 124; --at, size /= 8) {
    block[at] = static_cast<char>('0' + size % 8);
  }
  block[156] = type_flag;
  return block;
}

/// It is padded so that its length has three digits.
std::string pax_record(const std::string& key, Script& script, std::string& value) {
  value.assign(100, 'a');
  for (const std::uint8_t byte : script.take(script.below(30))) {
    value += static_cast<char>(std::max<std::uint8_t>(byte, 1));
  }
  const std::string rest = " " + key + "=" + value + "\n";
  return std::to_string(3 + rest.size()) + rest;
}

}  // namespace

void fuzz_pax_names(Script& script) {
  std::string name;
  std::string link;
  std::string other;
  std::string records = pax_record("path", script, name);
  records += pax_record("linkpath", script, link);
  records += pax_record("pathos", script, other);
  std::string header = tar_block('x', records.size()) + records;
  header.resize(2 * tar::block_size);
  header += tar_block('2', 0);
  const tar::PaxNames names = tar::pax_names_in(header);
  require(names.name == name && names.link == link && names.type_flag == '2',
          "a pax header gives back its names");

  ByteVector bytes(header.begin(), header.end());
  while (!script.ended()) {
    const std::size_t at = script.below(bytes.size() + 1);
    const std::size_t count = script.below(4);
    splice(bytes, at, count, script.take(script.below(24)));
  }
  header.assign(bytes.begin(), bytes.end());
  const tar::PaxNames edited = tar::pax_names_in(header);
  for (const std::string_view text : {edited.name, edited.link}) {
    require(header.find(text) != std::string::npos && text.find('\0') == std::string::npos,
            "a name is a part of the header, and has no NUL");
  }
}

}  // namespace arc::fuzz
