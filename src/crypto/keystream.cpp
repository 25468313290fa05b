#include "arc/keystream.hpp"

#include "arc/error.hpp"
#include "base/secret.hpp"
#include "base/sizes.hpp"
#include "crypto/guarded.hpp"
#include "crypto/stream.hpp"

namespace arc {

/// Turns a stream of whole blocks into one of bytes.
struct Keystream::State {
  detail::CipherMode mode;
  std::size_t block_size;
  detail::Iv iv{};
  std::unique_ptr<detail::BlockStream> stream;
  std::uint64_t next_block = 0;
  detail::Secret<detail::largest_block_size> last_block;
  std::size_t unused = 0;  ///< bytes at the end of `last_block`

  void run_blocks(const std::uint8_t* in, std::uint8_t* out, std::size_t blocks) {
    stream->run(in, out, blocks);
    detail::wipe_stack_below();
    next_block += blocks;
  }

  void keep_next_block() {
    run_blocks(nullptr, last_block.data(), 1);
    unused = block_size;
  }

  /// Covers `out` from `begin` with what is left of the last block, and returns where that ended.
  std::size_t spend_last_block(const std::uint8_t* in, MutableBytes out, std::size_t begin) {
    std::size_t at = begin;
    for (; at < out.size() && unused > 0; ++at, --unused) {
      const std::uint8_t key_byte = last_block[block_size - unused];
      out[at] = in != nullptr ? key_byte ^ in[at] : key_byte;
    }
    return at;
  }

  /// A null `in` stands for zeros.
  void run(const std::uint8_t* in, MutableBytes out) {
    std::size_t done = spend_last_block(in, out, 0);
    if (const std::size_t blocks = (out.size() - done) / block_size; blocks > 0) {
      run_blocks(in != nullptr ? in + done : nullptr, out.data() + done, blocks);
      done += blocks * block_size;
    }
    if (done == out.size()) return;
    keep_next_block();
    spend_last_block(in, out, done);
  }

  void run_chain_to(std::uint64_t block) {
    if (block < next_block) {
      stream->start(iv);
      next_block = 0;
    }
    detail::Secret<4 * detail::KiB> dropped;
    while (next_block < block) {
      run_blocks(nullptr, dropped.data(),
                 detail::at_most(block - next_block, dropped.size() / block_size));
    }
  }

  void seek(std::uint64_t offset) {
    const std::uint64_t block = offset / block_size;
    const auto within = static_cast<std::size_t>(offset % block_size);
    if (unused > 0 && block + 1 == next_block) {
      unused = block_size - within;
      return;
    }
    if (mode == detail::CipherMode::ofb) {
      run_chain_to(block);
    } else {
      stream->start(detail::advance_counter(mode, iv, block));
      next_block = block;
    }
    unused = 0;
    if (within == 0) return;
    keep_next_block();
    unused -= within;
  }
};

Keystream::Keystream(Cipher cipher, Bytes key, Bytes iv) : state_(std::make_unique<State>()) {
  const detail::CipherMode mode = detail::mode_of(cipher);
  detail::check_key_size(cipher, key);
  const bool takes_half = mode == detail::CipherMode::ctr;
  if (iv.size() != 16 && (iv.size() != 8 || !takes_half)) {
    throw Error(Code::usage, std::string(name_of(cipher)) + " takes an IV of " +
                                 (takes_half ? "16 or 8" : "16") + " bytes, not " +
                                 std::to_string(iv.size()));
  }
  state_->mode = mode;
  state_->block_size = detail::block_size_of(mode);
  detail::copy_bytes(iv, state_->iv.data());
  state_->stream = detail::open_stream(cipher, key);
  state_->stream->start(state_->iv);
  detail::wipe_stack_below();
}

Keystream::Keystream(Keystream&& other) noexcept = default;
Keystream& Keystream::operator=(Keystream&& other) noexcept = default;
Keystream::~Keystream() = default;

void Keystream::seek(std::uint64_t offset) {
  state_->seek(offset);
}

void Keystream::apply(Bytes in, MutableBytes out) {
  if (in.size() != out.size()) {
    throw Error(Code::usage, "a keystream's input and output differ in size");
  }
  state_->run(in.data(), out);
}

void Keystream::generate(MutableBytes out) {
  state_->run(nullptr, out);
}

}  // namespace arc
