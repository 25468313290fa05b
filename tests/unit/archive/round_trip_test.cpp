#include <set>

#include "scratch_archive.hpp"

namespace arc::test {
namespace {

Data written_in_pieces(const Data& plaintext, const WriteOptions& options, unsigned threads,
                       Dice& dice) {
  MemorySink sink;
  Writer writer(sink, test_keys(), options, {.threads = threads});
  for (Bytes rest = plaintext; !rest.empty();) {
    const Bytes piece =
        rest.first(std::min(rest.size(), dice.below(dice.one_in(3) ? 3'000'000 : 5000)));
    MemorySource source(piece);
    dice.one_in(2) ? writer.write(piece) : writer.write_from(source);
    rest = rest.subspan(piece.size());
  }
  writer.finish();
  return std::move(sink.data);
}

struct FailingSink : Sink {
  void write(Bytes /*bytes*/) override {
    if (failing) throw Error(Code::io, "disk full");
  }
  bool failing = true;
};

}  // namespace

TEST_CASE("every size around the frame and chunk boundaries comes back") {
  const auto compression = GENERATE(Compression::none, Compression::zstd, Compression::lz4);
  const std::uint32_t parity = GENERATE(0, 2);
  for (const std::size_t edge : {1, 256, 600, 768, 1024, 2048, 4096}) {
    for (const std::size_t size : {edge - 1, edge, edge + 1}) {
      CAPTURE(compression, parity, size);
      const Sample sample(tiny(compression, parity == 0 ? 0 : 3, parity), mixed_data(size, size));
      for (const Via via : {Via::file, Via::pipe}) {
        const Outcome outcome = decrypt(sample.stored, via, {}, test_keys(), 3);
        REQUIRE(outcome.message.empty());
        REQUIRE(outcome.warnings.empty());
        REQUIRE(outcome.output == sample.plaintext);
      }
      const Report report = verified(sample.stored, test_keys());
      REQUIRE(report.damage.empty());
      REQUIRE(report.chunks == std::max<std::size_t>((size + 2047) / 2048, 1));
      if (compression == Compression::none) {
        REQUIRE(report.frames == std::max<std::size_t>((size + 255) / 256, 1));
      }
    }
  }
}

TEST_CASE("the public writer and reader agree, however the calls are cut") {
  const std::uint64_t seed = GENERATE(0, 1, 2, 3, 4, 5, 6);
  Dice dice(seed);
  const Data plaintext = mixed_data(dice.between(4'000'000, 7'000'000), seed);
  const WriteOptions options{.cipher = static_cast<Cipher>(seed),
                             .chunk_size = dice.between(1 << 20, 4 << 20),
                             .compression = static_cast<Compression>(seed % 3),
                             .parity_percent = seed % 2 == 0 ? 0U : 5U};
  const auto threads = static_cast<unsigned>(dice.between(1, 4));
  const Data stored = written_in_pieces(plaintext, options, threads, dice);

  MemorySource pipe(stored);
  Reader reader(Archive(pipe), test_keys(), {}, {.threads = threads});
  MemorySink sink;
  while (sink.data.size() < plaintext.size() - 1'000'000) {
    Data piece(dice.between(1, 900'000));
    piece.resize(reader.read(piece));
    REQUIRE_FALSE(piece.empty());
    sink.write(piece);
  }
  const std::size_t rest = plaintext.size() - sink.data.size();
  CHECK(reader.read_to(sink) == rest);
  CHECK((sink.data == plaintext));
  Data more(1);
  CHECK(reader.read(more) == 0);
}

TEST_CASE("only finish seals an archive") {
  MemorySink sink;
  const Data plaintext = random_data(3 << 20, 1);
  {
    Writer writer(sink, test_keys(), {.chunk_size = 1 << 20});
    MemorySource source(plaintext);
    writer.write_from(source);
  }
  const Outcome outcome = decrypt(sink.data);
  CHECK(outcome.status == 5);
  CHECK(starts_with(plaintext, outcome.output));
}

TEST_CASE("an input file that grows or shrinks while it is read is status 8") {
  const std::size_t new_size = GENERATE(100, 3 << 20, 9 << 20);
  const ScratchArchive file;
  Data plaintext = random_data(6 << 20, 2);
  file.store(plaintext);
  plaintext.resize(new_size);
  InputFile input(file.path());
  MemorySink sink;
  const auto resize = [&](auto, auto) { std::filesystem::resize_file(file.path(), new_size); };
  Writer writer(sink, test_keys(), {.parity_percent = 0}, {.threads = 1, .on_progress = resize});
  const int status = status_of([&] {
    writer.write_from(input);
    writer.finish();
  });
  const Outcome outcome = decrypt(sink.data);
  CHECK(status == 8);
  CHECK(outcome.status == (new_size > 6 << 20 ? 0 : 5));
  if (outcome.status == 0) CHECK(outcome.output == plaintext);
}

TEST_CASE("a writer stays failed, and takes nothing after finish") {
  FailingSink sink;
  Writer failed(sink, test_keys());
  CHECK(status_of([&] { failed.finish(); }) == 1);
  sink.failing = false;
  CHECK(status_of([&] { failed.write(Data(1)); }) == 1);
  CHECK(status_of([&] { failed.finish(); }) == 1);

  Writer finished(sink, test_keys());
  finished.finish();
  CHECK(status_of([&] { finished.write(Data(1)); }) == 2);
}

TEST_CASE("a reader gives what is authentic, and then stays failed") {
  Sample sample(tiny(), random_data(2000, 1));
  overwrite(sample.stored, sample.frames[3].offset + 100, 8);
  const MemoryFile file(sample.stored);
  Reader reader(Archive(file), test_keys());
  Data out(5000);
  CHECK(reader.read(out) == 3 * 256);
  MemorySink sink;
  CHECK(status_of([&] { reader.read(out); }) == 4);
  CHECK(status_of([&] { reader.read_to(sink); }) == 4);
  try {
    reader.read(out);
    FAIL("the reader recovered");
  } catch (const Error& error) {
    CHECK(error.position() == 3 * 256);
  }
}

TEST_CASE("no keystream is used twice, within an archive or across attempts") {
  Parameters shape = tiny();
  shape.cipher = GENERATE(Cipher::aes_256_ctr, Cipher::chacha20, Cipher::aes_128_ofb);
  const Sample sample(shape, Data(6144));
  std::set<Data> blocks;
  for (const Data& stored : {sample.stored, sample.write_again()}) {
    for (const StoredFrame& frame : sample.frames) {
      for (std::size_t at = 0; at < frame.prefix.length; at += 16) {
        blocks.insert(slice(stored, {frame.offset + detail::prefix_size + at, 16}));
      }
    }
  }
  CHECK(blocks.size() == 2 * 6144 / 16);
}

TEST_CASE("the usual header has 8 KiB, and options past their limits are refused") {
  MemorySink sink;
  for (const Compression compression : {Compression::none, Compression::zstd}) {
    const WriteOptions options{
        .kdf = {.memory = 8192}, .compression = compression, .parity_percent = 5};
    sink.data.clear();
    Writer(sink, {Key::passphrase("x")}, options).finish();
    CHECK(detail::declared_header_size(sink.data) == 8192);
  }
  const auto status = [&](const WriteOptions& options) {
    return status_of([&] { const Writer writer(sink, {Key::passphrase("x")}, options); });
  };
  CHECK(status({.chunk_size = (1 << 20) - 1}) == 2);
  CHECK(status({.chunk_size = (std::uint64_t{64} << 30) + 1}) == 2);
  CHECK(status({.compression = Compression::zstd, .compression_level = 23}) == 2);
  CHECK(status({.compression = Compression::lz4, .compression_level = 1}) == 2);
  CHECK(status({.parity_percent = 101}) == 2);
  CHECK(status({.kdf = {.iterations = 1'000'000}}) == 2);
  CHECK(status({.kdf = {.kdf = Kdf::scrypt, .memory = 3000}}) == 2);
  CHECK(status_of([&] { const Writer writer(sink, {}); }) == 2);
}

TEST_CASE("every parity percentage makes a group that the format allows and a burst needs") {
  for (unsigned percent = 1; percent <= 100; ++percent) {
    const Parameters p = detail::parameters_for({.parity_percent = percent});
    CAPTURE(percent);
    REQUIRE(p.group_parity >= (1 << 20) / p.stride() + 2);
    REQUIRE(100 * p.group_parity >= percent * p.group_data);
    REQUIRE(100 * p.group_parity <= (percent + 3) * p.group_data);
    REQUIRE((p.group_data + p.group_parity) * p.stride() <= detail::max_group_bytes);
  }
}

}  // namespace arc::test
