import random
import tarfile
from collections.abc import Iterator
from functools import partial

from .. import corpora
from ..figures import Figure, Row, Section, Target, Unavailable, faster, longer, peak_growth
from ..jobs import GPG, SLOW_ROUNDS, Job, Plan, equals
from ..results import MIB, Results

SMALL_FILES = 20_000
WANTED = "small/13/13000.txt"
NOTE = (
    "The tar of /usr is a quarter of the size. The small files are 12 KB of text on average, and "
    "bytes read are all that the process reads. The mount's time includes mounting."
)
# The shell counts what its children have read, once it has waited for them.
BYTES_READ = "$(sed -n 's/^rchar: //p' /proc/$$/io)"


def write_small_files(name: str) -> None:
    chance = random.Random(1)
    words = [chance.randbytes(chance.randrange(1, 5)).hex() for _ in range(20_000)]
    text = " ".join(chance.choices(words, k=2_000_000)).encode()
    with open(name, "wb") as output:
        for number in range(SMALL_FILES):
            member = tarfile.TarInfo(f"small/{number // 1000}/{number}.txt")
            member.size = chance.randrange(24_000)
            start = chance.randrange(len(text) - member.size)
            output.write(member.tobuf() + text[start : start + member.size])
            output.write(bytes(-member.size % 512))
        output.write(bytes(1024))


def write_empty_files(name: str, count: int) -> None:
    with open(name, "wb") as output:
        for number in range(count):
            member = tarfile.TarInfo(f"home/user{number // 10_000}/{number // 100}/{number}.txt")
            member.mtime = 1_700_000_000 + number
            output.write(member.tobuf(tarfile.GNU_FORMAT))
        output.write(bytes(1024))


def add_listing(plan: Plan, indexing: str) -> None:
    for count in (100_000, 1_000_000):
        tar, archive = f"empty-{count}.tar", f"empty-{count}.arc"
        plan.files[tar] = partial(write_empty_files, tar, count)
        # The truncation gives the room back, and keeps the recipe from running again.
        plan.files[archive] = f"{indexing} --compress zstd {tar} -o {archive}; truncate -s 0 {tar}"
        plan.jobs[f"list {count}"] = Job(
            f"{plan.arc('list')} {archive}", 1, f"(($({{}} | wc -l) == {count}))"
        )


def add_jobs(plan: Plan) -> None:
    indexing, extract = f"{plan.arc('encrypt')} --index", plan.arc("extract")
    add_listing(plan, indexing)
    plan.files |= {
        "small.tar": partial(write_small_files, "small.tar"),
        "small.arc": f"{indexing} --compress zstd small.tar -o small.arc",
        "more-usr.tar": partial(corpora.write_tar, "more-usr.tar", plan.size // 4),
        "more-usr.arc": f"{indexing} more-usr.tar -o more-usr.arc",
        "system.tar": "tar cf system.tar --ignore-failed-read -C / usr/share usr/include",
        "system.arc": f"{indexing} system.tar -o system.arc",
        "system.gpg": f"{GPG['encrypt']} system.tar > system.gpg",
        "tree.output": "mkdir tree.output",
        "mount.point": "mkdir mount.point",
    }
    plan.probes["one member"] = (
        f"tar xOf small.tar {WANTED} > expected; before={BYTES_READ}; "
        f"{extract} small.arc {WANTED} --stdout > found; after={BYTES_READ}; cmp expected found; "
        """printf '{"read": %d, "stored": %d}' $((after - before)) $(stat -c %s small.arc)"""
    )
    plan.add_encryption("no index", "", "more-usr.tar")
    plan.add_encryption("index", "--index", "more-usr.tar")
    plan.add_encryption("index a quarter", "--index", "usr.tar")
    restoring = partial(
        Job,
        covers="more-usr.tar",
        check="{}; tar df more-usr.tar -C tree.output",
        cleanup="find tree.output -mindepth 1 -delete",
    )
    restoring_system = partial(
        restoring, covers="system.tar", check="{}; tar df system.tar -C tree.output"
    )
    through_mount = (
        f"sh -ec '{plan.arc('mount')} --raw random.arc mount.point; "
        'trap "fusermount3 -u mount.point" EXIT; cat mount.point/random\''
    )
    plan.jobs |= {
        "extract": restoring(f"{extract} more-usr.arc -C tree.output"),
        "decrypt to tar": restoring(f"{plan.arc('decrypt')} more-usr.arc | tar x -C tree.output"),
        "extract system": restoring_system(f"{extract} system.arc -C tree.output"),
        "gpg to tar": restoring_system(f"{GPG['decrypt']} system.gpg | tar x -C tree.output"),
        "mount": Job(through_mount, check=equals("random.bin"), most_rounds=SLOW_ROUNDS),
    }


def bytes_read(results: Results) -> Figure:
    probe = results.probes["one member"]
    if probe["read"] == 0:
        raise Unavailable("this kernel does not count the bytes that a process reads")
    return Figure(probe["read"] / MIB, " MiB", f"of {probe['stored'] / MIB:.1f} MiB")


def rows() -> Iterator[Row]:
    label = "extract one small file of 20,000, with zstd: bytes read"
    yield Row(label, ("one member",), bytes_read, Target("under", 8))
    many, label = "list 1000000", "list 1,000,000 members"
    yield Row(
        f"{label}: time",
        (many,),
        lambda r: Figure(r.timings[many].median, " s"),
        Target("under", 2),
    )
    yield Row(
        f"{label}: memory",
        (many,),
        lambda r: Figure(r.timings[many].peak / MIB, " MiB"),
        Target("under", 64),
    )
    yield longer(f"{label}: time against 100,000", many, "list 100000", Target("at most", 11))
    yield faster("`--index` on a tar of /usr, against none", "index", "no index", 0.85)
    yield peak_growth(
        "`--index`: memory, against a quarter of it", "index", "index a quarter", 1.25
    )
    yield faster("extract all, against `arc decrypt \\| tar x`", "extract", "decrypt to tar", 1)
    label = "extract /usr/share and /usr/include, against `gpg -d \\| tar x`"
    yield faster(label, "extract system", "gpg to tar", 1.25)
    yield faster("read through `mount --raw`, against `age -d`", "mount", "age decrypt")


SECTION = Section("One file back", rows, add_jobs, NOTE)
