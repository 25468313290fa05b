#include <thread>

#include "archives.hpp"
#include "catch.hpp"

namespace arc::test {
namespace {

Range any_range(Dice& dice, const Sample& sample) {
  const std::size_t size = sample.plaintext.size();
  const auto chunk = static_cast<std::size_t>(sample.parameters().chunk_size);
  const std::size_t offset = dice.one_in(4)   ? dice.below(size / chunk + 2) * chunk
                             : dice.one_in(8) ? size
                                              : dice.below(size + 1000);
  if (dice.one_in(8)) return {offset, Range::to_end};
  return {offset, dice.one_in(6) ? chunk : dice.below(dice.one_in(2) ? 300 : size + 1)};
}

Data read_range(const SeekableReader& reader, Range range, std::size_t limit) {
  Data out(detail::at_most(range.length, limit));
  out.resize(reader.read_at(range.offset, out));
  return out;
}

}  // namespace

TEST_CASE("any range of any archive equals the plain slice") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Dice dice(seed);
    const Parameters shape = any_parameters(dice);
    const std::size_t size = dice.one_in(5)
                                 ? static_cast<std::size_t>(shape.chunk_size) * dice.below(4)
                                 : dice.below(40000);
    Sample sample(shape, mixed_data(size, seed));
    if (dice.one_in(4)) sample.stored.resize(sample.stored.size() + dice.below(30000));
    const MemoryFile file(sample.stored);
    std::vector<std::string> warnings;
    const SeekableReader reader(
        Archive(file), test_keys(),
        {.threads = 1, .on_warning = [&](auto& text) { warnings.push_back(text); }});
    for (int i = 0; i < 6; ++i) {
      const Range range = any_range(dice, sample);
      CAPTURE(seed, i, size, range.offset, range.length);
      const Data expected = slice(sample.plaintext, range);
      for (const Via via : {Via::file, Via::pipe}) {
        const Outcome outcome = decrypt(sample.stored, via, range, test_keys(), i == 0 ? 2 : 1);
        REQUIRE(outcome.message.empty());
        REQUIRE(outcome.warnings.empty());
        REQUIRE(outcome.output == expected);
      }
      REQUIRE(read_range(reader, range, size + 10) == expected);
    }
    CAPTURE(seed);
    REQUIRE(SeekableReader(Archive(file), test_keys()).size() == size);
    REQUIRE(info(Archive(file), test_keys()).plaintext_size == size);
    REQUIRE(warnings.empty());
  }
}

TEST_CASE("a range in intact frames is read, whatever happened to the rest") {
  const auto shape = GENERATE(tiny(), tiny(Compression::zstd), tiny(Compression::lz4, 3, 1));
  const Sample sample(shape, random_data(9000, 1));
  const Range range{2 * 2048 + 610, 500};
  // The frames of chunk 2 that hold that range, or with compression its block.
  std::size_t begin = 0;
  std::size_t end = 0;
  for (const StoredFrame& frame : sample.frames) {
    if (frame.prefix.chunk != 2 || frame.prefix.parity) continue;
    if (frame.prefix.frame == 2) begin = frame.offset;
    if (frame.prefix.frame == 5) end = frame.offset + frame.size;
  }
  const Data header = slice(sample.stored, {0, 4096});
  const Data kept = slice(sample.stored, detail::range_between(begin, end));
  const Data in_place = joined({header, random_data(begin - 4096, 2), kept, random_data(9000, 3)});
  const Data lone_chunk =
      slice(sample.stored, {sample.chunk_start(2), end - sample.chunk_start(2)});
  for (const Data& stored : {in_place, joined({header, random_data(77, 4), kept}), lone_chunk}) {
    for (const Via via : {Via::file, Via::pipe}) {
      const Outcome outcome = decrypt(stored, via, range);
      CAPTURE(shape.compression, stored.size(), via, outcome.message);
      CHECK(outcome.status == 0);
      CHECK(outcome.output == slice(sample.plaintext, range));
      CHECK(decrypt(stored, via, {range.offset, 3000}).status != 0);
    }
  }
}

TEST_CASE("a range past a cut is never taken for one past the end") {
  const auto shape = GENERATE(tiny(), tiny(Compression::zstd), tiny(Compression::none, 3, 2));
  const Sample sample(shape, random_data(7000, 5));
  for (const std::size_t size : {sample.chunk_start(2), sample.chunk_start(2) + 4096 + 400}) {
    const Data cut = slice(sample.stored, {0, size});
    for (const Range range : {Range{3000, 3000}, {4500, 1}, {4500, 0}, {6500, 10}, {1 << 30, 1}}) {
      for (const Via via : {Via::file, Via::pipe}) {
        const Outcome outcome = decrypt(cut, via, range);
        CAPTURE(shape.compression, shape.group_parity, size, range.offset, via, outcome.message);
        CHECK(outcome.status == 5);
        CHECK(starts_with(slice(sample.plaintext, range), outcome.output));
      }
    }
    const MemoryFile file(cut);
    const SeekableReader reader(Archive(file), test_keys());
    CHECK(status_of([&] { (void)reader.size(); }) == 5);
    CHECK(read_range(reader, {100, 3000}, 3000) == slice(sample.plaintext, {100, 3000}));
  }
}

TEST_CASE("the last block can be read though the table after it is lost") {
  for (std::size_t size = 900; size < 950; ++size) {
    const Sample longer(tiny(Compression::zstd), random_data(size, 10));
    if (longer.frames.size() != 5 || longer.frames[4].prefix.length > detail::table_size(2))
      continue;
    const Data cut = slice(longer.stored, {0, longer.frames[4].offset});
    const MemoryFile file(cut);
    const SeekableReader reader(Archive(file), test_keys());
    CHECK(read_range(reader, {700, 50}, 50) == slice(longer.plaintext, {700, 50}));
    CHECK(status_of([&] { read_range(reader, {700, 400}, 400); }) == 5);
    return;
  }
  FAIL("no size puts the table's end in a frame of its own");
}

TEST_CASE("a seeking reader notices spliced attempts across separate reads") {
  const Sample sample(tiny(), random_data(4096, 6));
  const std::size_t border = sample.chunk_start(1);
  const Data spliced =
      joined({slice(sample.stored, {0, border}), slice(sample.write_again(), {border})});
  const MemoryFile file(spliced);
  const SeekableReader reader(Archive(file), test_keys());
  CHECK(read_range(reader, {3000, 10}, 10) == slice(sample.plaintext, {3000, 10}));
  CHECK(status_of([&] { read_range(reader, {0, 10}, 10); }) == 4);
  CHECK(status_of([&] { read_range(reader, {0, 10}, 10); }) == 4);
}

TEST_CASE("small neighbouring reads fetch each frame once") {
  Parameters shape = tiny(GENERATE(Compression::none, Compression::zstd));
  shape.frame_size = 4096;
  shape.chunk_size = 65536;
  if (shape.compressed()) shape.block_size = 4096;
  const Sample sample(shape, random_data(65536, 7));
  const MemoryFile file(sample.stored);
  const SeekableReader reader(Archive(file), test_keys());
  read_range(reader, {8192, 1}, 1);
  const std::size_t after_first = file.bytes_read;
  for (std::uint64_t at = 8192; at < 12288; at += 64) {
    REQUIRE(read_range(reader, {at, 64}, 64) == slice(sample.plaintext, {at, 64}));
  }
  CHECK(file.bytes_read == after_first);
}

TEST_CASE("many threads may share a seeking reader") {
  const auto shape = GENERATE(tiny(), tiny(Compression::zstd, 4, 2));
  Sample sample(shape, mixed_data(100'000, 8));
  if (shape.has_parity()) overwrite(sample.stored, sample.frames[40].offset, 300);
  const MemoryFile file(sample.stored);
  const SeekableReader reader(Archive(file), test_keys(), {.threads = 2});
  std::atomic<int> right = 0;
  std::vector<std::thread> threads;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, seed] {
      Dice dice(seed);
      for (int i = 0; i < 50; ++i) {
        const Range range{dice.below(101'000), dice.below(dice.one_in(5) ? 20000 : 500)};
        if (read_range(reader, range, 20000) == slice(sample.plaintext, range)) ++right;
      }
      if (reader.size() == 100'000) ++right;
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 4 * 51);
}

TEST_CASE("offsets past 4 GiB work, in the plaintext and in the storage") {
  // Only the last chunk is written. It lies where it would in the whole, and zeros stand before it.
  struct FarChunk : RandomSource {
    std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
      out = out.first(detail::at_most(size() - std::min(offset, size()), out.size()));
      std::fill(out.begin(), out.end(), 0);
      if (offset < 8192) MemoryFile(Bytes(chunk).first(8192)).read_at(offset, out);
      if (offset + out.size() > start) {
        const std::uint64_t from = std::max(offset, start);
        MemoryFile(chunk).read_at(from - start,
                                  out.subspan(static_cast<std::size_t>(from - offset)));
      }
      return out.size();
    }
    std::uint64_t size() const override { return start + chunk.size(); }
    std::uint64_t start = 0;
    Data chunk;
  } storage;
  const Sample model(detail::parameters_for({.chunk_size = std::uint64_t{5} << 30}), {});
  const Data plaintext = random_data(600'000, 9);
  MemorySink sink;
  detail::JoinedChunks chunks(sink);
  detail::Encoder encoder(model.header, model.file_key, chunks, {}, {.chunk = 2});
  encoder.write(plaintext);
  encoder.finish();
  storage.chunk = sink.data;
  storage.start = 2 * stored_chunk_size(last_of_full_chunk(model.parameters()), model.parameters());

  const std::uint64_t base = std::uint64_t{10} << 30;
  const SeekableReader reader(Archive(storage), test_keys());
  CHECK(read_range(reader, {base + 262'000, 1000}, 1000) == slice(plaintext, {262'000, 1000}));
  CHECK(reader.size() == base + plaintext.size());
}

}  // namespace arc::test
