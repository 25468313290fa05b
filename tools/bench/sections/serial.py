from collections.abc import Iterator

from ..figures import Figure, Row, Section, speed_text, time_text
from ..jobs import DIRECTIONS, Plan, input_of
from ..results import Results
from .disk import CLEAR_DISK, ON_DISK

CORES = 16
ROUTES = {
    "file to /dev/null": "{probe} {source} /dev/null",
    "file to disk": f"{{probe}} {{source}} {ON_DISK}; {CLEAR_DISK}",
    "file to tmpfs": "{probe} {source} output; rm output",
    "pipe to /dev/null": "cat {source} | {probe} - /dev/null",
}


def add_jobs(plan: Plan) -> None:
    for verb in DIRECTIONS:
        for route, line in ROUTES.items():
            probe = f"arc_probe {verb} arc.key"
            plan.probes[f"{verb}, {route}"] = line.format(probe=probe, source=input_of(verb))


def projection(probe: str) -> Row:
    def figure(results: Results) -> Figure:
        seconds = results.probes[probe]
        total = seconds["total"]
        bound = results.size / max(seconds["take"], seconds["commit"])
        basis = (
            f"take {seconds['take'] / total:.1%} and commit {seconds['commit'] / total:.1%} "
            f"of {time_text(total)}; bound {speed_text(bound)}"
        )
        return Figure(min(bound, CORES * results.size / total) / 1e9, " GB/s", basis)

    return Row(f"{probe}, projected for {CORES} cores", (probe,), figure)


def rows() -> Iterator[Row]:
    return (projection(f"{verb}, {route}") for verb in DIRECTIONS for route in ROUTES)


SECTION = Section(
    "Many cores: a projection",
    rows,
    add_jobs,
    "These speeds were not measured, so they meet no target. The processor time of each stage "
    "is measured on one thread, once. Taking a batch and committing one are each done by one "
    "thread at a time, so the longer of them bounds the speed on any number of cores. The "
    f"projection is that bound or {CORES} times one thread's speed, whichever is less. It "
    "leaves out the disk's own speed, memory bandwidth and the cost of handing over.",
)
