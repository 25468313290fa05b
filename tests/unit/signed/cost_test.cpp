
#include "io/growing_list.hpp"
#include "signer.hpp"

namespace arc::test {
namespace {

using detail::GiB, detail::KiB, detail::MiB;

/// A file of which only the start and the end are stored. The rest reads as zeros.
struct HollowFile : RandomSource {
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    out = out.first(detail::at_most(size() - std::min(offset, size()), out.size()));
    std::ranges::fill(out, 0);
    for (const auto& [at, part] : {std::pair(std::uint64_t{0}, &start), std::pair(end_at, &end)}) {
      const std::uint64_t from = std::max(at, offset);
      const std::uint64_t to = std::min(at + part->size(), offset + out.size());
      if (from >= to) continue;
      std::copy_n(&(*part)[static_cast<std::size_t>(from - at)], to - from,
                  &out[static_cast<std::size_t>(from - offset)]);
    }
    bytes_read += out.size();
    return out.size();
  }
  std::uint64_t size() const override { return end_at + end.size(); }

  Data start;
  std::uint64_t end_at = 0;
  Data end;
  mutable std::atomic<std::uint64_t> bytes_read = 0;
};

}  // namespace

TEST_CASE("a small read of a signed archive of 100 GiB reads under 16 MiB") {
  const Signer signer;
  WriteOptions options{.signing_key = signer.key()};
  if (GENERATE(false, true)) options.parity_percent = 5;
  const Parameters p = detail::parameters_for(options);
  const detail::FileKey file_key = detail::new_file_key();
  const detail::Header header = detail::new_header(p, file_key, test_keys(), options, {});

  // The first 100 chunks are only listed, as nothing may read them.
  const detail::Origin origin{.chunk = 100};
  const Data tags = random_data(p.chunk_size / p.frame_size * detail::tag_size, 1);
  for (std::uint64_t chunk = 0; chunk < origin.chunk; ++chunk) origin.tags->add(chunk, tags);
  const Data last_chunk = random_data(2 * MiB, 2);
  MemorySink sink;
  detail::JoinedChunks chunks(sink);
  detail::Encoder encoder(header, file_key, chunks, {}, origin);
  encoder.write(last_chunk);
  encoder.finish(detail::Ending::data);
  write_annex(header, file_key, encoder.next(), 100 * GiB + last_chunk.size(), chunks, options, {});
  HollowFile file;
  file.start = slice(sink.data, {0, header.parameters.header_size});
  file.end_at = origin.chunk * stored_chunk_size(last_of_full_chunk(p), header.parameters);
  file.end = std::move(sink.data);

  std::optional<Signature::State> told;
  const SeekableReader reader(Archive(file, {.signers = signer.list()}), test_keys(),
                              {.on_signature = [&](const Signature& s) { told = s.state; }});
  Data part(4 * KiB);
  CHECK(reader.read_at(100 * GiB + MiB, part) == part.size());
  CHECK(part == slice(last_chunk, {MiB, part.size()}));
  CHECK(told == Signature::State::whole);
  CHECK(file.bytes_read < 16 * MiB);
}

TEST_CASE("a list that outgrows its memory gives back any part") {
  const Data all = random_data(9 * MiB, 3);
  detail::GrowingList list;
  for (std::size_t at = 0; at < all.size(); at += 100'000) list.add(slice(all, {at, 100'000}));
  REQUIRE(list.size() == all.size());
  for (std::size_t at = 0; at + MiB <= all.size(); at += MiB / 2) {
    Data part(MiB);
    list.read_at(at, part);
    CHECK((part == slice(all, {at, MiB})));
  }
}

}  // namespace arc::test
