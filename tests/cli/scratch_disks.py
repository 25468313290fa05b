"""Disks that a test makes for itself, so that no fill can reach one of the machine's own."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ARC, MIB, lacking, need, run
from terminal import Terminal

needs_linux_calls = pytest.mark.skipif(
    os.environ.get("ARC_POSIX_ONLY") == "1", reason="this build leaves out the calls it needs"
)
# An ordinary user, who may still find arc and its libraries wherever they were built.
NOBODY = (
    *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
    *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
)
MAKE = {
    "ext4": ("mkfs.ext4", "-q", "-T", "default", "-E", "lazy_itable_init=0,lazy_journal_init=0"),
    "xfs": ("mkfs.xfs", "-q"),
    "btrfs": ("mkfs.btrfs", "-q"),
    "exfat": ("mkfs.exfat",),
    "ntfs": ("mkfs.ntfs", "--quiet", "--force", "--fast"),
}
CHECK = {
    "ext4": ("e2fsck", "-f", "-n"),
    "xfs": ("xfs_repair", "-n"),
    "btrfs": ("btrfs", "check"),
    "exfat": ("fsck.exfat", "-n"),
    "ntfs": ("ntfsfix", "--no-action"),
}
MOUNT_THROUGH_FUSE = {"exfat": ("mount.exfat-fuse",), "ntfs": ("ntfs-3g",)}
os.environ["PATH"] += ":/usr/sbin:/sbin"


def privileged(what, *words):
    need(words[0])
    result = run(*words, status=None)
    if result.status != 0:
        lacking(f"{what} ({result.err.strip()})")
    return result


@contextlib.contextmanager
def image(mebibytes):
    """An empty file, in memory where there is room."""
    roomy = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 4 * mebibytes * MIB
    with tempfile.NamedTemporaryFile(dir="/dev/shm" if roomy else ".", suffix=".img") as file:
        file.truncate(mebibytes * MIB)
        yield Path(file.name).absolute()


@contextlib.contextmanager
def loop_device(file, *options):
    device = privileged("a loop device", "losetup", "--find", "--show", *options, file).text.strip()
    try:
        backing = Path("/sys/block", Path(device).name, "loop/backing_file").read_text().strip()
        assert os.path.samefile(backing, file)
        yield device
    finally:
        run("losetup", "--detach", device)


@contextlib.contextmanager
def mount(*words, point="disk"):
    point = Path(point).absolute()
    point.mkdir(exist_ok=True)
    privileged("the right to mount", *words, point)
    try:
        run("mountpoint", "-q", point)
        yield point
    finally:
        run("umount", point)


def memory_disk(mebibytes, point="disk"):
    return mount("mount", "-t", "tmpfs", "-o", f"size={mebibytes}m,nr_inodes=4k", "x", point=point)


def make_filesystem(kind, file, *options):
    need(MAKE[kind][0], CHECK[kind][0])
    run(*MAKE[kind], *options, file)


@contextlib.contextmanager
def mounted_image(kind, file, options="rw"):
    """Mounts it for the block, and checks it afterwards."""
    with loop_device(file) as device:
        # With discard, the loop device would erase deleted blocks by itself.
        kernel = ("mount", "-t", kind, "-o", f"nodiscard,{options}")
        with mount(*MOUNT_THROUGH_FUSE.get(kind, kernel), device) as point:
            yield point
    run(*CHECK[kind], file)


@contextlib.contextmanager
def new_disk(kind, mebibytes, *options):
    with image(mebibytes) as file:
        make_filesystem(kind, file, *options)
        with mounted_image(kind, file) as point:
            yield point


def fill_words(path, *words):
    """The command line for a fill, once it is certain that `path` is on the test's own disk."""
    disk = Path("disk").absolute()
    assert os.path.ismount(disk) and Path(path).resolve().is_relative_to(disk.resolve())
    return [ARC, "fill", str(path), *map(str, words)]


def fill(path, *words, before=(), **options):
    return run(*before, *fill_words(path, *words), **options)


def free_space(path):
    subprocess.run(["sync", "-f", path], check=True)
    status = os.statvfs(path)
    return status.f_bavail * status.f_frsize


def topics(report):
    return {caveat["topic"] for caveat in report["caveats"]}


def snapshot(top, access_times=True):
    """Every name below `top` with its contents and times, taken without changing those."""
    found = {}

    def visit(path):
        status = path.lstat()
        if path.is_symlink():
            found[path] = os.readlink(path)
            return
        descriptor = os.open(path, os.O_RDONLY | os.O_NOATIME)
        contents = sorted(os.listdir(descriptor)) if path.is_dir() else os.read(descriptor, MIB)
        os.close(descriptor)
        found[path] = (
            contents,
            status.st_mode,
            status.st_mtime_ns,
            access_times and status.st_atime_ns,
        )
        for name in contents if path.is_dir() else ():
            visit(path / name)

    visit(Path(top))
    return found


def status_after_answer(words, question, answer):
    with Terminal(*words) as terminal:
        terminal.answer(question, answer)
        return terminal.wait()
