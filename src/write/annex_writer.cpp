#include "write/annex_writer.hpp"

#include "base/errors.hpp"
#include "base/options.hpp"
#include "base/sticky_error.hpp"
#include "format/annex.hpp"
#include "sign/signing.hpp"

namespace arc::detail {
namespace {

/// A failure of the storage comes again, whatever the maker of the index does about it.
class AnnexChunks final : public Sink {
 public:
  AnnexChunks(const Header& header, const FileKey& key, ChunkSink& sink, const Context& context,
              const Origin& origin)
      : encoder_(header, key, sink, {.threads = context.threads}, origin) {}

  void write(Bytes bytes) override {
    failure_.guard([&] { encoder_.write(bytes); });
  }
  void finish() {
    failure_.guard([&] { encoder_.finish(); });
  }

 private:
  Encoder encoder_;
  StickyError failure_;
};

void list_tags(const TagList& tags, AnnexEncoder& annex, const Context& context) {
  if (const auto& failure = tags.failure()) {
    warn(context, std::string("the archive is whole, but its signature will be slow to check: ") +
                      failure->what());
  }
  ByteVector piece;
  for (std::uint64_t chunk = 0; chunk < tags.chunks(); ++chunk) {
    const Range place = tags.place_of(chunk);
    annex.begin_tags(static_cast<std::uint32_t>(place.length));
    for (std::uint64_t done = 0; done < place.length; done += piece.size()) {
      piece.resize(at_most(place.length - done, 256 * KiB));
      tags.read_at(place.offset + done, piece);
      annex.add_tags(piece);
    }
  }
}

}  // namespace

std::optional<Error> write_annex(const Header& header, const FileKey& key, Origin origin,
                                 std::uint64_t plaintext_size, ChunkSink& sink,
                                 const WriteOptions& options, const Context& context) {
  origin.in_annex = true;
  AnnexChunks chunks(header, key, sink, context, origin);
  AnnexEncoder annex(chunks, {origin.chunk, plaintext_size, origin.link});
  try {
    if (header.parameters.annex.contains(annex_index)) options.index(annex);
  } catch (const std::exception& error) {
    chunks.write({});
    warn(context, std::string("the index is incomplete, and the data is whole: ") + error.what());
  }
  annex.end_index();

  std::optional<Error> failure;
  if (header.signature) {
    list_tags(*origin.tags, annex, context);
    ByteVector sshsig;
    try {
      sshsig = sign_closing(
          options.signing_key.value(), *header.signature,
          closing_statement(header, key, plaintext_size, origin.tags->digest(), annex.digest()));
    } catch (const Error& error) {
      failure.emplace(
          error.code() == Code::usage ? Code::io : error.code(),
          std::string("the archive is whole, but has no closing signature: ") + error.what(),
          "it reads only without " + option::signers + "; for a split archive, " + option::resume +
              " adds the signature");
    }
    if (!failure) annex.add_signature(sshsig);
  }
  chunks.finish();
  return failure;
}

}  // namespace arc::detail
