#include "io/tape.hpp"

#include <deque>

#include "base/errors.hpp"
#include "scratch.hpp"

using namespace arc;
using namespace arc::detail;
using namespace arc::test;

namespace {

/// A tape of these blocks, of which the empty ones cannot be read.
class FakeTape final : public Source {
 public:
  FakeTape(std::deque<std::string> blocks, bool passes_bad_blocks) : blocks_(std::move(blocks)) {
    if (passes_bad_blocks) reader_.pass_bad_blocks();
  }
  std::size_t read(MutableBytes out) override { return reader_.read(out); }

 private:
  std::size_t read_block(MutableBytes room) {
    if (blocks_.empty()) return 0;
    const std::string block = blocks_.front();
    blocks_.pop_front();
    if (block.empty()) throw system_failure("read the tape", EIO);
    copy_bytes(bytes_of(block), room.data());
    return block.size();
  }

  std::deque<std::string> blocks_;
  TapeReader reader_{[this](MutableBytes room) { return read_block(room); }};
};

std::string read_tape(std::deque<std::string> blocks, bool passes_bad_blocks = true) {
  FakeTape tape(std::move(blocks), passes_bad_blocks);
  std::string text = read_text(tape);
  std::ranges::replace(text, '\0', '.');
  return text;
}

}  // namespace

TEST_CASE("a tape's bad blocks become zeros that keep the rest in its place") {
  CHECK(read_tape({"abc", "", "", "def", "g"}) == "abc......defg");
  CHECK(read_tape({"", "abc"}) == "...abc");
  CHECK(read_tape({"abc", ""}) == "abc...");
  CHECK(read_tape({""}) == ".");
}

TEST_CASE("a tape's failure stands for plaintext, and when it does not end") {
  CHECK(errno_of([] { read_tape({"abc", "", "def"}, false); }) == EIO);
  const std::deque<std::string> endless(TapeReader::most_bad_blocks_in_a_row + 1);
  CHECK(errno_of([&] { read_tape(endless); }) == EIO);
}

TEST_CASE("a tape gets blocks of one size") {
  constexpr std::size_t block = TapeWriter::block_size;
  for (const bool pad : {false, true}) {
    Data data = arc::test::random_data(3 * block + 5, 1);
    Data written;
    std::vector<std::size_t> sizes;
    TapeWriter writer([&](Bytes bytes) {
      append(written, bytes);
      sizes.push_back(bytes.size());
    });
    writer.write(Bytes(data).first(100));
    writer.write(Bytes(data).subspan(100));
    writer.finish(pad);
    CHECK(sizes == std::vector<std::size_t>{block, block, block, pad ? block : 5});
    if (pad) data.resize(4 * block);
    CHECK((written == data));
  }
}
