"""arc mount."""

import contextlib
import errno
import os
import pwd
import random
import shutil
import sqlite3
from pathlib import Path

import pytest
from conftest import (
    ARC,
    KIB,
    MIB,
    TIMEOUT,
    arc,
    mounted,
    need,
    random_bytes,
    run,
    started,
    wait_until,
)
from object_store import running_store
from tars import (
    FRAME,
    files_in,
    hard_link,
    make_tree,
    member,
    need_mount,
    numbered_files,
    places_in,
    ruin_frame,
    showing,
    snapshot,
    symlink,
    tar_of,
)


@pytest.fixture(autouse=True)
def mount_point(key):
    need_mount()
    os.mkdir("mnt")


def read_at(path, offset, size):
    with open(path, "rb", buffering=0) as file:
        return os.pread(file.fileno(), size, offset)


@pytest.mark.parametrize("options", [["--index", "--compress", "zstd"], []])
def test_the_tree_is_the_tars_and_is_read_only_and_private(options):
    make_tree("tree")
    arc("encrypt", *options, "-o", "a", stdin=run("tar", "cS", "--format=posix", "tree").out)
    with showing("a"):
        assert snapshot("mnt/tree") == snapshot("tree")
        mounts = Path("/proc/mounts").read_text().splitlines()
        (line,) = (line for line in mounts if os.path.abspath("mnt") in line)
        flags = set(line.split()[3].split(","))
        assert {"ro", "nosuid", "nodev"} <= flags and "allow_other" not in flags
        with pytest.raises(OSError, match="Read-only"):
            Path("mnt/tree/big").write_bytes(b"")


def test_repeated_and_unfit_names():
    tar = tar_of(
        member("/d/f", b"first"),
        hard_link("early", "d/f"),
        member("./d/f", b"last"),
        member("../up"),
        symlink("s", "nowhere"),
        member("s/below"),
        *(member(f"many/{number}") for number in range(500)),
    )
    arc("encrypt", "-o", "a", stdin=tar)
    with showing("a") as result:
        result.says("../up is left out", "s/below is left out")
        many = {f"many/{number}": b"" for number in range(500)}
        assert files_in("mnt") == {"d/f": b"last", "early": b"first"} | many


@pytest.mark.parametrize("options", [[], ["--compress", "zstd", "--split", "--chunk-size", "5M"]])
def test_raw_gives_any_bytes_in_any_order(options):
    contents = random_bytes(12 * MIB + 1)
    arc("encrypt", *options, "-o", "disk.img.arc", stdin=contents)
    chance = random.Random(1)
    with showing("disk.img.arc") as result:
        result.says("does not hold a tar", "disk.img")
        for _ in range(20):
            offset, size = chance.randrange(len(contents)), chance.randrange(MIB)
            assert read_at("mnt/disk.img", offset, size) == contents[offset : offset + size]
    with showing("disk.img.arc", "--raw"):
        assert files_in("mnt") == {"disk.img": contents}


def test_raw_shows_a_tar_as_it_is_and_serves_sqlite():
    tar = tar_of(member("f"))
    arc("encrypt", "--index", "-o", "t.tar.arc", stdin=tar)
    with showing("t.tar.arc", "--raw"):
        assert files_in("mnt") == {"t.tar": tar}
    with contextlib.closing(sqlite3.connect("db")) as database:
        database.executescript("create table t(n); insert into t values (42);")
    arc("encrypt", "db", "-o", "db.arc")
    with showing("db.arc"), contextlib.closing(sqlite3.connect("mnt/db")) as database:
        assert database.execute("select n from t").fetchall() == [(42,)]


def test_damage_is_eio_for_those_bytes_alone():
    files, tar = numbered_files(8, 600 * KIB)
    arc("encrypt", "--parity", 0, "--index", "-o", "a", stdin=tar)
    ruin_frame("a", 7)
    with showing("a", "--raw"), open("mnt/a", "rb", buffering=0) as file:
        read = bytearray()
        with pytest.raises(OSError) as failure:
            while piece := file.read(64 * KIB):
                read += piece
        assert (failure.value.errno, read) == (errno.EIO, tar[: 7 * FRAME])
        file.seek(8 * FRAME)
        assert file.read() == tar[8 * FRAME :]
        with pytest.raises(OSError, match="Input/output"):
            os.pread(file.fileno(), 2, 7 * FRAME - 1)
    assert 7 * FRAME < places_in(tar)["d/03"][0] < 8 * FRAME
    with showing("a"):
        for name in ("d/02", "d/03"):
            with pytest.raises(OSError, match="Input/output"):
                Path("mnt", name).read_bytes()
        assert read_at("mnt/d/02", 0, 500 * KIB) == files["d/02"][: 500 * KIB]
        assert read_at("mnt/d/03", FRAME, MIB) == files["d/03"][FRAME:]
        assert Path("mnt/d/04").read_bytes() == files["d/04"]


def test_a_failure_to_mount_is_the_commands_own():
    stored = arc("encrypt", stdin=b"contents").out
    Path("a").write_bytes(stored)
    arc("keygen", "-o", "other")
    arc("mount", "a", "mnt", "--key-file", "other", status=3)
    arc("mount", "-", "mnt", stdin=stored, status=2).says("can seek")
    arc("mount", "a", ".", status=2).says("empty folder")
    assert not os.path.ismount("mnt")


def test_in_the_foreground_a_signal_unmounts():
    arc("encrypt", "-o", "a", stdin=b"contents")
    with started(ARC, "mount", "a", "mnt", "--foreground") as process:
        wait_until(lambda: os.path.exists("mnt/a"))
        process.terminate()
        assert process.wait() == 0
    assert os.listdir("mnt") == []


def test_reading_in_order_from_object_storage_takes_few_calls(monkeypatch):
    contents = random_bytes(24 * MIB)
    with running_store(monkeypatch) as store:
        arc("encrypt", "-o", "rclone:store:backups/a", stdin=contents)
        with showing("rclone:store:backups/a", "--raw"):
            store.start_counting()
            assert Path("mnt/a").read_bytes() == contents
            assert len(store.calls()) < 15  # of 96 frames


def test_modes_owners_and_sizes_are_those_of_a_restore():
    known = pwd.getpwuid(1)
    tar = tar_of(
        member("text", bytes(5000), mode=0o600, uname=known.pw_name, uid=5555),
        member("tool", mode=0o100, uname="nobody of that name", uid=5555),
        member("huge", uid=2**32),
        symlink("link", "text"),
    )
    arc("encrypt", "-o", "a", stdin=tar)
    with showing("a"):
        assert [os.stat(f"mnt/{n}").st_uid for n in ("text", "tool", "huge")] == [1, 5555, 65534]
        assert [os.access(f"mnt/{n}", os.X_OK) for n in ("text", "tool", ".")] == [0, 1, 1]
        assert os.access("mnt/tool", os.R_OK) and not os.access("mnt/text", os.W_OK)
        assert os.lstat("mnt/link").st_mode & 0o777 == 0o777
        assert shutil.disk_usage("mnt").total == 5120


def test_a_set_is_taken_from_several_disks_and_the_daemon_holds_no_folder():
    files, tar = numbered_files()
    arc("encrypt", "--index", "--split", "--chunk-size", "1M", "-o", "set", stdin=tar)
    names = []
    for number, path in enumerate(sorted(Path().glob("set.*"))):
        os.mkdir(f"disk{number}")
        names.insert(0, path.rename(f"disk{number}/{'renamed' if number == 1 else path}"))
    assert arc("list", *names, "d/0?").text.split() == list(files)[:10]
    arc("extract", *names, "-C", "out")
    assert files_in("out") == files
    arc("list", *names[:2], "--", names[2], status=2).says("no member matches")
    with mounted("busy", "-t", "tmpfs", "-o", "size=1m", "x"):
        arc("mount", *(f"../{name}" for name in names), "../mnt", cwd="busy")
        try:
            assert files_in("mnt") == files
            run("umount", "busy")
            run("mount", "-t", "tmpfs", "-o", "size=1m", "x", "busy")
        finally:
            run("fusermount3", "-uz", "mnt")


def test_a_signal_stops_a_mount_whose_storage_stalls(monkeypatch):
    need("rclone")
    arc("encrypt", "-o", "a", stdin=random_bytes(8 * MIB))
    os.mkdir("bin")
    Path("bin/rclone").write_text(
        f"#!/bin/sh\n[ -e stall ] && touch stalled && exec sleep {4 * TIMEOUT}\n"
        f'exec {shutil.which("rclone")} --config /dev/null "$@"\n'
    )
    os.chmod("bin/rclone", 0o755)
    monkeypatch.setenv("PATH", os.path.abspath("bin"), prepend=os.pathsep)
    with started(ARC, "mount", "rclone::local:a", "mnt", "--foreground") as process:
        wait_until(lambda: os.path.exists("mnt/a"))
        Path("stall").touch()
        with started("dd", "if=mnt/a", "bs=4k", "skip=1200", "count=1") as reader:
            wait_until(lambda: os.path.exists("stalled"))
            process.terminate()
            assert (process.wait(TIMEOUT), reader.wait(TIMEOUT)) == (0, 1)
    assert os.listdir("mnt") == []
