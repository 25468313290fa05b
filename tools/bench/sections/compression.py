from collections.abc import Iterator
from functools import partial

from ..figures import Row, Section, Target, faster, larger
from ..jobs import AGE, BARE, SLOW_ROUNDS, Job, Plan, equals

CORPORA = {"usr.tar": "tar", "logs.json": "JSON logs"}


def add_jobs(plan: Plan) -> None:
    for codec, peer in [("zstd", f"zstd -3 -T{plan.threads}"), ("lz4", "lz4")]:
        encrypt = f"{plan.arc('encrypt')} {BARE} --compress {codec}"
        plan.add_size(f"size {codec} random", f"{encrypt} quarter.bin", "quarter.bin")
        for corpus in CORPORA:
            name, stem = f"{codec} {corpus}", f"{corpus}.{codec}"
            theirs = f"{peer} -c {corpus} | {AGE['encrypt']}"
            plan.files[f"{stem}.arc"] = f"{encrypt} {corpus} -o {stem}.arc"
            plan.files[f"{stem}.age"] = f"{theirs} > {stem}.age"
            plan.add_size(f"size {name}", f"cat {stem}.arc", corpus)
            plan.add_size(f"peer size {name}", f"{peer} -c {corpus}", corpus)
            plan.add_encryption(f"encrypt {name}", f"{BARE} --compress {codec}", corpus)
            peer_job = partial(Job, covers=corpus, most_rounds=SLOW_ROUNDS)
            plan.jobs |= {
                f"age encrypt {name}": peer_job(theirs),
                f"decrypt {name}": Job(f"{plan.arc('decrypt')} {stem}.arc", corpus, equals(corpus)),
                f"age decrypt {name}": peer_job(f"{AGE['decrypt']} {stem}.age | {codec} -d -c"),
            }


def rows() -> Iterator[Row]:
    for codec, peer, least, size_target in [
        ("zstd", "zstd -3", 1, Target("at most", 5)),
        ("lz4", "lz4", 1.5, None),
    ]:
        for corpus, title in CORPORA.items():
            name, label = f"{codec} {corpus}", f"{codec}, {title}"
            yield larger(
                f"{label}: size over `{peer}`", f"size {name}", f"peer size {name}", size_target
            )
            for verb, theirs, target in [
                ("encrypt", f"{peer} \\| age", least),
                ("decrypt", f"age -d \\| {codec} -d", None),
            ]:
                job = f"{verb} {name}"
                yield faster(f"{label}: {verb}, against `{theirs}`", job, f"age {job}", target)
        label = f"{codec}, random data: growth"
        yield larger(label, f"size {codec} random", None, Target("under", 0.1))


SECTION = Section(
    "Compression",
    rows,
    add_jobs,
    "Each input is a sixteenth of the size. The tar holds text and programs from /usr, and the "
    "logs are generated. zstd has as many threads as arc, which has `--parity 0`.",
)
