import os
from collections.abc import Iterator
from functools import partial

from ..figures import Row, Section, Target, faster, longer, peak
from ..jobs import GPG, SLOW_ROUNDS, Job, Plan
from .disk import CLEAR_DISK, ON_DISK

SYSTEM = "/usr/share /usr/include"
NOTE = (
    "The system's files are in the page cache, and each time of writing includes the sync. The "
    "million files are empty, a hundred to a folder."
)


def make_million_files(top: str) -> None:
    for number in range(10_000):
        folder = f"{top}/user{number // 1000}/project{number}"
        os.makedirs(folder)
        for file in range(100):
            os.mknod(f"{folder}/document-{number * 100 + file}.txt")


def add_jobs(plan: Plan) -> None:
    encrypt = plan.arc("encrypt")
    # Only root may read all of /usr/share.
    tar = f"tar c --ignore-failed-read {SYSTEM}"
    to_disk = partial(Job, covers="system.tar", cleanup=CLEAR_DISK)
    direct = partial(to_disk, bypasses_cache=True)
    plan.files["million.files"] = partial(make_million_files, "million.files")
    plan.jobs |= {
        "folders": direct(
            f"{encrypt} --accept-status 8 {SYSTEM} -o {ON_DISK}",
            check=f"{{}}; {plan.arc('decrypt')} {ON_DISK} | tar d -C /",
        ),
        "tar to gpg": to_disk(f"{tar} | {GPG['encrypt']} > {ON_DISK} && sync {ON_DISK}"),
        "dd the tar": direct(
            f"dd if=system.tar of={ON_DISK} bs=4M oflag=direct conv=fsync", most_rounds=SLOW_ROUNDS
        ),
        "million files": Job(f"{encrypt} million.files", 1, most_rounds=1),
        "tenth of the files": Job(
            f"{encrypt} million.files/user0",
            1,
            f"test -d million.files; (($({{}} | {plan.arc('list')} | grep -c txt) == 100000))",
            most_rounds=SLOW_ROUNDS,
        ),
    }


def rows() -> Iterator[Row]:
    label = "/usr/share and /usr/include to a disk, against `tar c \\| gpg`"
    yield faster(label, "folders", "tar to gpg", 1.8)
    yield faster("the same, against `dd oflag=direct` of their tar", "folders", "dd the tar")
    yield peak("the same: memory", "folders", 64)
    yield peak("1,000,000 files: memory", "million files", 96)
    label = "1,000,000 files: time against 100,000"
    yield longer(label, "million files", "tenth of the files", Target("at most", 11))


SECTION = Section("Folders", rows, add_jobs, NOTE)
