#include <map>

#include "base/archive_names.hpp"
#include "tar/catalog.hpp"
#include "tar/selection.hpp"

namespace arc::tar {
namespace {

/// Which files of a set hold a member, so that only those need be thawed.
class NeededFiles {
 public:
  NeededFiles(const Archive& archive, Catalog& catalog, Selection& selection)
      : chunk_size_(archive.chunk_size()), files_(chunks_holding(archive, {})) {
    if (selection.is_everything()) return;
    // A hard link that is extracted alone also needs the file that it names.
    std::vector<Member> links;
    catalog.visit_members([&](const Member& member) {
      if (member.kind == Kind::hard_link && selection.takes(member)) links.push_back(member);
    });
    const auto sources = catalog.sources_of(links);
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (const auto& source = sources[i]) linked_[links[i].offset] = source->stored();
    }
  }

  std::vector<ChunkFile> of(const Member& member) const {
    std::vector<ChunkFile> needed;
    const auto add = [&](Range range) {
      const auto last =
          std::min((range.offset + range.length - 1) / chunk_size_, files_.back().chunk);
      for (std::uint64_t chunk = range.offset / chunk_size_; chunk <= last; ++chunk) {
        if (!needed.empty() && needed.back().chunk >= chunk) continue;
        needed.push_back(files_.at(static_cast<std::size_t>(chunk)));
      }
    };
    if (const auto link = linked_.find(member.offset); link != linked_.end()) add(link->second);
    add(member.stored());
    return needed;
  }

 private:
  std::uint64_t chunk_size_;
  std::vector<ChunkFile> files_;
  std::map<std::uint64_t, Range> linked_;  ///< by the offset of the link, which comes after it
};

}  // namespace
}  // namespace arc::tar

void arc::list(const Archive& archive, const Keys& keys, const MemberVisitor& visit,
               const ListOptions& options, const Context& context) {
  tar::Selection selection(options.patterns);
  tar::FailureLog log(context.on_warning, options.on_failure);
  tar::Plaintext plaintext(archive, keys, context, tar::Plaintext::Need::parts, log);
  tar::Catalog catalog(plaintext, log);
  // Without an index, finding the members needs all the files.
  std::optional<tar::NeededFiles> needed;
  if (options.find_files && catalog.has_index() &&
      detail::chunk_number_in_name(archive.files().front())) {
    needed.emplace(archive, catalog, selection);
  }
  catalog.visit_members([&](const tar::Member& member) {
    if (selection.takes(member))
      visit(member, needed ? needed->of(member) : std::vector<ChunkFile>());
  });
  plaintext.finish();
  selection.report_unmatched(log);
  log.throw_if_any("not listed");
}
