#include "frame/seal.hpp"

#include "crypto/cipher.hpp"
#include "crypto/gmac.hpp"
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

bool lies_within(Bytes part, Bytes whole) {
  return std::less_equal()(whole.data(), part.data()) &&
         std::less_equal()(part.data() + part.size(), whole.data() + whole.size());
}

/// Each message is a prefix and a payload. With GMAC, the HMAC sees the GMAC in the payload's
/// place.
void compute_tags(Mac mac, const ChunkKeys& keys, std::vector<HmacTask> tags) {
  std::vector<Secret<prefix_size + gmac_size>> digests(mac == Mac::gmac ? tags.size() : 0);
  std::vector<GmacTask> gmacs(digests.size());
  for (std::size_t i = 0; i < digests.size(); ++i) {
    const Bytes prefix = tags[i].message.first(prefix_size);
    gmacs[i] = {{}, tags[i].message, &digests[i][prefix_size]};
    copy_bytes(prefix.subspan(frame_field_offset, 4), &gmacs[i].iv[8]);
    copy_bytes(prefix, digests[i].data());
    tags[i].message = digests[i];
  }
  if (!gmacs.empty()) gmac_many(keys.gmac_key(), gmacs);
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

std::size_t frames_per_batch(const Parameters& parameters) {
  const std::size_t lanes = parameters.mac == Mac::gmac ? 1 : hmac_lanes();
  const std::size_t wanted = std::max<std::size_t>(cipher_lanes(parameters.cipher), 3);
  const auto full_lanes = static_cast<std::size_t>(divide_up(wanted, lanes)) * lanes;
  return std::clamp<std::size_t>(3 * MiB / parameters.frame_size, 1, full_lanes);
}

void seal_frames(const Parameters& parameters, const ChunkKeys& keys,
                 std::span<const FrameView> frames) {
  std::vector<CipherTask> encryptions;
  std::vector<HmacTask> tags;
  for (const FrameView& frame : frames) {
    encode_prefix(frame.prefix, parameters.id, frame.stored.data());
    const MutableBytes padding = padding_of(frame);
    std::fill(padding.begin(), padding.end(), 0);
    encryptions.push_back({iv_of(frame.prefix), frame.text(), frame.text().data()});
    tags.push_back({tagged_part(frame), tag_of(frame).data()});
  }
  apply_cipher_many(parameters.cipher, keys.cipher_key(parameters.cipher), encryptions);
  compute_tags(parameters.mac, keys, std::move(tags));
  for (const FrameView& frame : frames) set_frame_crc(frame.stored);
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
  compute_tags(parameters_.mac, keys, std::move(tags));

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
                                      std::shared_ptr<Buffer> memory) {
  const Parameters& p = parameters_;
  Frames opened = check(keys, stored);
  const bool in_place = memory.use_count() == 1 && std::ranges::all_of(stored, [&](Bytes frame) {
                          return lies_within(frame, memory->bytes());
                        });
  std::shared_ptr<Buffer> room = memory;
  if (!in_place) {
    // Healing keeps many frames back, and then a short batch must not hold a large buffer.
    room = stored.size() == frames_per_batch(p) ? batches_.borrow() : std::make_shared<Buffer>();
    room->reserve(stored.size() * p.frame_size);
  }
  std::vector<CipherTask> decryptions;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    std::optional<OpenedFrame>& frame = opened[i];
    if (!frame) continue;
    const MutableBytes sealed = stored[i].subspan(prefix_size, frame->prefix_.length);
    std::uint8_t* const text = in_place ? sealed.data() : room->data() + i * p.frame_size;
    decryptions.push_back({iv_of(frame->prefix_), sealed, text});
    frame->text_ = {text, sealed.size()};
    frame->memory_ = room;
  }
  if (!decryptions.empty()) apply_cipher_many(p.cipher, keys.cipher_key(p.cipher), decryptions);
  return opened;
}

}  // namespace arc::detail
