#pragma once

#include "kernels/kernels.hpp"

#ifdef __x86_64__

// Each function names the instructions it may use, so nothing else in the program can come to
// depend on them, whatever is inlined or built as one unit.
#define ARC_AES_NI __attribute__((target("aes")))
#define ARC_AVX2 __attribute__((target("avx2")))
#define ARC_AVX512 __attribute__((target("avx512vl,avx512bw")))
#define ARC_FUSED __attribute__((target("vaes,aes,vpclmulqdq,pclmul,avx2")))
#define ARC_SHA_NI __attribute__((target("sha,sse4.1")))
#define ARC_VAES __attribute__((target("vaes,aes,avx2")))
#define ARC_VPCLMULQDQ __attribute__((target("vpclmulqdq,pclmul,avx2")))
#define ARC_VPCLMULQDQ_AVX512 __attribute__((target("vpclmulqdq,pclmul,avx512vl,avx512bw")))
// SHA-NI crawls beside any wider vector, which GCC might otherwise use to copy or clear an array.
#ifdef __clang__
#define ARC_SHA_NI_AVX512 __attribute__((target("sha,avx512vl,avx512bw")))
#else
#define ARC_SHA_NI_AVX512 __attribute__((target("sha,avx512vl,avx512bw,prefer-vector-width=128")))
#endif

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define ARC_UNROLL _Pragma("GCC unroll 32")
#define ARC_INLINE inline __attribute__((always_inline))

namespace arc::detail {

ARC_AES_NI AesSchedule expand_key_aes_ni(Bytes key);
ARC_AES_NI void ofb_aes_ni(const AesSchedule& key, std::span<OfbChain> chains, std::size_t blocks);
ARC_VAES void ctr_vaes(const AesSchedule& key, const AesBlock& counter, const std::uint8_t* in,
                       std::uint8_t* out, std::size_t blocks);
/// Up to 3 lanes.
ARC_SHA_NI void sha256_sha_ni(std::span<Sha256Lane> lanes, std::size_t blocks);
/// The same loop with twice the registers, so that three lanes' schedules fit them.
ARC_SHA_NI_AVX512 void sha256_sha_ni_avx512(std::span<Sha256Lane> lanes, std::size_t blocks);
/// Up to 8 lanes, and fewer take as long.
ARC_AVX2 void sha256_avx2(std::span<Sha256Lane> lanes, std::size_t blocks);
/// Up to 16 lanes. The same loop, with rotations and three-way logic as single instructions.
ARC_AVX512 void sha256_avx512(std::span<Sha256Lane> lanes, std::size_t blocks);
ARC_VPCLMULQDQ void ghash_vpclmulqdq(const AesBlock& key, Bytes blocks, Bytes ending,
                                     AesBlock& hash);
ARC_VPCLMULQDQ_AVX512 void ghash_vpclmulqdq_avx512(const AesBlock& key, Bytes blocks, Bytes ending,
                                                   AesBlock& hash);
ARC_VPCLMULQDQ std::uint64_t crc64_vpclmulqdq(Bytes bytes, std::uint64_t before);
ARC_FUSED void fused_vaes_vpclmulqdq(const AesSchedule& key, const FusedRun& run, FusedSums& sums);

}  // namespace arc::detail

#endif
