#include "tar/plaintext.hpp"

#include "read/plaintext_reader.hpp"

namespace arc::tar {

using detail::OpenedArchive, detail::PlaintextReader;

struct Plaintext::State {
  explicit State(std::shared_ptr<OpenedArchive> opened) : archive(std::move(opened)) {}

  std::shared_ptr<OpenedArchive> archive;
  detail::ThreadScheduler threads;
  PlaintextReader reader{archive, PlaintextReader::Losses::pass, threads};
};

Plaintext::Plaintext(const Archive& archive, const Keys& keys, Context context, Need need,
                     FailureLog& log)
    : log_(log) {
  context.on_warning = [&log](const std::string& message) { log.warn(message); };
  state_ = std::make_unique<State>(std::make_shared<OpenedArchive>(archive, keys, context));
  if (need == Need::whole) {
    state_->reader.begin_whole();
  } else if (can_seek()) {
    state_->archive->session().warn_if_first_copy_is_damaged();
  }
}

Plaintext::~Plaintext() = default;

Bytes Plaintext::from(std::uint64_t offset, std::uint64_t wanted) {
  return state_->reader.from(offset, wanted);
}

std::uint64_t Plaintext::size() {
  if (const auto lost_end = state_->archive->losses().at(max_offset)) throw Error(lost_end->cause);
  return can_seek() ? state_->archive->size() : state_->archive->known_size().value();
}

void Plaintext::finish() {
  try {
    state_->reader.finish_whole();
  } catch (const Error& error) {
    log_.fail(error);
  }
}

bool Plaintext::can_seek() const {
  return state_->archive->can_seek();
}

bool Plaintext::awaits_verdict() const {
  return state_->archive->awaits_verdict();
}

std::unique_ptr<Source> Plaintext::index() {
  return can_seek() ? state_->archive->index() : nullptr;
}

void Plaintext::expect(const std::vector<Range>& ranges) {
  state_->reader.expect(ranges);
}

std::optional<std::uint64_t> Plaintext::after_loss() const {
  return state_->reader.after_loss();
}

void read_contents(TarInput& input, std::uint64_t data_offset, std::span<const Range> extents,
                   const std::function<void(std::uint64_t offset, Bytes bytes)>& take) {
  for (const Range& extent : extents) {
    for (std::uint64_t done = 0; done < extent.length;) {
      const Bytes bytes = input.from(data_offset + done, extent.length - done);
      if (bytes.empty()) throw Error(Code::truncated, "the tar in the archive is cut short");
      take(extent.offset + done, bytes);
      done += bytes.size();
    }
    data_offset += extent.length;
  }
}

}  // namespace arc::tar
