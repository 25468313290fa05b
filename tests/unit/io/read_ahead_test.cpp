#include "io/read_ahead.hpp"

#include <atomic>
#include <thread>

#include "scratch.hpp"

using namespace arc;
using namespace arc::detail;
using namespace arc::test;

TEST_CASE("threads that read ahead get only their own bytes, and no piece is fetched twice") {
  constexpr std::size_t piece_size = PieceRing::piece_size;
  constexpr std::size_t failing_piece = 3;
  const Data file = arc::test::random_data(12 * piece_size + 77, 1);
  for (const unsigned threads : {1U, 12U}) {
    std::array<std::atomic<int>, 32> fetches{};
    ReadAhead ahead([&](std::uint64_t offset, MutableBytes piece) -> std::size_t {
      ++fetches.at(offset / piece_size);
      if (offset >= file.size() || offset / piece_size == failing_piece) return 0;
      const Bytes rest = Bytes(file).subspan(offset, at_most(file.size() - offset, piece.size()));
      copy_bytes(rest, piece.data());
      return rest.size();
    });
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> served = 0;
    std::atomic<bool> is_wrong = false;
    const auto read_on = [&] {
      Data out(MiB + 104);
      for (std::size_t at = 0; (at = next.fetch_add(out.size())) < file.size();) {
        const std::size_t count = ahead.read(at, out, true);
        served += count;
        if (!same_bytes(Bytes(out).first(count), Bytes(file).subspan(at, count))) is_wrong = true;
      }
    };
    std::vector<std::thread> readers(threads);
    for (std::thread& reader : readers) reader = std::thread(read_on);
    for (std::thread& reader : readers) reader.join();
    CHECK_FALSE(is_wrong);
    CHECK(std::ranges::all_of(fetches, [](const auto& count) { return count <= 1; }));
    CHECK(served > (threads == 1 ? file.size() - 2 * piece_size : 0));
  }
}
