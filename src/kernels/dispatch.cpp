#include "kernels/dispatch.hpp"

#include <cstdlib>

#include "kernels/self_test.hpp"
#include "kernels/x86.hpp"

namespace arc::detail {
namespace {

Kernels& kernel_table() {
  static Kernels table = choose_kernels();
  return table;
}

}  // namespace

Kernels choose_kernels() {
  const char* disabled = std::getenv("ARC_DISABLE_KERNELS");
  const Processor processor =
      without_kernels(this_processor(), disabled != nullptr ? disabled : "");
  return passing_self_tests(kernels_for(processor));
}

const Kernels& kernels() {
  return kernel_table();
}

void use_kernels(const Kernels& table) {
  kernel_table() = table;
}

Processor without_kernels(Processor processor, std::string_view names) {
  std::string list = ',' + std::string(names) + ',';
  std::erase(list, ' ');
  const auto turn_off = [&list](bool& feature, const char* name) {
    if (list.find(name) != std::string::npos || list.find(",all,") != std::string::npos) {
      feature = false;
    }
  };
  turn_off(processor.aes_ni, ",aes-ni,");
  turn_off(processor.avx2, ",avx2,");
  turn_off(processor.sha_ni, ",sha-ni,");
  turn_off(processor.vaes, ",vaes,");
  turn_off(processor.vpclmulqdq, ",vpclmulqdq,");
  return processor;
}

Kernels kernels_for([[maybe_unused]] const Processor& processor) {
  Kernels table;
#ifdef __x86_64__
  if (processor.aes_ni || processor.vaes) table.expand_aes_key = expand_key_aes_ni;
  if (processor.aes_ni) table.aes_ofb = ofb_aes_ni;
  if (processor.vaes) table.aes_ctr = ctr_vaes;
  if (processor.sha_ni && processor.sha_ni_lanes > 1) {
    table.sha256 = {.compress = sha256_sha_ni, .fewest_lanes = 1, .lanes = processor.sha_ni_lanes};
    if (processor.avx512 && table.sha256.lanes == 3) table.sha256.compress = sha256_sha_ni_avx512;
  } else if (processor.avx2 && (processor.avx512 || !processor.sha_ni)) {
    // On Ice Lake, this is twice as fast as SHA-NI.
    table.sha256 = {.compress = processor.avx512 ? sha256_avx512 : sha256_avx2,
                    .fewest_lanes = 4,
                    .lanes = processor.avx512 ? most_sha256_lanes : 8};
  }
  if (processor.vpclmulqdq) {
    table.ghash = processor.avx512 ? ghash_vpclmulqdq_avx512 : ghash_vpclmulqdq;
  }
  // With AVX-512, ISA-L has a wider loop of its own.
  if (processor.vpclmulqdq && !processor.avx512) table.crc64 = crc64_vpclmulqdq;
  // With AVX-512, it would have to beat the wider loops for GHASH and the CRC.
  if (processor.vaes && processor.vpclmulqdq && !processor.avx512) {
    table.fused = fused_vaes_vpclmulqdq;
  }
#endif
  return table;
}

}  // namespace arc::detail
