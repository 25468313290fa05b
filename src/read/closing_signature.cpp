#include "read/closing_signature.hpp"

#include "base/errors.hpp"
#include "base/options.hpp"
#include "read/annex_read.hpp"
#include "read/stored_tags.hpp"

namespace arc::detail {
namespace {

Error cannot_be_checked(const Error& loss) {
  return {loss.code(), std::string(loss.what()) + ", so its signature cannot be checked",
          "nothing shows that another recipient has not changed it; to read it all the same, leave "
          "out " +
              option::signers};
}

void read_annex(ReadSession& session, SeekIndex& seeks, AnnexParser& parser) {
  try {
    AnnexRead(session, seeks, parser).run();
  } catch (const Error& error) {
    if (!is_loss(error)) throw;
    const auto last = Locator(session.volumes(), session.parameters()).last_frame();
    if (last && (last->prefix.annex || last->prefix.ends_content())) {
      throw lost_closing_signature(session);
    }
    throw cannot_be_checked({Code::truncated, session.volumes().name() + " lacks its end"});
  }
}

}  // namespace

Signature hold_to_closing_signature(ReadSession& session, SeekIndex& seeks, SignedIndex& index) {
  const auto no_frames = [&] {
    return std::make_unique<SignedFrames>(SignedFrames{session.authorship()->altered()});
  };
  std::unique_ptr<SignedFrames> frames = no_frames();
  AnnexParser annex(
      {&index, [&](std::uint64_t chunk, Bytes tags) { frames->tags.add(chunk, tags); }});
  read_annex(session, seeks, annex);
  const auto hold = [&] {
    if (const auto& failure = frames->tags.failure()) throw Error(*failure);
    Signature signature = check_closing_signature(session, annex, frames->tags.digest());
    session.hold_to(std::move(frames));
    return signature;
  };
  if (annex.lists_tags() || annex.signature().empty()) return hold();

  const std::uint64_t chunks = annex.summary().value().chunks;
  try {
    if (glance_at_tags(session, chunks, frames->tags)) return hold();
  } catch (const Error& error) {
    if (!is_loss(error)) throw;
  }
  // A tag may be damaged, and still heal.
  frames = no_frames();
  auto loss = scan_for_tags(session, chunks, frames->tags);
  if (ReadSession* const healed = loss ? session.with_spares(loss->what()) : nullptr) {
    frames = no_frames();
    loss = scan_for_tags(*healed, chunks, frames->tags);
  }
  if (loss) throw cannot_be_checked(*loss);
  return hold();
}

Signature check_closing_signature(const ReadSession& session, const AnnexParser& annex,
                                  Bytes digest_of_tags) {
  return session.authorship()->close(
      annex.signature(),
      closing_statement(session.copy().header, *session.key(), annex.summary().value().size,
                        digest_of_tags, annex.digest()));
}

Error lost_closing_signature(const ReadSession& session) {
  return cannot_be_checked(
      {Code::damaged, session.volumes().name() + ": its closing signature is lost with its annex"});
}

}  // namespace arc::detail
