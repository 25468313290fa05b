#include "codec/codec.hpp"

#include <lz4frame.h>
#include <zstd.h>

#include <bit>
#include <string>

#include "arc/error.hpp"
#include "base/bytes.hpp"

namespace arc::detail {
namespace {

template <auto Free>
struct FreeWith {
  template <class Handle>
  void operator()(Handle* handle) const {
    Free(handle);
  }
};

bool starts_with_magic(Bytes block, std::uint32_t magic) {
  return block.size() > 4 && load_little_endian<std::uint32_t>(block.data()) == magic;
}

class ZstdCodec final : public Codec {
 public:
  explicit ZstdCodec(int level) : level_(level) {}

  std::size_t compress(Bytes plaintext, MutableBytes out) override {
    if (!compressor_) compressor_.reset(ZSTD_createCCtx());
    if (!compressor_) throw std::bad_alloc();
    // A window that spans the block makes the frame a single segment.
    const int window_log = std::max(static_cast<int>(std::bit_width(plaintext.size())), 10);
    checked(ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, level_));
    checked(ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_windowLog, window_log));
    const std::size_t size = checked(ZSTD_compress2(compressor_.get(), out.data(), out.size(),
                                                    plaintext.data(), plaintext.size()));
    if (!is_single_segment(out.first(size))) {
      throw Error(Code::io, "this zstd library made a frame that arc could not read back");
    }
    return size;
  }

  bool decompress(Bytes block, MutableBytes out) override {
    if (!decompressor_) decompressor_.reset(ZSTD_createDCtx());
    if (!decompressor_) throw std::bad_alloc();
    return is_single_segment(block) &&
           ZSTD_findFrameCompressedSize(block.data(), block.size()) == block.size() &&
           ZSTD_decompressDCtx(decompressor_.get(), out.data(), out.size(), block.data(),
                               block.size()) == out.size();
  }

 private:
  static bool is_single_segment(Bytes block) {
    return starts_with_magic(block, ZSTD_MAGICNUMBER) && (block[4] & 0x20) != 0;
  }

  static std::size_t checked(std::size_t result) {
    if (ZSTD_isError(result) == 0) return result;
    throw Error(Code::io, std::string("zstd failed: ") + ZSTD_getErrorName(result));
  }

  int level_;
  std::unique_ptr<ZSTD_CCtx, FreeWith<ZSTD_freeCCtx>> compressor_;
  std::unique_ptr<ZSTD_DCtx, FreeWith<ZSTD_freeDCtx>> decompressor_;
};

class Lz4Codec final : public Codec {
 public:
  std::size_t compress(Bytes plaintext, MutableBytes out) override {
    LZ4F_preferences_t preferences{};
    preferences.frameInfo.blockSizeID = LZ4F_max1MB;
    preferences.frameInfo.blockMode = LZ4F_blockIndependent;
    preferences.frameInfo.contentSize = plaintext.size();
    return checked(LZ4F_compressFrame(out.data(), out.size(), plaintext.data(), plaintext.size(),
                                      &preferences));
  }

  bool decompress(Bytes block, MutableBytes out) override {
    constexpr std::uint32_t lz4_magic = 0x184d2204;
    constexpr std::uint8_t has_dictionary = 1;
    if (!starts_with_magic(block, lz4_magic) || (block[4] & has_dictionary) != 0) return false;
    if (!decompressor_) {
      LZ4F_dctx* context = nullptr;
      checked(LZ4F_createDecompressionContext(&context, LZ4F_VERSION));
      decompressor_.reset(context);
    }
    std::size_t produced = out.size();
    std::size_t consumed = block.size();
    const std::size_t wanted = LZ4F_decompress(decompressor_.get(), out.data(), &produced,
                                               block.data(), &consumed, nullptr);
    // The context is in the middle of a frame, and of no use for the next.
    if (wanted != 0) decompressor_.reset();
    return wanted == 0 && produced == out.size() && consumed == block.size();
  }

 private:
  static std::size_t checked(std::size_t result) {
    if (LZ4F_isError(result) == 0) return result;
    throw Error(Code::io, std::string("LZ4 failed: ") + LZ4F_getErrorName(result));
  }

  std::unique_ptr<LZ4F_dctx, FreeWith<LZ4F_freeDecompressionContext>> decompressor_;
};

}  // namespace

std::unique_ptr<Codec> make_codec(Compression compression, int level) {
  if (compression == Compression::zstd) return std::make_unique<ZstdCodec>(level);
  return std::make_unique<Lz4Codec>();
}

}  // namespace arc::detail
