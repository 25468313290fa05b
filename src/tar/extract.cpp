#include <algorithm>
#include <deque>

#include "base/access.hpp"
#include "base/options.hpp"
#include "tar/catalog.hpp"
#include "tar/incremental.hpp"
#include "volume/archive_storage.hpp"
#include "volume/output_guard.hpp"

namespace arc::tar {
namespace {

class Extractor {
 public:
  Extractor(Plaintext& plaintext, Choice& choice, Target& target, FailureLog& log)
      : plaintext_(plaintext),
        catalog_(plaintext, log),
        choice_(choice),
        target_(target),
        log_(log) {}

  Extractor(Plaintext& plaintext, Choice& choice, FolderTarget& target, bool incremental,
            FailureLog& log)
      : Extractor(plaintext, choice, target, log) {
    folder_target_ = &target;
    incremental_.emplace(incremental, choice_, target, log);
  }

  void run() {
    take_members();
    const std::uint64_t failures = log_.failures();
    plaintext_.finish();
    if (plaintext_.awaits_verdict() && (log_.failures() != failures || log_.has_loss())) {
      const Error cause = log_.gravest().value();
      throw Error(
          cause.code(),
          std::string("the archive is not proved whole and signed, so ") +
              (folder_target_ != nullptr ? "nothing is restored" : "do not trust the output"),
          cause.hint());
    }
    // These may go back in the tar.
    choice_.is_everything() ? refuse_lone_links() : take_lone_links();
    describe_folders_on_the_way();
  }

 private:
  void take_members() {
    const auto take_or_pass = [&](const Member& member) {
      is_chosen(member) ? take(member) : pass(member);
    };
    if (choice_.selection.is_everything()) {
      catalog_.visit_headers(take_or_pass);
    } else if (catalog_.has_index()) {
      take_by_index();
    } else {
      catalog_.visit_members(take_or_pass);
    }
  }

  bool is_chosen(const Member& member) {
    return choice_.selection.takes(member) &&
           (choice_.exclusion.is_empty() || !choice_.exclusion.covers(path_of(member.name)));
  }

  bool may_rename(const Member& member) const {
    return member.kind == Kind::folder && incremental_ && incremental_->wants_all_lists();
  }

  void take_by_index() {
    std::deque<std::pair<Member, bool>> needed;
    std::vector<Range> ranges;
    catalog_.visit_members([&](const Member& member) {
      const bool chosen = is_chosen(member);
      if (!chosen && !may_rename(member)) return pass(member);
      needed.emplace_back(member, chosen);
      ranges.push_back(member.stored());
    });
    plaintext_.expect(ranges);
    for (; !needed.empty(); needed.pop_front()) {
      const auto& [member, chosen] = needed.front();
      chosen ? take(member) : pass(member);
    }
  }

  void pass(const Member& member) {
    if (member.kind != Kind::folder || folder_target_ == nullptr) return;
    const auto path = choice_.path_for(member.name);
    if (path && choice_.selection.may_lie_below(path_of(member.name))) {
      passed_folders_[*path] =
          plaintext_.can_seek() ? MemberHeader{member} : catalog_.header_of(member);
    }
    if (!may_rename(member)) return;
    attempt(member, [&] {
      const MemberHeader& header = catalog_.header_of(member);
      if (header.has_dumpdir) incremental_->rename(read_dumpdir(header, plaintext_));
    });
  }

  void take(const Member& member) {
    if (links_to_itself(member)) return;
    const auto path = choice_.path_for(member.name);
    if (!path) return pass(member);
    lone_links_.erase(*path);
    if (member.kind != Kind::hard_link) {
      place(member, *path, [&] { restore(*path, member); });
      return;
    }
    // A link is never made to a file that this run did not restore: it may hold anything.
    const auto source = choice_.path_for(member.link);
    if (source && source != path && target_.holds(*source) &&
        (choice_.parts_to_strip == 0 || origins_[*source] == path_of(member.link))) {
      place(member, *path, [&] {
        catalog_.header_of(member);
        target_.link(*path, *source);
      });
    } else {
      lone_links_.emplace(*path, member);
      target_.outdate(*path);
    }
  }

  void restore(const std::string& path, const Member& member) {
    const MemberHeader& header = catalog_.header_of(member);
    if (header.has_dumpdir && incremental_) return incremental_->restore(path, header, plaintext_);
    target_.restore(path, header, plaintext_);
  }

  template <class Action>
  void place(const Member& member, const std::string& path, const Action& action) {
    if (choice_.parts_to_strip != 0) origins_[path] = path_of(member.name);
    if (attempt(member, action)) return;
    target_.outdate(path);
    if (member.kind == Kind::folder) lost_folders_.emplace(path, member);
  }

  template <class Action>
  bool attempt(const Member& member, const Action& action) {
    if (!target_.bears_gaps()) {
      if (const auto loss = log_.gravest()) throw Error(*loss);
    }
    try {
      action();
      return true;
    } catch (const Refusal& refusal) {
      refuse(member, refusal);
    } catch (const os::TreeError& error) {
      refuse(member, error);
    } catch (const Error& error) {
      if (!is_loss(error)) throw;
      log_.fail(error);
      log_.fail_member({error.code(), "lost: " + member.name});
    }
    return false;
  }

  void refuse(const Member& member, const Error& cause) { log_.refuse_member(member.name, cause); }

  void describe_folders_on_the_way() {
    if (folder_target_ == nullptr) return;
    for (const auto& [path, member] : lost_folders_) {
      if (folder_target_->awaits_folder(path)) describe_without_header(path, member);
    }
    std::map<std::uint64_t, const std::pair<const std::string, MemberHeader>*> by_offset;
    for (const auto& folder : passed_folders_) {
      if (folder_target_->awaits_folder(folder.first))
        by_offset[folder.second.member.offset] = &folder;
    }
    for (const auto& [offset, folder] : by_offset) {
      attempt(folder->second.member, [&, own = folder] { describe(own->first, own->second); });
    }
  }

  // Nobody asked for this folder, so its header may lie in a file that was not fetched.
  void describe(const std::string& path, const MemberHeader& noted) {
    const MemberHeader* header = &noted;
    try {
      if (noted.member.may_have_attributes && plaintext_.can_seek())
        header = &catalog_.header_of(noted.member);
    } catch (const Error& error) {
      log_.warn("the header of the folder " + noted.member.name +
                " cannot be read, so it gets no ACL, and its group no more rights than others: " +
                error.what());
      return describe_without_header(path, noted.member);
    }
    target_.restore(path, *header, plaintext_);
  }

  // The group's bits may be the mask of an ACL.
  void describe_without_header(const std::string& path, const Member& member) {
    MemberHeader header{member};
    if (member.may_have_attributes) header.member.mode &= ~070U | (member.mode & 7) << 3;
    attempt(member, [&] { target_.restore(path, header, plaintext_); });
  }

  // Their files were lost or refused, or are not in the tar. A second reading could find one only
  // if the archive had changed, and no closing signature would vouch for it.
  void refuse_lone_links() {
    const auto cause = log_.gravest();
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
      const std::string path = choice_.path_for(link->name).value_or("");
      place(*link, path, [&] { first ? target_.link(path, *first) : restore(path, source); });
      if (!first && target_.holds(path)) first = path;
    }
  }

  Plaintext& plaintext_;
  Catalog catalog_;
  Choice& choice_;
  Target& target_;
  FailureLog& log_;
  FolderTarget* folder_target_ = nullptr;
  std::optional<Incremental> incremental_;
  /// Hard links whose files were not restored, by path.
  std::map<std::string, Member> lone_links_;
  /// Folders that were not chosen, but may lie on the way to a member. Outside a pipe, the rest of
  /// each header is read only if it is needed.
  std::unordered_map<std::string, MemberHeader> passed_folders_;
  std::map<std::string, Member> lost_folders_;
  /// Where parts are stripped, two names can have one path. This is the latest name of each.
  std::unordered_map<std::string, std::string> origins_;
};

void extract_chosen(const Archive& archive, Plaintext& plaintext, Choice& choice,
                    const ExtractOptions& options, unsigned threads, FailureLog& log) {
  if (options.contents != nullptr) {
    detail::refuse_output_over(detail::Access::storage(archive).volumes(), *options.contents);
    StreamTarget target(*options.contents);
    return Extractor(plaintext, choice, target, log).run();
  }
  const bool is_staged = plaintext.awaits_verdict();
  if (is_staged && options.incremental) {
    throw Error(Code::usage, "from a pipe, the signature comes too late for " + option::incremental,
                "save the archive in a file first");
  }
  FolderTarget target(options, threads, is_staged, log);
  for (const std::string& file : archive.files()) target.spare(file);
  try {
    Extractor(plaintext, choice, target, options.incremental, log).run();
  } catch (const Error&) {
    is_staged ? target.discard() : target.finish();
    throw;
  }
  target.finish();
}

}  // namespace
}  // namespace arc::tar

void arc::extract(const Archive& archive, const Keys& keys, const ExtractOptions& options,
                  const Context& context) {
  using Need = tar::Plaintext::Need;
  if (options.contents != nullptr && options.incremental) {
    throw Error(Code::usage, "an incremental restore needs a folder");
  }
  tar::Choice choice(options);
  tar::FailureLog log(context.on_warning, options.on_failure);
  tar::Plaintext plaintext(archive, keys, context,
                           options.patterns.empty() ? Need::whole : Need::parts, log);
  tar::extract_chosen(archive, plaintext, choice, options, context.threads, log);
  choice.selection.report_unmatched(log);
  log.throw_if_any("not restored");
}
