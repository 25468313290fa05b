"""Large outputs go around the page cache on some filesystems, and must come out the same."""

import os
from pathlib import Path

import pytest
from conftest import MIB, arc, need, random_bytes, run, sh
from scratch_disks import image, make_filesystem, mounted_image, needs_linux_calls

CACHED_START, PIECE = 32 * MIB, 2 * MIB

pytestmark = pytest.mark.usefixtures("key")


@pytest.fixture(params=["ext4", "xfs"])
def disk(request):
    with image(320) as file:
        make_filesystem(request.param, file)
        with mounted_image(request.param, file) as point:
            yield point


def encrypted(size):
    contents = random_bytes(size)
    Path("a").write_bytes(arc("encrypt", stdin=contents).out)
    return contents


def test_every_size_around_the_pieces(disk):
    contents = encrypted(CACHED_START + 20 * PIECE)
    for extra in (-1, 0, 1, PIECE - 1, PIECE, 5 * PIECE + 4097, 20 * PIECE):
        size = CACHED_START + extra
        arc("decrypt", "a", "--length", size, "-fo", disk / "out")
        assert (disk / "out").read_bytes() == contents[:size]
        assert (disk / "out").stat().st_blocks * 512 < size + PIECE
    arc("encrypt", "--parity", 5, "-o", disk / "b", stdin=contents)
    assert arc("decrypt", disk / "b").out == contents


@needs_linux_calls
def test_little_of_a_large_output_stays_in_the_cache(disk):
    need("fincore")
    encrypted(2 * CACHED_START)
    arc("decrypt", "a", "-o", disk / "out")
    assert int(run("fincore", "-nbo", "RES", disk / "out").text) <= CACHED_START


def test_an_output_that_just_fits_is_written_and_one_that_does_not_fails(disk):
    contents = encrypted(60 * MIB)
    space = os.statvfs(disk)
    run("fallocate", "-l", space.f_bfree * space.f_frsize - 56 * MIB, disk / "ballast")
    names = os.listdir(disk)
    arc("decrypt", "a", "--length", 41 * MIB, "-o", disk / "out")
    assert (disk / "out").read_bytes() == contents[: 41 * MIB]
    (disk / "out").unlink()
    arc("decrypt", "a", "-o", disk / "out", status=1).says("No space left")
    assert os.listdir(disk) == names


def test_a_limit_on_file_size_is_named(disk):
    encrypted(40 * MIB)
    sh(f"ulimit -f {35 * 1024 + 1}; arc decrypt a -o {disk}/out", status=1).says("File too large")
