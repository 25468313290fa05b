"""Tars and trees for the scenarios of --index, list, extract and mount."""

import contextlib
import io
import os
import stat
import tarfile
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, need, overwrite, random_bytes, run

FRAME = 256 * KIB
WAYS = ["index", "hop", "pipe"]
UTF8 = {"LC_ALL": "C.UTF-8"}
ODD_NAMES = [
    b"caf\xe9",
    "cafe\u0301 \u65e5\u672c".encode(),
    b"a\nb\t\x1b[2J\\n",
    b"[z]*",
    b"-dash",
    b"long" * 30,
]


def need_built(*command):
    """Skips the test in a build that has turned the command off."""
    if "built without" in arc(*command, status=None).err:
        pytest.skip(f"this arc was built without {command[0]}")


def need_mount():
    need_built("mount", "absent", "absent")
    need("fusermount3")
    if not os.access("/dev/fuse", os.R_OK | os.W_OK):
        pytest.skip("needs the right to use /dev/fuse")


@contextlib.contextmanager
def showing(archive, *words):
    """Mounts on the folder `mnt`."""
    os.makedirs("mnt", exist_ok=True)
    result = arc("mount", archive, *words, "mnt")
    try:
        yield result
    finally:
        run("fusermount3", "-uz", "mnt")


def sealed(tar, way="index", *options):
    """Makes the archive `a`, and gives a function that runs a command on it."""
    arc("encrypt", "-f", "-o", "a", *(["--index"] if way == "index" else []), *options, stdin=tar)
    if way == "pipe":
        return lambda verb, *words, **more: arc(
            verb, "-", *words, stdin=Path("a").read_bytes(), **more
        )
    return lambda verb, *words, **more: arc(verb, "a", *words, **more)


def member(name, contents=b"", kind=tarfile.REGTYPE, **fields):
    info = tarfile.TarInfo(name)
    info.type, info.size = kind, len(contents)
    info.mode = 0o755 if kind == tarfile.DIRTYPE else 0o644
    for field, value in fields.items():
        setattr(info, field, value)
    return info, contents


def folder(name, **fields):
    return member(name, kind=tarfile.DIRTYPE, **fields)


def symlink(name, target):
    return member(name, kind=tarfile.SYMTYPE, linkname=str(target))


def hard_link(name, target):
    return member(name, kind=tarfile.LNKTYPE, linkname=str(target))


def tar_of(*members, form=tarfile.PAX_FORMAT):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w", format=form) as tar:
        for info, contents in members:
            tar.addfile(info, io.BytesIO(contents))
    return stream.getvalue()


def numbered_files(count=40, size=100 * KIB):
    """Their contents by name, and a tar of them."""
    files = {f"d/{number:02}": random_bytes(size + number, number) for number in range(count)}
    return files, tar_of(*(member(*file) for file in files.items()))


def places_in(tar):
    """Each member's first byte, and the byte after its data."""
    with tarfile.open(fileobj=io.BytesIO(tar)) as members:
        return {info.name: (info.offset, info.offset_data + info.size) for info in members}


def ruin_frame(name, frame):
    overwrite(name, 8 * KIB + frame * (FRAME + 104) + 1000, b"\xa5" * 4096)


def files_in(top):
    paths = (path for path in Path(top).rglob("*") if path.is_file())
    return {str(path.relative_to(top)): path.read_bytes() for path in paths}


def make_tree(top, plain=False):
    """All that tar stores. A plain tree has only what the oldest formats can hold."""
    top = Path(top)
    (top / "sub/deep").mkdir(parents=True)
    (top / "big").write_bytes(random_bytes(700 * KIB))
    (top / "empty").touch()
    (top / "sub/deep/text").write_text("text\n")
    (top / "sub/tool").write_text("#!/bin/sh\n")
    (top / "sub/tool").chmod(0o4751)
    (top / "sub/link").symlink_to("deep/text")
    (top / "dangling").symlink_to("/nowhere")
    os.link(top / "big", top / "sub/big again")
    if not plain:
        for name in ODD_NAMES:
            (top / os.fsdecode(name)).write_bytes(name)
        (top / "far").symlink_to("far/" * 40)
        os.mkfifo(top / "fifo")
        with open(top / "holes", "wb") as file:
            for piece in range(7):
                file.seek(piece * MIB + 64 * KIB)
                file.write(random_bytes(5000, piece))
            file.truncate(8 * MIB)
        with open(top / "only a hole", "wb") as file:
            file.truncate(64 * KIB)
    if os.geteuid() == 0:
        os.chown(top / "empty", 12345, 54321)
    (top / "sub/deep").chmod(0o750)
    for number, path in enumerate([top, *top.rglob("*")]):
        os.utime(path, (0, 1_000_000_000 + 86400 * number), follow_symlinks=False)


def snapshot(top):
    """What a restore must get right, for each path below `top`."""
    found = {}
    for path in Path(top).rglob("*"):
        status = path.lstat()
        facts = [stat.filemode(status.st_mode), status.st_uid, status.st_gid, status.st_mtime_ns]
        if path.is_symlink():
            facts.append(os.readlink(path))
        elif path.is_file():
            facts += [status.st_nlink, hash(path.read_bytes())]
        found[str(path.relative_to(top))] = facts
    return found
