#include "crypto/one_pass.hpp"

#include "crypto/crc64.hpp"
#include "tables.hpp"

namespace arc::test {

using namespace detail;

namespace {

/// A message with a text in it.
struct PassShape {
  std::size_t before;
  std::size_t size;
  std::size_t after = 0;
  Cipher cipher = Cipher::aes_256_ctr;
  Iv iv = {0, 0, 0, 0, 1, 2, 3, 4, 0xff, 0xff, 0xff, 0xff};
};

struct PassResult {
  Data memory;
  std::array<std::uint64_t, 2> crcs{};
  std::array<ByteArray<gmac_size>, 2> tags{};

  bool operator==(const PassResult&) const = default;
};

/// Two messages one after the other, which puts them at different alignments.
std::array<SummedTask, 2> pass_tasks(const PassShape& shape, Data& memory) {
  std::array<SummedTask, 2> tasks{};
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    std::uint8_t* const start = &memory[i * memory.size() / 2 + i];
    tasks[i] = {{shape.iv, {start + shape.before, shape.size}, start + shape.before},
                {start, shape.before + shape.size + shape.after}};
    tasks[i].text.iv[0] ^= static_cast<std::uint8_t>(i);
  }
  return tasks;
}

void check_one_pass(const PassShape& shape) {
  CAPTURE(shape.before, shape.size, shape.after, name_of(shape.cipher));
  const Data key = random_data(key_size(shape.cipher), shape.size);
  const Data gmac_key = random_data(gmac_key_size, shape.size + 1);
  const Data plain = random_data(2 * (shape.before + shape.size + shape.after + 9), shape.before);
  const auto encrypted = [&](std::size_t gmac_count) {
    PassResult result{plain};
    auto tasks = pass_tasks(shape, result.memory);
    std::vector<GmacTask> gmacs;
    for (std::size_t i = 0; i < gmac_count; ++i) {
      gmacs.push_back({{7, static_cast<std::uint8_t>(i)}, tasks[i].message, result.tags[i].data()});
    }
    encrypt_and_sum(shape.cipher, key, tasks, gmac_key, gmacs);
    result.crcs = {tasks[0].crc, tasks[1].crc};
    return result;
  };
  const auto by_the_libraries = [&](std::size_t gmac_count) {
    const UsingKernels none({});
    return encrypted(gmac_count);
  };
  PassResult right = by_the_libraries(0);
  const PassResult right_with_gmac = by_the_libraries(2);
  REQUIRE(right.crcs[1] == crc64(pass_tasks(shape, right.memory)[1].message));

  with_each_table([&] {
    REQUIRE((encrypted(0) == right));
    REQUIRE((encrypted(2) == right_with_gmac));
    for (const bool in_place : {true, false}) {
      Data sealed = right.memory;
      Data apart = right.memory;
      Data& out = in_place ? sealed : apart;
      auto tasks = pass_tasks(shape, sealed);
      for (SummedTask& task : tasks) task.text.out = out.data() + (task.text.out - sealed.data());
      sum_and_decrypt(shape.cipher, key, tasks);
      REQUIRE((PassResult{out, {tasks[0].crc, tasks[1].crc}} == PassResult{plain, right.crcs}));
      REQUIRE((in_place || sealed == right.memory));
    }
  });
}

}  // namespace

TEST_CASE("one pass gives what the libraries give in three, at every place of the text") {
  for (std::size_t before = 0; before <= 260; ++before) check_one_pass({before, 1024});
  for (std::size_t size = 0; size <= 2048; size += 128) check_one_pass({64, size});
  for (const std::size_t size : {4095, 4096, 256 * 1024}) {
    check_one_pass({64, size});
    check_one_pass({64, size, 1});
  }
}

TEST_CASE("one pass serves every cipher, and a counter that carries") {
  for (const Cipher cipher : {Cipher::aes_128_ctr, Cipher::aes_256_ofb, Cipher::chacha20}) {
    check_one_pass({64, 4096, 0, cipher});
  }
  Iv iv{};
  iv.fill(0xff);
  iv.back() = 0xc0;
  check_one_pass({64, 4096, 0, Cipher::aes_256_ctr, iv});
}

}  // namespace arc::test
