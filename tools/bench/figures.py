"""The kinds of row: how each turns results into a figure, and how that meets a target."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .jobs import Plan
from .results import MIB, Results, Timing, size_text

RELATIONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Unavailable(Exception):
    """This machine cannot show the figure."""


@dataclass(frozen=True)
class Target:
    relation: str
    limit: float
    maker: str = ""
    """It holds only on processors whose name has this word."""

    def is_met(self, value: float) -> bool:
        return bool(RELATIONS[self.relation](value, self.limit))


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str
    basis: str = ""
    processor: str = ""


@dataclass(frozen=True)
class Row:
    label: str
    needs: tuple[str, ...]
    figure: Callable[[Results], Figure]
    target: Target | None = None


@dataclass(frozen=True)
class Section:
    title: str
    rows: Callable[[], Iterator[Row]]
    add_jobs: Callable[[Plan], None] | None = None
    note: str = ""


def at_least(limit: float | None, maker: str = "") -> Target | None:
    return None if limit is None else Target("at least", limit, maker)


def speed_text(speed: float) -> str:
    return f"{speed / 1e9:.3g} GB/s"


def time_text(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def processor_text(ours: Timing, theirs: Timing) -> str:
    return f"{ours.processor_per_gb:.2f} against {theirs.processor_per_gb:.2f}"


def faster(label: str, own: str, peer: str, least: float | None = None, maker: str = "") -> Row:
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
        return Figure(ours.speed / theirs.speed, "x", basis, processor_text(ours, theirs))

    return Row(label, (own, peer), figure, at_least(least, maker))


def faster_with_cleanup(label: str, own: str, peer: str, least: float | None = None) -> Row:
    def figure(results: Results) -> Figure:
        ours, theirs = results.timings[own], results.timings[peer].with_cleanup()
        basis = f"{speed_text(ours.speed)} against {speed_text(theirs.speed)}"
        return Figure(ours.speed / theirs.speed, "x", basis, processor_text(ours, theirs))

    return Row(label, (own, peer), figure, at_least(least))


def longer(label: str, own: str, other: str, target: Target | None = None) -> Row:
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
