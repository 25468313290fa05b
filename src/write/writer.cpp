#include "arc/writer.hpp"

#include "arc/error.hpp"
#include "base/sticky_error.hpp"
#include "write/encoder.hpp"
#include "write/new_archive.hpp"

namespace arc {

struct Writer::State {
  State(Sink& sink, const Keys& keys, const WriteOptions& options, const Context& context)
      : chunks(sink),
        encoder(new_header(detail::parameters_for(options), key, keys, options, context), key,
                chunks, context) {}

  template <class Action>
  void run(Action&& action) {
    if (finished) throw Error(Code::usage, "the archive is already finished");
    failure.guard(action);
  }

  detail::FileKey key = detail::new_file_key();
  detail::JoinedChunks chunks;
  detail::Encoder encoder;
  detail::StickyError failure;
  bool finished = false;
};

Writer::Writer(Sink& sink, const Keys& keys, const WriteOptions& options, const Context& context)
    : state_(std::make_unique<State>(sink, keys, options, context)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(Bytes plaintext) {
  state_->run([&] { state_->encoder.write(plaintext); });
}

void Writer::write_from(Source& source) {
  state_->run([&] { state_->encoder.write_from(source); });
}

void Writer::finish() {
  state_->run([&] { state_->encoder.finish(); });
  state_->finished = true;
}

}  // namespace arc
