import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from ..figures import Figure, Row, Section, Target, faster
from ..jobs import DIRECTIONS, SLOW_ROUNDS, Job, Plan, input_of
from ..results import KIB, Results, size_text

PYTHON = shlex.join([sys.executable, str(Path(__file__).parents[1] / "python_jobs.py")])


def add_jobs(plan: Plan) -> None:
    # The files are named so that they are made.
    python = f"KEYS='arc.key age.key age.pub' {PYTHON} {plan.threads}"
    for verb in DIRECTIONS:
        plan.jobs[f"python {verb}"] = Job(
            f"{python} {verb} {input_of(verb)}", check=plan.gives_back(verb, "random.bin")
        )
        plan.jobs[f"pyrage {verb}"] = Job(
            f"{python} pyrage_{verb} {input_of(verb, 'age')}", most_rounds=SLOW_ROUNDS
        )
        for stem in ("random", "quarter"):
            plan.probes[f"python {verb} {stem} peak"] = (
                """env time --format='{"kib": %M}' """
                f"env {python} {verb} {input_of(verb, stem=stem)} 2>&1 > /dev/null"
            )
    plan.files["python-zstd.arc"] = (
        f"{plan.arc('encrypt')} --compress zstd logs.json -o python-zstd.arc"
    )
    plan.probes["python read plain"] = f"{python} small_reads random.arc"
    plan.probes["python read zstd"] = f"{python} small_reads python-zstd.arc"


def small_read(kind: str, target: Target | None) -> Row:
    def figure(results: Results) -> Figure:
        return Figure(1000 * results.probes[f"python read {kind}"]["seconds"], " ms")

    return Row(f"seek and read 4 KiB, {kind}", (f"python read {kind}",), figure, target)


def memory_growth(verb: str) -> Row:
    probes = (f"python {verb} random peak", f"python {verb} quarter peak")

    def figure(results: Results) -> Figure:
        large, small = (results.probes[name]["kib"] * KIB for name in probes)
        return Figure(large / small, "x", f"{size_text(large)} against {size_text(small)}")

    return Row(f"{verb}: memory for four times the input", probes, figure, Target("at most", 1.1))


def rows() -> Iterator[Row]:
    for verb in DIRECTIONS:
        yield faster(f"{verb}, against the command", f"python {verb}", verb, 0.7)
        yield faster(f"{verb}, against pyrage", f"python {verb}", f"pyrage {verb}", 2)
    yield small_read("plain", Target("under", 1))
    yield small_read("zstd", None)
    yield from map(memory_growth, DIRECTIONS)


SECTION = Section(
    "Python",
    rows,
    add_jobs,
    "`shutil.copyfileobj` with 1 MiB pieces, and pyrage's `encrypt_io` and `decrypt_io`, timed "
    "with the interpreter's start. A small read is the median of 300, at random places of an open "
    "archive.",
)
