#include "write/session.hpp"

#include "write/new_archive.hpp"

namespace arc::detail {

KeyedHeader KeyedHeader::draw(const Parameters& parameters, const Keys& keys,
                              const WriteOptions& options, const Context& context) {
  FileKey key = new_file_key();
  Header header = new_header(parameters, key, keys, options, context);
  return {std::move(header), std::move(key)};
}

WriteSession::WriteSession(KeyedHeader keyed, ChunkSink& sink, const Context& context,
                           const Origin& origin)
    : keyed_(std::move(keyed)),
      receipt_(begin_receipt(keyed_.header.parameters, keyed_.key,
                             keyed_.header.parameters.planned ? 0 : origin.chunk, context)),
      tally_(sink, receipt_),
      encoder_(keyed_.header, keyed_.key, tally_, context, origin) {}

void WriteSession::write(Bytes plaintext) {
  encoder_.write(plaintext);
  receipt_.plaintext_size += plaintext.size();
}

std::uint64_t WriteSession::write_from(Source& source, std::uint64_t limit) {
  const std::uint64_t count = encoder_.write_from(source, limit);
  receipt_.plaintext_size += count;
  return count;
}

Receipt WriteSession::finish(Ending ending) {
  encoder_.finish(ending);
  return receipt_;
}

Receipt write_new_archive(Source& input, ChunkSink& sink, const Keys& keys,
                          const WriteOptions& options, const Context& context) {
  WriteSession session(KeyedHeader::draw(parameters_for(options), keys, options, context), sink,
                       context);
  session.write_from(input);
  return session.finish();
}

}  // namespace arc::detail
