from collections.abc import Iterator

from ..figures import Row, Section, faster
from ..jobs import AGE, BARE, DIRECTIONS, GPG, SLOW_ROUNDS, Job, Plan, input_of

PLAINTEXT = "quarter.bin"


def add_jobs(plan: Plan) -> None:
    for verb in DIRECTIONS:
        source = input_of(verb, stem="quarter")
        plan.jobs[f"{verb} pipes"] = Job(
            f"cat {source} | {plan.arc(verb)} | cat", PLAINTEXT, plan.gives_back(verb, PLAINTEXT)
        )
        bare = f"{PLAINTEXT} | {plan.arc(verb)} {BARE}"
        if verb == "decrypt":
            bare = f"quarter.bare | {plan.arc(verb)}"
        plan.jobs[f"bare {verb} pipes"] = Job(
            f"cat {bare} | cat", PLAINTEXT, plan.gives_back(verb, PLAINTEXT)
        )
        for peer, commands in [("age", AGE), ("gpg", GPG)]:
            plan.jobs[f"{peer} {verb} pipes"] = Job(
                f"cat {input_of(verb, peer, 'quarter')} | {commands[verb]} | cat",
                PLAINTEXT,
                most_rounds=SLOW_ROUNDS,
            )
        plan.jobs[f"{verb} to file"] = Job(
            f"{plan.arc(verb)} {source} -o output",
            PLAINTEXT,
            plan.gives_back(verb, PLAINTEXT, "output"),
            cleanup="rm output",
        )
    plan.jobs["dd"] = Job(
        f"dd if={PLAINTEXT} of=output bs=1M conv=fsync", PLAINTEXT, cleanup="rm output"
    )


def rows() -> Iterator[Row]:
    for verb in DIRECTIONS:
        label = f"{verb} between pipes"
        for peer in ("age", "gpg"):
            own, theirs = f"bare {verb} pipes", f"{peer} {verb} pipes"
            yield faster(f"{label} with `{BARE}`, against {peer}", own, theirs)
        yield faster(f"{label}, against `{BARE}`", f"{verb} pipes", f"bare {verb} pipes")
    for verb in DIRECTIONS:
        label = f"{verb} file to file, against `dd bs=1M conv=fsync`"
        yield faster(label, f"{verb} to file", "dd", 0.9)


SECTION = Section(
    "Pipes, and files on a tmpfs",
    rows,
    add_jobs,
    "The input is a quarter of the size. A pipe has `cat` at its other end.",
)
