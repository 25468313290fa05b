"""The kinds of row: how each turns results into a figure, and how that meets a target."""

import operator
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from .results import MIB, Results, Timing, size_text

RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Unavailable(Exception):
    """This machine cannot show the figure."""


@dataclass(frozen=True)
class Target:
    relation: str
    limit: float

    def is_met(self, value: float) -> bool:
        return bool(RELATIONS[self.relation](value, self.limit))


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    basis: str = ""


@dataclass(frozen=True)
class Row:
    label: str
    needs: tuple[str, ...]
    figure: Callable[[Results], Figure]
    target: Target | None = None


def at_least(limit: float | None) -> Target | None:
    return None if limit is None else Target("at least", limit)


def speed_text(speed: float) -> str:
    return f"{speed / 1e9:.3g} GB/s"


def time_text(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def faster(label: str, own: str, peer: str, least: float | None = None) -> Row:
    def text(timing: Timing, size: int, rounds: int) -> str:
        words = speed_text(timing.speed)
        if timing.size != size:
            words += f" on {size_text(timing.size)}"
        if len(timing.seconds) < rounds:
            words += f" ({len(timing.seconds)} rounds)"
        return words

    def figure(results: Results) -> Figure:
        ours, theirs = results.timings[own], results.timings[peer]
        basis = " against ".join(text(side, ours.size, results.rounds) for side in (ours, theirs))
        return Figure(ours.speed / theirs.speed, "x", basis)

    return Row(label, (own, peer), figure, at_least(least))


def faster_with_cleanup(label: str, own: str, peer: str) -> Row:
    def figure(results: Results) -> Figure:
        ours, theirs = results.timings[own], results.timings[peer]
        speed = theirs.size / (theirs.median + statistics.median(theirs.cleanup_seconds))
        basis = f"{speed_text(ours.speed)} against {speed_text(speed)}"
        return Figure(ours.speed / speed, "x", basis)

    return Row(label, (own, peer), figure)


def longer(label: str, own: str, other: str, target: Target) -> Row:
    def text(timing: Timing, with_size: bool) -> str:
        return time_text(timing.median) + (f" for {size_text(timing.size)}" if with_size else "")

    def figure(results: Results) -> Figure:
        first, second = results.timings[own], results.timings[other]
        differ = first.size != second.size
        basis = f"{text(first, differ)} against {text(second, differ)}"
        return Figure(first.median / second.median, "x", basis)

    return Row(label, (own, other), figure, target)


def duration(label: str, job: str) -> Row:
    return Row(label, (job,), lambda results: Figure(results.timings[job].median, " s"))


def peak(label: str, job: str, most: int | None) -> Row:
    target = None if most is None else Target("at most", most)
    return Row(label, (job,), lambda r: Figure(r.timings[job].peak / MIB, " MiB"), target)


def peak_growth(label: str, large: str, small: str, most: float) -> Row:
    def figure(results: Results) -> Figure:
        first, second = results.timings[large].peak, results.timings[small].peak
        return Figure(first / second, "x", f"{size_text(first)} against {size_text(second)}")

    return Row(label, (large, small), figure, Target("at most", most))


def larger(label: str, own: str, peer: str | None, target: Target | None) -> Row:
    """Against the peer's output, or with no peer against the plaintext."""

    def figure(results: Results) -> Figure:
        ours = results.probes[own]["stored"]
        theirs = results.probes[peer]["stored"] if peer else results.probes[own]["plain"]
        basis = f"{ours / MIB:.1f} MiB against {theirs / MIB:.1f} MiB"
        return Figure(100 * (ours / theirs - 1), "%", basis)

    return Row(label, (own, peer) if peer else (own,), figure, target)


def kernel(label: str, loop: str, least: float | None = None, probe: str = "loops") -> Row:
    def figure(results: Results) -> Figure:
        speeds = results.probes[probe]
        if f"{loop}-twin" not in speeds:
            raise Unavailable("this processor does not use the kernel")
        ours, twin = speeds[loop], speeds[f"{loop}-twin"]
        return Figure(ours / twin, "x", f"{speed_text(ours)} against {speed_text(twin)}")

    return Row(label, (probe,), figure, at_least(least))


def pass_speeds(results: Results) -> dict[str, float]:
    speeds = results.probes["loops"]
    hmac = speeds.get("hmac") or speeds["hmac-avx2"]
    return {"read": speeds["read"], "cipher": speeds["ctr"], "HMAC": hmac, "CRC": speeds["crc"]}


def core_limit(results: Results) -> float:
    return 1 / sum(1 / speed for speed in pass_speeds(results).values())


def limit_of_one_core(label: str) -> Row:
    def figure(results: Results) -> Figure:
        passes = [f"{name} {speed_text(speed)}" for name, speed in pass_speeds(results).items()]
        return Figure(core_limit(results) / 1e9, " GB/s", ", ".join(passes))

    return Row(label, ("loops",), figure)


def share_of_limit(label: str, job: str, threads: int | None = None) -> Row:
    def figure(results: Results) -> Figure:
        speed = results.timings[job].speed
        limit = core_limit(results) * (threads or results.threads)
        return Figure(100 * speed / limit, "%", f"{speed_text(speed)} of {speed_text(limit)}")

    return Row(label, (job, "loops"), figure)


def projection(probe: str, cores: int, least: float | None) -> Row:
    def figure(results: Results) -> Figure:
        seconds = results.probes[probe]
        total = seconds["total"]
        bound = results.size / max(seconds["take"], seconds["commit"])
        basis = (
            f"take {seconds['take'] / total:.1%} and commit {seconds['commit'] / total:.1%} "
            f"of {time_text(total)}; bound {speed_text(bound)}"
        )
        return Figure(min(bound, cores * results.size / total) / 1e9, " GB/s", basis)

    return Row(f"{probe}, projected for {cores} cores", (probe,), figure, at_least(least))
