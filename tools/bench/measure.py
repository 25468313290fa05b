"""Carries out the wanted part of a plan."""

import json
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path

from .jobs import ON_DISK, Job, Plan
from .process import Failure, last_peak, say, shell, timed
from .results import MIB, Results, Timing
from .workspace import SCRATCH, check_scratch, disk_folder, scratch_filesystem

SETTLING_SECONDS = 5


def make_files(plan: Plan, line: str, making: str = "") -> None:
    for name in re.findall(r"[\w.-]+", line):
        recipe = plan.files.get(name)
        if recipe is None or name == making or os.path.exists(name):
            continue
        if isinstance(recipe, str):
            make_files(plan, recipe, name)
            shell(recipe)
        else:
            recipe()


def prepare(plan: Plan, job: Job) -> Timing:
    """Makes the job's files, and checks its output."""
    make_files(plan, f"{job.command} {job.check} {job.covers}")
    if job.check:
        if job.fills_scratch:
            check_scratch(plan.size)
        shell(job.check.replace("{}", job.command))
        shell(job.cleanup)
    size = job.covers if isinstance(job.covers, int) else os.path.getsize(job.covers)
    return Timing(job.command, size)


def warm_memory(plan: Plan, line: str) -> None:
    """A virtual machine gives idle memory back to its host, and the next writer pays to get it
    again. Left alone, that charges whichever contender happens to come first."""
    if re.search(rf"output(\s|;|$)|{SCRATCH}", line):
        shell(f"dd if=/dev/zero of=warm bs=1M count={plan.size // MIB} status=none; rm warm")


def run_once(plan: Plan, job: Job, timing: Timing) -> None:
    if job.fills_scratch:
        check_scratch(plan.size)
    warm_memory(plan, job.command)
    timing.seconds.append(timed(job.command, job.watches_memory))
    if job.watches_memory:
        timing.peak_bytes.append(last_peak())
    if job.cleanup:
        timing.cleanup_seconds.append(timed(job.cleanup))


def is_due(job: Job, number: int, rounds: int) -> bool:
    """A job with fewer rounds has them spread over the run."""
    own = min(job.most_rounds or rounds, rounds)
    return number in {(2 * turn + 1) * rounds // (2 * own) for turn in range(own)}


def run_jobs(plan: Plan, jobs: dict[str, Job], results: Results) -> None:
    say("Making the inputs and checking arc's outputs")
    for name, job in jobs.items():
        results.timings[name] = prepare(plan, job)
    for number in range(results.rounds if jobs else 0):
        say(f"Round {number + 1} of {results.rounds}")
        # The system goes on freeing a removed file for a while, on a core that the next job needs.
        time.sleep(SETTLING_SECONDS)
        for name, job in sorted(jobs.items(), key=lambda entry: entry[1].writes_a_file):
            for _ in range(job.repeats if is_due(job, number, results.rounds) else 0):
                run_once(plan, job, results.timings[name])


def measure(plan: Plan, wanted: set[str], disk: Path, results: Results) -> None:
    lines = {name: job.command for name, job in plan.jobs.items()} | plan.probes
    with ExitStack() as places:
        for word, place in [
            (SCRATCH, scratch_filesystem(plan.size)),
            (ON_DISK, disk_folder(disk, 4 * plan.size)),
        ]:
            users = {name for name in wanted if word in lines[name]}
            try:
                if users:
                    places.enter_context(place)
            except Failure as reason:
                results.skipped |= dict.fromkeys(users, str(reason))
        wanted = wanted - results.skipped.keys()
        run_jobs(plan, {name: job for name, job in plan.jobs.items() if name in wanted}, results)
        for name, line in plan.probes.items():
            if name in wanted:
                make_files(plan, line)
                warm_memory(plan, line)
                results.probes[name] = json.loads(shell(line))
