"""Runs command lines in the current folder, and checks every exit status."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

ERRORS, PEAK = Path("errors.log"), Path("peak.log")
REDIRECTIONS = {"<": (0, os.O_RDONLY), ">": (1, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)}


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


@contextmanager
def first_on_path(folder: str) -> Iterator[None]:
    before = os.environ["PATH"]
    os.environ["PATH"] = os.path.abspath(folder) + os.pathsep + before
    try:
        yield
    finally:
        os.environ["PATH"] = before


@dataclass
class Stage:
    """One process of a pipeline."""

    words: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))
    redirections: dict[str, str] = field(default_factory=dict)


def parse(line: str, watch_memory: bool) -> list[list[Stage]]:
    """Knows pipes, &&, <, >, quotes and leading NAME=VALUE, and reads them as a shell would."""
    pipelines = [[Stage()]]
    words = iter(shlex.split(line))
    for word in words:
        stage = pipelines[-1][-1]
        if word == "&&":
            pipelines.append([Stage()])
        elif word == "|":
            pipelines[-1].append(Stage())
        elif word in REDIRECTIONS:
            stage.redirections[word] = next(words)
        elif "=" in word and not stage.words:
            name, _, value = word.partition("=")
            stage.environment[name] = value
        else:
            stage.words.append(word)
    stages = [stage for pipeline in pipelines for stage in pipeline]
    if watch_memory:
        # A child's peak starts at that of its parent, so a small parent stands between us.
        watched = [stage for stage in stages if stage.words[0] == "arc"][-1]
        watched.words[:0] = ["time", "--format=%M", f"--output={PEAK}"]
    for stage in stages:
        stage.words[0] = program(stage.words[0])
    return pipelines


def spawn(stage: Stage, descriptors: tuple[int, int, int]) -> int:
    actions: list[tuple[int | str, ...]] = [
        (os.POSIX_SPAWN_DUP2, old, new) for new, old in enumerate(descriptors)
    ]
    for sign, path in stage.redirections.items():
        descriptor, flags = REDIRECTIONS[sign]
        actions.append((os.POSIX_SPAWN_OPEN, descriptor, path, flags, 0o600))
    return os.posix_spawn(
        stage.words[0],
        stage.words,
        stage.environment,
        file_actions=actions,
        setsigdef=[signal.SIGPIPE, signal.SIGXFSZ],
    )


def run_pipeline(stages: list[Stage], null: int, errors: int) -> tuple[list[int], float]:
    """Returns the exit statuses, and the processor time of all."""
    children, statuses, processor = [], [], 0.0
    source = os.dup(null)
    try:
        for stage in stages:
            next_source, sink = (-1, os.dup(null)) if stage is stages[-1] else os.pipe()
            children.append(spawn(stage, (source, sink, errors)))
            os.close(source)
            os.close(sink)
            source = next_source
        while children:
            _, status, usage = os.wait4(children[0], 0)
            del children[0]
            statuses.append(os.waitstatus_to_exitcode(status))
            processor += usage.ru_utime + usage.ru_stime
    finally:
        for child in children:
            os.kill(child, signal.SIGTERM)
            os.waitpid(child, 0)
    return statuses, processor


def timed(line: str, watch_memory: bool = False) -> tuple[float, float]:
    """Runs a line into /dev/null with no shell around it. Returns the seconds that it took, by the
    wall clock and of processor time."""
    pipelines, processor = parse(line, watch_memory), 0.0
    with ERRORS.open("w") as errors, open(os.devnull, "r+b") as null:
        start = time.perf_counter()
        for stages in pipelines:
            statuses, seconds = run_pipeline(stages, null.fileno(), errors.fileno())
            if any(statuses):
                said = ERRORS.read_text(errors="replace")
                raise Failure(f"exit {statuses} from: {line}\n{said}".strip())
            processor += seconds
        return time.perf_counter() - start, processor


def last_peak() -> int:
    """The peak resident bytes of the last arc in the last line whose memory was watched."""
    return int(PEAK.read_text()) * 1024
