#include "signer.hpp"

namespace arc::test {

TEST_CASE("a range from a signed pipe is not complete before the verdict") {
  const Signer signer;
  const Data plaintext = random_data(6 << 20, 1);
  MemorySink sink;
  Writer writer(sink, test_keys(), {.signing_key = signer.key()});
  writer.write(plaintext);
  writer.finish();
  const bool is_cut = GENERATE(false, true);
  if (is_cut) sink.data.resize(plaintext.size());

  MemorySource pipe(sink.data);
  Reader reader(Archive(pipe, {.signers = signer.list()}), test_keys(), {0, 5 << 20});
  Data part(5 << 20);
  CHECK(status_of([&] { detail::read_fully(reader, part); }) == (is_cut ? 5 : 0));
  CHECK((part == slice(plaintext, {0, part.size()})) == !is_cut);
}

}  // namespace arc::test
