"""Prints what each way of wiping leaves in the model's chips. Usage: remnants.py ARC ARC_FLASH"""

import contextlib
import math
import mmap
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

PAGE = 4096
MEBIBYTES = 64
SECRET_PAGES = 256
MARK = b"<secret page %04d>"


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


@contextlib.contextmanager
def direct_writer(path: Path) -> Iterator[Callable[[bytes, int], None]]:
    """Writes past the cache, so that pages reach the drive in the order of the calls."""
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_DIRECT)

    def write(data: bytes, offset: int) -> None:
        with mmap.mmap(-1, len(data)) as aligned:
            aligned.write(data)
            os.pwrite(file, aligned, offset)

    try:
        yield write
        os.fsync(file)
    finally:
        os.close(file)


@dataclass
class Drive:
    """ext4 on a loop device on the model."""

    arc: str
    model: Path
    device: str
    disk: Path

    def marks_in_chips(self) -> int:
        return len(set(re.findall(rb"<secret page \d+>", (self.model / "chips").read_bytes())))

    def plant(self, kept_between: int) -> bytes:
        """Writes the secret, and half of the drive that stays: `kept_between` pages of that after
        each of the secret's, and the rest afterwards. Returns what stays."""
        kept = random.Random(1).randbytes(MEBIBYTES << 19)
        between = kept_between * PAGE
        with (
            direct_writer(self.disk / "secret") as write_secret,
            direct_writer(self.disk / "kept") as write_kept,
        ):
            for page in range(SECRET_PAGES):
                write_secret((MARK % page).ljust(PAGE), page * PAGE)
                if between:
                    write_kept(kept[page * between : (page + 1) * between], page * between)
            write_kept(kept[SECRET_PAGES * between :], SECRET_PAGES * between)
        return kept

    def overwrite(self) -> None:
        run("shred", "--iterations=1", self.disk / "secret")

    def delete(self) -> None:
        (self.disk / "secret").unlink()
        run("sync", "-f", self.disk)

    def trim(self) -> None:
        run("fstrim", self.disk)

    def fill(self) -> None:
        run(self.arc, "fill", self.disk)

    def fill_at_random(self) -> None:
        """Another order: a full disk is written over, a page at a time, anywhere."""
        run(self.arc, "fill", "--keep", self.disk / "filler")
        pages = (self.disk / "filler").stat().st_size // PAGE
        with direct_writer(self.disk / "filler") as write:
            for page in random.Random(2).sample(range(pages), pages):
                write(bytes(PAGE), page * PAGE)

    def unmount(self) -> None:
        if os.path.ismount(self.disk):
            run("umount", self.disk)

    def one_pass(self) -> None:
        self.unmount()
        run(self.arc, "fill", "--force", "--passes", 1, self.device)

    def discard(self) -> None:
        self.unmount()
        run("fallocate", "--punch-hole", "--length", MEBIBYTES << 20, self.model / "drive")

    def idle(self) -> None:
        (self.model / "control").write_text("idle")

    def scan(self) -> None:
        (self.model / "control").write_text("scan")


@contextlib.contextmanager
def new_drive(arc: str, server: str, scrubbing: str) -> Iterator[Drive]:
    with contextlib.ExitStack() as undo:
        folder = Path(undo.enter_context(tempfile.TemporaryDirectory()))
        model, disk = folder / "model", folder / "disk"
        model.mkdir()
        disk.mkdir()
        run(server, "serve", model, MEBIBYTES, scrubbing, 16)
        undo.callback(run, "umount", "--lazy", model)
        device = run("losetup", "--find", "--show", "--sector-size", PAGE, model / "drive").strip()
        undo.callback(run, "losetup", "--detach", device)
        run(
            "mkfs.ext4",
            "-q",
            "-T",
            "default",
            "-E",
            "lazy_itable_init=0,lazy_journal_init=0",
            device,
        )
        run("mount", "-o", "nodiscard", device, disk)
        drive = Drive(arc, model, device, disk)
        undo.callback(drive.unmount)
        yield drive


D = Drive
Steps = list[Callable[[Drive], None]]
# Each series runs on one drive, and each of its rows goes on from the one before.
SERIES: list[tuple[str, list[tuple[str, Steps]]]] = [
    ("never", [("overwriting the file", [D.overwrite])]),
    (
        "never",
        [
            ("deleting it, and `arc fill` of the free space", [D.delete, D.fill]),
            ("a second `arc fill`", [D.fill]),
            ("`fstrim`, and a third", [D.trim, D.fill]),
        ],
    ),
    ("never", [("a fill, and then the same pages in random order", [D.delete, D.fill_at_random])]),
    ("never", [("one pass over the device", [D.one_pass]), ("two passes", [D.one_pass])]),
    ("never", [("discarding the device, and one pass", [D.discard, D.one_pass])]),
    ("never", [("two passes with a discard between", [D.one_pass, D.discard, D.one_pass])]),
    ("never", [("deleting and `fstrim`", [D.delete, D.trim]), ("and then a scan", [D.scan])]),
    ("immediate", [("deleting and `fstrim`, immediate scrubbing", [D.delete, D.trim])]),
    (
        "background",
        [
            ("deleting and `fstrim`, background scrubbing", [D.delete, D.trim]),
            ("and then idle time", [D.idle]),
        ],
    ),
]


def main(arc: str, server: str) -> None:
    print("| after | written alone | as 1 page in 8 | as 1 page in 32 |\n|---|---|---|---|")
    for scrubbing, rows in SERIES:
        cells: dict[str, list[str]] = {name: [] for name, _ in rows}
        for kept_between in (0, 7, 31):
            with new_drive(arc, server, scrubbing) as drive:
                kept = drive.plant(kept_between)
                assert drive.marks_in_chips() == SECRET_PAGES
                for name, steps in rows:
                    for step in steps:
                        step(drive)
                    cells[name].append(f"{math.ceil(100 * drive.marks_in_chips() / SECRET_PAGES)}%")
                if os.path.ismount(drive.disk):
                    drive.unmount()
                    run("e2fsck", "-f", "-n", drive.device)
                    run("mount", "-o", "ro", drive.device, drive.disk)
                    assert (drive.disk / "kept").read_bytes() == kept, "the model lost data"
        for name, shares in cells.items():
            print(f"| {name} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
