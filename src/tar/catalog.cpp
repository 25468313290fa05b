#include "tar/catalog.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/options.hpp"
#include "tar/index.hpp"

namespace arc::tar {
namespace {

std::string at_offset(std::uint64_t offset) {
  return " at offset " + std::to_string(offset);
}

std::string in_place_of_index(const Error& error) {
  return std::string(error.what()) + "; the tar's headers are read in place of the index";
}

constexpr const char* producer_hint = "arc was given it like this; check the program that wrote it";

Error goes_wrong(std::uint64_t offset, const std::string& complaint) {
  return {Code::damaged,
          "the tar in the archive goes wrong" + at_offset(offset) + " (" + complaint +
              "), so members may be missing there",
          producer_hint};
}

}  // namespace

bool Catalog::has_index() {
  try {
    if (!index_ && !lacks_index_) index_ = plaintext_.index();
  } catch (const Error& error) {
    log_.warn(in_place_of_index(error));
  }
  lacks_index_ = !index_;
  return !lacks_index_;
}

void Catalog::visit_members(const Visit& visit) {
  restart();
  hop(visit_index(0, visit), false, visit);
}

void Catalog::visit_headers(const Visit& visit) {
  restart();
  hop(0, true, visit);
}

void Catalog::restart() {
  parser_.set_globals({});
  search_.restart();
}

Next Catalog::visit_index(std::uint64_t start, const Visit& visit) {
  if (!has_index()) return start;
  const std::unique_ptr<Source> source = std::move(index_);
  IndexDecoder decoder(*source);
  OldIndexDoubts doubts(parser_.globals());
  Member revised;
  for (;;) {
    const Member* member = nullptr;
    try {
      member = decoder.next();
    } catch (const Error& error) {
      log_.warn(in_place_of_index(error));
      return start;
    }
    if (member == nullptr) break;
    if (member->offset < start) continue;
    const std::uint64_t listed_end = member->end;
    index_is_old_ = decoder.is_old();
    if (const auto earlier = index_is_old_ ? doubts.earlier_doubt(*member) : std::nullopt) {
      checked(*earlier, doubts);
    }
    if (index_is_old_ && doubts.needs_header(*member)) {
      revised = checked(*member, doubts);
      member = &revised;
    }
    start = member->end;
    search_.note_real(*member);
    visit(*member);
    parser_.set_globals(member->globals);
    // From here on the index is astray.
    if (start != listed_end) return start;
  }
  if (decoder.ending() == IndexEnding::partial) {
    log_.warn("the index is partial: it stops" + at_offset(start) +
              ", so the tar's headers are read from there on");
  }
  return decoder.ending() == IndexEnding::whole ? std::nullopt : Next(start);
}

// Most of an archive may be in cold storage, which must not keep the index from being of use.
Member Catalog::checked(const Member& listed, OldIndexDoubts& doubts) {
  const auto after = unreadable_.upper_bound(listed.offset);
  if (after != unreadable_.begin() && listed.offset < std::prev(after)->second) return listed;
  try {
    parser_.set_globals(doubts.globals());
    if (parser_.parse(listed.offset) != Found::member) return listed;
    doubts.learn(parser_.header());
    return corrected(listed, parser_.header());
  } catch (const Error& error) {
    if (unreadable_.empty()) {
      log_.warn("the tar's header" + at_offset(listed.offset) + " cannot be read (" + error.what() +
                "), and an index of arc 1.1 does not say if it is a global "
                "one, which would change the owners or times of later members");
    }
    const Next next = is_loss(error) ? plaintext_.after_loss() : std::nullopt;
    unreadable_[listed.offset] = next.value_or(Range::to_end);
    return listed;
  }
}

void Catalog::hop(Next offset, bool may_use_index, const Visit& visit) {
  while (offset) {
    const std::uint64_t here = *offset;
    Found found = Found::nothing;
    try {
      found = parser_.parse(here);
      offset = step_past(found, here);
    } catch (const Error& error) {
      if (!is_loss(error)) throw;
      log_.fail(error);
      offset = std::exchange(may_use_index, false) ? visit_index(here, visit) : here;
      if (offset == here) offset = step_past_loss(here, found == Found::end_mark);
      continue;
    }
    if (found != Found::member) continue;
    search_.admit(parser_.header());
    const GlobalRecords globals = parser_.globals();
    visit(parser_.header().member);
    // The visit may have read other headers.
    parser_.set_globals(globals);
  }
}

Next Catalog::step_past(Found found, std::uint64_t offset) {
  if (found == Found::member) return parser_.header().member.end;
  if (found == Found::too_long) {
    log_.fail_member({Code::unsupported,
                      "the member" + at_offset(offset) + " has a name of more than 65535 bytes"});
    return parser_.header().member.end;
  }
  if (found == Found::end_mark) return step_past_end_mark(offset);
  if (offset == first_offset_) throw no_tar();
  if (offset == after_end_mark_ && !parser_.has_begun_header()) return step_past_other_data(offset);
  if (found == Found::nonsense) {
    log_.fail(goes_wrong(offset, parser_.complaint()));
    return search_.after_nonsense(parser_.position(), parser_.block());
  }
  if (found == Found::nothing && plaintext_.size() == offset) {
    log_.warn("the tar in the archive has no end mark, so it may have been cut short");
  } else {
    log_.fail({Code::truncated, "the tar in the archive is cut short", producer_hint});
  }
  return std::nullopt;
}

Next Catalog::step_past_end_mark(std::uint64_t offset) {
  search_.note_end_mark(offset);
  after_end_mark_ = first_other_than_zero(plaintext_, parser_.position());
  if (offset == first_offset_) {
    first_offset_ = after_end_mark_ ? *after_end_mark_ : plaintext_.size();
    if (first_offset_ > max_empty_tar_size) throw no_tar();
  }
  return after_end_mark_;
}

// It may be a tape's padding or a signature. It may also be the data of a member whose header was
// zeroed, and then more members follow.
Next Catalog::step_past_other_data(std::uint64_t offset) {
  const std::string program(compressor_of(parser_.block()));
  const Next next = search_.after_nonsense(offset + block_size, parser_.block());
  if (next) {
    log_.fail(goes_wrong(offset, "it goes on after an end mark"));
  } else if (!program.empty()) {
    log_.fail({Code::unsupported, program + "'s output follows the tar's end, and is left out",
               "'" + option::decrypt_from + " " + std::to_string(offset) + "' gives it"});
  } else {
    log_.warn("other data follows the tar's end" + at_offset(offset) +
              ", and is left out: it is no tar");
  }
  return next;
}

Next Catalog::step_past_loss(std::uint64_t offset, bool is_past_end_mark) {
  const Next next = search_.after_loss(offset);
  if (next || !is_past_end_mark) {
    log_.warn("the members from offset " + std::to_string(offset) +
              (next ? " to " + std::to_string(*next) : " on") +
              " are lost, and with no index their names are too");
  }
  return next;
}

NoTar Catalog::no_tar() {
  const std::string program(parser_.position() <= block_size ? compressor_of(parser_.block()) : "");
  if (program.empty()) {
    return {Code::unsupported, "the archive does not hold a tar",
            "'arc decrypt' restores what it holds, and 'arc mount' shows that as one file"};
  }
  return {Code::unsupported, "the archive holds " + program + "'s output, and not a plain tar",
          "if that is a compressed tar, use: arc decrypt ARCHIVE | " + program + " -d | tar x"};
}

const MemberHeader& Catalog::header_of(const Member& member) {
  MemberHeader& header = parser_.header();
  if (&member == &header.member) return header;
  parser_.set_globals(member.globals);
  if (parser_.parse(member.offset) == Found::member) {
    search_.rename_if_set_aside(header);
    if (header.member == member) return header;
    if (index_is_old_ && header.member == corrected(member, header)) return header;
  }
  throw Error(Code::damaged, "the index disagrees with the tar" + at_offset(member.offset),
              "an archive that comes through a pipe is read without its index");
}

std::vector<std::optional<Member>> Catalog::sources_of(const std::vector<Member>& links) {
  std::vector<std::optional<Member>> sources(links.size());
  std::vector<std::pair<Member, std::size_t>> open;
  for (std::size_t i = 0; i < links.size(); ++i) open.emplace_back(links[i], i);
  // tar links to the first name of a file, so one pass is the rule. Others may link to a link.
  constexpr int most_passes = 8;
  for (int pass = 0; pass < most_passes && !open.empty(); ++pass) {
    auto waiting = std::exchange(open, {});
    std::ranges::sort(waiting, {}, [](const auto& link) { return link.first.offset; });
    std::unordered_map<std::string, std::optional<Member>> latest;
    for (const auto& [link, number] : waiting) latest[path_of(link.link)];
    auto next = waiting.begin();
    const auto settle_links_up_to = [&](std::uint64_t offset) {
      for (; next != waiting.end() && next->first.offset <= offset; ++next) {
        const std::optional<Member>& source = latest.at(path_of(next->first.link));
        if (source && source->kind == Kind::hard_link) {
          open.emplace_back(*source, next->second);
        } else {
          sources[next->second] = source;
        }
      }
    };
    visit_members([&](const Member& member) {
      settle_links_up_to(member.offset);
      const auto wanted = latest.find(path_of(member.name));
      if (wanted != latest.end() && !links_to_itself(member)) wanted->second = member;
    });
    settle_links_up_to(Range::to_end);
  }
  return sources;
}

}  // namespace arc::tar
