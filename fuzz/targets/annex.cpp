#include "format/annex.hpp"

#include "base/memory_io.hpp"
#include "script.hpp"

namespace arc::fuzz {
namespace {

struct AnnexContents {
  ByteVector index;
  std::vector<ByteVector> tags;
  ByteVector signature;
  std::size_t signed_size = 0;
};

/// The rules for records, with all of the annex at hand.
std::optional<AnnexContents> plainly_parsed(Bytes annex) {
  AnnexContents contents;
  std::size_t at = 0;
  do {
    if (annex.size() - at < 8 || !contents.signature.empty()) return std::nullopt;
    const std::string_view type = text_of(annex.subspan(at, 4));
    const auto size = load_big_endian<std::uint32_t>(&annex[at + 4]);
    if (size > annex.size() - at - 8 || (type == "data") != (at == 0)) return std::nullopt;
    if ((at == 0 && size != 32) || (type == "sign" && (size == 0 || size > 65536))) return {};
    if (type == "tags" && (size == 0 || size % 32 != 0)) return std::nullopt;
    if (type == "indx" && !contents.tags.empty()) return std::nullopt;
    if (type == "tags") append(contents.tags.emplace_back(), annex.subspan(at + 8, size));
    if (type == "indx") append(contents.index, annex.subspan(at + 8, size));
    if (type == "sign") append(contents.signature, annex.subspan(at + 8, size));
    at += 8 + size;
    if (type != "sign") contents.signed_size = at;
  } while (at < annex.size());
  const auto chunks = load_big_endian<std::uint64_t>(&annex[8]);
  if (!contents.tags.empty() && contents.tags.size() != chunks) return std::nullopt;
  return contents;
}

}  // namespace

void fuzz_annex(Script& script) {
  ByteVector annex;
  VectorSink sink(annex);
  const DataSummary summary{1 + script.below(3), script.below(65536), {script.byte()}};
  AnnexEncoder encoder(sink, summary);
  encoder.write(script.take(script.below(20)));
  encoder.end_index();
  const bool lists_tags = script.flag();
  for (std::uint64_t chunk = 0; lists_tags && chunk < summary.chunks; ++chunk) {
    const ByteVector tags(tag_size * (1 + script.below(2)), script.byte());
    encoder.begin_tags(static_cast<std::uint32_t>(tags.size()));
    encoder.add_tags(tags);
  }
  if (script.flag()) encoder.add_signature(bytes_of("signature"));
  const std::size_t step = 1 + script.below(50);
  const std::uint32_t edits = script.below(5);
  for (std::uint32_t left = edits; left != 0; --left) {
    const std::size_t at = script.below(annex.size() + 1);
    const std::size_t count = script.below(50);
    const ByteVector moved(
        annex.begin() + static_cast<std::ptrdiff_t>(at_most(script.byte(), annex.size())),
        annex.end());
    splice(annex, at, count, script.flag() ? Bytes(moved) : script.take(script.below(12)));
  }

  ByteVector index;
  VectorSink index_sink(index);
  std::vector<ByteVector> tags;
  const auto keep_tags = [&](std::uint64_t chunk, Bytes piece) {
    tags.resize(static_cast<std::size_t>(chunk + 1));
    append(tags.back(), piece);
  };
  AnnexParser for_index({.index = &index_sink, .tags = keep_tags, .wants_digest = false});
  AnnexParser for_digest({});
  for (std::size_t at = 0; at < annex.size(); at += step) {
    for_index.write(Bytes(annex).subspan(at, std::min(step, annex.size() - at)));
  }
  for_digest.write(annex);

  const auto expected = plainly_parsed(annex);
  require(
      for_index.is_whole() == expected.has_value() && for_digest.is_whole() == expected.has_value(),
      "an annex is whole exactly when a plain check says so, in whatever pieces it comes");
  require(edits != 0 || (expected && for_index.summary() == summary), "what was written is read");
  if (!expected) return;
  require(index == expected->index && tags == expected->tags &&
              for_digest.signature() == expected->signature,
          "the records are those of the plain check");
  RunningDigest digest;
  digest.add(Bytes(annex).first(expected->signed_size));
  require(digest.value() == for_digest.digest(), "all that is before the signature is signed");
}

}  // namespace arc::fuzz
