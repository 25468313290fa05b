import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from ..figures import Figure, Row, Section, Target, faster, peak
from ..jobs import SLOW_ROUNDS, Job, Plan
from ..results import Results

DAMAGE = {
    "100 sectors": "100 scattered sectors",
    "200 sectors": "200 scattered sectors",
    "500 sectors": "500 scattered sectors",
    "burst": "one burst of 4%",
    "start": "the first 1.6% cut off",
    "end": "the last 1.6% cut off",
    "file": "one file of a set of 20 lost",
}


def add_jobs(plan: Plan) -> None:
    plan.files["bare.arc"] = f"{plan.arc('encrypt')} --parity 0 quarter.bin -o bare.arc"
    plan.jobs |= {
        "protect": Job(
            f"arc protect --threads {plan.threads} --parity 5 bare.arc",
            "quarter.bin",
            "{} && arc verify bare.arc",
            cleanup="find . -maxdepth 1 -name 'bare.arc-arc-spare.*' -delete",
            most_rounds=SLOW_ROUNDS,
        ),
        "par2 create": Job(
            f"par2 create -q -r5 -n1 -t{plan.threads} output.par2 bare.arc",
            "quarter.bin",
            cleanup="find . -maxdepth 1 -name 'output*.par2' -delete",
            most_rounds=SLOW_ROUNDS,
        ),
    }
    trials = shlex.join([sys.executable, str(Path(__file__).parents[1] / "survival_trials.py")])
    plan.probes["survival"] = f"{trials} random.bin arc.key {plan.threads}"


def survival(damage: str) -> Row:
    def figure(results: Results) -> Figure:
        found = results.probes["survival"]
        peers = {"par2": "par2", "parity": "`--parity 5` with no spares"}
        basis = "; ".join(
            f"{title} {'heals' if found.get(f'{peer}: {damage}') else 'fails'}"
            for peer, title in peers.items()
        )
        return Figure(100 * found[f"spares: {damage}"], "%", basis)

    return Row(f"repaired: {DAMAGE[damage]}", ("survival",), figure, Target("at least", 100))


def cost(results: Results) -> Figure:
    found = results.probes["survival"]
    basis = (
        f"par2 {found['par2: cost']:.2f}%; `--parity 5` {found['parity: cost']:.2f}%; "
        f"of {found['size'] / 1e6:.0f} MB"
    )
    return Figure(found["spares: cost"], "%", basis)


def rows() -> Iterator[Row]:
    yield faster("`protect --parity 5`, against `par2 create -r5`", "protect", "par2 create", 3)
    yield peak("`protect`: memory", "protect", 128)
    yield Row("the cost of those spares", ("survival",), cost)
    yield from map(survival, DAMAGE)


NOTE = (
    "Spares and par2cmdline-turbo, with its default of 2,000 blocks, protect the same archive, "
    "which has no parity of its own. Each damage is tried once, and counts only if every byte "
    "comes back."
)
SECTION = Section("Spare files", rows, add_jobs, NOTE)
