#include "storage/storage.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "os/posix/descriptor.hpp"
#include "scratch.hpp"
#include "storage/names.hpp"

using namespace arc;
using namespace arc::detail;
using namespace arc::test;

namespace {

constexpr OutputOptions replacing{.overwrite = true};

unsigned mode_of(const std::string& path) {
  return static_cast<unsigned>(std::filesystem::status(path).permissions());
}

/// Puts a shell script first on PATH as rclone, for failures that the real one seldom shows.
class ScriptedRclone {
 public:
  explicit ScriptedRclone(const std::string& script) {
    ::chmod(folder_.put("rclone", "#!/bin/sh\n" + script + "\n").c_str(), 0700);
    ::setenv("PATH", (folder_ / ":" + path_).c_str(), 1);
  }
  ScriptedRclone(const ScriptedRclone&) = delete;
  ScriptedRclone& operator=(const ScriptedRclone&) = delete;
  ~ScriptedRclone() { ::setenv("PATH", path_.c_str(), 1); }

 private:
  Scratch folder_;
  std::string path_ = std::getenv("PATH");
};

}  // namespace

TEST_CASE("an output appears at commit and not before") {
  const Scratch folder;
  const std::string name = GENERATE(std::string("out"), std::string(255, 'n'));
  {
    OutputFile dropped(folder / name);
    dropped.write(bytes_of("half"));
    for (const std::string& visible : folder.names()) CHECK(visible.starts_with(".arc-partial-"));
  }
  CHECK(folder.names().empty());

  write_text(folder / name, "old");
  CHECK(status_of([&] { const OutputFile refused(folder / name); }) == 2);
  OutputFile output(folder / name, replacing);
  output.write(bytes_of("new"));
  CHECK(folder.get(name) == "old");
  output.commit();
  CHECK(folder.get(name) == "new");
  CHECK(folder.names() == Names{name});
  CHECK(status_of([&] { output.write(bytes_of("more")); }) == 1);
}

TEST_CASE("a file that appears meanwhile is not replaced") {
  const Scratch folder;
  OutputFile output(folder / "out");
  folder.put("out", "theirs");
  CHECK(fails_saying("already exists", [&] { output.commit(); }));
  CHECK(folder.get("out") == "theirs");
  CHECK(folder.names() == Names{"out"});
}

TEST_CASE("an output that cannot be made fails before any work") {
  const Scratch folder;
  const auto failure = [](const std::string& name) {
    return errno_of([&] { const OutputFile output(name, replacing); });
  };
  std::filesystem::create_symlink("loop", folder / "loop");
  const os::Pipe own;
  CHECK(failure("") == ENOENT);
  CHECK(failure(folder / "missing/out") == ENOENT);
  CHECK(failure(folder / "missing/") == ENOENT);
  CHECK(failure(folder / ".") == EISDIR);
  CHECK(failure(folder / "loop") == ELOOP);
  CHECK(failure(folder / std::string(256, 'n')) == ENAMETOOLONG);
  CHECK(failure("/dev/fd/" + std::to_string(own.write_end.get())) == EBADF);
}

TEST_CASE("a link is kept and its target written") {
  const Scratch folder;
  std::filesystem::create_directory(folder / "sub");
  std::filesystem::create_symlink("sub/second", folder / "first");
  std::filesystem::create_symlink("target", folder / "sub/second");
  write_text(folder / "first", "one");
  CHECK(status_of([&] { write_text(folder / "first", "refused"); }) == 2);
  write_text(folder / "first", "two", replacing);
  CHECK(folder.get("sub/target") == "two");
  CHECK(std::filesystem::is_symlink(folder / "first"));
}

TEST_CASE("permissions are never widened") {
  const Scratch folder;
  const mode_t mask = ::umask(022);
  write_text(folder / "public", "x");
  CHECK(mode_of(folder / "public") == 0644);
  write_text(folder / "private", "x", {.owner_only = true});
  CHECK(mode_of(folder / "private") == 0600);
  write_text(folder / "public", "x", {.overwrite = true, .owner_only = true});
  CHECK(mode_of(folder / "public") == 0600);
  ::chmod((folder / "public").c_str(), 04750);
  write_text(folder / "public", "x", replacing);
  CHECK(mode_of(folder / "public") == 0640);
  ::umask(mask);
}

TEST_CASE("devices, FIFOs and inherited descriptors are written directly") {
  const Scratch folder;
  write_text("/dev/null", "x");
  CHECK(std::filesystem::is_character_file("/dev/null"));

  REQUIRE(::mkfifo((folder / "fifo").c_str(), 0600) == 0);
  CommandOutput reader({"cat", folder / "fifo"});
  write_text(folder / "fifo", "through");
  CHECK(read_text(reader) == "through");

  folder.put("log", "0");
  CHECK(holds_in_child([&] {
    ::dup2(::open((folder / "log").c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    write_text("-", "1");
    write_text("/dev/stdout", "2");
    write_text("/dev/fd/1", "3");
    ::close(STDOUT_FILENO);
    const OutputFile other(folder / "other");
    return errno_of([] { write_text("-", "4"); }) == EBADF;
  }));
  CHECK(folder.get("log") == "0123");
}

TEST_CASE("a pipe with no reader is an error, not a signal") {
  CHECK(holds_in_child([] {
    std::signal(SIGPIPE, SIG_DFL);
    ::dup2(os::Pipe().write_end.get(), STDOUT_FILENO);
    return errno_of([] { write_text("-", "x"); }) == EPIPE;
  }));
}

TEST_CASE("an output that is one byte short cannot be committed") {
  const Scratch folder;
  folder.put("out", "old");
  CHECK(holds_in_child([&] {
    const rlimit limit{4, 4};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &limit);
    OutputFile output(folder / "out", replacing);
    return errno_of([&] { output.write(bytes_of("12345")); }) == EFBIG &&
           status_of([&] { output.commit(); }) == 1;
  }));
  CHECK(folder.get("out") == "old");
  CHECK(folder.names() == Names{"out"});
}

TEST_CASE("abandoned work leaves nothing behind") {
  const Scratch folder;
  const OutputFile first(folder / "first");
  const OutputFile second(folder / "second");
  abandon_unfinished_work();
  CHECK(folder.names().empty());
}

TEST_CASE("an archive's chunk files are told from their neighbours") {
  const Scratch folder;
  for (const char* name : {"a.000000", "a.000012", "a.00001", "a.0000001", "a.-00001", "a.00000x",
                           "ab000001", "b.000001", "a.000003/inside", "a/inside"}) {
    folder.put(name, "123");
  }
  const Listing listing = list_archive(folder / "a");
  CHECK(!listing.whole);
  REQUIRE(listing.chunks.size() == 2);
  CHECK(listing.chunks.at(12).name == chunk_file_name(folder / "a", 12));
  CHECK(open_object(listing.chunks.at(0))->size() == 3);
  CHECK(list_archive(folder / "b.000001").whole.value_or(Object{}).size == 3);
  CHECK(list_archive(folder / "missing/a").chunks.empty());
  CHECK(status_of([] { chunk_file_name("a", max_chunk_files); }) == 6);

  remove_object(folder / "a.000012");
  CHECK(list_archive(folder / "a").chunks.size() == 1);
}

TEST_CASE("only an archive's own abandoned uploads are removed") {
  const Scratch folder;
  const std::string others = temporary_leaf("b.000001");
  for (const std::string& name : {temporary_leaf("a"), temporary_leaf("a.000001"), others}) {
    folder.put(name, "x");
  }
  remove_abandoned_uploads(folder / "a");
  CHECK(folder.names() == Names{others});
}

TEST_CASE("a remote name is cut after its remote, whatever that holds") {
  const ScriptedRclone rclone(R"(for last; do :; done; echo "$last" >&2; exit 1)");
  CHECK(fails_saying("1: -r:\n", [] { list_archive("rclone:-r:a"); }));
  CHECK(fails_saying("1: r:b/c:d/\n", [] { list_archive("rclone:r:b/c:d/a"); }));
  CHECK(fails_saying("1: :x,y='h://z':\n", [] { list_archive("rclone::x,y='h://z':a"); }));
  for (const char* name : {"rclone:", "rclone:r", "rclone:r:", "rclone:r:b/", "rclone:/a:b",
                           "rclone:r,y=':a", "rclone:r:a\nb"}) {
    CHECK(status_of([&] { list_archive(name); }) == 2);
  }
}

TEST_CASE("a download is exactly its range, or an error") {
  const auto download = [](const std::string& script) {
    const ScriptedRclone rclone(script);
    return read_text(*open_object({"rclone:r:a", 10})->stream({7}));
  };
  CHECK(download("printf abc") == "abc");
  CHECK(fails_saying("download rclone:r:a", [&] { download("printf ab"); }));
  CHECK(fails_saying("more than", [&] { download("printf abcd"); }));
  CHECK(fails_saying("status 5: Failed to cat: why\n", [&] {
    download("printf abc; yes | head -n 200000 >&2; printf 'T Failed to cat: why\\nz' >&2; exit 5");
  }));
}

TEST_CASE("an upload fails unless rclone stored it and gave it its name") {
  const auto upload = [](const std::string& script) {
    const ScriptedRclone rclone(script);
    write_text("rclone:r:a", std::string(3'000'000, 'x'), replacing);
  };
  CHECK(fails_saying("upload rclone:r:a: rclone exited with status 1: no room",
                     [&] { upload("echo no room >&2; exit 1"); }));
  CHECK(errno_of([&] { upload("exit 1"); }) == 0);  // EPIPE would pass for a closed `| head`
  CHECK(fails_saying("stopped reading", [&] { upload("exit 0"); }));
  const std::string moves_nothing = "cat >/dev/null; [ $1 = moveto ] && exit 9; ";
  CHECK(fails_saying("did not move", [&] { upload(moves_nothing + "exit 0"); }));
  CHECK(fails_saying("did not move", [&] { upload(moves_nothing + "echo '5;a'"); }));
  CHECK(status_of([&] { upload(moves_nothing + "echo '3000000;a'"); }) == 0);
}
