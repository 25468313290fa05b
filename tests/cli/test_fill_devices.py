"""arc fill on block devices: only loop devices that the test attached to its own image."""

import contextlib
import fcntl
import os
from pathlib import Path

import pytest
from conftest import ARC, MIB, TIMEOUT, arc, overwrite, run, started, wait_until
from scratch_disks import (
    image,
    loop_device,
    make_filesystem,
    memory_disk,
    mount,
    privileged,
    status_after_answer,
    topics,
)

SIZE = 4 * MIB


@pytest.fixture
def file():
    with image(SIZE // MIB) as path:
        yield path


@pytest.fixture
def device(file):
    with loop_device(file, "--partscan") as name:
        yield name


@contextlib.contextmanager
def rotating(device, rotates):
    setting = Path("/sys/block", Path(device).name, "queue/rotational")
    before = setting.read_text()
    setting.write_text(str(int(rotates)))
    try:
        yield
    finally:
        setting.write_text(before)


def blank_sectors(file):
    data = file.read_bytes()
    return sum(data[at : at + 512] == bytes(512) for at in range(0, len(data), 512))


@pytest.mark.parametrize(("rotates", "passes"), [(True, 1), (False, 2)])
def test_every_sector_is_overwritten_and_twice_on_flash(file, rotates, passes):
    size = SIZE + 512
    os.truncate(file, size)
    with loop_device(file) as device, rotating(device, rotates):
        report = arc("fill", device, "--force", "--verify", "--json").json
    assert (report["kind"], report["passes"], report["flash"]) == ("device", passes, not rotates)
    assert report["bytes_written"] == report["bytes_verified"] == passes * size
    assert (report["size"], report["unreached"], blank_sectors(file)) == (size, 0, 0)
    assert ("flash" in topics(report)) == (not rotates)


def test_a_size_overwrites_only_the_start(file, device):
    report = arc("fill", device, "--force", "--size", MIB, "--passes", 3, "--json").json
    assert (report["bytes_written"], report["unreached"]) == (3 * MIB, SIZE - MIB)
    assert file.read_bytes()[MIB:] == bytes(SIZE - MIB) and "size" in topics(report)


@contextlib.contextmanager
def failing_device(holes, sector):
    """A device full of old data, but for holes in its image that a full disk cannot take."""
    with memory_disk(16) as disk:
        file = disk / "image"
        with open(file, "wb") as old:
            for offset, length in [*holes, (12 * MIB, 0)]:
                old.write(b"A" * (offset - old.tell()))
                old.seek(offset + length)
        run("dd", "if=/dev/zero", f"of={disk}/rest", "bs=4k", status=1)
        with loop_device(file, "--sector-size", sector) as device:
            yield file, device


@pytest.mark.parametrize("sector", [512, 4096])
def test_bad_sectors_are_passed_over_and_listed(sector):
    holes = [(0, 4096), (3 * MIB + 8192, 2 * MIB), (9 * MIB + 4096, 4096)]
    with failing_device(holes, sector) as (file, device):
        result = arc("fill", device, "--force", "--verify", "--passes", 2, "--json", status=4)
        assert b"A" * 16 not in file.read_bytes()
        quiet = arc("fill", device, "--force", "--quiet", "--passes", 1, status=4)
    report = result.json
    assert [(part["offset"], part["length"]) for part in report["unwritable"]] == holes
    assert report["unreached"] == sum(length for _, length in holes)
    assert report["bytes_written"] == 2 * (12 * MIB - report["unreached"])
    assert report["bytes_verified"] == report["bytes_written"] and "size" not in topics(report)
    assert "read back wrong" not in result.err
    quiet.says(*(f"{offset} to {offset + length - 1}" for offset, length in holes))


def test_the_name_has_to_be_typed(file, device):
    arc("fill", device, status=2, stdin=f"{device}\n".encode()).says("not confirmed", "--force")
    for answer in ("", "yes", device + "0"):
        assert status_after_answer([ARC, "fill", device], f"{file}, 4.0 MiB", answer) == 2
    for words in (["--keep"], ["--reserve", "1M"], ["--directories"]):
        arc("fill", device, "--force", *words, status=2).says("does not apply")
    assert file.read_bytes() == bytes(SIZE)
    assert status_after_answer([ARC, "fill", device], "Type its name", device) == 0
    assert blank_sectors(file) == 0


def refused(device):
    arc("fill", device, "--force", status=1).says("in use")


def test_a_mounted_device_is_refused(device):
    make_filesystem("ext4", device, "-O", "^has_journal")
    with mount("mount", "-o", "ro", device):
        refused(device)
    run("e2fsck", "-f", "-n", device)


def test_a_device_with_a_partition_in_use_is_refused(device):
    privileged("partitions", "addpart", device, 1, 2048, 4096)
    partition = device + "p1"
    wait_until(lambda: os.path.exists(partition))
    make_filesystem("ext4", partition, "-O", "^has_journal")
    with mount("mount", partition):
        refused(device)
    with open(partition, "rb"):
        refused(device)
    with open(device, "rb"):
        refused(partition)
    run("e2fsck", "-f", "-n", partition)


def test_a_device_that_something_has_open_is_refused(file, device):
    with open(device, "rb"):
        arc("fill", device, "--force", status=1).says(f"process {os.getpid()}")
    with loop_device(device) as stacked:
        arc("fill", device, "--force", status=1).says(stacked)
    assert file.read_bytes() == bytes(SIZE)


def test_verify_reads_the_device_and_not_the_cache(file, device):
    # Standard error has room for the first step's line alone, so arc waits before it verifies.
    reader, writer = os.pipe()
    room = fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.write(writer, b" " * (room - len("arc: writing\n")))
    words = (ARC, "fill", device, "--force", "--verify", "--passes", "1", "--progress")
    with started(*words, stderr=writer) as process, open(reader) as messages:
        os.close(writer)
        wait_until(lambda: blank_sectors(file) == 0)
        # A drive with a quarter of the room that it claims puts its last part over its first.
        overwrite(file, 0, file.read_bytes()[3 * MIB :])
        assert "1 MiB of 4 MiB read back wrong, starting at byte 0" in messages.read()
        assert process.wait(TIMEOUT) == 4
