#include "arc/keystream.hpp"
#include "base/access.hpp"
#include "rekey/header_copies.hpp"
#include "scratch_archive.hpp"
#include "volume/archive_storage.hpp"

// The promises that speak of megabytes and gigabytes, with the writer's own frame size.
namespace arc::test {
namespace {

using detail::GiB;
using detail::MiB;

/// Plaintext that does not repeat or compress, and needs no memory.
class Noise final : public Source, public Sink {
 public:
  explicit Noise(std::uint64_t size, std::uint64_t offset = 0) : left_(size) {
    stream_.seek(offset);
  }
  bool matched_all() const { return left_ == 0 && matched_; }

  std::size_t read(MutableBytes out) override {
    out = out.first(detail::at_most(left_, out.size()));
    stream_.generate(out);
    left_ -= out.size();
    return out.size();
  }

  void write(Bytes bytes) override {
    const MutableBytes expected = buffer_.reserve(bytes.size());
    matched_ = matched_ && detail::same_bytes(bytes, expected.first(read(expected)));
  }

 private:
  Keystream stream_{Cipher::aes_128_ctr, Data(16), Data(16)};
  detail::Buffer buffer_;
  std::uint64_t left_;
  bool matched_ = true;
};

Data archive_of(Source& source, const WriteOptions& options, std::size_t room = 0) {
  MemorySink sink;
  sink.data.reserve(room);
  Writer writer(sink, test_keys(), options);
  writer.write_from(source);
  writer.finish();
  return std::move(sink.data);
}

bool yields_noise(const Archive& archive, std::uint64_t size, Range range = {}) {
  Noise expected(std::min(size - range.offset, range.length), range.offset);
  Reader(archive, test_keys(), range).read_to(expected);
  return expected.matched_all();
}

}  // namespace

TEST_CASE("5% parity on 1 GiB costs at most 7%, and heals bursts and 20 scattered sectors") {
  Noise noise(GiB);
  Data stored = archive_of(noise, {.parity_percent = 5}, GiB + GiB / 10);
  CHECK(stored.size() <= GiB + GiB * 7 / 100);

  // XOR with the same noise undoes the damage.
  Dice dice(1);
  std::vector<Range> faults = {{0, MiB}, {stored.size() - MiB, MiB}};
  for (int i = 0; i < 20; ++i) faults.push_back({dice.below(stored.size() / 4096) * 4096, 4096});
  const auto toggle = [&] {
    for (const Range fault : faults) overwrite(stored, fault.offset, fault.length, fault.offset);
  };
  toggle();
  MemorySource pipe(stored, MiB);
  CHECK(yields_noise(Archive(pipe), GiB));
  const ScratchArchive file;
  file.store(stored);
  CHECK(yields_noise(Archive(file.path()), GiB, {1000, MiB}));
  CHECK_FALSE(repair(Archive(file.path())).failure);
  toggle();
  InputFile repaired(file.path());
  Data piece(MiB);
  bool identical = repaired.size() == stored.size();
  for (Bytes rest = stored; identical && !rest.empty();) {
    const std::size_t count = repaired.read(piece);
    identical = count != 0 && starts_with(rest, Bytes(piece).first(count));
    rest = rest.subspan(count);
  }
  CHECK(identical);
}

TEST_CASE("any burst of 1 MiB heals, at the very start and at the ends of chunks too") {
  const std::size_t size = GENERATE(2 * MiB, 3 * MiB + 5);
  Noise noise(size);
  const Data original = archive_of(noise, {.chunk_size = 2 * MiB, .parity_percent = 1});
  const ScratchArchive file;
  int step = 0;
  for (std::size_t at = 0; at < original.size(); at += 200'003, ++step) {
    const std::size_t start = std::min(at, original.size() - MiB);
    CAPTURE(size, start);
    Data stored = original;
    std::fill_n(&stored[start], MiB, step % 2 == 0 ? 0xa5 : 0);
    MemorySource pipe(stored);
    REQUIRE(yields_noise(Archive(pipe), size));
    REQUIRE((file.repaired(stored, 0) == original));
  }
}

TEST_CASE("1 MiB from the middle reads at most 2 MiB") {
  Noise noise(64 * MiB);
  const Data stored = archive_of(
      noise,
      {.chunk_size = 20 * MiB, .parity_percent = GENERATE(0U, 5U, WriteOptions::default_parity)});
  for (const std::uint64_t offset : {32 * MiB, 25 * MiB + 12345}) {
    const MemoryFile file(stored);
    CHECK(yields_noise(Archive(file), 64 * MiB, {offset, MiB}));
    CHECK(file.bytes_read <= 2 * MiB);
  }
}

TEST_CASE("with parity, the size and a small read need only a few frames") {
  Noise noise(30 * MiB);
  const Data stored = archive_of(noise, {});
  const MemoryFile file(stored);
  const SeekableReader reader(Archive(file), test_keys());
  CHECK(reader.size() == 30 * MiB);
  Data part(200'000);
  CHECK(reader.read_at(20 * MiB - 5, part) == part.size());
  CHECK(file.bytes_read <= 2 * MiB);
}

TEST_CASE("1 MiB from a compressed file of 1,000 chunks reads at most 10 MiB") {
  const std::uint64_t chunks = GENERATE(1000, 12);
  const std::uint64_t chunk_size = chunks == 1000 ? MiB : 10 * MiB;
  const std::uint64_t size = chunks * chunk_size;
  Noise noise(size);
  const Data stored = archive_of(
      noise, {.chunk_size = chunk_size, .compression = Compression::zstd, .compression_level = 1},
      size + size / 20);
  for (const std::uint64_t offset :
       {size / 2, size / 2 + 5 * MiB / 2, size / 3 + 777, 7 * chunk_size - 9}) {
    const MemoryFile file(stored);
    CHECK(yields_noise(Archive(file), size, {offset, MiB}));
    CHECK(file.bytes_read <= 10 * MiB);
  }
}

TEST_CASE("incompressible data grows by less than 0.1%") {
  Noise noise(64 * MiB);
  const auto compression = GENERATE(Compression::zstd, Compression::lz4);
  CHECK(archive_of(noise, {.compression = compression, .parity_percent = 0}).size() <
        64 * MiB + 64 * MiB / 1000);
}

TEST_CASE("finding the header copies costs the same for large chunks as for small ones") {
  const auto compression = GENERATE(Compression::none, Compression::lz4);
  for (const std::uint64_t chunk_size : {MiB, 16 * MiB}) {
    Noise noise(4 * chunk_size);
    const Data stored = archive_of(
        noise, {.chunk_size = chunk_size, .compression = compression, .parity_percent = 0});
    const MemoryFile file(stored);
    const Archive archive(file);
    CHECK(locate_header_copies(detail::Access::storage(archive).volumes(),
                               detail::Access::storage(archive).parameters())
              .size() == 8);
    CHECK(file.bytes_read < 4 * (300 << 10));
  }
}

}  // namespace arc::test
