#include "write/session.hpp"

#include "write/annex_writer.hpp"
#include "write/new_archive.hpp"

namespace arc::detail {

KeyedHeader KeyedHeader::draw(const Parameters& parameters, const Keys& keys,
                              const WriteOptions& options, const Context& context) {
  FileKey key = new_file_key();
  Header header = new_header(parameters, key, keys, options, context);
  return {std::move(header), std::move(key)};
}

WriteSession::WriteSession(KeyedHeader keyed, ChunkSink& sink, WriteOptions options,
                           const Context& context, const Origin& origin)
    : keyed_(std::move(keyed)),
      options_(std::move(options)),
      context_(context),
      kept_size_(origin.chunk * keyed_.header.parameters.chunk_size),
      receipt_(begin_receipt(keyed_.header.parameters, keyed_.key,
                             keyed_.header.parameters.planned ? 0 : origin.chunk, context)),
      tally_(sink, receipt_),
      encoder_(std::in_place, keyed_.header, keyed_.key, tally_, context, origin) {}

void WriteSession::write(Bytes plaintext) {
  encoder_.value().write(plaintext);
  receipt_.plaintext_size += plaintext.size();
}

std::uint64_t WriteSession::write_from(Source& source, std::uint64_t limit) {
  const std::uint64_t count = encoder_.value().write_from(source, limit);
  receipt_.plaintext_size += count;
  if (!receipt_.failure) receipt_.failure = change_in(source, options_, context_);
  return count;
}

Receipt WriteSession::finish(Ending ending) {
  const bool has_annex = keyed_.header.parameters.has_annex();
  encoder_.value().finish(has_annex ? Ending::data : ending);
  if (has_annex) add_annex(kept_size_ + receipt_.plaintext_size);
  return receipt_;
}

Receipt WriteSession::write_only_annex(std::uint64_t plaintext_size) {
  add_annex(plaintext_size);
  return receipt_;
}

void WriteSession::add_annex(std::uint64_t plaintext_size) {
  const std::optional<Error> earlier = receipt_.failure;
  const Origin origin = encoder_.value().next();
  encoder_.reset();  // The annex's encoder needs as much memory again.
  receipt_.failure =
      write_annex(keyed_.header, keyed_.key, origin, plaintext_size, tally_, options_, context_);
  if (!receipt_.failure) receipt_.failure = earlier;
}

}  // namespace arc::detail
