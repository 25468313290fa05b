#include "kernels/processor.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace arc::detail {
namespace {

#ifdef __x86_64__

struct CpuidLeaf {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

CpuidLeaf read_cpuid(unsigned number) {
  CpuidLeaf leaf;
  __cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
  return leaf;
}

/// The kinds of register that the operating system saves when it switches tasks (XCR0).
unsigned saved_register_kinds() {
  unsigned low = 0;
  unsigned high = 0;
  __asm__ __volatile__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

constexpr bool has_all_bits(unsigned value, unsigned bits) {
  return (value & bits) == bits;
}

// Three lanes were measured on Zen 3 and 4. The rest follows the figures published with Linux's
// two-way SHA-256: a gain of 64% to 98% on Zen 1 and 5, 38% on Sapphire Rapids and 4% on Ice Lake.
// SERIALIZE arrived with the cores of Sapphire Rapids, and so marks them and their successors.
std::size_t sha_ni_lanes_for(const CpuidLeaf& vendor, const CpuidLeaf& extended) {
  constexpr unsigned serialize = 1U << 14;
  if (vendor.ebx == signature_AMD_ebx) return 3;
  return vendor.ebx == signature_INTEL_ebx && has_all_bits(extended.edx, serialize) ? 2 : 1;
}

Processor examine_processor() {
  constexpr unsigned ymm_registers = 0x06;
  constexpr unsigned zmm_registers = 0xe6;
  const CpuidLeaf vendor = read_cpuid(0);
  const CpuidLeaf basic = read_cpuid(1);
  const CpuidLeaf extended = vendor.eax >= 7 ? read_cpuid(7) : CpuidLeaf{};
  const unsigned saved = has_all_bits(basic.ecx, bit_OSXSAVE) ? saved_register_kinds() : 0;

  Processor found;
  found.aes_ni = has_all_bits(basic.ecx, bit_AES);
  found.avx = has_all_bits(basic.ecx, bit_AVX) && has_all_bits(saved, ymm_registers);
  found.avx2 = found.avx && has_all_bits(extended.ebx, bit_AVX2);
  found.avx512 = has_all_bits(extended.ebx, bit_AVX512F | bit_AVX512VL | bit_AVX512BW) &&
                 has_all_bits(saved, zmm_registers);
  found.sha_ni =
      has_all_bits(extended.ebx, bit_SHA) && has_all_bits(basic.ecx, bit_SSSE3 | bit_SSE4_1);
  found.vaes = found.avx2 && found.aes_ni && has_all_bits(extended.ecx, bit_VAES);
  found.vpclmulqdq = found.avx2 && has_all_bits(basic.ecx, bit_PCLMUL) &&
                     has_all_bits(extended.ecx, bit_VPCLMULQDQ);
  found.sha_ni_lanes = sha_ni_lanes_for(vendor, extended);
  return found;
}

__attribute__((target("avx"))) void run_vzeroupper() {
  __builtin_ia32_vzeroupper();
}

__attribute__((target("avx512vl"))) void zero_registers_of_avx512() {
  __asm__ __volatile__(
      ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "vpxord %%xmm\\n, %%xmm\\n, %%xmm\\n\n"
      ".endr" ::
          : "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24",
            "xmm25", "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31");
}

void zero_vector_registers() {
  if (this_processor().avx512) zero_registers_of_avx512();
  clear_upper_vector_halves();
  __asm__ __volatile__(
      ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
      "pxor %%xmm\\n, %%xmm\\n\n"
      ".endr" ::
          : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
            "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
}

#else

Processor examine_processor() {
  return {};
}

void run_vzeroupper() {}
void zero_vector_registers() {}

#endif

}  // namespace

const Processor& this_processor() {
  static const Processor processor = examine_processor();
  return processor;
}

void clear_upper_vector_halves() {
  if (this_processor().avx) run_vzeroupper();
}

void clear_vector_registers() {
  zero_vector_registers();
}

}  // namespace arc::detail
