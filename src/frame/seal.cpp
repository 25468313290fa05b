#include "frame/seal.hpp"

#include "crypto/crc64.hpp"
#include "crypto/hmac.hpp"
#include "crypto/kdf.hpp"
#include "format/layout.hpp"

namespace arc::detail {
namespace {

constexpr std::size_t frame_field_offset = 52;

Iv iv_of(const Prefix& prefix) {
  Iv iv{};
  store_big_endian(std::uint64_t{prefix.frame}, &iv[4]);
  return iv;
}

MutableBytes tagged_part(const FrameView& frame) {
  return frame.stored.first(frame.stored.size() - tag_size - crc_size);
}

MutableBytes tag_of(const FrameView& frame) {
  return frame.shard().last(tag_size);
}

MutableBytes padding_of(const FrameView& frame) {
  return tagged_part(frame).subspan(prefix_size + frame.prefix.length);
}

SummedTask task_of(const FrameView& frame, std::uint8_t* out) {
  return {{iv_of(frame.prefix), frame.text(), out}, tagged_part(frame)};
}

bool lies_within(Bytes part, Bytes whole) {
  return std::less_equal()(whole.data(), part.data()) &&
         std::less_equal()(part.data() + part.size(), whole.data() + whole.size());
}

/// Each message is a prefix and a payload. With GMAC, the HMAC sees the GMAC in the payload's
/// place. `first_pass` must run the GMACs, if any, and leave the messages as they are stored.
template <class Pass>
void compute_tags(Mac mac, const ChunkKeys& keys, std::vector<HmacTask> tags, Pass first_pass) {
  std::vector<Secret<prefix_size + gmac_size>> digests(mac == Mac::gmac ? tags.size() : 0);
  std::vector<GmacTask> gmacs(digests.size());
  for (std::size_t i = 0; i < digests.size(); ++i) {
    const Bytes prefix = tags[i].message.first(prefix_size);
    gmacs[i] = {{}, tags[i].message, &digests[i][prefix_size]};
    copy_bytes(prefix.subspan(frame_field_offset, 4), &gmacs[i].iv[8]);
    copy_bytes(prefix, digests[i].data());
    tags[i].message = digests[i];
  }
  first_pass(gmacs);
  hmac_sha256_many(keys.mac_key(), tags);
}

}  // namespace

ChunkKeys::ChunkKeys(const FileKey& file_key, const Parameters& parameters, const Prefix& prefix)
    : origin_(&file_key), chunk_(prefix.chunk), nonce_(prefix.nonce) {
  ByteArray<4> number{};
  store_big_endian(chunk_, number.data());
  ByteVector info;
  append(info, bytes_of("arc 1 chunk"));
  append(info, number);
  append(info, sha256(bytes_of(encode_parameters(parameters))));
  hkdf_sha256(file_key.bytes(), nonce_, info, keys_);
}

Bytes ChunkKeys::cipher_key(Cipher cipher) const {
  return Bytes(keys_).first(key_size(cipher));
}

std::size_t frames_per_batch(const Parameters& parameters, bool holds_groups) {
  const std::size_t most_lanes = holds_groups || parameters.compressed() ? 8 : 16;
  const std::size_t lanes = parameters.mac == Mac::gmac ? 1 : std::min(hmac_lanes(), most_lanes);
  const std::size_t wanted = std::max<std::size_t>(cipher_lanes(parameters.cipher), 3);
  const auto full_lanes = static_cast<std::size_t>(divide_up(wanted, lanes)) * lanes;
  return std::clamp<std::size_t>((lanes > 8 ? 4 : 3) * MiB / parameters.frame_size, 1, full_lanes);
}

void seal_frames(const Parameters& parameters, const ChunkKeys& keys,
                 std::span<const FrameView> frames) {
  std::vector<SummedTask> encryptions;
  std::vector<HmacTask> tags;
  for (const FrameView& frame : frames) {
    encode_prefix(frame.prefix, parameters.id, frame.stored.data());
    const MutableBytes padding = padding_of(frame);
    std::fill(padding.begin(), padding.end(), 0);
    encryptions.push_back(task_of(frame, frame.text().data()));
    tags.push_back({tagged_part(frame), tag_of(frame).data()});
  }
  compute_tags(parameters.mac, keys, std::move(tags), [&](const auto& gmacs) {
    encrypt_and_sum(parameters.cipher, keys.cipher_key(parameters.cipher), encryptions,
                    keys.gmac_key(), gmacs);
  });
  for (std::size_t i = 0; i < frames.size(); ++i) {
    store_big_endian(crc64(tag_of(frames[i]), encryptions[i].crc),
                     frames[i].stored.last(crc_size).data());
  }
}

OpenedFrame::OpenedFrame(const ChunkKeys& keys, const FrameView& frame)
    : origin_(keys.origin()), prefix_(frame.prefix) {
  copy_bytes(tag_of(frame), tag_.data());
}

FrameOpener::Frames FrameOpener::check(const ChunkKeys& keys,
                                       std::span<const MutableBytes> stored) const {
  // The right tag for a forged frame is as good as a key to that frame.
  std::vector<Secret<tag_size>> expected(stored.size());
  std::vector<FrameView> frames(stored.size());
  std::vector<HmacTask> tags;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const auto prefix = parse_prefix(stored[i], parameters_);
    if (!prefix || prefix->parity || !keys.serves(*prefix) ||
        stored_size(*prefix, parameters_) != stored[i].size()) {
      continue;
    }
    frames[i] = {*prefix, stored[i]};
    tags.push_back({tagged_part(frames[i]), expected[i].data()});
  }
  compute_tags(parameters_.mac, keys, std::move(tags),
               [&](const auto& gmacs) { gmac_many(keys.gmac_key(), gmacs); });

  Frames opened(stored.size());
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const FrameView& frame = frames[i];
    if (!frame.stored.empty() && equal_in_constant_time(expected[i], tag_of(frame)) &&
        length_before_nuls(padding_of(frame)) == 0) {
      opened[i] = OpenedFrame(keys, frame);
    }
  }
  return opened;
}

FrameOpener::Frames FrameOpener::open(const ChunkKeys& keys, std::span<const MutableBytes> stored,
                                      // NOLINTNEXTLINE(performance-*): it takes the caller's hold
                                      std::shared_ptr<Buffer> memory) {
  const Cipher cipher = parameters_.cipher;
  Frames opened = check(keys, stored);
  apply_cipher_alone(cipher, keys.cipher_key(cipher), place_texts(opened, stored, memory));
  return opened;
}

FrameOpener::Frames FrameOpener::open_intact(const ChunkKeys& keys,
                                             std::span<const MutableBytes> stored,
                                             std::shared_ptr<Buffer>& memory) {
  const Cipher cipher = parameters_.cipher;
  Frames opened = check(keys, stored);
  if (std::ranges::any_of(opened, std::logical_not())) return {};
  std::vector<SummedTask> decryptions = place_texts(opened, stored, memory);
  sum_and_decrypt(cipher, keys.cipher_key(cipher), decryptions);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const auto crc = load_big_endian<std::uint64_t>(stored[i].last(crc_size).data());
    if (crc == crc64(opened[i]->tag_, decryptions[i].crc)) continue;
    // The cipher undoes itself.
    if (opened[i]->memory_ == memory)
      apply_cipher_alone(cipher, keys.cipher_key(cipher), decryptions);
    return {};
  }
  memory.reset();
  return opened;
}

std::vector<SummedTask> FrameOpener::place_texts(Frames& opened,
                                                 std::span<const MutableBytes> stored,
                                                 const std::shared_ptr<Buffer>& memory) {
  const Parameters& p = parameters_;
  const bool in_place = memory.use_count() == 1 && std::ranges::all_of(stored, [&](Bytes frame) {
                          return lies_within(frame, memory->bytes());
                        });
  std::shared_ptr<Buffer> room = memory;
  if (!in_place) {
    // Healing keeps many frames back, and then a short batch must not hold a large buffer.
    room =
        stored.size() >= frames_per_batch(p, true) ? batches_.borrow() : std::make_shared<Buffer>();
    room->reserve(stored.size() * p.frame_size);
  }
  std::vector<SummedTask> decryptions;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    std::optional<OpenedFrame>& frame = opened[i];
    if (!frame) continue;
    const FrameView sealed{frame->prefix_, stored[i]};
    std::uint8_t* const text = in_place ? sealed.text().data() : room->data() + i * p.frame_size;
    decryptions.push_back(task_of(sealed, text));
    frame->text_ = {text, sealed.text().size()};
    frame->memory_ = room;
  }
  return decryptions;
}

}  // namespace arc::detail
