#include "flag_names.hpp"

#include <utility>

namespace arc::cli {
namespace {

// No name here may be the start of a later one.
constexpr std::pair<std::string_view, std::string_view> flag_for_name[] = {
    {"arc::encrypt_chunk()", "--header and --chunk"},
    {"arc::fill(Sink&)", "'arc fill - > PATH'"},
    {"arc::info()", "'arc info'"},
    {"arc::plan_chunks()", "--plan"},
    {"arc::rekey()", "'arc rekey'"},
    {"arc::rekey_to()", "-o"},
    {"arc::repair()", "'arc repair'"},
    {"arc::salvage()", "'arc decrypt --salvage'"},
    {"arc::sanitize()", "--sanitize"},
    {"arc::verify()", "'arc verify'"},
    {"Archive::chunk_range()", "--chunk K"},
    {"CommandOptions::accepted_statuses", "--accept-status"},
    {"Context::kdf_budget", "--kdf-budget"},
    {"Destination::expect", "--expect"},
    {"Destination::name", "-o"},
    {"Destination::overwrite", "--force"},
    {"Destination::resume", "--resume"},
    {"Destination::split", "--split"},
    {"Destination::write_only", "--write-only"},
    {"FillOptions::append", "--force"},
    {"FillOptions::confirm", "--force"},
    {"FillOptions::directories", "--directories"},
    {"FillOptions::keep", "--keep"},
    {"FillOptions::passes", "--passes"},
    {"FillOptions::quick", "--quick"},
    {"FillOptions::reserve", "--reserve"},
    {"FillOptions::size", "--size"},
    {"FillOptions::verify", "--verify"},
    {"FolderOptions::ignore_owners", "--no-same-owner"},
    {"FolderOptions::incremental", "--incremental"},
    {"FolderOptions::overwrite", "--force"},
    {"KdfOptions::iterations", "--iterations"},
    {"KdfOptions::memory", "--kdf-memory"},
    {"Key::generate_identity()", "'arc keygen --identity'"},
    {"Key::generate_symmetric()", "'arc keygen'"},
    {"Key::public_key()", "'arc keygen --public'"},
    {"Key::read_identities()", "-i"},
    {"Key::read_passphrase()", "--passphrase-file"},
    {"Key::read_recipients()", "-R"},
    {"Key::read_symmetric()", "--key-file"},
    {"Key::recipient()", "-r"},
    {"KeyChanges::add", "--add-passphrase-file"},
    {"KeyChanges::remove", "--remove-slot"},
    {"OpenOptions::expect", "--expect"},
    {"OpenOptions::header", "--header"},
    {"OpenOptions::signers", "--signers"},
    {"Range::length", "--length"},
    {"Range::offset", "--offset"},
    {"RepairOptions::other_copy", "'arc repair A B -o OUT'"},
    {"RepairOptions::output", "'arc repair -o'"},
    {"WriteOptions::accept_changed_input", "--accept-status 8"},
    {"WriteOptions::chunk_size", "--chunk-size"},
    {"WriteOptions::compression", "--compress"},
    {"WriteOptions::index", "--index"},
    {"WriteOptions::mac", "--mac"},
    {"WriteOptions::signing_key", "--sign"},
};

}  // namespace

std::string with_flag_names(std::string_view message) {
  std::string text(message);
  for (const auto& [name, flag] : flag_for_name) {
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += flag.size()) {
      text.replace(at, name.size(), flag);
    }
  }
  return text;
}

}  // namespace arc::cli
