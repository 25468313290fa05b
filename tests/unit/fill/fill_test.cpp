#include "arc/fill.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/sizes.hpp"
#include "catch.hpp"
#include "fill/steps.hpp"
#include "support.hpp"

using namespace arc;
using namespace arc::detail;
using namespace arc::test;

namespace {

/// A small disk with faults that a test cannot have for real. Every `pwrite` of this program goes
/// through it, so no fill here can take more of the real disk than `room`.
struct PretendDisk {
  std::uint64_t room = 6 * MiB;
  int when_full = ENOSPC;
  std::uint64_t largest_file = Range::to_end;
  bool direct_io = true;
  /// Writes from here on are said to succeed, and are lost.
  std::uint64_t true_capacity = Range::to_end;
  /// The next sync fails with this.
  int sync_error = 0;
  std::uint64_t used = 0;
  std::set<std::string> first_bytes;
  std::size_t writes = 0;
} disk;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

ssize_t fail_with(int error) {
  errno = error;
  return -1;
}

bool is_direct([[maybe_unused]] int file) {
#ifdef O_DIRECT
  return (fcntl(file, F_GETFL) & O_DIRECT) != 0;
#else
  return false;
#endif
}

struct Trial {
  Trial() {
    disk = {};
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    options.quick = options.verify = true;
    options.size = 16 * MiB;
    options.confirm = [](const FillTarget&) { return true; };
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { std::filesystem::remove_all(folder); }

  FillReport run(const std::string& name = "") { return fill(folder + name, options, context); }

  std::string folder = std::filesystem::temp_directory_path() / "arc-test-XXXXXX";
  FillOptions options;
  Context context;
};

std::string caveat_on(const FillReport& report, std::string_view topic) {
  for (const FillCaveat& caveat : report.caveats) {
    if (caveat.topic == topic) return caveat.message;
  }
  return "";
}

bool mentions(const std::string& text, std::string_view phrase) {
  return text.find(phrase) != std::string::npos;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  const auto at = static_cast<std::uint64_t>(offset);
  if (!disk.direct_io && is_direct(file)) return fail_with(EINVAL);
  if (at >= disk.largest_file) return fail_with(EFBIG);
  size = at_most(disk.largest_file - at, size);
  if (size > disk.room - disk.used) return fail_with(disk.when_full);
  const iovec part{const_cast<void*>(bytes), size};
  const ssize_t result = disk.used >= disk.true_capacity ? static_cast<ssize_t>(size)
                                                         : pwritev(file, &part, 1, offset);
  if (result < 0) return result;
  disk.used += static_cast<std::size_t>(result);
  disk.first_bytes.emplace(static_cast<const char*>(bytes), std::min<std::size_t>(size, 16));
  ++disk.writes;
  return result;
}

extern "C" int fsync(int file) {
  const int error = std::exchange(disk.sync_error, 0);
  return error == 0 ? fdatasync(file) : static_cast<int>(fail_with(error));
}

// The pretend disk has nothing to sync, and the real one is none of the tests' business.
extern "C" void sync() noexcept {}
extern "C" int syncfs(int /*file*/) noexcept {
  return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TEST_CASE("a drain shrinks its writes until the last sector is taken") {
  Trial trial;
  disk.room = 5 * MiB + 4096 + 512;
  disk.direct_io = GENERATE(true, false);
  trial.context.threads = GENERATE(1U, 3U);
  const FillReport report = trial.run();
  CHECK(report.bytes_written == disk.room);
  CHECK(report.bytes_verified == disk.room);
  CHECK(std::filesystem::is_empty(trial.folder));
}

TEST_CASE("a quota ends the fill, and the report says so") {
  Trial trial;
  disk.when_full = EDQUOT;
  const FillReport report = trial.run();
  CHECK(report.bytes_written == disk.room);
  CHECK(mentions(caveat_on(report, "quota"), "a quota stopped the fill"));
  CHECK(report.unreached > 0U);
  CHECK(mentions(message_of([&] { trial.run(); }), "no free space"));
}

TEST_CASE("past a largest file, as on FAT, the fill goes on in more files and never repeats") {
  Trial trial;
  disk.largest_file = MiB - 1;
  trial.options.keep = GENERATE(false, true);
  trial.options.passes = 2;
  trial.options.size = disk.room / 2;
  const FillReport report = trial.run(trial.options.keep ? "/kept" : "");
  CHECK(report.bytes_written == disk.room);
  CHECK(report.bytes_verified == disk.room);
  CHECK(report.files.size() == (trial.options.keep ? 4U : 0U));
  CHECK(disk.first_bytes.size() == disk.writes);
}

TEST_CASE("a drive with fake capacity fails to verify") {
  Trial trial;
  disk.true_capacity = 4 * MiB;
  trial.context.threads = 1;
  CHECK(status_of([&] { trial.run(); }) == 4);
  disk.used = 0;
  CHECK(mentions(message_of([&] { trial.run(); }),
                 "2 MiB of 6 MiB read back wrong, starting at byte 4194304"));
}

TEST_CASE("a failure to write or to sync is never taken for a full disk") {
  Trial trial;
  SECTION("writing") {
    disk.when_full = EIO;
  }
  SECTION("syncing") {
    disk.sync_error = EIO;
  }
  CHECK(status_of([&] { trial.run(); }) == 1);
  CHECK(std::filesystem::is_empty(trial.folder));
}

TEST_CASE("data that finds no room at the sync is not counted") {
  Trial trial;
  disk.largest_file = 4 * MiB;
  trial.context.on_progress = [](std::uint64_t done, auto) {
    if (done == disk.room) disk.sync_error = ENOSPC;
  };
  trial.options.verify = false;
  const FillReport report = trial.run();
  CHECK(report.bytes_written == 4 * MiB);
  CHECK(!caveat_on(report, "late-refusal").empty());
}

TEST_CASE("a step whose time is up stops and says so") {
  Trial trial;
  FillRun run(trial.options, trial.context);
  run.least_step_time = 0;
  Space space(run, trial.folder);
  Scratch scratch(run, space);
  const FillSite site{run, space, scratch};
  Coverage coverage(space.directory(), false);
  FillerFiles fillers(site, coverage);
  move_reserve(site, fillers, coverage);
  CHECK(mentions(caveat_on(run.report, "reserve-step"), "stopped early"));
  CHECK(!BoundedStep(run, "inode-step", "reusing free inodes", 0.0).may_go_on());
  CHECK(mentions(caveat_on(run.report, "inode-step"), "stopped early"));
  CHECK(BoundedStep(run, "journal-step", "overwriting the journal", std::nullopt).may_go_on());
  CHECK(disk.used == 0);
  CHECK(std::filesystem::is_empty(trial.folder));
}

TEST_CASE("a step that is not measured in bytes tells a share that never falls") {
  Trial trial;
  std::vector<double> shares;
  trial.options.on_step_progress = [&](auto share) { shares.push_back(share.value_or(-1)); };
  FillRun run(trial.options, trial.context);
  run.least_step_time = 1e300;
  BoundedStep step(run, "inode-step", "reusing free inodes", 0.02);
  for (const unsigned done : {1U, 3U, 2U, 9U}) CHECK(step.may_go_on(done, 4));
  run.begin_step("writing");
  run.count_written(1);
  CHECK(shares == std::vector{0.25, 0.75, 0.75, 1.0});
}

TEST_CASE("a stream ends quietly only if it has no size and its sink is full") {
  struct SmallSink : Sink {
    void write(Bytes bytes) override {
      if (taken >= MiB) throw Error(Code::io, "refused", "", std::nullopt, cause);
      taken += bytes.size();
    }
    std::uint64_t taken = 0;
    int cause = ENOSPC;
  } sink;
  CHECK(fill(sink).bytes_written == MiB);
  CHECK(status_of([&] { fill(sink, {.size = 1}); }) == 1);
  sink.cause = EIO;
  CHECK(status_of([&] { fill(sink); }) == 1);
}

TEST_CASE("a run knows its own names and no others") {
  const RunNames names(0x1234);
  REQUIRE(RunNames::of_directory(names.directory()).has_value());
  CHECK(!RunNames::of_directory(".arc-fill-" + std::string(32, '0')));
  CHECK(!RunNames::of_directory(names.directory() + "~"));
  CHECK(!names.owns("."));
  for (const std::uint32_t index : {0U, 33U, RunNames::count - 1}) {
    for (const std::size_t length : {RunNames::shortest, RunNames::longest}) {
      const std::string name = names.entry(index, length);
      CHECK(name.size() == length);
      CHECK(names.owns(name));
      CHECK(!RunNames(0x1235).owns(name));
      for (std::size_t at = 0; at < RunNames::shortest; ++at) {
        CHECK(!names.owns(std::string(name).replace(at, 1, name[at] == '0' ? "1" : "0")));
      }
    }
  }
}

TEST_CASE("an extent set agrees with a list of bytes") {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  std::vector<bool> present(100'000);
  ExtentSet set;
  for (int turn = 1; turn <= 15'000; ++turn) {
    const Range extent{random() % 99'000, random() % 12};
    set.add(extent);
    std::fill_n(present.begin() + static_cast<int>(extent.offset), extent.length, true);
    if (turn > 100 && turn < 14'900) continue;
    const Range asked{random() % 99'000, random() % 1000};
    const auto begin = present.begin() + static_cast<int>(asked.offset);
    const auto absent = std::count(begin, begin + static_cast<int>(asked.length), false);
    std::uint64_t total = 0;
    for (const Range part : set.missing(asked)) {
      REQUIRE((part.offset >= asked.offset && end_of(part) <= end_of(asked)));
      REQUIRE(!(present[at_most(part.offset, SIZE_MAX)] ||
                present[at_most(end_of(part) - 1, SIZE_MAX)]));
      total += part.length;
    }
    REQUIRE(total == static_cast<std::uint64_t>(absent));
  }
}
