// The kernels leave no secret behind, and none decides a branch or an address.
//
// Valgrind's memcheck follows every secret bit, but runs only the AES-NI and AVX2 kernels. All
// kernels are therefore also stepped through under several secrets, which must make no difference
// to the instructions run, nor to any general register, and so to no address. That is a sample,
// where memcheck holds for all values. Neither shows whether one instruction's time varies.

#include "arc/keystream.hpp"
#include "crypto/cipher.hpp"
#include "crypto/gmac.hpp"
#include "crypto/hmac.hpp"
#include "crypto/one_pass.hpp"
#include "skip.hpp"
#include "tables.hpp"

#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define ARC_SANITIZED
#endif
#elif defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ARC_SANITIZED
#endif

#if !defined(__x86_64__) || !defined(__linux__) || !defined(ARC_OPTIMISED) || defined(ARC_SANITIZED)

TEST_CASE("the kernels keep their secrets") {
  arc::test::skip_for_lack_of("plain-x86-64",
                              "needs an optimised build for Linux on x86-64, with no sanitizer");
}

#else

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <set>

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif

namespace arc::test {

using namespace detail;

namespace {

/// All that a kernel is given, in one place, so that only its contents change from run to run.
struct KernelInputs {
  struct {
    ByteArray<32> key;
    ByteArray<15 * aes_block_size> round_keys;
    AesBlock hash_key;
    std::array<Sha256State, most_sha256_lanes> states;
    ByteArray<1200> data;
  } secret;
  AesSchedule schedule;
  std::array<OfbChain, most_ofb_chains> chains;
  std::array<Sha256Lane, most_sha256_lanes> lanes;
  ByteArray<1200> out;
  AesBlock hash;

  MutableBytes secret_bytes() { return {reinterpret_cast<std::uint8_t*>(&secret), sizeof secret}; }

  void spread_secret() {
    copy_bytes(secret.round_keys, schedule.round_keys.data());
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      lanes[i] = {secret.states[i], &secret.data[64 * i]};
    }
    for (std::size_t i = 0; i < chains.size(); ++i) {
      copy_bytes(Bytes(secret.data).subspan(i, aes_block_size), chains[i].feedback.data());
      chains[i].in = &secret.data[128 * i];
      chains[i].out = &out[128 * i];
    }
  }
};

struct KernelCall {
  std::string name;
  std::function<void()> run;
};

/// A call for each loop of each kernel in `table`.
std::vector<KernelCall> kernel_calls(const Kernels& table, KernelInputs& in) {
  std::vector<KernelCall> calls;
  const Bytes data = in.secret.data;
  for (const std::size_t size : {16, 24, 32}) {
    const std::string aes = "AES-" + std::to_string(8 * size);
    const auto schedule = [&in, size]() -> const AesSchedule& {
      in.schedule.rounds = size / 4 + 6;
      return in.schedule;
    };
    if (const auto expand = table.expand_aes_key) {
      calls.push_back({aes + " key", [=, &in] { expand({in.secret.key.data(), size}); }});
    }
    if (const auto ctr = table.aes_ctr) {
      calls.push_back({aes + "-CTR", [=, &in] {
                         static constexpr AesBlock counter = {1, 2, 3, 4, 5, 6, 7, 8,
                                                              9, 8, 7, 6, 5, 4, 3, 2};
                         ctr(schedule(), counter, data.data(), in.out.data(), 50);
                       }});
    }
    for (std::size_t count = 1; table.aes_ofb != nullptr && count <= most_ofb_chains; ++count) {
      if (size != 32 && count != 1) break;  // the number of rounds is a variable of one loop
      calls.push_back({aes + "-OFB in " + std::to_string(count) + " chains", [=, &in] {
                         table.aes_ofb(schedule(), {in.chains.data(), count}, 2);
                       }});
    }
  }
  const Sha256Kernel sha = table.sha256;
  const bool is_avx2 = sha.lanes >= 8;
  for (std::size_t count = is_avx2 ? 7 : 1; sha.compress != nullptr && count <= sha.lanes;
       ++count) {
    if (count > 9 && count < sha.lanes) continue;  // the same loop
    calls.push_back({"SHA-256 in " + std::to_string(count) + " lanes", [=, &in] {
                       sha.compress({in.lanes.data(), count}, is_avx2 ? 1 : 2);
                     }});
  }
  if (const auto ghash = table.ghash) {
    calls.push_back(
        {"GHASH", [=, &in] { ghash(in.secret.hash_key, data, data.first(32), in.hash); }});
  }
  for (const bool with_ghash : {false, true}) {
    if (table.fused == nullptr) break;
    calls.push_back({with_ghash ? "AES, GHASH and CRC" : "AES and CRC", [=, &in] {
                       // What is summed is ciphertext, and the CRC may look that up in a table.
                       static constexpr ByteArray<2 * fused_step_size> summed = {1, 2, 3};
                       in.schedule.rounds = 14;
                       FusedSums sums;
                       table.fused(in.schedule,
                                   {.in = data.data(),
                                    .out = in.out.data(),
                                    .summed = summed.data(),
                                    .steps = 2,
                                    .hash_key = with_ghash ? &in.secret.hash_key : nullptr},
                                   sums);
                     }});
  }
  return calls;
}

/// What the checks must catch.
std::array<KernelCall, 2> leaky_calls(KernelInputs& in) {
  return {{{"a branch",
            [&in] {
              if (in.secret.key[0] == 0xff) in.out.fill(0);
            }},
           {"a table", [&in] { in.hash[0] = in.out[in.secret.key[0]]; }}}};
}

/// The general registers and the instruction's address, in the order of `gregs`.
using Step = std::array<greg_t, REG_RIP + 1>;
constexpr std::array<std::string_view, REG_RIP> register_names = {
    "%r8",  "%r9",  "%r10", "%r11", "%r12", "%r13", "%r14", "%r15",
    "%rdi", "%rsi", "%rbp", "%rbx", "%rdx", "%rax", "%rcx", "%rsp"};
constexpr std::size_t most_steps = 100'000;
std::vector<Step> step_trace;
volatile bool is_stepping = false;

void record_step(int /*signal*/, siginfo_t* /*info*/, void* context) {
  constexpr greg_t trap_flag = 0x100;
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_EFL] = (registers[REG_EFL] & ~trap_flag) | (is_stepping ? trap_flag : 0);
  if (step_trace.size() == most_steps) return;
  std::copy_n(registers, Step().size(), step_trace.emplace_back().begin());
}

/// What objdump says stands at this address.
const std::string& instruction_at(greg_t address) {
  static std::map<greg_t, std::string> known;
  if (known.contains(address)) return known.at(address);
  Dl_info symbol{};
  link_map* module = nullptr;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  REQUIRE(dladdr1(reinterpret_cast<void*>(address), &symbol, reinterpret_cast<void**>(&module),
                  RTLD_DL_LINKMAP) != 0);
  const auto base = static_cast<greg_t>(module->l_addr);
  const std::string file = *module->l_name != 0
                               ? module->l_name
                               : std::filesystem::read_symlink("/proc/self/exe").string();
  const std::string command =
      "objdump -d --no-show-raw-insn --start-address=" + std::to_string(address - base) +
      " --stop-address=" + std::to_string(address - base + 16384) + " '" + file + "'";
  FILE* const listing = popen(command.c_str(), "r");  // NOLINT(cert-env33-c)
  REQUIRE(listing != nullptr);
  std::vector<std::pair<greg_t, std::string> > lines;
  for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), listing) != nullptr;) {
    char* end = nullptr;
    const greg_t offset = std::strtoll(line.data(), &end, 16);
    if (std::string_view(end).starts_with(":\t")) lines.emplace_back(base + offset, end + 2);
  }
  REQUIRE((pclose(listing) == 0 && !lines.empty()));
  // The last few may be the pieces of one that was cut.
  for (const auto& line : lines) {
    if (line.first < address + 16000) known.insert(line);
  }
  return known.at(address);
}

/// Secrets may pass through general registers, but not through one that makes an address.
bool is_same_access(const Step& one, const Step& other) {
  if (one[REG_RIP] != other[REG_RIP] || one[REG_RSP] != other[REG_RSP]) return false;
  if (one == other) return true;
  const std::string_view instruction = instruction_at(one[REG_RIP]);
  if (instruction.starts_with("lea") || instruction.find("nop") != instruction.npos) return true;
  const std::size_t open = instruction.find('(');
  if (open == instruction.npos) return true;
  const std::string_view operands = instruction.substr(open, instruction.rfind(')') - open);
  for (std::size_t i = 0; i < register_names.size(); ++i) {
    if (one[i] != other[i] && operands.find(register_names[i]) != operands.npos) return false;
  }
  return true;
}

std::vector<Step> step_through(const KernelCall& call) {
  step_trace.clear();
  step_trace.reserve(most_steps);
  is_stepping = true;
  // Every run starts from the same registers.
  __asm__ __volatile__(
      ".irp r,rax,rbx,rcx,rdx,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
      "xor %%\\r, %%\\r\n"
      ".endr\n"
      "int3" ::
          : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
            "r15", "memory");
  call.run();
  is_stepping = false;
  return step_trace;
}

bool runs_alike_under_any_secret(const KernelCall& call, KernelInputs& in) {
  struct sigaction stepping {};
  struct sigaction before {};
  stepping.sa_sigaction = record_step;
  stepping.sa_flags = SA_SIGINFO;
  REQUIRE(sigaction(SIGTRAP, &stepping, &before) == 0);
  const std::size_t size = in.secret_bytes().size();
  std::vector<std::vector<Step> > traces;
  for (const Data& secret : {Data(size), Data(size, 0xff), random_data(size, 1)}) {
    copy_bytes(secret, in.secret_bytes().data());
    in.spread_secret();
    call.run();  // so that the dynamic linker has done its part
    traces.push_back(step_through(call));
  }
  REQUIRE(sigaction(SIGTRAP, &before, nullptr) == 0);
  REQUIRE((traces[0].size() > 20 && traces[0].size() < most_steps));
  return std::ranges::equal(traces[0], traces[1], is_same_access) &&
         std::ranges::equal(traces[0], traces[2], is_same_access);
}

/// Runs `action` on a stack of its own, and gives what it left there and in the vector registers.
Data residue_of(const std::function<void()>& action) {
  static const std::function<void()>* current = nullptr;
  current = &action;
  action();  // so that the dynamic linker, which saves registers, has done its part
  Data stack(128 * 1024);
  ucontext_t outer;
  ucontext_t inner;
  REQUIRE(getcontext(&inner) == 0);
  inner.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  inner.uc_link = &outer;
  const auto run = [] {
    (*current)();
    // A signal puts all registers on the stack, which is first moved clear of what was left there.
    const volatile void* const gap = __builtin_alloca(48 * 1024);
    if (gap != nullptr) std::raise(SIGTRAP);
  };
  makecontext(&inner, +run, 0);
  const auto before = std::signal(SIGTRAP, [](int) {});
  REQUIRE(swapcontext(&outer, &inner) == 0);
  std::signal(SIGTRAP, before);
  current = nullptr;
  return stack;
}

/// Whether any 16 bytes change with the key. The results go elsewhere, so none should.
bool leaves_something_of_the_key(const std::function<void(Bytes)>& use) {
  static ByteArray<32> key;
  const auto pieces_left = [&](std::uint64_t seed) {
    copy_bytes(random_data(key.size(), seed), key.data());
    const Data residue = residue_of([&] { use(key); });
    std::set<std::string> pieces;
    for (std::size_t at = 0; at < residue.size(); at += 16) {
      // Addresses and counts differ too, but each has zero bytes.
      const std::string_view piece = text_of(Bytes(residue).subspan(at, 16));
      if (piece.find('\0') == std::string_view::npos) pieces.emplace(piece);
    }
    return pieces;
  };
  return pieces_left(1) != pieces_left(2);
}

}  // namespace

TEST_CASE("no kernel's instructions or addresses change with its secrets") {
  KernelInputs in{};
  for (const KernelCall& call : leaky_calls(in)) CHECK(!runs_alike_under_any_secret(call, in));
  for (const auto& table : runnable_tables()) {
    for (const KernelCall& call : kernel_calls(table.second, in)) {
      INFO(call.name << " on " << table.first);
      CHECK(runs_alike_under_any_secret(call, in));
    }
  }
}

TEST_CASE("memcheck sees no branch or address that depends on a secret") {
#ifdef RUNNING_ON_VALGRIND
  if (RUNNING_ON_VALGRIND == 0) {
    const std::string command = "valgrind --log-file=/dev/null '" +
                                std::filesystem::read_symlink("/proc/self/exe").string() +
                                "' 'memcheck sees*'";
    INFO("to see what it found, run this without --log-file: " << command);
    CHECK(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c)
    return;
  }
  KernelInputs in{};
  const auto findings = [&](const KernelCall& call) {
    VALGRIND_MAKE_MEM_UNDEFINED(&in.secret, sizeof in.secret);
    in.spread_secret();
    const auto before = VALGRIND_COUNT_ERRORS;
    call.run();
    return VALGRIND_COUNT_ERRORS - before;
  };
  for (const KernelCall& call : leaky_calls(in)) CHECK(findings(call) > 0);
  for (const auto& table : runnable_tables()) {
    for (const KernelCall& call : kernel_calls(table.second, in)) {
      INFO(call.name << " on " << table.first);
      CHECK(findings(call) == 0);
    }
  }
#else
  arc::test::skip_for_lack_of("valgrind", "valgrind was not installed when this was built");
#endif
}

TEST_CASE("nothing of a key is left on the stack or in a register") {
  const Data message = random_data(1111, 2);
  Data out(most_sha256_lanes * message.size());
  std::vector<CipherTask> texts;
  std::vector<HmacTask> hashes;
  for (std::size_t at = 0; at < out.size(); at += message.size()) {
    texts.push_back({{}, message, &out[at]});
    hashes.push_back({message, &out[at]});
  }
  const GmacTask gmac{{}, message, out.data()};
  with_each_table([&] {
    for (const Cipher cipher : {Cipher::aes_256_ctr, Cipher::aes_256_ofb, Cipher::chacha20}) {
      INFO(name_of(cipher));
      CHECK(
          !leaves_something_of_the_key([&](Bytes key) { apply_cipher_many(cipher, key, texts); }));
      CHECK(!leaves_something_of_the_key([&](Bytes key) { Keystream(cipher, key, Iv{}); }));
      CHECK(!leaves_something_of_the_key(
          [&](Bytes key) { Keystream(cipher, key, Iv{}).generate(out); }));
    }
    CHECK(!leaves_something_of_the_key([&](Bytes key) { hmac_sha256_many(key, hashes); }));
    CHECK(!leaves_something_of_the_key([&](Bytes key) { gmac_many(key, {&gmac, 1}); }));
    SummedTask summed{{{}, Bytes(message).last(1024), out.data()}, message};
    CHECK(!leaves_something_of_the_key([&](Bytes key) {
      sum_and_decrypt(Cipher::aes_256_ctr, key, {&summed, 1});
    }));
    SummedTask sealed{summed.text, Bytes(out).first(1024)};
    const GmacTask of_sealed{{}, sealed.message, &out[1024]};
    CHECK(!leaves_something_of_the_key([&](Bytes key) {
      encrypt_and_sum(Cipher::aes_256_ctr, key, {&sealed, 1}, key, {&of_sealed, 1});
    }));
    CHECK(!leaves_something_of_the_key([&](Bytes key) {
      Digest digest = sha256(key);
      wipe(digest.data(), digest.size());
    }));
    if (kernels().ghash == nullptr) return;
    // A kernel called by itself does leave something.
    static AesBlock hash_key;
    CHECK(leaves_something_of_the_key([&](Bytes key) {
      copy_bytes(key.first(hash_key.size()), hash_key.data());
      kernels().ghash(hash_key, Bytes(message).first(1024), {}, hash_key);
    }));
  });
}

}  // namespace arc::test

#endif
