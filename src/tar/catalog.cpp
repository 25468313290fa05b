#include "tar/catalog.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "tar/index.hpp"

namespace arc::tar {
namespace {

std::string at_offset(std::uint64_t offset) {
  return " at offset " + std::to_string(offset);
}

std::string in_place_of_index(const Error& error) {
  return std::string(error.what()) + "; the tar's headers are read in place of the index";
}

/// Every header has an octal checksum. Looking for one spares libarchive most blocks of data.
bool may_be_header(Bytes block) {
  if (block.size() < block_size) return true;
  const Bytes checksum = block.subspan(148, 8);
  const auto fits = [](std::uint8_t c) { return c == 0 || c == ' ' || (c >= '0' && c <= '7'); };
  return std::ranges::all_of(checksum, fits) && !is_zeros(checksum);
}

}  // namespace

bool Catalog::has_index() {
  try {
    if (!index_ && !lacks_index_) index_ = plaintext_.index();
  } catch (const Error& error) {
    troubles_.warn(in_place_of_index(error));
  }
  lacks_index_ = !index_;
  return !lacks_index_;
}

void Catalog::visit_members(const Visit& visit) {
  hop(visit_index(0, visit), false, visit);
}

void Catalog::visit_headers(const Visit& visit) {
  hop(0, true, visit);
}

Catalog::Next Catalog::visit_index(std::uint64_t start, const Visit& visit) {
  if (!has_index()) return start;
  const std::unique_ptr<Source> source = std::move(index_);
  IndexDecoder decoder(*source);
  for (;;) {
    const Member* member = nullptr;
    try {
      member = decoder.next();
    } catch (const Error& error) {
      troubles_.warn(in_place_of_index(error));
      return start;
    }
    if (member == nullptr) break;
    if (member->offset < start) continue;
    start = member->end;
    visit(*member);
  }
  if (decoder.ending() == IndexEnding::no_tar) return start;
  if (decoder.ending() == IndexEnding::partial) {
    troubles_.warn("the index is partial: it stops" + at_offset(start) +
                   ", so the tar's headers are read from there on");
    return start;
  }
  if (decoder.ending() == IndexEnding::more_follows) warn_of_more_data();
  return std::nullopt;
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
      troubles_.fail(error);
      // The members before an end mark are all there are.
      if (found == Found::end_mark) return;
      offset = std::exchange(may_use_index, false) ? visit_index(here, visit) : here;
      if (offset == here) offset = header_after_loss(here);
      continue;
    }
    if (found == Found::member) visit(parser_.header().member);
  }
}

Catalog::Next Catalog::step_past(Found found, std::uint64_t offset) {
  if (found == Found::member) return parser_.header().member.end;
  if (found == Found::too_long) {
    troubles_.fail_member({Code::unsupported, "the member" + at_offset(offset) +
                                                  " has a name of more than 65535 bytes"});
    return parser_.header().member.end;
  }
  if (found == Found::end_mark) {
    const Next more = first_other_than_zero(parser_.position());
    if (offset == 0 && (more || plaintext_.size() > max_empty_tar_size)) throw no_tar();
    if (more) warn_of_more_data();
    return std::nullopt;
  }
  if (offset == 0) throw no_tar();
  const char* const hint = "arc was given it like this; check the program that wrote it";
  if (found == Found::nonsense) {
    troubles_.fail({Code::damaged,
                    "the tar in the archive goes wrong" + at_offset(offset) + " (" +
                        parser_.complaint() + "), so members may be missing there",
                    hint});
    return header_from(std::max(offset + block_size, parser_.position()));
  }
  if (found == Found::nothing && plaintext_.size() == offset) {
    troubles_.warn("the tar in the archive has no end mark, so it may have been cut short");
  } else {
    troubles_.fail({Code::truncated, "the tar in the archive is cut short", hint});
  }
  return std::nullopt;
}

Catalog::Next Catalog::header_from(Next offset) {
  while (offset) {
    const std::uint64_t here = (*offset + block_size - 1) / block_size * block_size;
    try {
      offset = here + block_size;
      if (!may_be_header(plaintext_.from(here, block_size))) continue;
      const Found found = parser_.parse(here);
      if (found == Found::member || found == Found::too_long) return here;
      if (found == Found::nothing || found == Found::cut) return std::nullopt;
      offset = std::max(here + block_size, parser_.position());
    } catch (const Error& error) {
      if (!is_loss(error)) throw;
      troubles_.fail(error);
      offset = plaintext_.after_loss();
    }
  }
  return std::nullopt;
}

Catalog::Next Catalog::header_after_loss(std::uint64_t offset) {
  Next next = plaintext_.can_seek() ? header_from(offset) : std::nullopt;
  while (next) {
    const Next outside = end_of_inner_tar(*next);
    if (!outside) break;
    next = header_from(outside);
  }
  troubles_.warn("the members from offset " + std::to_string(offset) +
                 (next ? " to " + std::to_string(*next) : " on") +
                 " are lost, and with no index their names are too");
  return next;
}

// The first header after a loss may belong to a tar that is itself a member. Its files must not
// pass for the outer tar's. It gives itself away by ending while the plaintext goes on.
Catalog::Next Catalog::end_of_inner_tar(std::uint64_t offset) {
  try {
    Found found = Found::nothing;
    while ((found = parser_.parse(offset)) == Found::member) offset = parser_.header().member.end;
    if (found != Found::end_mark) return std::nullopt;
    const Next more = first_other_than_zero(parser_.position());
    return more ? Next(*more / block_size * block_size) : std::nullopt;
  } catch (const Error& error) {
    if (!is_loss(error)) throw;
    return std::nullopt;
  }
}

Catalog::Next Catalog::first_other_than_zero(std::uint64_t offset) {
  for (;;) {
    const Bytes bytes = plaintext_.from(offset, block_size);
    if (bytes.empty()) return std::nullopt;
    if (!is_zeros(bytes)) return offset;
    offset += bytes.size();
  }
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

void Catalog::warn_of_more_data() {
  troubles_.warn(
      "other data follows the tar's end, and is left out; 'arc decrypt | tar --ignore-zeros' reads "
      "tars that were joined");
}

const MemberHeader& Catalog::header_of(const Member& member) {
  const MemberHeader& header = parser_.header();
  if (&member == &header.member) return header;
  if (parser_.parse(member.offset) != Found::member || header.member != member) {
    throw Error(Code::damaged, "the index disagrees with the tar" + at_offset(member.offset),
                "an archive that comes through a pipe is read without its index");
  }
  return header;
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
