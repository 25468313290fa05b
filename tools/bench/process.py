"""Runs command lines in the current folder, and checks every exit status."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

ERRORS, PEAK = Path("errors.log"), Path("peak.log")


class Failure(Exception):
    """The benchmark cannot go on."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def shell(line: str) -> str:
    """For what is not timed. Returns what the line prints."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-ec", line],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode != 0:
        raise Failure(f"exit {done.returncode} from: {line}\n{done.stdout}{done.stderr}".strip())
    return done.stdout


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise Failure(f"{name} is missing; run tools/benchmark.sh")
    return path


@dataclass
class Stage:
    """One process of a pipeline."""

    words: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))


def parse(line: str, watch_memory: bool) -> list[Stage]:
    """Knows pipes, quotes and leading NAME=VALUE, and reads them as a shell would."""
    stages = [Stage()]
    for word in shlex.split(line):
        if word == "|":
            stages.append(Stage())
        elif "=" in word and not stages[-1].words:
            name, _, value = word.partition("=")
            stages[-1].environment[name] = value
        else:
            stages[-1].words.append(word)
    if watch_memory:
        # A child's peak starts at that of its parent, so a small parent stands between us.
        watched = [stage for stage in stages if stage.words[0] == "arc"][-1]
        watched.words[:0] = ["time", "--format=%M", f"--output={PEAK}"]
    for stage in stages:
        stage.words[0] = program(stage.words[0])
    return stages


def spawn(stage: Stage, descriptors: tuple[int, int, int]) -> int:
    return os.posix_spawn(
        stage.words[0],
        stage.words,
        stage.environment,
        file_actions=[(os.POSIX_SPAWN_DUP2, old, new) for new, old in enumerate(descriptors)],
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
    )


def timed(line: str, watch_memory: bool = False) -> float:
    """Runs a pipeline into /dev/null with no shell around it, and returns the seconds it took."""
    stages = parse(line, watch_memory)
    children, statuses = [], []
    with ERRORS.open("w") as errors, open(os.devnull, "r+b") as null:
        source = os.dup(null.fileno())
        start = time.perf_counter()
        try:
            for stage in stages:
                next_source, sink = (
                    (-1, os.dup(null.fileno())) if stage is stages[-1] else os.pipe()
                )
                children.append(spawn(stage, (source, sink, errors.fileno())))
                os.close(source)
                os.close(sink)
                source = next_source
            while children:
                statuses.append(os.waitstatus_to_exitcode(os.waitpid(children[0], 0)[1]))
                del children[0]
            seconds = time.perf_counter() - start
        finally:
            for child in children:
                os.kill(child, signal.SIGTERM)
                os.waitpid(child, 0)
    if any(statuses):
        raise Failure(f"exit {statuses} from: {line}\n{ERRORS.read_text(errors='replace')}".strip())
    return seconds


def last_peak() -> int:
    """The peak resident bytes of the last arc in the last line whose memory was watched."""
    return int(PEAK.read_text()) * 1024
