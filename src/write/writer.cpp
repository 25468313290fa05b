#include "arc/writer.hpp"

#include "arc/error.hpp"
#include "base/sticky_error.hpp"
#include "write/destination.hpp"
#include "write/fresh_session.hpp"

namespace arc {

struct Writer::State {
  State(Sink& sink, const Keys& keys, const WriteOptions& options, Context how)
      : context(std::move(how)),
        output(sink),
        chunks(sink),
        session(chunks, keys, options, context) {}

  template <class Action>
  void run(Action&& action) {
    if (finished) throw Error(Code::usage, "the archive is already finished");
    failure.guard(action);
  }

  Context context;
  const Sink& output;
  detail::JoinedChunks chunks;
  detail::FreshSession session;
  detail::StickyError failure;
  bool finished = false;
};

Writer::Writer(Sink& sink, const Keys& keys, const WriteOptions& options, const Context& context)
    : state_(std::make_unique<State>(sink, keys, options, context)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(Bytes plaintext) {
  state_->run([&] { state_->session.write(plaintext); });
}

void Writer::write_from(Source& source) {
  state_->run([&] {
    detail::refuse_to_replace_input(source, state_->output);
    state_->session.write_from(source);
  });
}

void Writer::finish() {
  state_->run([&] { detail::finish_receipt(state_->session.finish(), state_->context); });
  state_->finished = true;
}

}  // namespace arc
