#include "archives.hpp"
#include "catch.hpp"

namespace arc::test {
namespace {

void require_failure(const Sample& sample, const Data& stored,
                     std::initializer_list<int> statuses) {
  for (const Via via : {Via::file, Via::pipe}) {
    const Outcome outcome = decrypt(stored, via);
    CAPTURE(via, outcome.status, outcome.message);
    REQUIRE(std::find(statuses.begin(), statuses.end(), outcome.status) != statuses.end());
    REQUIRE(starts_with(sample.plaintext, outcome.output));
  }
}

Data replaced(const Data& stored, Range range, const Data& with) {
  return joined({slice(stored, {0, range.offset}), with, slice(stored, {detail::end_of(range)})});
}

/// Each piece in turn is dropped, repeated, swapped with the next, and taken from elsewhere.
void rearrange(const Sample& sample, const std::vector<Range>& pieces) {
  const Data& stored = sample.stored;
  const Data attempt = sample.write_again();
  Parameters other = sample.parameters();
  other.id[0] ^= 1;
  const Sample foreign(other, sample.plaintext);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    CAPTURE(i);
    const Data piece = slice(stored, pieces[i]);
    require_failure(sample, replaced(stored, pieces[i], {}), {4, 5});
    require_failure(sample, replaced(stored, pieces[i], joined({piece, piece})), {4});
    if (pieces.size() == 1) continue;
    require_failure(sample, replaced(stored, pieces[i], slice(attempt, pieces[i])), {4});
    require_failure(sample, replaced(stored, pieces[i], slice(foreign.stored, pieces[i])), {4});
    if (i + 1 == pieces.size()) continue;
    const Data half = replaced(stored, pieces[i + 1], piece);
    require_failure(sample, replaced(half, pieces[i], slice(stored, pieces[i + 1])), {4, 5});
  }
}

std::vector<Range> chunks_of(const Sample& sample) {
  std::vector<Range> chunks;
  for (std::size_t i = 0; sample.chunk_start(i) < sample.stored.size(); ++i) {
    chunks.push_back(detail::range_between(sample.chunk_start(i), sample.chunk_start(i + 1)));
  }
  return chunks;
}

}  // namespace

TEST_CASE("a change to any byte of a frame fails, with its CRC recomputed or not") {
  const std::size_t size = GENERATE(0, 1, 257);
  const Sample sample(tiny(), random_data(size, 2));
  for (const StoredFrame& frame : sample.frames) {
    for (std::size_t i = 0; i < frame.size; ++i) {
      CAPTURE(size, frame.offset, i);
      Data stored = sample.stored;
      stored[frame.offset + i] ^= static_cast<std::uint8_t>(1 << i % 8);
      require_failure(sample, stored, {4});
      detail::set_frame_crc(bytes_of_frame(stored, frame));
      if (stored != sample.stored) require_failure(sample, stored, {4});
    }
  }
}

TEST_CASE("an archive cut anywhere is cut, with NULs after it or not") {
  const auto shape = GENERATE(tiny(), tiny(Compression::zstd), tiny(Compression::none, 3, 2));
  const Sample sample(shape, mixed_data(GENERATE(0, 2048, 2049), 3));
  std::vector<std::size_t> edges = sample.headers;
  for (const StoredFrame& frame : sample.frames) edges.push_back(frame.offset);
  edges.push_back(sample.stored.size());
  for (const std::size_t edge : edges) {
    for (const std::size_t size : {edge - 1, edge, edge + 1, edge + 17, edge + 64, edge + 100}) {
      if (size >= sample.stored.size()) continue;
      CAPTURE(shape.compression, shape.group_parity, sample.plaintext.size(), edge, size);
      const Data cut = slice(sample.stored, {0, size});
      require_failure(sample, cut, {5});
      if (size >= shape.header_size) REQUIRE(status_of_report(verified(cut)) == 5);
      if (size != 0) require_failure(sample, joined({cut, Data(20000)}), {5});
    }
  }
}

TEST_CASE("only NULs may follow the end") {
  const auto shape = GENERATE(tiny(), tiny(Compression::lz4, 3, 2));
  const Sample sample(shape, mixed_data(GENERATE(0, 3000), 4));
  for (const std::size_t nuls : {0, 1, 10240, 600'000}) {
    const Data padded = joined({sample.stored, Data(nuls)});
    for (const Via via : {Via::file, Via::pipe}) {
      const Outcome outcome = decrypt(padded, via);
      CHECK(outcome.status == 0);
      CHECK(outcome.warnings.empty());
    }
    require_failure(sample, joined({padded, {'\n'}}), {4});
    require_failure(sample, joined({padded, sample.stored}), {4});
  }
}

TEST_CASE("dropped, repeated, swapped and transplanted frames fail") {
  const auto shape = GENERATE(tiny(), tiny(Compression::lz4));
  const Sample sample(shape, random_data(GENERATE(0, 255, 256, 257, 2047, 2048, 2049, 4097), 5));
  CAPTURE(shape.compression, sample.plaintext.size());
  std::vector<Range> frames;
  for (const StoredFrame& frame : sample.frames) frames.push_back({frame.offset, frame.size});
  rearrange(sample, frames);
}

TEST_CASE("dropped, repeated, swapped and transplanted chunks fail, with parity too") {
  const auto shape = GENERATE(tiny(), tiny(Compression::zstd), tiny(Compression::none, 3, 2));
  const Sample sample(shape, mixed_data(GENERATE(2049, 4096, 6145), 6));
  CAPTURE(shape.compression, shape.group_parity, sample.plaintext.size());
  const std::vector<Range> chunks = chunks_of(sample);
  rearrange(sample, chunks);

  const Outcome without_first = decrypt(slice(sample.stored, {chunks[1].offset}));
  CHECK(without_first.status == 5);
  CHECK(without_first.message.find("chunk 0 is missing") != std::string::npos);
}

TEST_CASE("a damaged or forged header copy is a warning, unless it is the one that decides") {
  const Sample sample(tiny(), random_data(3000, 7));
  for (const std::size_t at : sample.headers) {
    for (const bool recompute : {false, true}) {
      Data stored = sample.stored;
      const MutableBytes header = MutableBytes(stored).subspan(at, 4096);
      const std::size_t digit = detail::text_of(header).find("generation: 1") + 12;
      header[digit] = '7';
      if (recompute) detail::set_header_checksum(header);
      const bool decides = recompute && at == 0;
      for (const Via via : {Via::file, Via::pipe}) {
        const Outcome outcome = decrypt(stored, via);
        CAPTURE(at, recompute, via, outcome.message);
        CHECK(outcome.output == (decides ? Data() : sample.plaintext));
        CHECK(outcome.status == (decides ? 4 : 0));
        CHECK(outcome.warnings.size() == (decides ? 0 : 1));
      }
      if (!decides) CHECK(status_of_report(verified(stored, test_keys())) == 4);
    }
  }
}

TEST_CASE("only so many differing header copies are tried") {
  const Key other = Key::generate_symmetric();
  const Sample sample(tiny(), random_data(10, 9));
  for (const int decoys : {10, 100}) {
    Data stored;
    for (int i = 0; i < decoys; ++i) {
      detail::Header decoy = sample.header;
      decoy.slots = {detail::make_slot(other, {}, sample.file_key, decoy.parameters.id)};
      detail::append(stored, encode_header(decoy));
    }
    detail::append(stored, sample.stored);
    CHECK(decrypt(stored, Via::pipe).status == (decoys == 10 ? 4 : 3));
  }
}

TEST_CASE("endless garbage after a frame is given up on") {
  struct Endless : Source {
    std::size_t read(MutableBytes out) override {
      if (const std::size_t count = start.read(out)) return count;
      if ((given += out.size()) > 64 << 20) throw std::logic_error("still reading");
      std::fill(out.begin(), out.end(), 'x');
      return out.size();
    }
    MemorySource start{{}};
    std::size_t given = 0;
  } source;
  const Sample sample(tiny(), random_data(2000, 8));
  const bool whole = GENERATE(false, true);
  source.start.rest =
      Bytes(sample.stored).first(whole ? sample.stored.size() : sample.frames[2].offset);
  MemorySink sink;
  CHECK(status_of([&] { Reader(Archive(source), test_keys()).read_to(sink); }) == 4);
}

}  // namespace arc::test
