"""What one run measured. Every table and the chart are drawn from this alone."""

import json
import operator
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


def size_text(size: float) -> str:
    unit, name = (GIB, "GiB") if size >= GIB else (MIB, "MiB")
    return f"{size / unit:.4g} {name}"


@dataclass
class Timing:
    command: str
    size: int
    seconds: list[float] = field(default_factory=list)
    processor_seconds: list[float] = field(default_factory=list)
    cleanup_seconds: list[float] = field(default_factory=list)
    cleanup_processor_seconds: list[float] = field(default_factory=list)
    peak_bytes: list[int] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def speed(self) -> float:
        return self.size / self.median

    @property
    def peak(self) -> int:
        return max(self.peak_bytes)

    @property
    def processor_per_gb(self) -> float:
        """User and system time, of all the line's processes."""
        return statistics.median(self.processor_seconds) / self.size * 1e9

    def with_cleanup(self) -> "Timing":
        seconds = map(operator.add, self.seconds, self.cleanup_seconds)
        processor = map(operator.add, self.processor_seconds, self.cleanup_processor_seconds)
        return Timing(self.command, self.size, list(seconds), list(processor))


@dataclass
class Results:
    size: int
    threads: int
    rounds: int
    machine: dict[str, str]
    timings: dict[str, Timing] = field(default_factory=dict)
    older: dict[str, Timing] = field(default_factory=dict)
    """The same jobs, run by another arc."""
    probes: dict[str, dict[str, float]] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return name in self.timings or name in self.probes or name in self.skipped

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        fields = json.loads(path.read_text())
        for kind in ("timings", "older"):
            fields[kind] = {name: Timing(**timing) for name, timing in fields[kind].items()}
        return Results(**fields)
