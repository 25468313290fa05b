"""Large files go around the page cache on some filesystems, and must come out the same."""

import fcntl
import os
from pathlib import Path

import pytest
from conftest import MIB, arc, flip_bit, need, random_bytes, run, sh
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
    Path("a").write_bytes(arc("encrypt", "--parity", 0, stdin=contents).out)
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
    encrypted(2 * CACHED_START)
    arc("decrypt", "a", "-o", disk / "out")
    assert cached(disk / "out") <= CACHED_START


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


def cached(path):
    need("fincore")
    return int(run("fincore", "-nbo", "RES", path).text)


def test_standard_output_shares_its_file_with_other_writers(disk):
    contents = encrypted(CACHED_START + 6 * PIECE + 5)
    out = disk / "out"
    sh(f"(printf abc; arc decrypt a; printf def) > {out}; arc decrypt a >> {out}")
    assert out.read_bytes() == b"abc" + contents + b"def" + contents
    sh(f"(printf 12345; arc decrypt a; printf 6) 1<> {out}")
    assert out.read_bytes() == b"12345" + contents + b"6" + contents


@needs_linux_calls
def test_standard_output_leaves_the_cache_and_its_own_flags_alone(disk):
    encrypted(2 * CACHED_START)
    with open(disk / "out", "wb") as out:
        arc("decrypt", "a", stdout=out)
        assert not fcntl.fcntl(out, fcntl.F_GETFL) & os.O_DIRECT
    assert cached(disk / "out") <= CACHED_START


def test_standard_output_is_synced_and_a_failed_sync_is_a_failure():
    need("strace")
    failing = (
        "ASAN_OPTIONS=detect_leaks=0 strace -fo trace -e trace=fsync -e inject=fsync:error=EIO"
    )
    sh(f"echo data | {failing} arc encrypt > out", status=1).says("standard output", "Input/output")


@needs_linux_calls
@pytest.mark.parametrize("failing", [1, 2], ids=["its data", "its name"])
def test_a_file_whose_sync_fails_replaces_nothing(failing):
    need("strace")
    Path("out").write_bytes(b"old")
    tracing = f"strace -fo trace -e trace=fsync -e inject=fsync:error=EIO:when={failing}"
    sh(f"echo data | ASAN_OPTIONS=detect_leaks=0 {tracing} arc encrypt -f -o out", status=1)
    assert Path("out").read_bytes() == b"old"
    assert not list(Path().glob(".arc-partial-*"))


def test_after_a_failure_standard_output_holds_what_a_pipe_would(disk):
    encrypted(CACHED_START + 4 * PIECE)
    flip_bit("a", CACHED_START + 3 * PIECE - MIB // 3)
    sh(f"arc decrypt a > {disk}/out", status=4)
    assert (disk / "out").read_bytes() == arc("decrypt", "a", status=4).out
    os.truncate(disk / "out", 0)
    space = os.statvfs(disk)
    run("fallocate", "-l", space.f_bfree * space.f_frsize - 56 * MIB, disk / "ballast")
    sh(f"arc encrypt < <(cat a a) > {disk}/out", status=1).says("No space")
    prefix = arc("decrypt", disk / "out", status=5).out
    assert len(prefix) > CACHED_START and (2 * Path("a").read_bytes()).startswith(prefix)


def make_sparse(path):
    """Data in the cached start, across pieces, and before a hole at the end."""
    with open(path, "wb") as file:
        for at in (5, 9 * MIB - 100, CACHED_START + PIECE - 7, 45 * MIB):
            file.seek(at)
            file.write(random_bytes(70_000, at))
        file.truncate(50 * MIB + 3)
    return Path(path).read_bytes()


def test_restores_are_sparse(disk):
    contents = make_sparse(disk / "image")
    arc("encrypt", disk / "image", "--compress", "lz4", "-o", "a")
    out = disk / "out"
    for target in ("-o", ">"):
        sh(f"arc decrypt a {target} {out}")
        assert out.read_bytes() == contents
        if os.environ.get("ARC_POSIX_ONLY") != "1":
            assert out.stat().st_blocks * 512 < MIB
    out.write_bytes(b"\xff" * (40 * MIB))
    sh(f"arc decrypt a 1<> {out}; arc decrypt a --length 1M >> {out}")
    assert out.read_bytes() == contents + contents[:MIB]


@needs_linux_calls
def test_holes_are_not_read(disk):
    contents = make_sparse(disk / "image")
    script = f"arc encrypt --compress lz4 -o a < {disk}/image; grep rchar /proc/$$/io"
    assert int(sh(script).text.split()[1]) < len(contents) // 4
    assert arc("decrypt", "a").out == contents


@needs_linux_calls
@pytest.mark.parametrize(("disk", "threads"), [("ext4", 9), ("xfs", 1)], indirect=["disk"])
def test_a_long_read_leaves_the_cache_as_it_was(disk, threads):
    contents = encrypted(60 * MIB + 1234)
    archive = disk / "a"
    sh(f"cp a {archive}; sync {archive}")
    before = cached(archive)
    assert arc("decrypt", archive, "--threads", threads).out == contents
    assert cached(archive) == before > len(contents)

    sh(f"dd if={archive} iflag=nocache count=0")
    with open(archive, "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_RANDOM)
        kept = os.pread(file.fileno(), MIB, 40 * MIB)
        assert arc("decrypt", archive, "--threads", threads).out == contents
        arc("encrypt", "--threads", threads, "-o", "b", stdin=file)
        assert cached(archive) < len(contents) // 2
        found = bytearray(MIB)
        os.preadv(file.fileno(), [found], 40 * MIB, os.RWF_NOWAIT)
        assert found == kept
    assert arc("decrypt", "b").out == Path("a").read_bytes()
