"""Sectors that cannot be read, under a real filesystem and its page cache."""

import contextlib
import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, flip_bit, lacking, need, random_bytes, run, wait_until
from scratch_disks import (
    image,
    loop_device,
    make_filesystem,
    mount,
    needs_linux_calls,
    privileged,
)

HEADER, FRAME, STRIDE, SECTOR = 8192, 256 * KIB, 256 * KIB + 104, 4 * KIB

pytestmark = [pytest.mark.usefixtures("key"), needs_linux_calls]


@contextlib.contextmanager
def with_bad_sectors(*offsets):
    """A copy of the archive `a` on ext4, which cannot be read at these offsets."""
    if importlib.util.find_spec("fusepy") is None:
        lacking("python3-fusepy")
    Path("tree").mkdir()
    Path("fuse").mkdir()
    shutil.copy("a", "tree")
    with image(64) as file:
        make_filesystem("ext4", file, "-b", SECTOR, "-d", "tree")
        blocks = [run("debugfs", "-R", f"bmap a {at // SECTOR}", file).text for at in offsets]
        server = Path(__file__).with_name("failing_disk.py")
        privileged("FUSE", sys.executable, server, file, "fuse", *(int(b) * SECTOR for b in blocks))
        try:
            with loop_device("fuse/disk") as device, mount("mount", device) as point:
                yield point / "a"
        finally:
            wait_until(lambda: run("umount", "fuse", status=None).status == 0)


def uncached(path):
    run("dd", f"if={path}", "iflag=nocache", "count=0")
    return path


def test_a_sector_costs_only_the_frame_that_holds_it():
    contents = bytearray(random_bytes(16 * MIB))
    arc("encrypt", "--parity", 0, "-o", "a", stdin=bytes(contents))
    frames = (12, 50)  # one is read through the cache, and one ahead of it
    with with_bad_sectors(*(HEADER + frame * STRIDE + FRAME // 2 for frame in frames)) as archive:
        result = arc("decrypt", archive, "--salvage", status=4).says("--ignore-zeros")
        assert len(arc("verify", archive, "--json", status=4).json["damage"]) == len(frames)
        arc("encrypt", "--parity", 0, archive, "-o", "b", status=1).says("Input/output error")
    for frame in frames:
        contents[frame * FRAME : (frame + 1) * FRAME] = bytes(FRAME)
    assert result.out == contents


def test_repair_cures_sectors_inside_frames_between_them_and_at_the_end(data):
    arc("encrypt", "data", "--parity", 5, "-o", "a")
    last = os.path.getsize("a") - 1
    with with_bad_sectors(HEADER + 16 * KIB, HEADER + 3 * (32 * KIB + 104), last) as archive:
        assert arc("decrypt", archive).out == data
        arc("repair", archive)
        assert uncached(archive).read_bytes() == Path("a").read_bytes()


def test_repair_leaves_a_sector_that_also_holds_something_lost(data):
    arc("encrypt", "--parity", 0, "data", "-o", "a")
    with with_bad_sectors(os.path.getsize("a") - HEADER) as archive:
        damage = arc("repair", archive, "--json", status=4).json["damage"]
        assert {fault["repaired"] for fault in damage} == {False}
        with pytest.raises(OSError):
            uncached(archive).read_bytes()


@pytest.mark.parametrize("split", [(), ("--split",)])
@pytest.mark.parametrize("command", [("repair",), ("rekey", "--add-key-file", "other")])
def test_a_locked_file_is_used_through_one_descriptor(data, command, split):
    """On CIFS, flock fails the reads and writes of every other."""
    need("strace")
    if os.geteuid() != 0:
        pytest.skip("needs root, since arc hides its open files from other tracers")
    arc("keygen", "-o", "other")
    arc("encrypt", "data", "--chunk-size", "1M", *split, "-o", "a")
    first = "a.000000" if split else "a"
    flip_bit(first, MIB // 2)
    tracing = ("strace", "-fo", "trace", "-P", first, "-e", "trace=flock,pread64,pwrite64")
    run(*tracing, "arc", *command, "a", env={"ASAN_OPTIONS": "detect_leaks=0"})
    calls = re.findall(r"(flock|pread64|pwrite64)\((\d+)", Path("trace").read_text())
    locked = calls[[name for name, _ in calls].index("flock") :]
    assert {name for name, _ in locked} == {"flock", "pread64", "pwrite64"}
    assert len({descriptor for _, descriptor in locked}) == 1
