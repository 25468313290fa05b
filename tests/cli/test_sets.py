"""A split set is replaced only by a whole one, and by one writer at a time."""

import contextlib
import os
import shutil
import signal
from pathlib import Path

import pytest
from conftest import (
    ARC,
    MIB,
    TIMEOUT,
    arc,
    files_here,
    need,
    random_bytes,
    run,
    sh,
    started,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("key")

SPLIT = ("encrypt", "--split", "--chunk-size", "1M", "--threads", "1", "-o", "set/a")


@pytest.fixture(autouse=True)
def folder(empty_folder):
    os.mkdir("set")


def stored():
    return {path.name: path.read_bytes() for path in sorted(Path("set").iterdir())}


def chunk_names(count):
    return [f"a.{chunk:06}" for chunk in range(count)]


@contextlib.contextmanager
def stalled_writer(contents, awaited, *options):
    """An arc that has been given `contents`, has stored the file `awaited`, and waits for more."""
    with started(ARC, *SPLIT, *options) as process:
        process.stdin.write(contents)
        process.stdin.flush()
        wait_until(Path("set", awaited).exists)
        yield process


@pytest.mark.parametrize("old_is_split", [True, False])
def test_a_failed_replacement_keeps_the_old_archive_and_can_be_resumed(data, old_is_split):
    arc(*(SPLIT if old_is_split else ("encrypt", "-o", "set/a")), stdin=b"old" * MIB)
    old = stored()
    producer = ("--from-command", "--", "sh", "-c", "cat data; test -e mended")
    arc(*SPLIT, "--force", "-q", *producer, status=7).says(
        "left as it was", "a-arc-new", "--resume"
    )
    assert old.items() < stored().items()
    assert arc("decrypt", "set/a").out == b"old" * MIB

    kept = stored()["a-arc-new.000000"]
    Path("mended").touch()
    arc(*SPLIT, "--resume", *producer)
    assert list(stored()) == chunk_names(3)
    assert stored()["a.000000"] == kept
    assert arc("decrypt", "set/a").out == data


def test_the_old_set_is_read_while_the_new_one_is_written_and_after_kill_9(data):
    arc(*SPLIT, stdin=b"old" * MIB)
    with stalled_writer(data, "a-arc-new.000001", "--force"):
        assert sh("cat set/a.* | arc decrypt").out == b"old" * MIB
    assert arc("decrypt", "set/a").out == b"old" * MIB
    arc(*SPLIT, "--force", stdin=b"newest")
    assert list(stored()) == chunk_names(1)
    assert arc("decrypt", "set/a").out == b"newest"


@pytest.mark.parametrize("calls", ["rename renameat renameat2", "unlink unlinkat"])
@pytest.mark.parametrize(("old_chunks", "new_chunks"), [(4, 2), (2, 3), (None, 2)])
def test_a_swap_that_is_killed_at_any_step_leaves_a_whole_archive(old_chunks, new_chunks, calls):
    need("strace")
    if run("strace", "-o", os.devnull, "true", status=None).status != 0:
        pytest.skip("needs the right to trace a process")
    old, new = b"o" * ((old_chunks or 1) * MIB), b"n" * (new_chunks * MIB)
    Path("new").write_bytes(new)
    small = ("--compress", "lz4")
    arc(*(SPLIT if old_chunks else ("encrypt", "-o", "set/a")), *small, stdin=old)
    shutil.copytree("set", "before")
    killed_in_swap = 0
    writer = (ARC, *SPLIT, *small, "new", "--force")
    no_leak_check = {"LSAN_OPTIONS": "detect_leaks=0"}  # which cannot run under a tracer
    # strace counts each call apart, so together one would hide the other's steps.
    for call in calls.split():
        for step in range(1, 50):
            sh("rm -r set; cp -r before set")
            killer = ("strace", "-fo", os.devnull, f"--inject=?{call}:signal=KILL:when={step}")
            ended = run(*killer, *writer, env=no_leak_check, status=None)
            assert ended.status in (0, -signal.SIGKILL)
            found = arc("decrypt", "set/a").out
            assert found in (old, new)
            if "a-arc-swap" in stored():
                killed_in_swap += 1
                arc("verify", "set/a")
                arc(*SPLIT, "new", "--resume")
                assert list(stored()) == chunk_names(new_chunks)
                assert sh("cat set/a.* | arc decrypt").out == new
            if ended.status == 0:
                break
        assert found == new
    assert killed_in_swap > 0


def test_a_failure_after_an_interrupted_swap_does_not_cost_the_archive_that_won(data):
    arc(*SPLIT, "data")
    sh("mv set/a.000002 set/a-arc-new.000002; touch set/a-arc-swap")
    arc(*SPLIT, "data", status=2).says("--force")
    arc("encrypt", "data", "--plan", "header")
    planned = ("--header", "header", "--chunk", 0, "--split", "-fo", "set/a")
    arc("encrypt", "data", *planned, status=2).says("being replaced")
    arc(*SPLIT, "--force", "--from-command", "--", "false", status=7)
    assert list(stored()) == chunk_names(3)
    assert arc("decrypt", "set/a").out == data


@pytest.mark.parametrize("option", ["--force", "--resume"])
def test_a_second_writer_is_refused_and_the_first_goes_on(data, option):
    with stalled_writer(data, "a.000001") as first:
        arc(*SPLIT, option, "data", status=1).says("another process is writing set/a")
        arc(*SPLIT[:-1], "set/b", stdin=b"another name")
        first.communicate(b"the end", timeout=TIMEOUT)
    assert first.returncode == 0
    assert list(stored()) == [*chunk_names(3), "b.000000"]
    assert arc("decrypt", "set/a").out == data + b"the end"


def test_a_writer_that_is_stopped_takes_its_lock_away(data):
    with stalled_writer(data, "a.000001") as writer:
        writer.terminate()
        writer.wait(TIMEOUT)
    assert list(stored()) == chunk_names(2)


def test_the_longest_name_can_be_replaced(data):
    words = (*SPLIT[:-1], "set/" + "é" * 124)
    arc(*words, stdin=b"old")
    arc(*words, "--force", "data")
    assert len(stored()) == 3
    assert arc("decrypt", words[-1]).out == data


@pytest.mark.parametrize("name", ["a.000001", "a-arc-new.000001"])
def test_an_input_among_the_files_to_be_replaced_is_refused(name):
    arc(*SPLIT, stdin=b"old")
    Path("set", name).write_bytes(b"precious")
    before = stored()
    arc(*SPLIT, "--force", f"set/{name}", status=2).says("input")
    assert stored() == before


@pytest.mark.parametrize(
    "output", [("-fo", "a"), ("--split", "-fo", "a"), ("--from-command", "--", "true"), ()]
)
def test_empty_input_is_a_warning_even_when_quiet(output):
    arc("encrypt", "--quiet", *output).says("warning", "empty")
    if "--" not in output:
        assert arc("encrypt", "--quiet", *output, stdin=b"x").err == ""


@pytest.mark.parametrize(
    "command", ["encrypt -o", "encrypt --split -o", "decrypt", "verify", "info", "repair"]
)
def test_a_url_or_a_bare_remote_points_to_rclone(command):
    result = arc(*command.split(), "s3://user:secret@bucket/a", status=1)
    assert "secret" not in result.says("rclone:REMOTE:PATH").err
    arc(*command.split(), "store:bucket/a", status=1).says("write rclone:store:bucket/a")
    assert files_here() == ["key", "set"]


def test_a_folder_with_a_colon_in_its_name_is_just_a_folder():
    sh("mkdir 03:00; echo data | arc encrypt --split -o 03:00/a")
    assert arc("decrypt", "03:00/a").text == "data\n"


@pytest.mark.parametrize("given", [3 * MIB // 2, 2 * MIB], ids=["in a chunk", "between chunks"])
def test_a_resume_sleeps_while_it_waits_for_its_input(given):
    if not Path("/proc/self/task").is_dir():
        pytest.skip("needs Linux's /proc")
    contents = random_bytes(3 * MIB)
    arc(*SPLIT, stdin=contents)
    os.remove("set/a.000002")
    resume = ("encrypt", "--split", "--resume", "--threads", "2", "-o", "set/a")
    # OpenMP's idle threads spin for a moment as a rule, and with this for good.
    with started(ARC, *resume, env={**os.environ, "OMP_WAIT_POLICY": "active"}) as process:
        process.stdin.write(contents[:given])
        process.stdin.flush()

        def threads():
            tasks = sorted(Path(f"/proc/{process.pid}/task").glob("*/status"))
            lines = [line for task in tasks for line in task.read_text().splitlines()]
            return [line for line in lines if line.startswith("State") or "ctxt_switches" in line]

        seen = []

        def nothing_has_run_for_a_while():
            seen.append(threads())
            asleep = not any("running" in line for line in seen[-1])
            return asleep and seen[-20:] == [seen[-1]] * 20

        wait_until(nothing_has_run_for_a_while)
        process.communicate(contents[given:], timeout=TIMEOUT)
    assert process.returncode == 0
    assert arc("decrypt", "set/a").out == contents
