#include "parity/columns.hpp"

#include <random>

#include "base/bytes.hpp"
#include "catch.hpp"

using namespace arc;
using namespace arc::detail;

namespace {

/// A group of random shards, to be damaged and healed.
class Group {
 public:
  Group(unsigned data, unsigned parity, std::size_t size, unsigned seed)
      : code_(data, size), random_(seed), bytes_(data + parity, ByteVector(size)) {
    std::vector<Shard> shards;
    for (unsigned i = 0; i < data + parity; ++i) {
      shards.push_back({i < data ? i : i - data, bytes_[i].data()});
      found.push_back({shards.back(), i >= data});
      if (i < data) scramble(bytes_[i]);
    }
    code_.encode(std::span(shards).first(data), std::span(shards).subspan(data));
    original_ = bytes_;
  }

  void spoil(std::size_t shard, std::size_t offset, std::size_t size, bool is_known = false) {
    scramble(MutableBytes(bytes_[shard]).subspan(offset, size));
    found[shard].is_suspect = true;
    if (is_known) found[shard].known_bad.push_back({offset, size});
  }

  void scatter(unsigned count, std::size_t size) {
    while (count-- > 0) {
      const std::size_t shard = random_() % bytes_.size();
      spoil(shard, random_() % (code_.shard_size() - size), size);
    }
  }

  std::vector<Range> heal() { return heal_columns(code_, found); }
  std::vector<Range> heal_with_checksums() {
    return heal_columns(code_, found, [&](const FoundShard& shard) {
      return is_right(static_cast<std::size_t>(&shard - found.data()));
    });
  }

  bool is_right(std::size_t shard) const { return bytes_[shard] == original_[shard]; }
  bool is_whole() const { return bytes_ == original_; }

  std::vector<FoundShard> found;

 private:
  void scramble(MutableBytes bytes) {
    std::uint8_t* const at = bytes.data();
    for (std::size_t i = 0, size = bytes.size(); i < size; ++i) {
      if (i % 4 == 0) word_ = static_cast<std::uint32_t>(random_());
      at[i] = static_cast<std::uint8_t>(word_ >> (i % 4 * 8));
    }
  }

  ReedSolomon code_;
  std::mt19937 random_;
  std::uint32_t word_ = 0;
  std::vector<ByteVector> bytes_;
  std::vector<ByteVector> original_;
};

}  // namespace

TEST_CASE("far more shards heal than there is parity, if they are wrong in different columns") {
  Group group(128, 7, 32800, GENERATE(1U, 2U, 3U));
  group.scatter(60, 512);
  CHECK(group.heal_with_checksums().empty());
  CHECK(group.is_whole());
}

TEST_CASE("with no checksums, a column heals where fewer are wrong than there is parity") {
  const unsigned parity = GENERATE(2U, 3U, 7U, 32U);
  Group group(100, parity, 6000, parity);
  for (FoundShard& shard : group.found) shard.is_suspect = true;
  for (unsigned i = 0; i + 1 < parity; ++i) {
    group.spoil(i, 3 * i, 1500);
    group.spoil(group.found.size() - 1 - 2 * i, 2000 + i, 1000);
    group.spoil(40 + i, 5999 - 40 * i, 1);
  }
  CHECK(group.heal().empty());
  CHECK(group.is_whole());
}

TEST_CASE("as many as there is parity heal where they are known") {
  Group group(20, 3, 5000, 1);
  for (unsigned i = 0; i < 21; ++i) group.spoil(i, i / 3 * 701, 701, true);
  CHECK(group.heal().empty());
  CHECK(group.is_whole());
}

TEST_CASE("a missing shard leaves the rest of the parity to the columns") {
  Group group(20, 4, 8000, 2);
  group.spoil(3, 0, 8000, true);
  group.found.erase(group.found.begin() + 21);
  for (unsigned i = 5; i < 15; ++i) group.spoil(i, 500 * i, 400);
  CHECK(group.heal().empty());
  CHECK(group.is_whole());
}

TEST_CASE("what is known to be bad may be mostly right") {
  Group group(20, 2, 8000, 3);
  for (unsigned i = 0; i < 10; ++i) {
    group.spoil(i, 700 * i, 600);
    group.found[i].known_bad = {{0, Range::to_end}};
  }
  CHECK(group.heal().empty());
  CHECK(group.is_whole());
}

TEST_CASE("sectors that overlap are told by the parts that stick out") {
  Group group(20, 2, 20000, 4);
  for (unsigned i = 0; i < 10; ++i) group.spoil(i, i / 2 * 3000 + i % 2 * 104, 2048);
  SECTION("but that is a guess, which needs checksums") {
    CHECK(group.heal().size() == 5);
  }
  SECTION("with checksums") {
    CHECK(group.heal_with_checksums().empty());
    CHECK(group.is_whole());
  }
}

TEST_CASE("what the columns leave heals as whole shards") {
  Group group(20, 2, 8000, 5);
  for (unsigned i = 2; i < 10; ++i) group.spoil(i, 700 * i, 600);
  group.spoil(0, 0, 1024);
  group.spoil(1, 0, 1024);
  CHECK(group.heal_with_checksums().empty());
  CHECK(group.is_whole());
}

TEST_CASE("columns beyond healing are named, and the others heal") {
  Group group(20, 3, 8192, 6);
  for (unsigned i = 0; i < 4; ++i) group.spoil(i, 1024, 512);
  for (unsigned i = 4; i < 10; ++i) group.spoil(i, 700 * i, 600);
  CHECK(group.heal_with_checksums() == std::vector<Range>{{1024, 512}});
  for (unsigned i = 0; i < 23; ++i) CHECK(group.is_right(i) == (i >= 4));
}

TEST_CASE("a shard that is not suspect is never changed") {
  Group group(10, 4, 4096, 7);
  group.spoil(0, 0, 512);
  group.spoil(1, 2048, 512);
  group.found[1].is_suspect = false;
  CHECK(group.heal() == std::vector<Range>{{2048, 512}});
  CHECK(group.is_right(0));
  CHECK(!group.is_right(1));
}

TEST_CASE("nothing heals where all is noise, or without parity") {
  const unsigned parity = GENERATE(0U, 1U, 2U, 32U);
  Group group(32, std::max(parity, 1U), 4128, 8);
  for (std::size_t i = 0; i < group.found.size(); ++i) group.spoil(i, 0, 4128);
  group.found.resize(32 + parity);
  CHECK(group.heal_with_checksums() == std::vector<Range>{{0, 4128}});
}
