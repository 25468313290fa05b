"""An archive is replaced only by a run that exits with 0, whether each is a file or a set."""

import itertools
import os
import signal
import tarfile
from pathlib import Path

import pytest
from conftest import ARC, MIB, TIMEOUT, arc, files_here, need, random_bytes, run, sh, started
from scratch_disks import needs_linux_calls
from tars import member, need_built, tar_of

pytestmark = pytest.mark.usefixtures("key")

OLD = b"old" * MIB
FILE = ("encrypt", "--compress", "lz4", "--chunk-size", "1M", "-o", "a")
SET = (*FILE, "--split")
either_form = pytest.mark.parametrize("write", [FILE, SET], ids=["file", "set"])


@pytest.fixture(params=itertools.product([FILE, SET], repeat=2), ids=["ff", "fs", "sf", "ss"])
def replace(request, key):
    """Stores OLD as a file or a set, and gives the words that replace it with either."""
    first, second = request.param
    arc(*first, stdin=OLD)
    return (*second, "--force")


def stored():
    return {path.name: path.read_bytes() for path in Path().glob("a*")}


def held():
    return arc("decrypt", "a").out


def traced(injection, *words):
    need("strace")
    if run("strace", "-o", os.devnull, "true", status=None).status != 0:
        pytest.skip("needs the right to trace a process")
    tracer = ("strace", "-fo", os.devnull, f"--inject=?{injection}")
    return run(*tracer, ARC, *words, env={"LSAN_OPTIONS": "detect_leaks=0"}, status=None)


def test_nothing_of_the_old_archive_is_left_and_it_needs_force(replace):
    before = stored()
    arc(*replace[:-1], stdin=b"new", status=2).says("exists", "--force")
    assert stored() == before
    arc(*replace, stdin=b"new")
    assert files_here() == ["a.000000" if "--split" in replace else "a", "key"]
    assert held() == b"new"


@pytest.mark.parametrize("fault", ["signal=KILL", "error=EIO"])
def test_the_status_tells_which_archive_is_there_whatever_step_fails(replace, fault):
    Path("new").write_bytes(b"n" * (MIB + 1))
    before, struck = stored(), 0
    for call in ("rename", "renameat", "renameat2", "linkat", "unlink", "unlinkat"):
        for step in range(1, 9):
            for name in stored():
                os.remove(name)
            for name, contents in before.items():
                Path(name).write_bytes(contents)
            ended = traced(f"{call}:{fault}:when={step}", *replace, "new", "--threads", 1, "-q")
            found = held()
            assert found in (OLD, Path("new").read_bytes())
            if ended.status != -signal.SIGKILL:
                assert (ended.status == 0) == (found != OLD), ended.err
            if ended.status == 0 and not ended.err:
                break
            struck += 1
            arc(*replace, "--from-command", "--", "false", status=7)
            assert held() == found
            arc(*replace, stdin=b"next")
            assert len(stored()) == 1
    assert struck > 0


def test_a_failed_closing_signature_replaces_nothing(replace):
    need("ssh-keygen")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "signer")
    producer = ("--from-command", "--", "sh", "-c", "head -c 20M /dev/zero; mv signer gone")
    arc(*replace, "--sign", "signer", *producer, status=1).says("left as it was")
    assert held() == OLD


def test_a_resume_that_cannot_sign_leaves_the_signature_that_is_there(data):
    need("ssh-keygen")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "signer")
    arc(*SET, "data", "--sign", "signer")
    before = stored()
    producer = ("--from-command", "--", "sh", "-c", "cat data; mv signer gone")
    arc(*SET, "--resume", "--sign", "signer", *producer, status=1).says("left as it was")
    assert stored() == before


def test_an_empty_input_replaces_no_data(replace):
    before = stored()
    with tarfile.open("git.tar", "w", pax_headers={"comment": "0" * 40}):
        pass
    for empty in (b"", bytes(1024), bytes(10240), Path("git.tar").read_bytes()):
        Path("input").write_bytes(empty)
        for source in ("input", "-"):
            arc(*replace, source, stdin=empty, status=2).says("does not replace a", "hint")
            assert stored() == before


@either_form
@pytest.mark.parametrize("contents", [b"\0", bytes(1025), bytes(10239) + b"x", bytes(MIB)], ids=len)
def test_zeros_that_are_no_empty_tar_are_data(write, contents):
    arc(*write, stdin=OLD)
    arc(*write, "--force", stdin=contents)
    assert held() == contents


@either_form
def test_an_empty_input_may_be_new_or_follow_another(write):
    for empty in (b"", bytes(10240), bytes(10240), b""):
        arc(*write, "--force", stdin=empty)
        assert held() == empty
    sh("touch blank; echo text > note; arc encrypt -fo blank; arc encrypt -fo note")


def test_an_archive_that_the_writer_cannot_open_is_taken_to_have_data():
    public = ("-r", arc("keygen", "--identity", "-o", "id").text.strip(), "-fo", "a")
    for contents in (b"", b"", tar_of(member("small", b"x"))):
        arc("encrypt", *public, stdin=contents)
    arc("encrypt", *public, stdin=bytes(10240), status=2)


def test_a_cut_tar_replaces_nothing_with_an_index(replace):
    need_built("list", "absent")
    tar = tar_of(member("one", random_bytes(2 * MIB)), member("two", b"2"))
    arc(*replace, "--index", stdin=tar[: 3 * MIB // 2], status=5).says("inside a member")
    assert held() == OLD
    arc(*replace, "--index", stdin=tar[: 2 * MIB + 512], status=5).says("no end mark")
    assert held() == OLD
    arc(*replace, stdin=tar[:MIB])
    assert held() == tar[:MIB]


def with_changing_input(*words):
    """Runs arc on a file that is written to, again and again, for as long as arc runs."""
    with open("live", "wb", buffering=0) as live:
        live.truncate(256 * MIB)
        with started(ARC, *words, "live", "--threads", "1") as process:
            while process.poll() is None:
                os.pwrite(live.fileno(), b"x", 0)
            return process.returncode, process.stderr.read().decode()


def test_a_file_that_changes_replaces_nothing(replace):
    status, errors = with_changing_input(*(word.replace("1M", "1G") for word in replace))
    assert status == 8 and "--accept-status 8" in errors
    assert held() == OLD


@pytest.mark.parametrize(("options", "expected"), [((), 8), (("--accept-status", "8"), 0)])
@pytest.mark.parametrize("change", ["written", "grown", "shrunk"])
def test_a_file_that_changes_is_status_8(options, expected, change):
    Path("live").write_bytes(bytes(24 * MIB))
    os.utime("live", (0, 0))
    with started(ARC, "encrypt", "live", "--threads", "1", *options, bufsize=0) as process:
        first = process.stdout.read(1)
        with open("live", "r+b") as live:
            if change == "shrunk":
                live.truncate(20 * MIB)
            else:
                live.seek(0, os.SEEK_END if change == "grown" else os.SEEK_SET)
                live.write(b"x")
        rest, errors = process.communicate(timeout=TIMEOUT)
    assert b"while it was" in errors
    assert process.returncode == (8 if change == "shrunk" else expected)
    arc("verify", stdin=first + rest, status=5 if change == "shrunk" else 0)


@needs_linux_calls
@pytest.mark.parametrize("is_written", [False, True])
def test_a_block_device_that_changes_is_status_8(is_written):
    need("losetup")
    Path("image").write_bytes(bytes(24 * MIB))
    loop = run("losetup", "-f", "--show", "image", status=None)
    if loop.status != 0:
        pytest.skip("needs the right to make a loop device")
    device = loop.text.strip()
    try:
        with (
            open(device, "r+b", buffering=0) as disk,
            started(ARC, "encrypt", device, "--threads", "1", bufsize=0) as process,
        ):
            process.stdout.read(1)
            if is_written:
                disk.write(b"x")
            process.communicate(timeout=TIMEOUT)
        assert process.returncode == (8 if is_written else 0)
    finally:
        run("losetup", "-d", device)


def test_only_status_8_is_accepted_without_a_producer(data):
    arc(*FILE, "data", "--accept-status", "1,8", status=2).says("--from-command")


def test_a_receipt_that_cannot_be_printed_does_not_deny_the_replacement(replace):
    with open("/dev/full", "wb") as full:
        result = arc(*replace, "--json", stdin=b"new", stdout=full)
        arc("encrypt", "-o", "b", "--json", stdin=b"new", stdout=full, status=1)
    result.says("receipt is lost", arc("info", "a", "--json").json["fingerprint"])
    assert held() == b"new"
