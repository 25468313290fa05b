"""arc fill on directories, kept files and standard output."""

import os
import re
import signal
import time
import zlib
from pathlib import Path

import pytest
from conftest import ARC, KIB, MIB, TIMEOUT, arc, need, run, sh, started, wait_until
from scratch_disks import (
    NOBODY,
    fill,
    fill_words,
    free_space,
    memory_disk,
    mount,
    needs_linux_calls,
    new_disk,
    privileged,
    snapshot,
    status_after_answer,
    topics,
)


@pytest.fixture
def disk():
    with memory_disk(16) as point:
        yield point


@pytest.fixture
def roomy_ext4():
    """It has so many inodes that reusing them takes a while."""
    with new_disk("ext4", 64, "-N", "32000", "-b", "1024") as point:
        (point / "file").write_text("the user's")
        yield point


def assert_random(data):
    sectors = {data[at : at + 512] for at in range(0, len(data), 512)}
    assert len(sectors) == -(-len(data) // 512)
    assert len(zlib.compress(data[:MIB], 1)) > len(data[:MIB])


def scratch_folders(folder):
    return list(folder.glob(".arc-fill-*"))


def stop_when(process, condition):
    """Leaves the process stopped at a moment when the condition holds."""

    def caught():
        process.send_signal(signal.SIGCONT)
        time.sleep(0.015)
        process.send_signal(signal.SIGSTOP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        return condition()

    wait_until(caught)


def holds_named_files(folder):
    return any(folder.glob(".arc-fill-*/*/*"))


def test_standard_output_gets_the_size_asked_for_and_never_the_same_bytes():
    outputs = [arc("fill", "-", "--size", 3 * MIB + 5, "--threads", n).out for n in (1, 3)]
    assert [len(output) for output in outputs] == [3 * MIB + 5] * 2
    assert_random(outputs[0][: 3 * MIB] + outputs[1])


def test_an_endless_stream_ends_with_its_reader_or_its_disk(disk):
    assert sh("arc fill - | head -c 100000 | wc -c").says("wrote").text.strip() == "100000"
    with open(disk / "out", "wb") as file:
        arc("fill", "-", stdout=file)
        assert free_space(disk) == 0
        arc("fill", "-", "--size", "1M", stdout=file, status=1).says("No space left")


def test_progress_shows_both_rates_the_total_and_the_time_left():
    with started(ARC, "fill", "-", "--size", "1G", "--progress") as process:
        process.stdout.read(MIB)
        time.sleep(1.1)
        process.stdout.read(4 * MIB)
        line = process.stderr.readline().decode()
    assert re.search(r"filling .+ of 1.0 GiB, [\d:]+ left, .+/s \(average .+/s\)", line)


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("disk/missing", "--keep"),
        ("disk/file", "not a directory or a device"),
        ("disk/file --force", "not a directory or a device"),
        ("disk/file --keep", "--force to append"),
        ("disk/fifo --keep --force", "not a directory, a file or a block device"),
        ("disk --keep", "--keep does not apply"),
        ("disk/new --keep --directories", "--directories does not apply"),
        ("disk --size 0", "--size"),
        ("disk --passes 0", "--passes"),
        ("- --size 1 --verify", "--verify does not apply"),
        ("- --size 1 --reserve 1M", "--reserve does not apply"),
        ("- --size 1 --passes 2", "--passes does not apply"),
    ],
)
def test_wrong_usage_changes_nothing(disk, words, phrase):
    (disk / "file").write_text("kept")
    os.mkfifo(disk / "fifo")
    assert arc("fill", *words.split(), status=2).says(phrase).out == b""
    assert sorted(os.listdir(disk)) == ["fifo", "file"] and (disk / "file").read_text() == "kept"


def test_a_directory_is_filled_and_left_as_it_was(disk):
    (disk / "file").write_text("kept")
    before, free = snapshot(disk), free_space(disk)
    report = fill(disk, "--json", "--quick", "--verify", "--passes", 2).json
    assert report["bytes_written"] == report["bytes_verified"] == 2 * free
    assert (report["kind"], report["passes"], report["unreached"]) == ("directory", 2, 0)
    assert report["bytes_per_second"] > 0 and report["error"] is None
    assert (snapshot(disk), free_space(disk)) == (before, free)
    fill(disk).says("wrote", "/s", "free space not reached: 0 B")
    assert fill(disk, "--quiet").err == ""


@needs_linux_calls
@pytest.mark.parametrize("words", [(), ("--size", 21 * MIB + 1), ("--reserve", 16 * MIB)])
def test_files_written_side_by_side_keep_to_the_limits(words):
    with memory_disk(64) as point:
        report = fill(point, "--json", "--verify", "--threads", 3, *words).json
        assert free_space(point) == 64 * MIB
    expected = {(): 64 * MIB, ("--size",): 21 * MIB + 1, ("--reserve",): 47 * MIB}[words[:1]]
    assert report["bytes_written"] == report["bytes_verified"] == expected


@pytest.mark.parametrize("size", [1, 4097, 5 * MIB + 1])
def test_the_size_is_never_exceeded(disk, size):
    free = free_space(disk)
    report = fill(disk, "--json", "--size", size, "--verify").json
    assert report["bytes_written"] == report["bytes_verified"] == size
    assert "size" in topics(report) and 0 <= free - size - report["unreached"] < 64 * KIB


@needs_linux_calls
def test_the_size_also_bounds_the_extra_steps(roomy_ext4):
    size = fill(roomy_ext4, "--json", "--quick").json["bytes_written"] + 100 * KIB
    report = fill(roomy_ext4, "--json", "--size", size).json
    assert report["bytes_written"] == size and "size" in topics(report)


@pytest.mark.parametrize(("kind", "size"), [("ext4", 64), ("xfs", 320), ("btrfs", 320)])
@needs_linux_calls
def test_the_reserve_stays_free_throughout(kind, size):
    with new_disk(kind, size) as disk:
        least = free_space(disk)
        reserve = least // 2
        words = fill_words(disk, "--reserve", reserve, *(["--quick"] if kind == "xfs" else []))
        with started(*words) as process:
            while process.poll() is None:
                status = os.statvfs(disk)
                least = min(least, status.f_bavail * status.f_frsize)
                time.sleep(0.001)
            assert process.returncode == 0
        assert reserve <= least < reserve * 1.9
        fill(disk, "--reserve", "1G", status=1).says("nothing to fill", "smaller --reserve")


def test_being_unable_to_write_is_an_error(disk):
    (disk / "theirs").mkdir(mode=0o755)
    fill(disk / "theirs", before=NOBODY, status=1).says("Permission denied")
    fill(disk / "theirs/new", "--keep", before=NOBODY, status=1).says("Permission denied")
    fill(disk / "full", "--keep")
    assert fill(disk, "--json", status=1).says("No space left").json["error"]["code"] == 1
    fill(disk / "more", "--keep", status=1).says("No space left")
    assert not (disk / "more").exists()
    run("mount", "-o", "remount,ro", disk)
    fill(disk, status=1).says("Read-only")


def test_a_kept_file_takes_all_the_space_and_can_be_appended_to(disk):
    file = disk / "kept"
    fill(file, "--keep", "--size", 5001).says("kept", "--size stopped")
    start = file.read_bytes()
    report = fill(file, "--keep", "--force", "--passes", 2, "--verify", "--json").json
    assert len(start) == 5001 and file.read_bytes().startswith(start)
    assert report["files"] == [str(file)] and report["bytes_written"] == 2 * (16 * MIB - 5001)
    assert free_space(disk) == 0
    assert_random(file.read_bytes())


def test_limits_on_file_size_and_descriptors_do_not_stop_a_fill(disk):
    limits = ("prlimit", f"--fsize={256 * KIB}", "--nofile=16")
    report = fill(disk, "--json", "--quick", "--verify", before=limits).json
    assert report["bytes_written"] == report["bytes_verified"] == 16 * MIB
    assert os.listdir(disk) == [] and free_space(disk) == 16 * MIB

    (disk / "kept.2").touch()
    report = fill(disk / "kept", "--keep", "--json", "--verify", before=limits).json
    assert report["bytes_written"] == report["bytes_verified"] == 16 * MIB
    assert report["files"][:3] == [f"{disk}/kept", f"{disk}/kept.1", f"{disk}/kept.3"]
    assert sorted(os.listdir(disk)) == sorted(["kept.2", *(Path(f).name for f in report["files"])])
    assert all(os.path.getsize(name) for name in report["files"])
    assert_random(b"".join(Path(name).read_bytes() for name in report["files"]))


def test_the_page_cache_is_left_to_others():
    need("fincore")
    with new_disk("ext4", 256) as disk:
        cached = []
        with started(*fill_words(disk / "kept", "--keep", "--verify")) as process:
            while not cached or process.poll() is None:
                cached += run("fincore", "-nbo", "RES", disk / "kept", status=None).text.split()
            assert process.wait() == 0
        assert max(map(int, cached)) <= 48 * MIB


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@needs_linux_calls
def test_a_signal_while_writing_gives_the_space_back(disk, number):
    before = snapshot(disk)
    # With this limit most of the files are held without a descriptor.
    limits = ("prlimit", f"--fsize={256 * KIB}", "--nofile=16")
    with started(*limits, *fill_words(disk, "--passes", 1000)) as process:
        stop_when(process, lambda: free_space(disk) < 4 * MIB)
        process.send_signal(number)
        process.send_signal(signal.SIGCONT)
        assert process.wait(TIMEOUT) == -number
    assert (snapshot(disk), free_space(disk)) == (before, 16 * MIB)


def test_ctrl_c_removes_the_named_files(roomy_ext4):
    before = snapshot(roomy_ext4)[roomy_ext4]
    with started(*fill_words(roomy_ext4)) as process:
        stop_when(process, lambda: holds_named_files(roomy_ext4))
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGCONT)
        assert process.wait(TIMEOUT) == -signal.SIGINT
    contents, _, modified, _ = snapshot(roomy_ext4)[roomy_ext4]
    assert (contents, modified) == (before[0], before[2])


def test_the_next_run_removes_a_dead_runs_files_but_not_a_live_ones(roomy_ext4):
    with started(*fill_words(roomy_ext4)) as process:
        stop_when(process, lambda: holds_named_files(roomy_ext4))
        (scratch,) = scratch_folders(roomy_ext4)
        alive = sorted(scratch.rglob("*"))
        fill(roomy_ext4, "--size", 1)
        assert sorted(scratch.rglob("*")) == alive
    fill(roomy_ext4, "--size", 1)
    assert sorted(os.listdir(roomy_ext4)) == ["file", "lost+found"]


def test_the_next_run_removes_nothing_else(roomy_ext4):
    disk = roomy_ext4
    with started(*fill_words(disk)) as process:
        stop_when(process, lambda: len(list(disk.glob(".arc-fill-*/*/*"))) > 10)
    (scratch,) = scratch_folders(disk)
    for folder in ("moved", "linked", "mounted", "lookalike"):
        (disk / folder).mkdir()
    lookalike = scratch.name[:-1] + ("0" if scratch.name[-1] != "0" else "1")
    sh(f"cp -a {scratch} {disk}/moved; cp -a {scratch} {disk}/lookalike/{lookalike}")
    (disk / "linked" / scratch.name).symlink_to(disk / "moved" / scratch.name)
    with memory_disk(1, disk / "mounted" / scratch.name) as other:
        entry = next(scratch.glob("*/*"))
        (other / entry.parent.name).mkdir()
        (other / entry.parent.name / entry.name).touch()
        before = sorted(disk.rglob("*"))
        for folder in ("linked", "mounted", "lookalike"):
            fill(disk / folder, "--size", 1)
        assert sorted(disk.rglob("*")) == before

    entry.unlink()
    entry.write_text("now the user's")
    (scratch / "notes").touch()
    fill(disk, "--size", 1).says("warning", scratch.name)
    assert set(scratch.rglob("*")) == {entry.parent, entry, scratch / "notes"}


def test_the_next_run_removes_what_a_killed_one_left_in_other_directories(roomy_ext4):
    busy, work = roomy_ext4 / "a/busy", roomy_ext4 / "work"
    busy.mkdir(parents=True)
    work.mkdir()
    sh(f"cd {busy}; touch .0000abcdefg; seq -f %0200g 1000 | xargs touch; rm 0*")
    with started(*fill_words(work)) as process:
        stop_when(process, lambda: len(os.listdir(busy)) > 10)
    fill(work, "--size", 1)
    assert (os.listdir(busy), os.listdir(work)) == ([".0000abcdefg"], [])


@needs_linux_calls
def test_directories_stay_within_the_mount_and_with_their_owner(roomy_ext4):
    disk = roomy_ext4
    for name in ("mine", "theirs"):
        (disk / name).mkdir()
        (disk / name).chmod(0o777)
    os.chown(disk / "mine", 65534, 65534)
    theirs = (disk / "theirs").stat()
    report = fill(disk / "mine", "--directories", "--size", 1, "--json", before=NOBODY).json
    assert "directories" in topics(report)
    assert (disk / "theirs").stat().st_ctime_ns == theirs.st_ctime_ns

    with mount("mount", "--bind", disk / "mine", point=disk / "view") as view:
        fill(view, "--directories", "--size", 1)
    assert (disk / "theirs").stat().st_ctime_ns == theirs.st_ctime_ns

    with memory_disk(1, "outside") as outside, memory_disk(1, disk / "inner") as inner:
        (disk / "link").symlink_to(outside)
        changed = [path.stat().st_ctime_ns for path in (outside, inner)]
        report = fill(disk / "mine", "--directories", "--size", 1, "--json").json
        assert [path.stat().st_ctime_ns for path in (outside, inner)] == changed
    assert "directories" not in topics(report)
    assert (disk / "theirs").stat().st_ctime_ns != theirs.st_ctime_ns


def test_only_quick_leaves_the_directories_alone(roomy_ext4):
    other = roomy_ext4 / "other"
    other.mkdir()
    for words, is_visited in (
        ((), True),
        (("--quick",), False),
        (("--quick", "--directories"), True),
    ):
        before = other.stat().st_ctime_ns
        report = fill(roomy_ext4, "--size", 1, "--json", *words).json
        assert (other.stat().st_ctime_ns != before) == is_visited
        assert ("directories" not in topics(report)) == is_visited


def test_nothing_is_put_in_a_directory_that_would_never_let_it_go(roomy_ext4):
    logs = roomy_ext4 / "logs"
    logs.mkdir()
    privileged("append-only directories", "chattr", "+a", logs)
    assert "directories" in topics(fill(roomy_ext4, "--size", 1, "--json").json)
    assert os.listdir(logs) == []


def in_new_root(disk, *words):
    """A command line that runs arc with `disk` as /. All else that it can see is read-only."""
    assert os.path.ismount(disk)
    privileged("a mount namespace", "unshare", "--mount", "true")
    script = """
        for path in /usr /bin /lib /lib64 /etc /proc "$1"; do
          [ -e "$path" ] || continue
          mkdir -p "$0$path"; mount --bind -o ro "$path" "$0$path"
        done
        # Clang's OpenMP runtime does not start without /dev/shm.
        mkdir -p "$0/dev/shm" "$0/mnt"; touch "$0/dev/tty"; mount --bind /dev/tty "$0/dev/tty"
        mkdir -p "$0/other"; mount -t tmpfs -o size=1m x "$0/other"
        shift; exec chroot "$0" "$@"
    """
    inside = (ARC, "fill", "--size", "64K", *words)
    return ["unshare", "--mount", "sh", "-ec", script, str(disk), os.path.dirname(ARC), *inside]


def test_the_root_filesystem_needs_confirmation(disk):
    for words in (["/mnt"], ["/"], ["/mnt/file", "--keep"]):
        run(*in_new_root(disk, *words), status=2).says("root filesystem", "--force")
    assert os.listdir(disk / "mnt") == []
    run(*in_new_root(disk, "/mnt", "--force")).says("wrote 64.0 KiB")
    run(*in_new_root(disk, "/other")).says("wrote 64.0 KiB")
    for answer, status in (("", 2), ("no", 2), ("yes", 0)):
        assert status_after_answer(in_new_root(disk, "/mnt"), "Type yes", answer) == status


@needs_linux_calls
def test_a_subvolume_of_the_root_filesystem_needs_confirmation_too():
    with new_disk("btrfs", 128) as disk:
        run("btrfs", "subvolume", "create", disk / "home")
        run(*in_new_root(disk, "/home"), status=2).says("root filesystem")
