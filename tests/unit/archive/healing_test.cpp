#include <bit>

#include "archives.hpp"
#include "catch.hpp"
#include "faults.hpp"

namespace arc::test {
namespace {

void require_heals(const Sample& sample, const Data& stored) {
  for (const Via via : {Via::file, Via::pipe}) {
    const Outcome outcome = decrypt(stored, via);
    CAPTURE(via, outcome.message);
    REQUIRE(outcome.status == 0);
    REQUIRE(outcome.output == sample.plaintext);
    REQUIRE_FALSE(outcome.warnings.empty());
  }
  const Report report = verified(stored);
  REQUIRE(status_of_report(report) == 4);
  for (const Damage& damage : report.damage) REQUIRE(damage.repairable);
}

struct BadSectors : MemoryFile {
  BadSectors(Bytes bytes, Range unreadable) : MemoryFile(bytes), bad(unreadable) {}
  std::size_t read_at(std::uint64_t offset, MutableBytes out) const override {
    if (offset < detail::end_of(bad) && bad.offset < offset + out.size()) {
      throw Error(Code::io, "bad sector", {}, {}, EIO);
    }
    return MemoryFile::read_at(offset, out);
  }
  Range bad;
};

Parameters with_sector_frames(Parameters shape) {
  shape.frame_size = 4096;
  shape.chunk_size = 40000;
  if (shape.compressed()) shape.block_size = 5000;
  return shape;
}

}  // namespace

TEST_CASE("a burst within the parity's reach heals wherever it falls") {
  const auto compression = GENERATE(Compression::none, Compression::zstd);
  const Sample sample(tiny(compression, 4, 3), mixed_data(GENERATE(0, 2048, 4500), 1));
  const std::size_t burst = 2 * sample.parameters().stride();
  const ScratchArchive file;
  for (std::size_t at = 0; at < sample.stored.size(); at += 173) {
    CAPTURE(compression, sample.plaintext.size(), at);
    Data stored = sample.stored;
    const std::size_t size = std::min(burst, stored.size() - at);
    if (at % 3 == 0) overwrite(stored, at, size, at);
    if (at % 3 == 1) std::fill_n(&stored[at], size, 0);
    // As a misdirected write would.
    if (at % 3 == 2)
      std::copy_n(&sample.stored[at * 7 % (stored.size() - size)], size, &stored[at]);
    if (stored == sample.stored) continue;
    require_heals(sample, stored);
    const Range range{sample.plaintext.size() / 3, 1500};
    REQUIRE(decrypt(stored, Via::file, range).output == slice(sample.plaintext, range));
    if (at % 5 == 0) REQUIRE(file.repaired(stored, 0) == sample.stored);
  }
}

TEST_CASE("as many frames of a group as it has parity heal, and one more does not") {
  const Sample sample(tiny(Compression::none, 3, 2), random_data(700, 2));
  REQUIRE(sample.frames.size() == 5);
  const ScratchArchive file;
  for (unsigned lost = 1; lost < 32; ++lost) {
    CAPTURE(lost);
    Data stored = sample.stored;
    for (std::size_t i = 0; i < 5; ++i) {
      if ((lost >> i & 1) != 0) overwrite(stored, sample.frames[i].offset, sample.frames[i].size);
    }
    if (std::popcount(lost) <= 2) {
      require_heals(sample, stored);
      REQUIRE(file.repaired(stored, 0) == sample.stored);
    } else {
      REQUIRE(decrypt(stored).status == 4);
      REQUIRE(file.repaired(stored, 4) == stored);
    }
  }
}

TEST_CASE("every frame of a group heals by columns, if each is damaged in another place") {
  Parameters shape = tiny(GENERATE(Compression::none, Compression::lz4), 6, 2);
  shape.frame_size = 1024;
  shape.chunk_size = 9000;
  const Sample sample(shape, random_data(GENERATE(700, 20000), 11));
  const bool with_zeros = GENERATE(false, true);
  Data stored = sample.stored;
  for (std::size_t i = 0; i < sample.frames.size(); ++i) {
    const std::size_t at = sample.frames[i].offset + 70 + i % 8 * 128;
    with_zeros ? void(std::fill_n(&stored[at], 90, 0)) : overwrite(stored, at, 90, i);
  }
  require_heals(sample, stored);
  const Range range{sample.plaintext.size() / 2, 300};
  CHECK(decrypt(stored, Via::file, range).output == slice(sample.plaintext, range));
  CHECK(status_of_report(verified(stored, test_keys())) == 4);
  CHECK(ScratchArchive().repaired(stored, 0) == sample.stored);
}

TEST_CASE("columns heal where damage takes prefixes and CRCs") {
  Parameters shape = tiny(Compression::none, 8, 3);
  shape.frame_size = 1024;
  shape.chunk_size = 12000;
  const Sample sample(shape, random_data(15000, 12));
  for (std::size_t hit = 0; hit < sample.frames.size(); ++hit) {
    CAPTURE(hit);
    Data stored = sample.stored;
    for (std::size_t i = 0; i < sample.frames.size(); i += 2)
      overwrite(stored, sample.frames[i].offset + 200 + i % 12 * 64, 100, i);
    overwrite(stored, sample.frames[hit].offset - 60, 180, hit);
    require_heals(sample, stored);
    REQUIRE(ScratchArchive().repaired(stored, 0) == sample.stored);
  }
  Data stored = sample.stored;
  for (std::size_t i = 0; i < 8; ++i) overwrite(stored, sample.frames[i].offset, 64, i);
  require_heals(sample, stored);
}

TEST_CASE("a group of zeros agrees with its parity, and is not taken for healed") {
  const Sample sample(tiny(Compression::none, 4, 2), random_data(2048, 14));
  Data stored = sample.stored;
  for (std::size_t i = 0; i < 6; ++i) std::fill_n(&stored[sample.frames[i].offset + 64], 296, 0);
  CHECK(decrypt(stored).status == 4);
  CHECK(ScratchArchive().repaired(stored, 4) == stored);
}

TEST_CASE("errors that point at the wrong frame do not make repair write a wrong byte") {
  const Sample sample(tiny(Compression::none, 8, 2), random_data(2048, 13));
  const ScratchArchive file;
  for (unsigned error = 1; error < 256; ++error) {
    CAPTURE(error);
    Data stored = sample.stored;
    stored[sample.frames[0].offset + 100] ^= 0x33;
    stored[sample.frames[1].offset + 100] ^= 0x55;
    stored[sample.frames[2].offset + 100] ^= static_cast<std::uint8_t>(error);
    overwrite(stored, sample.frames[3].offset + 200, 9);
    const Outcome outcome = decrypt(stored);
    REQUIRE(starts_with(sample.plaintext, outcome.output));
    const Data repaired = file.repaired(stored, outcome.status);
    REQUIRE((outcome.status != 0 || repaired == sample.stored));
    for (const StoredFrame& frame : sample.frames) {
      const Range place{frame.offset, frame.size};
      const Data now = slice(repaired, place);
      REQUIRE((now == slice(stored, place) || now == slice(sample.stored, place)));
    }
  }
}

TEST_CASE("a range read heals from its own group, and says so") {
  Sample sample(tiny(GENERATE(Compression::none, Compression::lz4), 4, 2), random_data(6000, 3));
  for (const StoredFrame& frame : sample.frames) {
    if (!frame.prefix.parity && frame.prefix.frame % 2 == 0)
      overwrite(sample.stored, frame.offset, 90);
  }
  for (const Range range : {Range{2048 + 520, 10}, {1000, 3000}, {5700, 500}}) {
    for (const Via via : {Via::file, Via::pipe}) {
      const Outcome outcome = decrypt(sample.stored, via, range);
      CAPTURE(range.offset, via, outcome.message);
      CHECK(outcome.status == 0);
      CHECK(outcome.output == slice(sample.plaintext, range));
      CHECK_FALSE(outcome.warnings.empty());
    }
  }
}

TEST_CASE("with no parity, repair corrects any one bit of a frame or a header") {
  const Sample sample(tiny(), random_data(300, 4));
  const ScratchArchive file;
  const std::size_t end = sample.headers[1] + 70;
  for (std::size_t at = 0; at<end; at += at> 70 && at < 3990 ? 400 : 1) {
    CAPTURE(at);
    Data stored = sample.stored;
    stored[at] ^= static_cast<std::uint8_t>(1 << at % 8);
    const Report report = verified(stored);
    REQUIRE(report.damage.size() == 1);
    REQUIRE(report.damage[0].repairable);
    REQUIRE(salvaged(stored, Via::pipe).output == sample.plaintext);
    if (at % 7 == 0) REQUIRE(file.repaired(stored, 0) == sample.stored);
  }
}

TEST_CASE("one bit in every frame and header at once is corrected") {
  const Sample sample(tiny(GENERATE(Compression::none, Compression::zstd)), random_data(5000, 5));
  const ScratchArchive file;
  for (const std::size_t where : {0, 17, 51, 55, 57, 58, 59, 60, 61, 70}) {
    CAPTURE(where);
    Data stored = sample.stored;
    for (const StoredFrame& frame : sample.frames) stored[frame.offset + where] ^= 1;
    for (const std::size_t header : sample.headers) stored[header + where] ^= 1;
    REQUIRE(file.repaired(stored, 0) == sample.stored);
  }
}

TEST_CASE("verify lists all the damage, each with its place") {
  Sample sample(tiny(), random_data(5000, 6));
  overwrite(sample.stored, sample.frames[1].offset + 80, 400);
  overwrite(sample.stored, sample.headers[2] + 5, 50);
  sample.stored[sample.frames[12].offset + 99] ^= 8;
  const Report report = verified(sample.stored);
  REQUIRE(report.damage.size() == 3);
  CHECK(report.damage[0].stored == Range{sample.frames[1].offset, 720});
  CHECK(report.damage[0].plaintext == Range{256, 512});
  CHECK_FALSE(report.damage[0].repairable);
  CHECK(report.damage[1].kind == Damage::Kind::header);
  CHECK(report.damage[1].stored == Range{sample.headers[2], 4096});
  CHECK(report.damage[2].plaintext == Range{3072, 256});
  CHECK(report.damage[2].repairable);

  CHECK(verified(sample.stored, {}, {.chunk = 0}).damage.size() == 1);
  CHECK(verified(sample.stored, {}, {.chunk = 1}).damage.size() == 2);
  CHECK(verified(sample.stored, {}, {.chunk = 2}).damage.empty());
  const Data lone = slice(sample.stored, {sample.chunk_start(2)});
  CHECK(verified(lone, test_keys(), {.chunk = 2}).damage.empty());
  CHECK(status_of_report(verified(lone)) == 5);
  CHECK(status_of([&] { verified(sample.stored, {}, {.chunk = 3}); }) == 2);
}

TEST_CASE("a forgery passes a check with no key, and not one with a key") {
  const Sample sample(tiny(Compression::none, 3, 2), random_data(700, 7));
  for (const StoredFrame& frame : sample.frames) {
    Data stored = sample.stored;
    stored[frame.offset + 100] ^= 1;
    detail::set_frame_crc(bytes_of_frame(stored, frame));
    CHECK(status_of_report(verified(stored)) == 0);
    const Report report = verified(stored, test_keys());
    REQUIRE(report.damage.size() == 1);
    CHECK(report.damage[0].stored.offset == frame.offset);
    CHECK_FALSE(report.damage[0].repairable);

    // Nor does repair build on it, while there is parity to spare.
    if (frame.offset == sample.frames[0].offset) continue;
    overwrite(stored, sample.frames[0].offset, 200);
    CHECK(ScratchArchive().repaired(stored, 4) == stored);
    CHECK(decrypt(stored).output == sample.plaintext);
  }
}

TEST_CASE("a destroyed or unreadable sector costs at most two frames, or their blocks") {
  const auto shape = with_sector_frames(tiny(GENERATE(Compression::none, Compression::zstd)));
  const Sample sample(shape, random_data(100'000, 8));
  const std::size_t most_lost = shape.compressed() ? 3 * shape.block_size : 2 * shape.frame_size;
  for (std::size_t at = 0; at < sample.stored.size(); at += 4096) {
    CAPTURE(shape.compression, at);
    Data stored = sample.stored;
    overwrite(stored, at, 4096);
    const Outcome outcome = salvaged(stored, at % 8192 == 0 ? Via::file : Via::pipe);
    const Data expected = with_holes(sample.plaintext, outcome.holes);
    REQUIRE(outcome.output == expected);
    REQUIRE((outcome.status == 0) == outcome.holes.empty());
    std::uint64_t lost = sample.plaintext.size() - expected.size();
    for (const Range hole : outcome.holes) lost += hole.length == Range::to_end ? 0 : hole.length;
    REQUIRE(lost <= most_lost);

    const BadSectors disk(sample.stored, {at, 4096});
    MemorySink sink;
    REQUIRE(salvage(Archive(disk), test_keys(), sink).holes == outcome.holes);
    REQUIRE(sink.data == expected);
  }
}

TEST_CASE("parity heals an unreadable sector") {
  const Sample sample(with_sector_frames(tiny(Compression::none, 5, 2)), random_data(50'000, 9));
  for (std::size_t at = 0; at < sample.stored.size(); at += 4096) {
    CAPTURE(at);
    const BadSectors disk(sample.stored, {at, 4096});
    MemorySink sink;
    Reader(Archive(disk), test_keys()).read_to(sink);
    REQUIRE(sink.data == sample.plaintext);
    REQUIRE(status_of_report(verify(Archive(disk))) == 4);
  }
}

TEST_CASE("salvage keeps offsets after lost and inserted bytes, a missing chunk and a cut") {
  const Sample sample(tiny(), random_data(10'000, 10));
  const auto from_to = [&](std::size_t begin, std::size_t end) {
    return slice(sample.stored, detail::range_between(begin, end));
  };
  const std::size_t lost = sample.frames[2].offset + 90;
  const std::size_t inserted = sample.frames[10].offset + 5;
  const Data stored = joined({from_to(0, lost), from_to(lost + 33, inserted), random_data(777, 1),
                              from_to(inserted, sample.chunk_start(2)),
                              from_to(sample.chunk_start(3), sample.frames[35].offset + 9)});
  for (const Via via : {Via::file, Via::pipe}) {
    const Outcome outcome = salvaged(stored, via);
    CHECK(outcome.status == 5);
    CHECK(outcome.holes == std::vector<Range>{{512, 256}, {2560, 256}, {4096, 2048}, {8960}});
    CHECK(outcome.output == with_holes(sample.plaintext, outcome.holes));
    CHECK(salvaged(stored, via, {2600, 1000}).holes == std::vector<Range>{{2600, 216}});
  }
}

TEST_CASE("shifted bytes are mended into a copy and not in place, and a cut tail is restored") {
  const Sample sample(tiny(Compression::none, 4, 2), random_data(5000, 11));
  const std::size_t at = sample.frames[7].offset + 70;
  const Data shifted = joined({slice(sample.stored, {0, at}), slice(sample.stored, {at + 11})});
  const ScratchArchive file;
  CHECK(file.repaired(shifted, 4) == shifted);
  CHECK(file.repaired_copy(shifted, {}, 0) == sample.stored);
  CHECK(file.repaired_copy(joined({sample.stored, {1, 2, 3}}), {}, 0) == sample.stored);

  const Data cut = slice(sample.stored, {0, sample.frames.back().offset - 50});
  CHECK(status_of_report(verified(cut)) == 5);
  CHECK(file.repaired(cut, 0) == sample.stored);
}

TEST_CASE("repair does not write over frames that follow a false end") {
  const Sample sample(tiny(), random_data(2000, 14));
  Data stored = sample.stored;
  stored[sample.frames[2].offset + 61] = 3;
  detail::set_frame_crc(bytes_of_frame(stored, sample.frames[2]));
  CHECK(ScratchArchive().repaired(stored, 4) == stored);
}

TEST_CASE("repair does not write over a header copy that has shifted") {
  const Sample sample(tiny(Compression::none, 4, 2), random_data(2000, 16));
  const std::size_t at = sample.frames.back().offset + 70;
  const Data shifted = joined({slice(sample.stored, {0, at}), slice(sample.stored, {at + 11})});
  CHECK(ScratchArchive().repaired(shifted, 5) == shifted);
  CHECK(ScratchArchive().repaired_copy(shifted, {}, 0) == sample.stored);
}

TEST_CASE("a frame that has moved costs a salvage only itself") {
  const Sample sample(tiny(), random_data(2048, 17));
  Data stored = sample.stored;
  const auto start_of = [&](std::size_t frame) { return &stored[sample.frames[frame].offset]; };
  std::rotate(start_of(1), start_of(2), start_of(6));
  CHECK(salvaged(stored).holes == std::vector<Range>{{256, 256}});
}

TEST_CASE("forged prefixes cannot make repair write without bound") {
  Parameters shape = tiny();
  shape.chunk_size = std::uint64_t{1} << 36;
  const Sample sample(shape, random_data(1000, 15));
  Data stored = sample.stored;
  for (std::size_t i = 0; i < sample.frames.size(); ++i) {
    stored[sample.frames[i].offset + 51] = static_cast<std::uint8_t>(i);
    detail::set_frame_crc(bytes_of_frame(stored, sample.frames[i]));
  }
  CHECK(ScratchArchive().repaired_copy(stored, {}, 4).size() < 100'000);
}

TEST_CASE("two damaged copies merge") {
  const auto shape = GENERATE(tiny(), tiny(Compression::zstd), tiny(Compression::none, 4, 1));
  const Sample sample(shape, random_data(9000, 12));
  const ScratchArchive file;
  Data first = sample.stored;
  Data second = sample.stored;
  overwrite(first, 100, sample.frames[3].offset);
  overwrite(second, sample.frames[6].offset, 6000);
  // The same frames are hit in both, in different places.
  for (const StoredFrame& frame : {sample.frames[24], sample.frames[25]}) {
    overwrite(first, frame.offset + 70, 10);
    overwrite(second, frame.offset + 100, 10);
  }
  CHECK(file.repaired_copy(first, second, 0) == sample.stored);
  CHECK(file.repaired_copy(second, first, 0) == sample.stored);

  const Data cut = slice(sample.stored, {0, sample.frames[5].offset + 9});
  const Data headless = slice(sample.stored, {sample.frames[2].offset + 9});
  CHECK(file.repaired_copy(cut, headless, 0) == sample.stored);
  CHECK(file.repaired_copy(headless, cut, 0) == sample.stored);
  // NULs at the very end pass for padding.
  CHECK(file.repaired_copy(cut, cut, 5) == slice(cut, {0, detail::length_before_nuls(cut)}));
}

TEST_CASE("a repair that is stopped at any write loses nothing, and can be finished") {
  const Sample sample(tiny(Compression::none, 4, 2), random_data(5000, 13));
  Data stored = sample.stored;
  for (std::size_t i = 0; i < sample.frames.size(); i += 3)
    overwrite(stored, sample.frames[i].offset + 20, 200);
  overwrite(stored, 10, 300);
  const ScratchArchive file;
  int writes = 0;
  for (;; ++writes) {
    file.store(stored);
    if (!stop_at_write(writes, 50, [&] { repair(Archive(file.path()), {}, {.threads = 1}); }))
      break;
    REQUIRE(decrypt(file.contents()).output == sample.plaintext);
    REQUIRE(file.repaired(file.contents(), 0) == sample.stored);
  }
  CHECK(writes > 10);
}

}  // namespace arc::test
