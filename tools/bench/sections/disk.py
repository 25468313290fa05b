from collections.abc import Iterator
from functools import partial

from ..figures import Row, Section, faster
from ..jobs import BARE, DIRECTIONS, GPG, SLOW_ROUNDS, Job, Plan, equals, input_of
from ..workspace import DISK

ON_DISK, COLD = f"{DISK}/output", f"{DISK}/cold.arc"
SPARSE = f"{DISK}/sparse.bin"
CLEAR_DISK = f"rm {ON_DISK} && sync -f {DISK}/."


def add_jobs(plan: Plan) -> None:
    writing = partial(Job, cleanup=CLEAR_DISK)
    redirected = f"> {ON_DISK} && sync {ON_DISK}"
    for verb, rounds in zip(DIRECTIONS, (None, SLOW_ROUNDS)):
        ours = partial(writing, check=plan.gives_back(verb, "random.bin", ON_DISK))
        arc, source = plan.arc(verb), input_of(verb)
        plan.jobs |= {
            f"{verb} to disk": ours(
                f"{arc} {source} -o {ON_DISK}", most_rounds=rounds, bypasses_cache=True
            ),
            f"{verb} > disk": ours(
                f"{arc} < {source} {redirected}", most_rounds=rounds, bypasses_cache=True
            ),
        }
    dd = f"dd if=random.bin of={ON_DISK} conv=fsync"
    cold = partial(Job, before=f"dd if={COLD} iflag=nocache count=0")
    plan.files[COLD] = f"dd if=random.arc of={COLD} bs=16M oflag=direct conv=fsync"
    plan.files[SPARSE] = f"truncate -s {plan.size} {SPARSE}"
    plan.jobs |= {
        "sparse encrypt": Job(f"{plan.arc('encrypt')} {SPARSE}", most_rounds=SLOW_ROUNDS),
        "dense encrypt": Job(f"{plan.arc('encrypt')} random.bin", most_rounds=SLOW_ROUNDS),
        "bare > disk": writing(
            f"{plan.arc('encrypt')} {BARE} < random.bin {redirected}",
            check=plan.gives_back("encrypt", "random.bin", ON_DISK),
            bypasses_cache=True,
        ),
        "gpg > disk": writing(f"{GPG['encrypt']} < random.bin {redirected}"),
        "dd to disk": writing(f"{dd} bs=1M", most_rounds=SLOW_ROUNDS),
        "dd direct": writing(f"{dd} bs=4M oflag=direct", bypasses_cache=True),
        "cold dd": cold(f"dd if={COLD} iflag=direct bs=16M"),
        "cold decrypt": cold(f"{plan.arc('decrypt')} {COLD}", check=equals("random.bin")),
        "cold encrypt": cold(f"{plan.arc('encrypt')} {COLD}", most_rounds=SLOW_ROUNDS),
        "disk to disk": cold(
            f"{plan.arc('decrypt')} {COLD} {redirected}",
            check=plan.gives_back("decrypt", "random.bin", ON_DISK),
            cleanup=CLEAR_DISK,
            most_rounds=SLOW_ROUNDS,
            bypasses_cache=True,
        ),
    }


def rows() -> Iterator[Row]:
    for verb in DIRECTIONS:
        yield faster(f"{verb} `-o`, against `dd bs=1M conv=fsync`", f"{verb} to disk", "dd to disk")
    label = "encrypt `-o`, against `dd bs=4M oflag=direct conv=fsync`"
    yield faster(label, "encrypt to disk", "dd direct")
    yield faster("decrypt `> file` and `sync`, against `-o`", "decrypt > disk", "decrypt to disk")
    yield faster("encrypt, not cached, against `dd iflag=direct`", "cold encrypt", "cold dd")
    yield faster(
        "encrypt a file of holes, against one in memory", "sparse encrypt", "dense encrypt"
    )


SECTION = Section("A disk", rows, add_jobs, "Each time of writing includes the sync.")
