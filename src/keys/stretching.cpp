#include "keys/stretching.hpp"

#include "base/errors.hpp"
#include "base/options.hpp"
#include "base/sizes.hpp"

namespace arc::detail {
namespace {

struct KdfStrength {
  Stretching standard;
  std::uint64_t least_iterations;
  std::uint64_t least_memory;
};

KdfStrength strength_of(Kdf kdf) {
  switch (kdf) {
    case Kdf::scrypt:
      return {{kdf, 1, 256 * MiB}, 1, 64 * MiB};
    case Kdf::pbkdf2_sha256:
      return {{kdf, 2'000'000, 0}, 600'000, 0};
    case Kdf::pbkdf2_sha512:
      return {{kdf, 1'000'000, 0}, 210'000, 0};
    default:
      return {{kdf, 3, 256 * MiB}, 1, 46 * MiB};
  }
}

}  // namespace

Stretching stretching_for(const KdfOptions& options, const std::optional<Stretching>& present) {
  Stretching stretching = present && !options.kdf
                              ? *present
                              : strength_of(options.kdf.value_or(Kdf::argon2id)).standard;
  const std::string name(name_of(stretching.kdf));
  if (options.memory && !stretching.uses_memory()) {
    throw Error(Code::usage, name + " has no memory setting",
                "leave out " + option::kdf_memory + ", or choose argon2id or scrypt");
  }
  stretching.iterations = options.iterations.value_or(stretching.iterations);
  stretching.memory = options.memory.value_or(stretching.memory);
  if (const std::string limit = stretching.broken_limit(); !limit.empty()) {
    throw Error(Code::usage, name + " needs " + limit,
                "change " + option::iterations + " or " + option::kdf_memory);
  }
  return stretching;
}

bool is_weak(const Stretching& stretching) {
  const KdfStrength strength = strength_of(stretching.kdf);
  return stretching.iterations < strength.least_iterations ||
         stretching.memory < strength.least_memory;
}

void warn_if_weak(const Stretching& stretching, const Context& context) {
  if (!is_weak(stretching)) return;
  const KdfStrength strength = strength_of(stretching.kdf);
  const std::string least = stretching.uses_memory()
                                ? readable_size(strength.least_memory) + " of memory"
                                : std::to_string(strength.least_iterations) + " iterations";
  warn(context, "weak KDF settings: " + std::string(name_of(stretching.kdf)) + " with less than " +
                    least + " makes the passphrase cheap to guess");
}

std::uint64_t cost_of(const std::vector<Slot>& slots) {
  std::uint64_t cost = 0;
  for (const Slot& slot : slots) {
    if (slot.takes_passphrase()) cost += slot.stretching.cost();
  }
  return cost;
}

void require_affordable(std::uint64_t cost, const Context& context) {
  if (cost <= context.kdf_budget) return;
  throw Error(Code::usage,
              "these passphrase slots would cost " + std::to_string(cost) +
                  ", and readers refuse more than " + std::to_string(context.kdf_budget),
              "lower " + option::iterations + " or " + option::kdf_memory + ", or give " +
                  option::kdf_budget + " " + std::to_string(cost) +
                  " now and whenever the archive is opened");
}

}  // namespace arc::detail
