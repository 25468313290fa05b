#include <fcntl.h>

#include <chrono>
#include <csignal>
#include <ctime>
#include <thread>

#include "io/file.hpp"
#include "os/linux/processors.hpp"
#include "os/posix/descriptor.hpp"
#include "os/processors.hpp"
#include "scratch.hpp"

using namespace arc;
using namespace arc::detail;
using namespace arc::test;
using namespace std::chrono_literals;

namespace {

/// Blocks in `read` for a while, and must then be woken by `cancel`.
void check_sleeps_until_cancelled(Source& source) {
  const std::clock_t start = std::clock();
  std::thread canceller([&] {
    std::this_thread::sleep_for(200ms);
    source.cancel();
  });
  const int failure = errno_of([&] { read_text(source); });
  canceller.join();
  CHECK(failure == ECANCELED);
  CHECK(std::clock() - start < CLOCKS_PER_SEC / 10);
}

std::string output_of(const std::string& script) {
  CommandOutput command({"sh", "-c", script});
  return read_text(command);
}

}  // namespace

TEST_CASE("offsets count from where a descriptor stood") {
  const Scratch folder;
  const os::Descriptor shared(::open(folder.put("a", "0123456789").c_str(), O_RDONLY));
  ::lseek(shared.get(), 3, SEEK_SET);
  {
    File file("/dev/fd/" + std::to_string(shared.get()));
    Data out(4);
    CHECK(file.size() == 7);
    CHECK(file.read_at(1, out) == 4);
    CHECK(text_of(out) == "4567");
    CHECK(file.read_at(5, out) == 2);
    CHECK(file.read_at(Range::to_end - 1, out) == 0);
    file.skip(2);
    CHECK(file.read(out) == 4);
    CHECK(text_of(out) == "5678");
    CHECK(file.position() == 6);
  }
  CHECK(::lseek(shared.get(), 0, SEEK_CUR) == 9);
}

TEST_CASE("a file is updated in place past 4 GiB, by one updater at a time") {
  const Scratch folder;
  const std::uint64_t far = std::uint64_t{5} << 30;
  File file(folder.put("a", ""), File::Access::update);
  CHECK(file.size() == 0);
  file.lock();
  CHECK(fails_saying("another process", [&] { File(folder / "a", File::Access::update).lock(); }));
  file.write_at(far, bytes_of("end"));
  file.sync();
  CHECK(file.size() == far + 3);
  CHECK(file.modified() > 0);
  File reader(folder / "a");
  reader.skip(far);
  CHECK(read_text(reader) == "end");
  reader.skip(Range::to_end);
  CHECK(read_text(reader).empty());
}

TEST_CASE("a file knows itself by any name") {
  const Scratch folder;
  const File file(folder.put("a", "x"));
  std::filesystem::create_hard_link(folder / "a", folder / "hard");
  std::filesystem::create_symlink("a", folder / "soft");
  CHECK(file.is(folder / "hard"));
  CHECK(file.is(folder / "soft"));
  CHECK(!file.is(folder.put("b", "x")));
  CHECK(!file.is(folder / "missing"));
  CHECK(!File("/dev/null").is("/dev/null"));
}

TEST_CASE("what cannot be read fails at once, with its errno") {
  const Scratch folder;
  CHECK(errno_of([&] { File(folder / "missing").size(); }) == ENOENT);
  CHECK(errno_of([&] { File(folder / ".").size(); }) == EISDIR);
  CHECK(errno_of([] { InputFile(os::Pipe().write_end.get()).size(); }) == EBADF);
  CHECK(holds_in_child([&] {
    ::close(STDIN_FILENO);
    const File other(folder.put("a", "not the input"));
    return errno_of([] { File("-").size(); }) == EBADF;
  }));
}

#ifdef __linux__
TEST_CASE("a file in /proc is read to its true end") {
  InputFile file("/proc/version");
  CHECK(!file.size());
  CHECK(read_text(file).starts_with("Linux"));
}
#endif

TEST_CASE("a pipe gives every byte, whether or not it blocks") {
  const int flags = GENERATE(0, O_NONBLOCK);
  const Data data = test::random_data(3'000'000, 1);
  os::Pipe pipe;
  ::fcntl(pipe.read_end.get(), F_SETFL, flags);
  ::fcntl(pipe.write_end.get(), F_SETFL, flags);
  InputFile input(pipe.read_end.get());
  CHECK(!input.size());
  std::thread writer([&, end = std::move(pipe.write_end)]() mutable {
    std::this_thread::sleep_for(20ms);
    end.write(data, "pipe");
    end.close("pipe");
  });
  const bool same = read_text(input) == text_of(data);
  writer.join();
  CHECK(same);
}

TEST_CASE("a device is read in whole blocks, however little is asked for") {
  File zeros("/dev/zero");
  Data out(700'001, 1);
  for (int round = 0; round < 3; ++round) CHECK(read_fully(zeros, out) == out.size());
  CHECK(length_before_nuls(out) == 0);
}

TEST_CASE("a stalled read sleeps until it is cancelled") {
  SECTION("pipe") {
    const os::Pipe pipe;
    InputFile input(pipe.read_end.get());
    check_sleeps_until_cancelled(input);
  }
  SECTION("command") {
    CommandOutput command({"sh", "-c", GENERATE("exec sleep 60", "exec sleep 60 >&-")});
    check_sleeps_until_cancelled(command);
  }
}

TEST_CASE("a command's output ends only if it succeeds") {
  CHECK(output_of("printf abc") == "abc");
  CHECK(status_of([] { output_of("printf abc; exit 3"); }) == 7);
  CHECK(fails_saying("sh exited with status 3", [] { output_of("exec >&-; sleep 0.1; exit 3"); }));
  CHECK(fails_saying("sh was killed by signal 9", [] { output_of("kill -9 $$"); }));
  CHECK(status_of([] {
          CommandOutput command({"/no/such/command"});
          read_text(command);
        }) == 7);
  CHECK(status_of([] { const CommandOutput command({}); }) == 2);

  CommandOutput failing({"false"});
  for (int round = 0; round < 2; ++round) CHECK(status_of([&] { read_text(failing); }) == 7);
  CommandOutput literal({"printf", "%s", "$HOME; *"});
  CHECK(read_text(literal) == "$HOME; *");
}

TEST_CASE("a command starts clean, whatever this process inherited") {
  CHECK(holds_in_child([] {
    std::signal(SIGCHLD, SIG_IGN);
    return output_of("printf ok") == "ok" && status_of([] { output_of("exit 1"); }) == 7;
  }));
  CHECK(holds_in_child([] {
    sigset_t blocked;
    sigfillset(&blocked);
    ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    return status_of([] { output_of("kill -PIPE $$"); }) == 7;
  }));
  CHECK(holds_in_child([] {
    std::signal(SIGHUP, SIG_IGN);  // as nohup does
    return output_of("kill -HUP $$; printf alive") == "alive";
  }));
  CHECK(holds_in_child([] {
    ::setenv("ARC_PASSPHRASE", "secret", 1);
    ::setenv("ARC_PASSPHRASE_FILE", "path", 1);
    return output_of("printf %s \"$ARC_PASSPHRASE$ARC_PASSPHRASE_FILE\"") == "path";
  }));

  const Scratch folder;
  const std::string before = output_of("ls /dev/fd/");
  const InputFile input("/dev/null");
  const OutputFile output(folder / "out");
  const CommandOutput other({"true"});
  CHECK(output_of("ls /dev/fd/") == before);
}

TEST_CASE("a command is ended when it is dropped or abandoned") {
  Data line(32);
  {
    CommandOutput command({"sh", "-c", "printf $$; exec sleep 60"});
    line.resize(command.read(line));
  }
  CHECK(::kill(std::stoi(std::string(text_of(line))), 0) != 0);

  CommandOutput command({"sleep", "60"});
  abandon_unfinished_work();
  CHECK(fails_saying("signal 15", [&] { read_text(command); }));
}

#if defined(__linux__) && !defined(ARC_POSIX_ONLY)
TEST_CASE("the CPU quota is the tightest of a control group and its ancestors") {
  const Scratch root;
  const auto quota = [&] { return os::processor_quota(root / "").value_or(0); };
  CHECK(quota() == 0);
  CHECK(os::usable_processors() >= 1);

  SECTION("version 2") {
    root.put("proc/self/cgroup", "0::/a/b:c\n");
    root.put("sys/fs/cgroup/a/b:c/cpu.max", "max 100000\n");
    CHECK(quota() == 0);
    root.put("sys/fs/cgroup/a/b:c/cpu.max", "800000 100000\n");
    CHECK(quota() == 8);
    root.put("sys/fs/cgroup/a/cpu.max", "250000 100000\n");
    CHECK(quota() == 3);
    root.put("sys/fs/cgroup/cpu.max", "1000 100000\n");
    CHECK(quota() == 1);
  }
  SECTION("version 1, in a container that sees its own group at the top") {
    root.put("proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/docker/1\n0::/\n");
    root.put("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
    root.put("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "50000\n");
    root.put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    root.put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK(quota() == 0);
    root.put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    CHECK(quota() == 4);
  }
}
#endif
