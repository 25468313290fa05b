from collections.abc import Iterator
from functools import partial

from ..figures import Row, Section, Target, duration, longer, peak
from ..jobs import AGE, DIRECTIONS, SLOW_ROUNDS, Job, Plan, equals
from ..results import KIB


def add_small_reads(plan: Plan) -> None:
    encrypt, length = plan.arc("encrypt"), 4 * KIB
    for kind, options, unit, plaintext in [
        ("plain", "", plan.size // 40, "random.bin"),
        ("zstd", "--compress zstd", plan.size // 16, "logs.json"),
    ]:
        # An archive is copies of one piece, and the read is from the same place in the middle one.
        within = unit // 3
        wanted = f"<(tail -c +{within + 1} {plaintext} | head -c {length})"
        for copies in (1, 10):
            archive = f"{kind}-{copies}.arc"
            plan.files[archive] = (
                f"for _ in $(seq {copies}); do head -c {unit} {plaintext}; done | "
                f"{encrypt} {options} -o {archive}"
            )
            offset = copies // 2 * unit + within
            plan.jobs[f"read {kind} {copies}"] = Job(
                f"{plan.arc('decrypt')} {archive} --offset {offset} --length {length}",
                covers=copies * unit,
                check=equals(wanted),
                repeats=10,
                is_tiny=True,
            )


def add_start_up(plan: Plan) -> None:
    stretched = "--passphrase-file passphrase.txt"
    plan.files |= {
        "tiny.bin": "openssl rand 1024 > tiny.bin",
        "tiny.arc": f"{plan.arc('encrypt')} tiny.bin -o tiny.arc",
        "tiny.age": f"{AGE['encrypt']} -o tiny.age tiny.bin",
    }
    tiny = partial(Job, covers=KIB, repeats=20, is_tiny=True)
    plan.jobs |= {
        "encrypt tiny": tiny(f"{plan.arc('encrypt')} tiny.bin", check=plan.opens_as("tiny.bin")),
        "age encrypt tiny": tiny(f"{AGE['encrypt']} tiny.bin"),
        "decrypt tiny": tiny(f"{plan.arc('decrypt')} tiny.arc", check=equals("tiny.bin")),
        "age decrypt tiny": tiny(f"{AGE['decrypt']} tiny.age"),
        "kdf": Job(
            f"arc encrypt {stretched} tiny.bin",
            KIB,
            f"{{}} | arc decrypt {stretched} | cmp - tiny.bin",
            most_rounds=SLOW_ROUNDS,
        ),
    }


def add_jobs(plan: Plan) -> None:
    add_small_reads(plan)
    add_start_up(plan)


def rows() -> Iterator[Row]:
    for verb in DIRECTIONS:
        label = f"{verb} 1 KiB, against age"
        yield longer(label, f"{verb} tiny", f"age {verb} tiny")
    for kind in ("plain", "zstd"):
        label = f"read 4 KiB, {kind}: a tenfold archive"
        yield longer(label, f"read {kind} 10", f"read {kind} 1", Target("at most", 1.25))
    yield duration("the default KDF: time", "kdf")
    yield peak("the default KDF: memory", "kdf", None)


SECTION = Section("Small jobs", rows, add_jobs, "Times of the whole process.")
