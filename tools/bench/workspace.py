"""The folder that the commands run in, and the small filesystem that they may fill."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .process import Failure, shell
from .results import size_text

SCRATCH, DISK = "scratch", "disk"


def filesystem_type(folder: Path | str) -> str:
    return shell(f"stat --file-system --format=%T {shlex.quote(str(folder))}").strip()


@contextmanager
def work_folder(parent: Path, room: int) -> Iterator[None]:
    """Moves to a new folder on a tmpfs, and removes it afterwards."""
    if filesystem_type(parent) != "tmpfs":
        raise Failure(f"{parent} is not a tmpfs; name one with --tmpfs")
    memory = int(shell("awk '/^MemAvailable:/ {print $2}' /proc/meminfo")) * 1024
    free = min(shutil.disk_usage(parent).free, memory)
    if free < room:
        raise Failure(
            f"{parent} needs {size_text(room)} of room and has {size_text(free)}; "
            "give a smaller --size"
        )
    home = Path.cwd()
    with tempfile.TemporaryDirectory(prefix="arc-benchmark-", dir=parent) as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(home)


@contextmanager
def disk_folder(parent: Path, room: int) -> Iterator[None]:
    """Links DISK to a new folder in `parent`, and removes that afterwards."""
    if filesystem_type(parent) not in ("ext2/ext3", "xfs"):
        raise Failure("--disk does not name a folder on ext4 or xfs")
    if shutil.disk_usage(parent).free < room:
        raise Failure(f"--disk needs {size_text(room)} of room")
    with tempfile.TemporaryDirectory(prefix="arc-benchmark-", dir=parent) as folder:
        os.symlink(folder, DISK)
        yield


def check_scratch(size: int) -> None:
    """Nothing is filled unless it is an empty tmpfs of its own, capped at `size`."""
    usage = shutil.disk_usage(SCRATCH)
    is_capped = os.path.ismount(SCRATCH) and usage.total == usage.free == size
    if not is_capped or filesystem_type(SCRATCH) != "tmpfs":
        raise Failure(f"{Path(SCRATCH).resolve()} is not an empty tmpfs of {size_text(size)}")


@contextmanager
def scratch_filesystem(size: int) -> Iterator[None]:
    os.mkdir(SCRATCH)
    try:
        shell(f"mount -t tmpfs -o size={size},mode=700 arc-benchmark {SCRATCH}")
    except Failure as failure:
        raise Failure("mounting a scratch tmpfs failed; it needs root") from failure
    try:
        yield
    finally:
        shell(f"umount --lazy {SCRATCH}")
