#include "format/checksum.hpp"
#include "frame/seal.hpp"
#include "tables.hpp"

namespace arc::test {

using namespace detail;

namespace {

/// Three full frames in one buffer, as a reader has them.
struct SealedBatch {
  explicit SealedBatch(const Parameters& p) : keys(file_key, p, {}) {
    memory->reserve(3 * p.stride());
    std::vector<FrameView> frames;
    for (std::uint32_t i = 0; i < 3; ++i) {
      stored.push_back(memory->bytes().subspan(i * p.stride(), p.stride()));
      frames.push_back({Prefix().of_full_frame(i, p), stored.back()});
      copy_bytes(random_data(p.frame_size, i), frames.back().text().data());
    }
    seal_frames(p, keys, frames);
  }

  FileKey file_key = new_file_key();
  ChunkKeys keys;
  std::shared_ptr<Buffer> memory = std::make_shared<Buffer>();
  std::vector<MutableBytes> stored;
};

void check_open_intact(const Parameters& p, bool in_place) {
  CAPTURE(p.mac, in_place);
  SealedBatch batch(p);
  const MutableBytes all = batch.memory->bytes();
  const std::shared_ptr<Buffer> second_hold = in_place ? nullptr : batch.memory;
  FrameOpener opener(p);
  for (const Bytes frame : batch.stored) REQUIRE(frame_crc_matches(frame));
  for (std::size_t at = 0; at < all.size(); at += 7) {
    CAPTURE(at);
    all[at] ^= 1;
    const Data damaged(all.begin(), all.end());
    REQUIRE(opener.open_intact(batch.keys, batch.stored, batch.memory).empty());
    REQUIRE((same_bytes(all, damaged) && batch.memory.use_count() == (in_place ? 1 : 2)));
    all[at] ^= 1;
  }
  const auto opened = opener.open_intact(batch.keys, batch.stored, batch.memory);
  REQUIRE((opened.size() == 3 && batch.memory == nullptr));
  const Bytes last_text = batch.stored[2].subspan(prefix_size, p.frame_size);
  CHECK(same_bytes(last_text, random_data(p.frame_size, 2)) == in_place);
}

}  // namespace

TEST_CASE("a batch with a wrong bit in any field gives no frame, and stays ciphertext") {
  Parameters p;
  p.frame_size = 1024;
  with_each_table([&] {
    for (const Mac mac : {Mac::hmac_sha256, Mac::gmac}) {
      p.mac = mac;
      check_open_intact(p, true);
      check_open_intact(p, false);
    }
  });
}

}  // namespace arc::test
