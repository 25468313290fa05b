"""What is written where, and what is left after a failure."""

import os
import resource
import shutil
import signal
import sys
from pathlib import Path

import pytest
from conftest import (
    CHEAP_KDF,
    MIB,
    TIMEOUT,
    arc,
    files_here,
    flip_bit,
    lacking,
    mounted,
    run,
    sh,
    started,
)
from scratch_disks import NOBODY, memory_disk, needs_linux_calls


def mode_of(name):
    return os.stat(name).st_mode & 0o777


def contents_here():
    return {name: Path(name).read_bytes() for name in files_here()}


@pytest.fixture
def archive(key, data):
    arc("encrypt", "--parity", 0, "data", "-o", "a")


def test_an_existing_file_needs_force(archive, data):
    for command in ("encrypt data", "decrypt a", "keygen", "repair a"):
        Path("old").write_text("precious")
        sh(f"arc {command} -o old", status=2).says("old", "--force")
        assert Path("old").read_text() == "precious"
        sh(f"arc {command} -o old --force")
        assert Path("old").read_bytes() != b"precious"


def test_decrypted_files_are_private(archive):
    sh("umask 022; touch old; arc decrypt a -o new; arc decrypt a -fo old; arc encrypt data -o b")
    assert (mode_of("new"), mode_of("old"), mode_of("b")) == (0o600, 0o600, 0o644)


def test_a_failure_leaves_the_old_file_and_a_prefix_in_a_pipe(archive, data):
    sh("echo precious > old; arc keygen -o other")
    flip_bit("a", 2 * MIB)
    before = contents_here()
    arc("decrypt", "a", "-fo", "old", "--key-file", "other", status=3)
    arc("decrypt", "a", "-fo", "old", status=4)
    assert contents_here() == before
    result = arc("decrypt", "a", status=4).says("offset 1835008", "arc repair", "--salvage")
    assert result.out == data[:1835008]


@pytest.mark.parametrize(
    "line",
    [
        "encrypt data -fo data",
        "encrypt data -fo ./data",
        "encrypt data -fo hard",
        "encrypt data -fo soft",
        "encrypt soft -fo data",
        "encrypt -fo data < data",
        "encrypt data >> data",
        "encrypt data -o /dev/stdout >> data",
        "encrypt data -fo key",
        "encrypt data -fo data --split",
        "encrypt set.000002 -fo set --split",
        "encrypt data -f --plan hard",
        "decrypt a -fo a",
        "decrypt a >> a",
        "decrypt -fo a < a",
        "decrypt a -fo key",
        "decrypt a --header header -fo header",
        "decrypt set -fo set.000001",
        "decrypt set -fo set",
        "info a --save-header a -f",
        "info a >> a",
        "verify set >> set.000001",
        "repair a -fo ./a",
        "repair a >> a",
        "rekey a --add-key-file key -fo a",
    ],
)
def test_output_that_is_an_input_is_refused(archive, line):
    sh("""ln data hard; ln -s data soft; arc info a --save-header header
          arc encrypt data --chunk-size 1M --split -o set""")
    before = contents_here()
    sh("arc " + line, status=2).says("is the same file as")
    assert contents_here() == before


def test_devices_and_fifos_are_outputs(archive, data):
    sh("""arc encrypt /dev/null -o /dev/null; arc decrypt a -o /dev/null; mkfifo fifo
          arc decrypt fifo -o copy & arc encrypt data -o fifo; wait $!; test -p fifo""")
    assert Path("copy").read_bytes() == data


@pytest.mark.parametrize(
    "line",
    ["encrypt <<< ''", "decrypt a --length 1", "info a", "verify a --json", "keygen", "--help"],
)
def test_a_full_or_closed_standard_output_fails(archive, line):
    sh(f"arc {line} > /dev/full", status=1).says("No space left")
    sh(f"arc {line} >&-", status=1).says("standard output")


def test_a_closed_input_is_not_an_empty_one(key):
    sh("arc encrypt -o a <&-", status=1).says("standard input")
    assert files_here() == ["key"]


def test_warnings_for_a_closed_standard_error_do_not_land_in_the_archive(monkeypatch, data):
    monkeypatch.setenv("ARC_PASSPHRASE", "x ")
    sh(f"arc encrypt {CHEAP_KDF} -o a < data 2>&-")
    assert arc("decrypt", "a").out == data


def test_a_full_disk_leaves_the_old_file_alone(archive):
    with mounted("disk", "-t", "tmpfs", "-o", "size=1m", "tmpfs") as disk:
        (disk / "old").write_text("precious")
        for command in ("encrypt data", "decrypt a"):
            sh(f"arc {command} -fo disk/old", status=1).says("No space left", "disk/old")
            assert os.listdir(disk) == ["old"]
            assert (disk / "old").read_text() == "precious"


def test_a_limit_on_file_size_is_an_error(archive):
    sh("ulimit -f 100; arc decrypt a -o out", status=1).says("File too large")
    assert files_here() == ["a", "data", "key"]


@pytest.mark.parametrize("prelude", ["", "trap '' PIPE"])
@pytest.mark.parametrize("command", ["encrypt /dev/zero", "decrypt a"])
def test_head_ends_the_work_quietly_but_not_as_a_success(archive, prelude, command):
    result = sh(f"{prelude}\narc {command} | head -c 1", status=128 + signal.SIGPIPE)
    assert (len(result.out), result.err) == (1, "")


def get_going(process, stream):
    """More than a pipe holds, so that arc is at work when this returns."""
    process.stdin.write(stream[: 2 * MIB])
    process.stdin.flush()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])
@pytest.mark.parametrize(("command", "source"), [("encrypt", "data"), ("decrypt", "a")])
def test_a_signal_leaves_everything_as_it_was(archive, name, command, source):
    number = getattr(signal, name)
    Path("old").write_text("precious")
    before = contents_here()

    def heed_signal():
        signal.signal(number, signal.SIG_DFL)

    with started("arc", command, "-fo", "old", preexec_fn=heed_signal) as process:
        get_going(process, before[source])
        process.send_signal(number)
        assert process.wait(TIMEOUT) == -number
    assert contents_here() == before


def test_a_signal_ends_the_producer_too(key):
    producer = ["sh", "-c", "echo ready >&2; exec sleep 600"]
    with started("arc", "encrypt", "-o", "a", "--from-command", "--", *producer) as process:
        assert process.stderr.readline() == b"ready\n"
        process.terminate()
        process.communicate(timeout=TIMEOUT)  # returns once nothing holds the pipes
        assert process.returncode == -signal.SIGTERM
    assert files_here() == ["key"]


def test_nohup_is_respected(key, data):
    with started("nohup", "arc", "encrypt", "-o", "a") as process:
        get_going(process, data)
        process.send_signal(signal.SIGHUP)
        process.communicate(data[2 * MIB :])
        assert process.returncode == 0
    assert arc("decrypt", "a").out == data


def dumps_core(words, stream):
    def allow_cores():
        hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))

    with started(*words, preexec_fn=allow_cores) as process:
        get_going(process, stream)
        process.send_signal(signal.SIGTRAP)
        return os.WCOREDUMP(os.waitpid(process.pid, 0)[1])


def test_a_crash_dumps_no_core(key, data):
    pattern = Path("/proc/sys/kernel/core_pattern")
    if sys.platform != "linux" or not pattern.exists() or pattern.read_text()[0] in "|/@":
        pytest.skip("cores would go to the system's collection")
    if not dumps_core([shutil.which("tail")], data):
        pytest.skip("no program dumps core here")
    assert not dumps_core(["arc", "encrypt", "-o", "a"], data)


@pytest.fixture
def root():
    if os.geteuid() != 0:
        lacking("root")


def owner_of(name):
    return os.stat(name).st_uid, os.stat(name).st_gid


def test_root_keeps_the_owner_unless_anybody_could_have_made_the_file(root, archive):
    sh("mkdir -m 1777 tmp; touch plain sealed tmp/bait; chown 1234:5678 plain sealed tmp/bait")
    sh("arc decrypt a -fo plain; arc encrypt data -fo sealed; arc decrypt a -fo tmp/bait")
    assert owner_of("plain") == owner_of("sealed") == (1234, 5678)
    assert (owner_of("tmp/bait")[0], mode_of("plain"), mode_of("tmp/bait")) == (0, 0o600, 0o600)


@needs_linux_calls
def test_an_output_that_cannot_be_replaced_is_refused_before_the_work(root, key):
    work = "--from-command -- sh -c 'echo ran >&2'"
    with memory_disk(1) as disk:
        sh("echo old > disk/real; touch disk/out; chmod 1777 disk; chmod 666 disk/real")
        run("mount", "--bind", disk / "real", disk / "out")
        try:
            mount_point = sh(f"arc encrypt -fo disk/out {work}", status=1).says("mount point")
        finally:
            run("umount", disk / "out")
        sticky = sh(f"{' '.join(NOBODY)} arc encrypt -fo disk/real {work}", status=1)
        assert "ran" not in (mount_point.err + sticky.says("cannot replace").err).split()
        assert (disk / "real").read_text() == "old\n"


def test_repair_keeps_the_time_of_last_change(key, data):
    arc("encrypt", "data", "--split", "--chunk-size", "1M", "-o", "a")
    times = {"a.000000": 1_234_567_890_123_456_000, "a.000001": 10**18}
    for name, time in times.items():
        flip_bit(name, MIB // 2)
        os.utime(name, ns=(time, time))
    arc("repair", "a")
    assert arc("decrypt", "a").out == data
    assert {name: os.stat(name).st_mtime_ns for name in times} == times
