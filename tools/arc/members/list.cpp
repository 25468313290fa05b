#include <map>
#include <set>

#include "arc/info.hpp"
#include "key_sources.hpp"
#include "listing.hpp"
#include "messages.hpp"
#include "progress.hpp"
#include "tar/catalog.hpp"
#include "tar_commands.hpp"
#include "tar_reading.hpp"

namespace arc::cli {
namespace {

/// Which files of a split archive hold some members, so that only those need be thawed.
class NeededFiles {
 public:
  explicit NeededFiles(const Archive& archive) : archive_(archive) {}

  /// A hard link that is extracted alone also needs the file that it names.
  void follow_links(tar::Catalog& catalog, tar::Selection& selection) {
    std::vector<tar::Member> links;
    catalog.visit_members([&](const tar::Member& member) {
      if (member.kind == tar::Kind::hard_link && selection.takes(member)) links.push_back(member);
    });
    const auto sources = catalog.sources_of(links);
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (const auto& source = sources[i]) linked_[links[i].offset] = source->stored();
    }
  }

  /// Gives the files that this member needs.
  Names add(const tar::Member& member) {
    std::set<std::uint64_t> chunks;
    const auto add_range = [&](Range range) {
      const std::uint64_t size = archive_.chunk_size();
      const std::uint64_t last = std::min((range.offset + range.length - 1) / size, last_chunk());
      for (std::uint64_t chunk = range.offset / size; chunk <= last; ++chunk) chunks.insert(chunk);
    };
    add_range(member.stored());
    if (const auto link = linked_.find(member.offset); link != linked_.end()) {
      add_range(link->second);
    }
    needed_.insert(chunks.begin(), chunks.end());
    Names names;
    for (const std::uint64_t chunk : chunks) names.push_back(file_of(chunk).file);
    return names;
  }

  void say() {
    for (const std::uint64_t chunk : needed_) {
      const ChunkFile& held = file_of(chunk);
      say_note(concat("extracting this needs ", held.file, held.present ? "" : " (not at hand)"));
    }
  }

 private:
  const std::vector<ChunkFile>& files() {
    if (files_.empty()) files_ = chunks_holding(archive_, {});
    return files_;
  }
  std::uint64_t last_chunk() { return files().back().chunk; }
  const ChunkFile& file_of(std::uint64_t chunk) {
    return files().at(static_cast<std::size_t>(chunk));
  }

  const Archive& archive_;
  std::vector<ChunkFile> files_;
  std::map<std::uint64_t, Range> linked_;  ///< by the offset of the link
  std::set<std::uint64_t> needed_;
};

/// Lines on their way to standard output, which a failure elsewhere does not lose.
class BufferedLines {
 public:
  void add(std::string_view line) {
    text_.append(line).push_back('\n');
    if (text_.size() >= 65536) flush();
  }
  void flush() { print(std::exchange(text_, {})); }

 private:
  std::string text_;
};

void list_members(const Arguments& arguments, const Archive& archive, tar::Catalog& catalog,
                  tar::Selection& selection, BufferedLines& lines) {
  const bool is_json = arguments.has("--json");
  const bool is_long = arguments.has("--long");
  // Without an index, finding the members needs all the files.
  std::optional<NeededFiles> needed;
  if (chunk_number_in_name(archive.files().front()) && (is_json || !selection.is_everything()) &&
      catalog.has_index()) {
    needed.emplace(archive);
    if (!selection.is_everything()) needed->follow_links(catalog, selection);
  }
  LongListing listing;
  catalog.visit_members([&](const tar::Member& member) {
    if (!selection.takes(member)) return;
    const Names files = needed ? needed->add(member) : Names();
    if (is_json) {
      Json::Fields fields = member_fields(member);
      const auto of_name = [](const std::string& name) { return Json(name); };
      fields.emplace_back("files", needed ? Json::array(files, of_name) : Json());
      lines.add(json_line(Json::object(fields)));
    } else {
      lines.add(is_long ? listing.line_of(member) : escaped_name(member.name));
    }
  });
  lines.flush();
  if (needed && !is_json) needed->say();
}

}  // namespace

void run_list(const Arguments& arguments) {
  arguments.exclude("--long", {"--json"});
  tar::Selection selection = selection_from(arguments);
  const TarArchive opened = open_tar_archive(arguments);
  tar::Troubles troubles = spoken_troubles();
  BufferedLines lines;
  try {
    blaming_outer_spaces(opened.keys, [&] {
      tar::Plaintext plaintext(opened.archive, opened.keys, context_from(arguments),
                               tar::Plaintext::Need::parts, troubles);
      tar::Catalog catalog(plaintext, troubles);
      list_members(arguments, opened.archive, catalog, selection, lines);
      plaintext.finish();
    });
  } catch (const Error&) {
    lines.flush();
    throw;
  }
  selection.report_unmatched(troubles);
  fail_if_troubled(troubles, "not listed");
}

}  // namespace arc::cli
