"""Carries out the wanted part of a plan."""

import json
import os
import re
import time
from contextlib import ExitStack
from pathlib import Path

from .jobs import Job, Plan
from .process import Failure, first_on_path, last_peak, say, shell, timed
from .results import MIB, Results, Timing
from .workspace import DISK, SCRATCH, check_scratch, disk_folder, scratch_filesystem

SETTLING_SECONDS = 5
OLDER = "older"


def make_files(plan: Plan, line: str, making: str = "") -> None:
    for name in re.findall(r"[\w./-]+", line):
        recipe = plan.files.get(name)
        if recipe is None or name == making or os.path.exists(name):
            continue
        if isinstance(recipe, str):
            make_files(plan, recipe, name)
            shell(recipe)
        else:
            recipe()


def get_ready(job: Job, plan: Plan) -> None:
    if job.fills_scratch:
        check_scratch(plan.size)
    if job.before:
        shell(job.before)


def prepare(plan: Plan, job: Job) -> Timing:
    """Makes the job's files, and checks its output."""
    make_files(plan, f"{job.command} {job.check} {job.covers} {job.before}")
    if job.check:
        get_ready(job, plan)
        shell(job.check.replace("{}", job.command))
        shell(job.cleanup)
    size = job.covers if isinstance(job.covers, int) else os.path.getsize(job.covers)
    return Timing(job.command, size)


def warm_memory(size: int) -> None:
    """A virtual machine gives idle memory back to its host, and the next writer pays to get it
    again. Left alone, that charges whichever contender happens to come first."""
    shell(f"dd if=/dev/zero of=warm bs=1M count={size // MIB} status=none; rm warm")


def run_once(plan: Plan, job: Job, timing: Timing) -> None:
    get_ready(job, plan)
    if job.writes_a_file and not job.bypasses_cache:
        warm_memory(timing.size)
    seconds, processor = timed(job.command, job.watches_memory)
    timing.seconds.append(seconds)
    timing.processor_seconds.append(processor)
    if job.watches_memory:
        timing.peak_bytes.append(last_peak())
    if job.cleanup:
        seconds, processor = timed(job.cleanup)
        timing.cleanup_seconds.append(seconds)
        timing.cleanup_processor_seconds.append(processor)


def run_older(plan: Plan, name: str, results: Results) -> None:
    job = plan.jobs[name]
    try:
        with first_on_path(OLDER):
            run_once(plan, job, results.older[name])
    except Failure:
        if results.older[name].seconds:
            raise
        # It lacks an option, or cannot read the archive.
        del results.older[name]
        shell(f"({job.cleanup or ':'}) || true")


def run_both(plan: Plan, name: str, results: Results) -> None:
    """The older arc goes first every other time."""
    timing = results.timings[name]
    older_first = len(timing.seconds) % 2 == 1
    if name in results.older and older_first:
        run_older(plan, name, results)
    run_once(plan, plan.jobs[name], timing)
    if name in results.older and not older_first:
        run_older(plan, name, results)


def is_due(job: Job, number: int, rounds: int) -> bool:
    """A job with fewer rounds has them spread over the run."""
    own = min(job.most_rounds or rounds, rounds)
    return number in {(2 * turn + 1) * rounds // (2 * own) for turn in range(own)}


def run_jobs(plan: Plan, jobs: dict[str, Job], results: Results) -> None:
    say("Making the inputs and checking arc's outputs")
    for name, job in jobs.items():
        results.timings[name] = prepare(plan, job)
        if job.runs_arc and os.path.exists(OLDER):
            results.older[name] = Timing(job.command, results.timings[name].size)
    for number in range(results.rounds if jobs else 0):
        say(f"Round {number + 1} of {results.rounds}")
        # The system goes on freeing a removed file for a while, on a core that the next job needs.
        time.sleep(SETTLING_SECONDS)
        for name, job in sorted(jobs.items(), key=lambda entry: entry[1].writes_a_file):
            for _ in range(job.repeats if is_due(job, number, results.rounds) else 0):
                run_both(plan, name, results)


def measure(plan: Plan, wanted: set[str], disk: Path, older: Path | None, results: Results) -> None:
    if older:
        os.mkdir(OLDER)
        os.symlink(older, f"{OLDER}/arc")
    lines = {name: job.command for name, job in plan.jobs.items()} | plan.probes
    with ExitStack() as places:
        for word, place in [
            (SCRATCH, scratch_filesystem(plan.size)),
            (f"{DISK}/", disk_folder(disk, 4 * plan.size)),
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
                if "rm output" in line:
                    warm_memory(plan.size)
                results.probes[name] = json.loads(shell(line))
