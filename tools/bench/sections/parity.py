from collections.abc import Iterator

from ..figures import Row, Section, Target, faster, larger
from ..jobs import SLOW_ROUNDS, Job, Plan, equals
from ..results import MIB


def add_jobs(plan: Plan) -> None:
    encrypt, decrypt = f"{plan.arc('encrypt')} --parity 5", plan.arc("decrypt")
    plan.add_encryption("parity", "--parity 5")
    plan.add_size("size parity", f"{encrypt} random.bin", "random.bin")
    small, whole = "quarter.bin", equals("quarter.bin")
    plan.files["damaged.arc"] = (
        f"{encrypt} {small} -o damaged.arc; for at in 0 {plan.size * 3 // 16 // MIB}; do "
        "dd if=/dev/zero of=damaged.arc bs=1M seek=$at count=1 conv=notrunc; done"
    )
    plan.jobs |= {
        # As many blocks as arc has frames in a group, which is faster than par2's default.
        "par2": Job(
            f"par2 create -q -r5 -b128 -n1 -t{plan.threads} output.par2 {small}",
            small,
            cleanup="find . -maxdepth 1 -name 'output*.par2' -delete",
            most_rounds=SLOW_ROUNDS,
        ),
        "verify": Job(f"arc verify --threads {plan.threads} random.arc"),
        "cat": Job("cat random.arc"),
        "parity pipe": Job(f"{encrypt} {small} | {decrypt}", small, whole, most_rounds=SLOW_ROUNDS),
        "heal pipe": Job(f"cat damaged.arc | {decrypt}", small, whole, most_rounds=SLOW_ROUNDS),
        "repair": Job(
            f"arc repair --threads {plan.threads} damaged.arc -o output",
            small,
            plan.gives_back("encrypt", small, "output"),
            cleanup="rm output",
            most_rounds=SLOW_ROUNDS,
        ),
    }


def rows() -> Iterator[Row]:
    yield faster("`--parity 5`, against age with none", "parity", "age encrypt")
    yield larger("`--parity 5`: growth", "size parity", None, Target("at most", 7))
    yield faster("keyless verify, against `cat`", "verify", "cat", 0.5)


SECTION = Section("Parity", rows, add_jobs)
