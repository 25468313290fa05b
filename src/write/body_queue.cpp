#include "write/body_queue.hpp"

namespace arc::detail {

void BodyQueue::add(const ChunkPiece& plaintext, Bytes compressed) {
  const std::lock_guard lock(mutex_);
  if (bodies_.empty() || bodies_.back().ending != Ending::none)
    bodies_.push_back({plaintext.chunk});
  Body& body = bodies_.back();
  body.ending = plaintext.ending;
  if (plaintext.portion.size == 0) return;

  body.bytes.erase(body.bytes.begin(),
                   body.bytes.begin() + static_cast<std::ptrdiff_t>(body.taken));
  body.taken = 0;
  const Bytes marker = body.chunk->keys.marker();
  const Label label{static_cast<std::uint32_t>(body.table.compressed_sizes.size()),
                    static_cast<std::uint32_t>(compressed.size()),
                    static_cast<std::uint32_t>(plaintext.portion.size)};
  ByteArray<label_size> encoded{};
  encode_label(label, marker, encoded.data());
  append(body.bytes, encoded);
  append(body.bytes, compressed);
  body.table.compressed_sizes.push_back(label.compressed_size);
  body.table.plaintext_size += label.plaintext_size;
  if (body.ending != Ending::none) append(body.bytes, encode_table(body.table, marker));
}

std::pair<std::size_t, bool> BodyQueue::ready() {
  const std::lock_guard lock(mutex_);
  if (bodies_.empty()) return {0, false};
  const Body& body = bodies_.front();
  return {body.bytes.size() - body.taken, body.ending != Ending::none};
}

ChunkPiece BodyQueue::take(InputCutter::Places places) {
  const std::lock_guard lock(mutex_);
  Body& body = bodies_.front();
  ChunkPiece piece{body.chunk};
  for (const MutableBytes place : places) {
    const std::size_t count = std::min(place.size(), body.bytes.size() - body.taken);
    copy_bytes(Bytes(body.bytes).subspan(body.taken, count), place.data());
    body.taken += count;
    piece.portion.size += count;
  }
  if (body.taken == body.bytes.size()) piece.ending = body.ending;
  if (piece.ending != Ending::none) bodies_.pop_front();
  return piece;
}

}  // namespace arc::detail
