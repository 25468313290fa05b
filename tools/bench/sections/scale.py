from collections.abc import Iterator

from ..figures import Row, Section, Target, longer, peak_growth
from ..jobs import DIRECTIONS, SLOW_ROUNDS, Job, Plan, equals


def add_jobs(plan: Plan) -> None:
    for times, rounds in [(1, SLOW_ROUNDS), (10, 1)]:
        zeros = f"zeros-{times}.bin"
        plan.files[zeros] = f"truncate -s {times * plan.size // 4} {zeros}"
        encrypt = f"{plan.arc('encrypt')} {zeros}"
        check = equals(zeros) if times == 1 else ""
        plan.jobs |= {
            f"encrypt x{times}": Job(encrypt, zeros, most_rounds=rounds),
            f"decrypt x{times}": Job(
                f"{encrypt} | {plan.arc('decrypt')}", zeros, check, most_rounds=rounds
            ),
        }


def rows() -> Iterator[Row]:
    for verb in DIRECTIONS:
        large, small = f"{verb} x10", f"{verb} x1"
        yield longer(f"{verb}: time", large, small, Target("at most", 11))
        yield peak_growth(f"{verb}: peak memory", large, small, 1.1)


SECTION = Section(
    "Ten times the data",
    rows,
    add_jobs,
    "The input is a sparse file, and the larger is run once. Decryption reads a pipe from "
    "`arc encrypt`, so its time is that of both.",
)
