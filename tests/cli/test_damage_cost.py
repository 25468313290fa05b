"""Damage costs list, extract and mount about one reading of it."""

import contextlib
import os
import re
import sys
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, need, overwrite, random_bytes, run, sh
from tars import files_in, member, need_built, tar_of

FILES = {f"f{number:03}": random_bytes(100 * KIB, number) for number in range(160)}
TAR = tar_of(*(member(f"top/{name}", contents) for name, contents in FILES.items()))
COMMANDS = ["list a", "extract a -C out", "extract a 'top/f*' -C out"]
SETTINGS = [(), ("--index",), ("--compress", "lz4"), ("--index", "--compress", "zstd")]


@pytest.fixture(autouse=True)
def built(key):
    need_built("list", "absent")
    if not os.path.exists("/proc/self/io"):
        pytest.skip("needs the kernel's count of the bytes that a process reads")


def bytes_read(command):
    return int(sh(f"arc {command} > /dev/null || true; sed -n 's/^rchar: //p' /proc/$$/io").text)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("settings", SETTINGS, ids=" ".join)
@pytest.mark.parametrize("dead", [(4, 12), (15, 99)], ids=["middle", "end"])
def test_a_dead_stretch(command, settings, dead):
    arc("encrypt", "--parity", 0, *settings, "-o", "a", stdin=TAR)
    size = os.path.getsize("a")
    overwrite("a", dead[0] * MIB, random_bytes(min(dead[1] * MIB, size) - dead[0] * MIB))
    assert bytes_read(command) < 3 * size
    if "extract" in command:
        restored = {os.path.basename(name): data for name, data in files_in("out").items()}
        assert "f020" in restored and restored.items() <= FILES.items()
        assert ("f159" in restored) == (dead == (4, 12))


@pytest.mark.parametrize("command", [*COMMANDS, "decrypt a --offset 4M --length 4M"])
def test_a_bad_sector_is_not_tried_again_and_again(command):
    need("fusermount3")
    pytest.importorskip("fusepy")
    arc("encrypt", "--parity", 0, "-o", "image", stdin=TAR)
    os.mkdir("fuse")
    sectors = range(5 * MIB, 6 * MIB, 64 * KIB)
    server = Path(__file__).with_name("failing_disk.py")
    if run(sys.executable, server, "image", "fuse", *sectors, status=None).status != 0:
        pytest.skip("needs the right to use /dev/fuse")
    with contextlib.ExitStack() as stack:
        stack.callback(run, "fusermount3", "-uz", "fuse")
        os.symlink("fuse/disk", "a")
        assert 0 < failed_reads(command) <= 2 * failed_reads("decrypt a --salvage")


def failed_reads(command):
    need("strace")
    sh(f"strace -f -qq -Z -e trace=pread64,read -o trace arc {command} > /dev/null || true")
    return len(re.findall("EIO", Path("trace").read_text()))
