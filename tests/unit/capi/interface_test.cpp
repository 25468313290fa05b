#include <cerrno>
#include <random>
#include <utility>

#include "handles.hpp"

namespace arc::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

Owned<arc_options> keyed_options() {
  return options_with(ARC_KEY_SYMMETRIC, ARC_SOURCE_DIR "/test-vectors/keys/main.key");
}

std::string patterned(std::size_t size) {
  std::string text;
  for (int number = 0; text.size() < size; ++number) text += std::to_string(number) + ' ';
  text.resize(size);
  return text;
}

Owned<arc_writer> writer_to(Memory& memory, const arc_options* options) {
  const arc_storage storage = memory.to_write();
  arc_writer* writer = nullptr;
  REQUIRE(arc_writer_open(&writer, &storage, options, nullptr) == ARC_OK);
  return {writer, arc_writer_free};
}

Owned<arc_reader> reader_of(const arc_storage& storage, const arc_options* options) {
  arc_reader* reader = nullptr;
  REQUIRE(arc_reader_open(&reader, &storage, options, nullptr) == ARC_OK);
  return {reader, arc_reader_free};
}

void seal_into(Memory& memory, const std::string& plaintext, const arc_options* options) {
  const auto writer = writer_to(memory, options);
  std::size_t piece = 0;
  for (std::size_t at = 0; at < plaintext.size(); at += piece) {
    piece = std::min(3 * piece + 1, plaintext.size() - at);
    REQUIRE(arc_writer_write(writer.get(), &plaintext[at], piece, nullptr) == ARC_OK);
  }
  REQUIRE(arc_writer_finish(writer.get(), nullptr, nullptr) == ARC_OK);
}

}  // namespace

// The numbers and layouts that programs have been compiled with.
static_assert(ARC_ERROR_IO == 1 && ARC_ERROR_COMMAND == 7 && ARC_ERROR_CANCELLED == 130);
static_assert(ARC_KEY_DETECT == 0 && ARC_KEY_PASSPHRASE == 1 && ARC_KEY_POST_QUANTUM == 5);
static_assert(ARC_OPTION_EXPECT == 3 && ARC_OPTION_SIGNERS == 101 && ARC_OPTION_SIGN == 209 &&
              ARC_OPTION_WRITE_ONLY == 303);
static_assert(sizeof(arc_storage) == 6 * sizeof(void*) + 8);
static_assert(offsetof(arc_error, position) == 8 && offsetof(arc_error, message) == 16);

TEST_CASE("C: what is written is read, with callbacks on the caller's thread alone") {
  const std::size_t size = GENERATE(std::size_t{0}, mebibyte, 2 * mebibyte + 1);
  const auto options = keyed_options();
  REQUIRE(arc_options_set_text(options.get(), ARC_OPTION_COMPRESS, GENERATE("none", "zstd:1"),
                               nullptr) == ARC_OK);
  const std::string plaintext = patterned(size);
  Memory memory;
  seal_into(memory, plaintext, options.get());
  for (const arc_storage& storage : {memory.to_read(), memory.to_seek()}) {
    const Reading reading = read_whole(storage, options.get(), 65536);
    CHECK(reading.status == ARC_OK);
    CHECK((reading.bytes == plaintext));
  }
  CHECK_FALSE(memory.was_called_elsewhere);
}

TEST_CASE("C: any mix of seeks and reads gives the right bytes") {
  const auto options = keyed_options();
  const std::string plaintext = patterned(5 * mebibyte + 17);
  Memory memory;
  seal_into(memory, plaintext, options.get());
  const auto reader = reader_of(memory.to_seek(), options.get());
  std::mt19937 random(1);
  std::size_t position = 0;
  for (int step = 0; step < 120; ++step) {
    if (random() % 6 == 0) {
      const std::size_t places[] = {0, position + random() % 9999, random() % (6 * mebibyte)};
      position = places[random() % 3];
      REQUIRE(arc_reader_seek(reader.get(), position, nullptr) == ARC_OK);
    }
    std::string piece(random() % (random() % 2 == 0 ? 100 : 700'000), '\0');
    const std::string wanted = plaintext.substr(std::min(position, plaintext.size()), piece.size());
    std::size_t count = 0;
    CAPTURE(step, position);
    REQUIRE(arc_reader_read(reader.get(), piece.data(), piece.size(), &count, nullptr) == ARC_OK);
    REQUIRE((piece.substr(0, count) == wanted));
    position += count;
  }
  std::uint64_t size = 0;
  CHECK(arc_reader_size(reader.get(), &size, nullptr) == ARC_OK);
  CHECK(size == plaintext.size());
}

TEST_CASE("C: damage stops a reader at its place, until a seek gets past it") {
  const auto options = keyed_options();
  REQUIRE(arc_options_set_number(options.get(), ARC_OPTION_PARITY, 0, nullptr) == ARC_OK);
  const std::string plaintext = patterned(mebibyte);
  Memory memory;
  seal_into(memory, plaintext, options.get());
  memory.bytes[300'000] ^= 1;
  const auto reader = reader_of(memory.to_seek(), options.get());
  const Reading before = read_rest(reader.get(), 100'000);
  CHECK(before.status == ARC_ERROR_DAMAGED);
  CHECK((before.bytes == plaintext.substr(0, mebibyte / 4)));

  char byte = 0;
  std::size_t count = 1;
  arc_error* error = nullptr;
  CHECK(arc_reader_read(reader.get(), &byte, 1, &count, &error) == ARC_ERROR_DAMAGED);
  CHECK(count == 0);
  CHECK(error->position == mebibyte / 4);
  CHECK(std::string(error->hint).find("::") == std::string::npos);
  arc_free(error);

  REQUIRE(arc_reader_seek(reader.get(), mebibyte / 2, nullptr) == ARC_OK);
  CHECK((read_rest(reader.get(), 100'000).bytes == plaintext.substr(mebibyte / 2)));

  char* report = nullptr;
  const arc_storage storage = memory.to_seek();
  CHECK(arc_verify(&storage, nullptr, &report, nullptr) == ARC_ERROR_DAMAGED);
  CHECK(std::string(report).find(R"("damage":[{"kind":"data")") != std::string::npos);
  arc_free(report);
}

TEST_CASE("C: a callback's errno is the error, and a failed writer never seals") {
  const int failure = GENERATE(ENOSPC, ECANCELED);
  const arc_status status = failure == ENOSPC ? ARC_ERROR_IO : ARC_ERROR_CANCELLED;
  const auto options = keyed_options();
  Memory memory;
  memory.fails_from = mebibyte;
  memory.failure = failure;
  const auto writer = writer_to(memory, options.get());
  const std::string plaintext(mebibyte, 'x');
  arc_status written = ARC_OK;
  for (int round = 0; round < 100 && written == ARC_OK; ++round) {
    written = arc_writer_write(writer.get(), plaintext.data(), plaintext.size(), nullptr);
  }
  CHECK(written == status);
  memory.fails_from = std::string::npos;
  arc_error* error = nullptr;
  CHECK(arc_writer_finish(writer.get(), nullptr, &error) == status);
  CHECK(error->system_error == failure);
  arc_free(error);
  CHECK(read_whole(memory.to_read(), options.get()).status == ARC_ERROR_TRUNCATED);

  memory.bytes.clear();
  seal_into(memory, plaintext, options.get());
  memory.fails_from = mebibyte / 2;
  CHECK(read_whole(memory.to_read(), options.get()).status == status);
}

TEST_CASE("C: should_stop ends a call whose storage never answers") {
  const auto options = keyed_options();
  const auto should_stop = [](void*) { return 1; };
  REQUIRE(arc_options_set_callbacks(options.get(), nullptr, should_stop, nullptr, nullptr) ==
          ARC_OK);
  arc_storage endless{};
  endless.size = std::uint64_t{1} << 60;
  endless.read_at = [](void*, std::uint64_t, void* buffer, std::size_t size, std::size_t* count) {
    std::memset(buffer, 'x', *count = size);
    return 0;
  };
  CHECK(arc_verify(&endless, options.get(), nullptr, nullptr) == ARC_ERROR_CANCELLED);
}

TEST_CASE("C: misuse is an error, and leaves nothing to free") {
  const auto options = keyed_options();
  Memory memory;
  arc_storage both = memory.to_read();
  both.name = "a.arc";
  const arc_storage none{}, sink = memory.to_write();
  const arc_storage* const absent = nullptr;
  for (const arc_storage* storage : {&std::as_const(both), &none, &sink, absent}) {
    auto* reader = reinterpret_cast<arc_reader*>(&memory);
    CHECK(arc_reader_open(&reader, storage, options.get(), nullptr) == ARC_ERROR_USAGE);
    CHECK(reader == nullptr);
  }
  CHECK(arc_writer_write(nullptr, "", 0, nullptr) == ARC_ERROR_USAGE);
  CHECK(arc_options_set_number(options.get(), 9999, 1, nullptr) == ARC_ERROR_UNSUPPORTED);
  CHECK(arc_options_set_number(options.get(), ARC_OPTION_SPLIT, 2, nullptr) == ARC_ERROR_USAGE);
  CHECK(arc_options_set_text(options.get(), ARC_OPTION_CIPHER, "des", nullptr) == ARC_ERROR_USAGE);

  const auto writer = writer_to(memory, options.get());
  CHECK(arc_writer_finish(writer.get(), nullptr, nullptr) == ARC_OK);
  CHECK(arc_writer_write(writer.get(), "x", 1, nullptr) == ARC_ERROR_USAGE);
  const auto reader = reader_of(memory.to_read(), options.get());
  CHECK(arc_reader_seekable(reader.get()) == 0);
  CHECK(arc_reader_seek(reader.get(), 0, nullptr) == ARC_ERROR_USAGE);

  arc_free(nullptr);
  arc_key_free(nullptr);
  arc_options_free(nullptr);
  arc_writer_free(nullptr);
  arc_reader_free(nullptr);
}

}  // namespace arc::test
