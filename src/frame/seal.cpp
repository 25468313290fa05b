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

OpenedFrame::OpenedFrame(const ChunkKeys& keys, const Prefix& prefix, Bytes tag, const Task& task)
    : origin_(keys.origin()), prefix_(prefix), memory_(task.memory) {
  copy_bytes(tag, tag_.data());
  if (task.text != nullptr) text_ = {task.text, prefix.length};
}

std::vector<std::optional<OpenedFrame>> OpenedFrame::open(const Parameters& parameters,
                                                          const ChunkKeys& keys,
                                                          std::span<const Task> tasks) {
  // The right tag for a forged frame is as good as a key to that frame.
  std::vector<Secret<tag_size>> expected(tasks.size());
  std::vector<FrameView> frames(tasks.size());
  std::vector<HmacTask> tags;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto prefix = parse_prefix(tasks[i].stored, parameters);
    if (!prefix || prefix->parity || !keys.serves(*prefix) ||
        stored_size(*prefix, parameters) != tasks[i].stored.size()) {
      continue;
    }
    frames[i] = {*prefix, tasks[i].stored};
    tags.push_back({tagged_part(frames[i]), expected[i].data()});
  }
  compute_tags(parameters.mac, keys, std::move(tags));

  std::vector<std::optional<OpenedFrame>> opened(tasks.size());
  std::vector<CipherTask> decryptions;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const FrameView& frame = frames[i];
    if (frame.stored.empty() || !equal_in_constant_time(expected[i], tag_of(frame)) ||
        length_before_nuls(padding_of(frame)) != 0) {
      continue;
    }
    opened[i] = OpenedFrame(keys, frame.prefix, tag_of(frame), tasks[i]);
    if (tasks[i].text) decryptions.push_back({iv_of(frame.prefix), frame.text(), tasks[i].text});
  }
  if (!decryptions.empty()) {
    apply_cipher_many(parameters.cipher, keys.cipher_key(parameters.cipher), decryptions);
  }
  return opened;
}

}  // namespace arc::detail
