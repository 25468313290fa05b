#include "read/stored_tags.hpp"

#include "scan/locator.hpp"

namespace arc::detail {
namespace {

class TagCollector final : public ScanListener {
 public:
  TagCollector(std::uint64_t chunks, TagList& tags) : chunks_(chunks), tags_(tags) {}

  void on_data(const Record& frame) override {
    if (frame.opened && !frame.prefix.annex) tags_.add(frame.prefix.chunk, frame.opened->tag());
  }

  void on_finding(const Finding& finding) override {
    const Damage& damage = finding.damage;
    const bool costs_data = damage.plaintext && !damage.repairable && damage.chunk < chunks_;
    if (costs_data && !loss_) loss_ = error_for(finding, {});
  }

  const std::optional<Error>& loss() const { return loss_; }

 private:
  std::uint64_t chunks_;
  TagList& tags_;
  std::optional<Error> loss_;
};

}  // namespace

bool glance_at_tags(ReadSession& session, std::uint64_t chunks, TagList& tags) {
  const Parameters& p = session.parameters();
  const Locator locator(session.volumes(), p);
  for (std::uint64_t chunk = 0; chunk < chunks; ++chunk) {
    const auto number = static_cast<std::uint32_t>(chunk);
    const auto start = locator.chunk_start(number);
    if (!start) return false;
    const bool is_full = !p.compressed() && chunk + 1 < chunks;
    const auto last = is_full ? last_of_full_chunk(p) : locator.chunk_end(number, *start);
    if (!last) return false;
    Window window(session.volumes().open_to_scan(start->part),
                  {start->offset, stored_chunk_size(*last, p)});
    for (std::uint32_t frame = 0; frame <= last->frame; ++frame) {
      const std::size_t size = frame == last->frame ? stored_size(*last, p) : p.stride();
      const std::uint64_t at = start->offset + data_offset(frame, p) + size - crc_size - tag_size;
      ByteArray<tag_size> tag{};
      if (window.glimpse(at, tag) != tag.size()) return false;
      window.move_to(at);
      tags.add(chunk, tag);
    }
  }
  return true;
}

std::optional<Error> scan_for_tags(ReadSession& session, std::uint64_t chunks, TagList& tags) {
  TagCollector collector(chunks, tags);
  FrameScan(session, {}, {Depth::tag}, team_size(session.context().threads), collector).run(false);
  return collector.loss();
}

}  // namespace arc::detail
