#include "tar/extract.hpp"

#include <algorithm>
#include <unordered_map>

#include "tar/catalog.hpp"

namespace arc::tar {
namespace {

class Extractor {
 public:
  Extractor(Plaintext& plaintext, Target& target, Troubles& troubles)
      : plaintext_(plaintext),
        catalog_(plaintext, troubles),
        target_(target),
        troubles_(troubles) {}

  void run(Selection& selection) {
    if (selection.is_everything()) {
      catalog_.visit_headers([&](const Member& member) { take(member); });
    } else if (catalog_.has_index()) {
      take_by_index(selection);
    } else {
      catalog_.visit_members([&](const Member& member) {
        if (selection.takes(member)) take(member);
      });
    }
    settle();
    plaintext_.finish();
    selection.is_everything() ? refuse_lone_links() : take_lone_links();
  }

 private:
  void take_by_index(Selection& selection) {
    std::deque<Member> chosen;
    std::vector<Range> ranges;
    catalog_.visit_members([&](const Member& member) {
      if (!selection.takes(member)) return;
      chosen.push_back(member);
      ranges.push_back(member.stored());
    });
    plaintext_.expect(ranges);
    for (; !chosen.empty(); chosen.pop_front()) take(chosen.front());
  }

  void take(const Member& member) {
    if (links_to_itself(member)) return;
    const std::string path = path_of(member.name);
    if (member.kind == Kind::hard_link || restored_.contains(path)) settle();
    lone_links_.erase(path);
    if (member.kind != Kind::hard_link) {
      attempt(member, path, [&](const Target::Place& place) { restore(place, member); });
      return;
    }
    // A link is never made to a file that this run did not restore: it may hold anything.
    const std::string source = path_of(member.link);
    if (is_current(source)) {
      attempt(member, path, [&](const Target::Place& place) {
        catalog_.header_of(member);
        target_.link(place, source);
      });
    } else {
      lone_links_.emplace(path, member);
      if (is_current(path)) restored_[path] = false;
    }
  }

  void restore(const Target::Place& place, const Member& member) {
    target_.restore(place, catalog_.header_of(member), plaintext_);
  }

  /// Makes `restored_` true to what is on the disk.
  void settle() {
    for (const std::string& path : target_.settle()) restored_.erase(path);
  }

  bool is_current(const std::string& path) const {
    const auto found = restored_.find(path);
    return found != restored_.end() && found->second;
  }

  template <class Action>
  void attempt(const Member& member, const std::string& path, const Action& action) {
    if (!target_.bears_gaps()) {
      if (const auto loss = troubles_.gravest()) throw Error(*loss);
    }
    const auto earlier = restored_.find(path);
    if (earlier != restored_.end()) earlier->second = false;
    try {
      action({path, earlier != restored_.end()});
      if (member.kind != Kind::folder) restored_[path] = true;
    } catch (const Refusal& refusal) {
      refuse(member, refusal);
    } catch (const Error& error) {
      if (!is_loss(error)) throw;
      troubles_.fail(error);
      troubles_.fail_member({error.code(), "lost: " + member.name});
    }
  }

  void refuse(const Member& member, const Error& cause) {
    troubles_.refuse_member(member.name, cause);
  }

  // Their files were lost or refused, or are not in the tar. A second reading could find one only
  // if the archive had changed, and no closing signature would vouch for it.
  void refuse_lone_links() {
    const auto cause = troubles_.gravest();
    for (const auto& [path, link] : lone_links_) {
      refuse(link, {cause ? cause->code() : Code::damaged,
                    "it is a hard link to " + link.link + ", which was not restored before it"});
    }
  }

  // The first link to each file gets its data, and the others link to that one.
  void take_lone_links() {
    if (lone_links_.empty()) return;
    std::vector<Member> links;
    for (auto& [path, link] : lone_links_) links.push_back(std::move(link));
    std::ranges::sort(links, {}, &Member::offset);
    std::map<std::uint64_t, std::pair<Member, std::vector<const Member*>>> files;
    const bool can_seek = plaintext_.can_seek();
    const auto sources =
        can_seek ? catalog_.sources_of(links) : std::vector<std::optional<Member>>(links.size());
    for (std::size_t i = 0; i < links.size(); ++i) {
      const std::optional<Member>& source = sources[i];
      if (source && source->kind != Kind::folder) {
        auto& [member, names] = files[source->offset];
        member = *source;
        names.push_back(&links[i]);
      } else if (can_seek) {
        refuse(links[i], {Code::damaged, "it is a hard link to " + links[i].link +
                                             ", and the tar has no such file before it"});
      } else {
        refuse(links[i],
               {Code::usage, "it is a hard link to " + links[i].link + ", which has gone by",
                "from a pipe, extract a hard link together with the file that it names"});
      }
    }
    if (files.empty()) return;
    std::vector<Range> ranges;
    for (const auto& [offset, file] : files) ranges.push_back(file.first.stored());
    plaintext_.expect(ranges);
    for (const auto& [offset, file] : files) restore_under(file.second, file.first);
  }

  void restore_under(const std::vector<const Member*>& links, const Member& source) {
    std::optional<std::string> first;
    for (const Member* link : links) {
      const std::string path = path_of(link->name);
      attempt(*link, path, [&](const Target::Place& place) {
        if (first) return target_.link(place, *first);
        restore(place, source);
      });
      settle();
      if (!first && is_current(path)) first = path;
    }
  }

  Plaintext& plaintext_;
  Catalog catalog_;
  Target& target_;
  Troubles& troubles_;
  /// The paths of all but folders, and whether each holds the latest member of its name.
  std::unordered_map<std::string, bool> restored_;
  /// Hard links whose files were not restored, by path.
  std::map<std::string, Member> lone_links_;
};

}  // namespace

void extract(Plaintext& plaintext, Selection& selection, Target& target, Troubles& troubles) {
  try {
    Extractor(plaintext, target, troubles).run(selection);
  } catch (const Error&) {
    target.settle();
    throw;
  }
  target.finish();
  selection.report_unmatched(troubles);
}

}  // namespace arc::tar
