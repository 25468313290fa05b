#include "write/fresh_session.hpp"

namespace arc::detail {

FreshSession::FreshSession(ChunkSink& sink, const Keys& keys, WriteOptions options, Context context)
    : sink_(sink),
      options_(std::move(options)),
      context_(std::move(context)),
      draft_(draft_header(parameters_for(options_), key_, keys, options_, context_)),
      small_limit_(small_input_limit(draft_.header.parameters)) {
  if (small_limit_ == 0) begin(Range::to_end);
}

void FreshSession::begin(std::uint64_t input_size) {
  fit_frames_to_input(input_size, draft_.header.parameters);
  Header header = finish_header(std::move(draft_), key_, options_);
  session_.emplace(KeyedHeader{std::move(header), std::move(key_)}, sink_, options_, context_);
  if (held_ != 0) session_->write(start_.bytes().first(held_));
  start_ = {};
}

void FreshSession::write(Bytes plaintext) {
  if (!session_ && plaintext.size() >= small_limit_ - held_) begin(Range::to_end);
  if (session_) return session_->write(plaintext);
  copy_bytes(plaintext, start_.reserve(small_limit_).data() + held_);
  held_ += plaintext.size();
}

void FreshSession::write_from(Source& source, bool is_last) {
  // Files in /proc claim to be empty, whatever they hold.
  const RandomAccess* file = source.random_access();
  if (!session_ && file != nullptr && file->size() > file->position()) {
    const std::uint64_t size = held_ + file->size() - file->position();
    if (is_last || size >= small_limit_) begin(size);
  }
  if (!session_) {
    held_ += read_fully(source, start_.reserve(small_limit_).subspan(held_));
    if (held_ < small_limit_) {
      if (!failure_) failure_ = change_in(source, options_, context_);
      return;
    }
    begin(Range::to_end);
  }
  session_.value().write_from(source);
}

Receipt FreshSession::finish() {
  if (!session_) begin(held_);
  Receipt receipt = session_.value().finish();
  if (!receipt.failure) receipt.failure = failure_;
  return receipt;
}

Receipt write_new_archive(Source& input, ChunkSink& sink, const Keys& keys,
                          const WriteOptions& options, const Context& context) {
  FreshSession session(sink, keys, options, context);
  session.write_from(input, true);
  return session.finish();
}

}  // namespace arc::detail
