#include "arc/rekey.hpp"
#include "scratch_archive.hpp"
#include "storage/storage.hpp"

namespace arc::test {
namespace {

Data chunk_of(const Sample& sample, std::size_t chunk) {
  const std::size_t start = sample.chunk_start(chunk);
  return slice(sample.stored, {start, sample.chunk_start(chunk + 1) - start});
}

void store_as_set(const ScratchArchive& folder, const std::vector<Data>& files) {
  for (std::size_t i = 0; i < files.size(); ++i)
    folder.store(files[i], detail::chunk_file_name("", i));
}

}  // namespace

TEST_CASE("a second file key in a later header copy opens nothing") {
  const Parameters shape = tiny(Compression::none, 2, 2);
  const Keys others{Key::generate_symmetric()};
  const Sample first(shape, random_data(500, 1));
  const Sample second(shape, random_data(500, 2), others);
  // With the first copy lost, the one after the first group decides.
  const bool loses_first_copy = GENERATE(false, true);
  Data stored = second.stored;
  const std::size_t deciding = first.headers[loses_first_copy ? 1 : 0];
  detail::copy_bytes(slice(first.stored, {deciding, shape.header_size}), &stored[deciding]);
  if (loses_first_copy) overwrite(stored, 0, shape.header_size);

  for (const Via via : {Via::file, Via::pipe}) {
    for (const Range range : {Range{}, Range{300, 10}}) {
      const Outcome outcome = decrypt(stored, via, range, others);
      CHECK(outcome.status == 4);
      CHECK(outcome.output.empty());
    }
  }
  CHECK(status_of([&] { verified(stored, others); }) == 4);
  const ScratchArchive file;
  file.store(stored);
  CHECK(status_of([&] { info(Archive(file.path()), others); }) == 4);
  CHECK(status_of([&] { rekey(Archive(file.path()), others, {.add = test_keys()}); }) == 4);
  CHECK((file.contents() == stored));
}

TEST_CASE("a frame that has strayed into the last header does not hide the end from a range") {
  const Sample sample(tiny(GENERATE(Compression::none, Compression::zstd), 2, 1),
                      random_data(5000, 1));
  Data stored = sample.stored;
  const StoredFrame& early = sample.frames[1];
  detail::copy_bytes(slice(stored, {early.offset, early.size}), &stored[stored.size() - 1000]);
  REQUIRE(decrypt(stored).status == 0);
  const MemoryFile file(stored);
  CHECK(SeekableReader(Archive(file), test_keys()).size() == 5000);
  CHECK(decrypt(stored, Via::file, {9000, 1}).status == 0);
}

TEST_CASE("a frame that has strayed into an earlier file of a set costs no other file") {
  const Sample sample(tiny(), random_data(7000, 1));
  const StoredFrame& late = sample.frames.back();
  const ScratchArchive set;
  store_as_set(set, {joined({chunk_of(sample, 0), slice(sample.stored, {late.offset, late.size})}),
                     chunk_of(sample, 1), chunk_of(sample, 2), chunk_of(sample, 3)});
  MemorySink sink;
  CHECK(salvage(Archive(set.path()), test_keys(), sink).holes.empty());
  CHECK((sink.data == sample.plaintext));
  const Report report = verify(Archive(set.path()));
  REQUIRE(report.damage.size() == 1);
  CHECK(report.damage[0].file == set.path(".000000"));
}

TEST_CASE("a merge makes up for a lost or emptied chunk file, and blames only that") {
  const Sample sample(tiny(), random_data(5000, 1));
  const ScratchArchive set;
  store_as_set(set, {chunk_of(sample, 0), {}, chunk_of(sample, 2)});
  if (GENERATE(false, true)) std::filesystem::remove(set.path(".000001"));
  const MemoryFile other(sample.stored);
  const Report report =
      repair(Archive(set.path()), {.output = set.path("-out"), .other_copy = Archive(other)});
  CHECK(status_of_report(report) == 0);
  CHECK((set.contents("-out") == sample.stored));
  CHECK_FALSE(report.damage.empty());
  for (const Damage& damage : report.damage) CHECK(damage.file == set.path(".000001"));
}

TEST_CASE("the check of one chunk file sees frames of an earlier chunk in front of it") {
  const Sample sample(tiny(), random_data(3000, 1));
  const ScratchArchive set;
  const Data start = slice(sample.stored, {0, sample.frames[2].offset});
  store_as_set(set, {chunk_of(sample, 0), joined({start, chunk_of(sample, 1)})});
  CHECK(status_of_report(verify(Archive(set.path()), {}, {.chunk = 1})) == 4);
}

TEST_CASE("a set that decrypt refuses for its names does not verify") {
  const Sample sample(tiny(), random_data(100, 1));
  const ScratchArchive set;
  store_as_set(set, {sample.stored, {}});
  CHECK(status_of_report(verify(Archive(set.path()))) == 4);
}

}  // namespace arc::test
