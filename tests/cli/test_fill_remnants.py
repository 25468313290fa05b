"""What a fill leaves of deleted files, found by searching the raw image for marks in them."""

import contextlib
import errno
import os
import re
from collections import namedtuple

import pytest
from conftest import KIB, MIB, random_bytes, run
from scratch_disks import (
    NOBODY,
    fill,
    free_space,
    image,
    make_filesystem,
    mounted_image,
    needs_linux_calls,
    new_disk,
    snapshot,
    topics,
)

pytestmark = needs_linux_calls

Remnants = namedtuple("Remnants", "content_kib tiny_files names")
NOTHING = Remnants(0, 0, 0)
FILES = 300
SECTOR = 512
MARK = b"<old sector>"
# Random enough that no filesystem compresses it.
MARKED = b"".join(MARK + random_bytes(SECTOR - len(MARK), seed) for seed in range(2048))


def write_until_full(path):
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT)
    for size in (MIB, 4 * KIB):
        try:
            while os.write(descriptor, MARKED[:size]) == size:
                pass
        except OSError as error:
            assert error.errno == errno.ENOSPC
    os.close(descriptor)


def plant(disk):
    """Leaves deleted data in all the free space, some of it between files that stay."""
    for name in ("stays", "goes", "work"):
        (disk / name).mkdir()
    with contextlib.suppress(PermissionError):  # exFAT has no modes
        (disk / "work").chmod(0o777)
    doomed = [disk / "large"]
    for number in range(FILES):
        doomed += [disk / f"stays/oldname-a{number:03}", disk / f"goes/oldname-b{number:03}.bin"]
        doomed[-2].write_bytes((b"<tiny %03d>" % number).ljust(100, b"."))
        doomed[-1].write_bytes(MARKED[: 4 * KIB * (1 + number % 3)])
        for path in doomed[-2:]:
            with open(path) as file:
                os.fsync(file)
        if number % 10 == 0:
            (disk / f"stays/live{number}").write_bytes(random_bytes(5000, number))
    run("sync", "-f", disk)
    write_until_full(doomed[0])
    run("sync", "-f", disk)
    for path in doomed:
        path.unlink()
    (disk / "goes").rmdir()
    run("sync", "-f", disk)


def search(file):
    raw = file.read_bytes()
    tiny, names = (len(set(re.findall(mark, raw))) for mark in (rb"<tiny \d+>", rb"oldname-.\d{3}"))
    wide_names = len(set(re.findall("oldname-".encode("utf-16-le") + rb"[ab]\0(?:\d\0){3}", raw)))
    return Remnants(-(-raw.count(MARK) * SECTOR // KIB), tiny, names + wide_names)


def wipe(kind, mebibytes, *words, before=(), mkfs=(), options="rw"):
    """Fills a filesystem that has been in use since it was mounted, as a real one has."""
    with image(mebibytes) as file:
        make_filesystem(kind, file, *mkfs)
        with mounted_image(kind, file, options) as disk:
            plant(disk)
            control = search(file)
            assert control.content_kib > mebibytes * KIB // 3
            assert control.tiny_files == FILES and control.names >= FILES
            # Only its owner can put a directory's times back, and FUSE notes the test's own reads.
            looked_at = (disk / "stays", False) if before else (disk, kind not in ("exfat", "ntfs"))
            owned = snapshot(*looked_at)
            report = fill(disk / "work", "--json", *words, before=before).json
            assert snapshot(*looked_at) == owned
            assert os.listdir(disk / "work") == []
        assert not any(topic.endswith("-step") for topic in topics(report))
        return search(file), report


@pytest.mark.parametrize("user", [(), NOBODY], ids=["root", "nobody"])
def test_ext4_keeps_nothing(user):
    remnants, report = wipe("ext4", 160, before=user)
    assert remnants == NOTHING
    assert (report["unreached"], report["unreached_is_exact"]) == (0, True)


def test_ext4_with_small_files_in_inodes_and_a_large_journal_keeps_nothing():
    mkfs = ("-O", "inline_data", "-J", "size=48")
    assert wipe("ext4", 160, mkfs=mkfs)[0] == NOTHING


@pytest.mark.parametrize("features", ["fast_commit -J size=16,fast_commit_size=3072", "bigalloc"])
def test_ext4_with_other_features_keeps_nothing(features):
    assert wipe("ext4", 160, mkfs=("-O", *features.split()))[0] == NOTHING


def test_ext4_that_journals_data_keeps_nothing():
    remnants, report = wipe("ext4", 96, options="data=journal")
    assert remnants == NOTHING and report["unreached"] == 0


def test_blocks_that_ext4_has_set_aside_count_as_not_reached():
    with new_disk("ext4", 64) as disk:
        # A small file that is still open has a run of blocks set aside for its like.
        with open(disk / "small", "wb", buffering=0) as file:
            file.write(b"x")
            os.fsync(file)
        report = fill(disk / "filler", "--keep", "--json").json
        left = os.statvfs(disk).f_bfree * os.statvfs(disk).f_frsize
        assert report["unreached"] == left
        (disk / "filler").unlink()
        run("sync", "-f", disk)
        assert fill(disk, "--quick", "--json").json["unreached"] >= left - 64 * KIB


def test_compressing_btrfs_keeps_nothing():
    remnants, report = wipe("btrfs", 320, "--verify", options="compress-force=zstd:1")
    assert remnants == NOTHING
    assert {"snapshots", "unmapped"} <= topics(report) and not report["unreached_is_exact"]


def test_xfs_keeps_no_contents_and_hardly_a_name():
    remnants, report = wipe("xfs", 320)
    assert remnants.content_kib == 0 and remnants.names <= 2 * FILES // 100
    assert report["unreached_is_exact"] and "directories" not in topics(report)


def test_xfs_keeps_no_name_in_directories_of_any_size():
    with image(320) as file:
        make_filesystem("xfs", file)
        with mounted_image("xfs", file) as disk:
            for count in (1, 2, 5, 12, 200):
                (disk / str(count)).mkdir()
                for number in range(count):
                    if number % 20 == 0:
                        (disk / f"{count}/kept{number}").touch()
                    (disk / f"{count}/oldname-a{number:03}").touch()
            run("sync", "-f", disk)
            for path in list(disk.glob("*/oldname-*")):
                path.unlink()
            run("sync", "-f", disk)
            assert search(file).names == 200
            fill(disk)
        assert search(file).names == 0


def test_exfat_keeps_nothing():
    assert wipe("exfat", 32, "--verify")[0] == NOTHING


def test_ntfs_keeps_no_more_than_the_report_owns_up_to():
    remnants, report = wipe("ntfs", 16, "--verify")
    assert remnants.content_kib <= report["unreached"] // KIB <= 8
    assert remnants.tiny_files == 0 and "ntfs" in topics(report)


def test_ntfs_gets_its_space_back_though_its_table_of_files_cannot_shrink():
    with new_disk("ntfs", 16) as disk:
        new = free_space(disk)
        fill(disk, "--size", 1)  # The names that it puts in directories need records in that table.
        free = free_space(disk)
        assert new - free <= 256 * KIB
        fill(disk)
        assert os.listdir(disk) == [] and free - free_space(disk) <= 64 * KIB


def test_a_quick_fill_owns_up_to_what_it_left():
    remnants, report = wipe("ext4", 160, "--quick", before=NOBODY)
    assert 0 < remnants.content_kib <= report["unreached"] // KIB
    assert report["unreached_is_exact"] and report["unreached"] < 16 * MIB
    assert {"quick", "root-reserve", "directories", "thin-provisioning"} <= topics(report)
