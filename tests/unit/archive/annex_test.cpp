#include "arc/writer.hpp"
#include "archives.hpp"
#include "catch.hpp"

namespace arc::test {
namespace {

Sample sample_with_index(Dice& dice, std::uint64_t seed) {
  Parameters p = any_parameters(dice);
  p.annex = {detail::annex_index};
  const auto chunk = static_cast<std::size_t>(p.chunk_size);
  const std::size_t size = dice.one_in(3) ? dice.below(3) * chunk : dice.below(3 * chunk);
  return {p, mixed_data(size, seed), test_keys(), mixed_data(dice.below(3 * chunk), seed + 1)};
}

std::size_t start_of_annex(const Sample& sample) {
  return sample.chunk_start(
      static_cast<std::size_t>(sample.parameters().last_chunk_of(sample.plaintext.size()) + 1));
}

Outcome index_of(Bytes stored) {
  return outcome_of(stored, Via::file, 1,
                    [](const Archive& archive, Sink& sink, const Context& context, Outcome&) {
                      const SeekableReader reader(archive, test_keys(), context);
                      const auto index = reader.index();
                      Data piece(333);
                      while (const std::size_t count = index->read(piece)) {
                        sink.write(Bytes(piece).first(count));
                      }
                    });
}

}  // namespace

TEST_CASE("an annex holds its index, and no reader takes it for plaintext") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Sample sample = sample_with_index(dice, seed);
    const Outcome index = index_of(sample.stored);
    CHECK((index.status == 0 && index.output == sample.index && index.warnings.empty()));
    CHECK(!verified(sample.stored, test_keys()).failure);
    CHECK(!verified(sample.stored).failure);

    const MemoryFile file(sample.stored);
    CHECK(info(Archive(file), test_keys()).plaintext_size == sample.plaintext.size());
    CHECK(info(Archive(file)).chunks == sample.frames.back().prefix.chunk + 1U);
    const Range tail{dice.below(sample.stored.size() / 2), Range::to_end};
    for (const Range range : {Range{}, tail}) {
      for (const Via via : {Via::file, Via::pipe}) {
        for (const Outcome& read :
             {decrypt(sample.stored, via, range), salvaged(sample.stored, via, range)}) {
          CAPTURE(read.message);
          CHECK((read.status == 0 && read.warnings.empty()));
          CHECK(read.output == slice(sample.plaintext, range));
        }
      }
    }
  }
}

TEST_CASE("harm to the annex costs no plaintext, and gives no wrong index") {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Sample sample = sample_with_index(dice, seed);
    Data stored = sample.stored;
    const std::size_t at = dice.between(start_of_annex(sample), stored.size() - 1);
    const bool is_cut = dice.one_in(2);
    is_cut ? stored.resize(at) : overwrite(stored, at, dice.between(1, 9000));

    for (const Via via : {Via::file, Via::pipe}) {
      const Outcome whole = decrypt(stored, via);
      CAPTURE(whole.message);
      CHECK((whole.status == 0 && whole.output == sample.plaintext && !whole.warnings.empty()));
    }
    const Range tail{1 + dice.below(2 * sample.plaintext.size() + 1), Range::to_end};
    const Outcome part = decrypt(stored, Via::file, tail);
    CAPTURE(part.message);
    CHECK((part.status == 0 && part.output == slice(sample.plaintext, tail)));
    CHECK(verified(stored, test_keys()).failure);
    const Outcome index = index_of(stored);
    CHECK(starts_with(sample.index, index.output));
    CHECK((index.status != 0 || index.output == sample.index));
  }
}

TEST_CASE("a data frame that has strayed into the annex does not hide the end") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Sample sample = sample_with_index(dice, seed);
    Data stored = sample.stored;
    const std::size_t header = sample.parameters().header_size;
    const Data first_frame = slice(stored, {header, sample.parameters().stride()});
    const std::size_t at = dice.one_in(2) ? start_of_annex(sample) + header : stored.size();
    stored.insert(stored.begin() + static_cast<std::ptrdiff_t>(at), first_frame.begin(),
                  first_frame.end());

    const Outcome past_the_end = decrypt(stored, Via::file, {std::uint64_t{1} << 50, 1});
    CAPTURE(past_the_end.message);
    CHECK((past_the_end.status == 0 && past_the_end.output.empty()));
  }
}

TEST_CASE("the index is read without the data") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const Sample sample = sample_with_index(dice, seed);
    Data stored = sample.stored;
    const std::size_t header = sample.parameters().header_size;
    overwrite(stored, header, start_of_annex(sample) - header);
    CHECK(index_of(stored).output == sample.index);
  }
}

TEST_CASE("an index that fails does not fail the archive") {
  MemorySink sink;
  std::vector<std::string> warnings;
  const auto index = [](Sink& annex) {
    annex.write(detail::bytes_of("half"));
    throw std::runtime_error("no room");
  };
  Writer writer(sink, test_keys(), {.index = index},
                {.on_warning = [&](const std::string& text) { warnings.push_back(text); }});
  writer.write(detail::bytes_of("data"));
  writer.finish();
  CHECK(warnings.size() == 1);
  CHECK(detail::text_of(decrypt(sink.data).output) == "data");
  CHECK(detail::text_of(index_of(sink.data).output) == "half");
}

}  // namespace arc::test
