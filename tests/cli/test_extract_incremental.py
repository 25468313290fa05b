"""extract with the levels of GNU tar's --listed-incremental."""

import os
import random
import shutil
import time
from pathlib import Path

import pytest
from conftest import arc, run, sh
from tars import files_in, folder, member, need_built, sealed, snapshot, tar_of


@pytest.fixture(autouse=True)
def built(key):
    need_built("list", "absent")


def back_up(form="gnu"):
    """The next level of `d`."""
    time.sleep(0.02)  # The times of files lag the clock that tar reads.
    return run("tar", "c", f"--format={form}", "-g", "state", "d").out


def level(name, *texts):
    return folder(name, pax_headers={"GNU.dumpdir": "".join(f"{t}\0" for t in texts) + "\0"})


@pytest.mark.parametrize(
    "change",
    [
        "mv a new; rm file",
        "mv a t; mv b a; mv t b",
        "mv b c; mv a b",
        "rm -r b; mv a b",
        "mv a b/a; mv b/a/sub b/out",
        "mkdir -p x/y; mv a/sub x/y/moved",
        "rm file; mkdir file; mv a file/a",
        "rm -r a file; echo new > a; mkdir file; ln -s a b/link",
    ],
)
@pytest.mark.parametrize("form", ["gnu", "posix"])
def test_each_level_gives_the_tree_of_its_day(change, form):
    sh("mkdir -p d/a/sub d/b; cd d; for f in a/1 a/sub/2 b/3 file; do echo $f > $f; done")
    tars = [back_up(form)]
    sh(f"cd d; {change}")
    tars.append(back_up(form))
    for tar in tars:
        assert sealed(tar)("extract", "--incremental", "-C", "out").err == ""
    sealed(b"".join(tars), "pipe")("extract", "--incremental", "-C", "joined")
    for top in ("out", "joined"):
        run("diff", "-r", "--no-dereference", "d", f"{top}/d")
        assert form == "gnu" or snapshot(f"{top}/d") == snapshot("d")


@pytest.mark.parametrize("seed", range(4))
def test_random_histories(seed):
    chance = random.Random(seed)
    os.mkdir("d")
    for day in range(4):
        for step in range(12):
            paths = sorted(Path("d").rglob("*"))
            place = chance.choice([Path("d"), *(path for path in paths if path.is_dir())])
            new, old = place / f"{day}-{step}", chance.choice(paths) if paths else None
            action = chance.randrange(6)
            if action < 2 or not old:
                new.mkdir()
            elif action < 5:
                new.write_text(str(new))
            else:
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        sealed(back_up("posix"))("extract", "--incremental", "-C", "out")
        assert snapshot("out/d") == snapshot("d")
        moved = chance.choice(sorted(Path("d").rglob("*")))
        moved.rename(moved.with_name(f"renamed-{day}"))


def test_without_the_option_only_an_empty_target_will_do():
    first = tar_of(level("d", "Yf"), member("d/f", b"f"))
    sealed(first)("extract", "-C", "out")
    before = snapshot("out")
    second = tar_of(level("d", "Yg"), member("d/g", b"g"))
    sealed(second)("extract", "-fC", "out", status=2).says("add --incremental")
    assert snapshot("out") == before
    sealed(first + second)("extract", "-C", "joined", status=2).says("add --incremental")


def test_nothing_outside_the_target_is_renamed_or_deleted():
    sh("mkdir -p outside/sub out/d/own; echo safe > outside/sub/f; ln -s ../../outside out/d/link")
    before = snapshot("outside")
    outside = os.path.abspath("outside")
    for texts in [
        ("R../outside/sub", "Td/stolen"),
        ("Rd/own", "T../outside/planted"),
        (f"R{outside}/sub", "Td/stolen"),
        ("Rd/link/sub", "Td/stolen"),
        ("Rd/link", "Td/stolen"),
        ("Rd/own",),
        ("Td/own",),
    ]:
        tar = tar_of(level("d", "Nlink", "Down", *texts), level("d/link/sub"), level("../outside"))
        assert sealed(tar)("extract", "--incremental", "-C", "out", status=None).status in (1, 2, 6)
        assert snapshot("outside") == before and sorted(os.listdir("out/d")) == ["link", "own"]
    sealed(tar_of(level("d")))("extract", "--incremental", "-C", "out")
    assert snapshot("outside") == before and os.listdir("out/d") == []


def test_the_archive_and_what_is_excluded_are_not_deleted():
    sh("mkdir -p out/store; touch out/gone out/my.conf")
    arc("encrypt", "-o", "out/store/a", stdin=tar_of(level(".")))
    result = arc("extract", "out/store/a", "-C", "out", "--incremental", "--exclude", "*.conf")
    assert sorted(files_in("out")) == ["my.conf", "store/a"] and result.says("store is kept")


def test_a_level_out_of_turn_fails_and_a_part_can_be_followed():
    first = tar_of(level("d", "Da"), level("d/a", "Yf"), member("d/a/f", b"f"))
    second = tar_of(level("d", "Db", "Rd/a", "Td/b"), level("d/b", "Nf"))
    sealed(second)("extract", "--incremental", "-C", "early", status=2).says("d/a, which is not")
    sh("mkdir -p other/d/kept")
    sealed(second)("extract", "--incremental", "-C", "other", status=2).says(
        "nothing more is deleted"
    )
    assert os.path.isdir("other/d/kept")
    words = ("extract", "--incremental", "-C", "out", "--strip-components", "1")
    sealed(first)(*words, "d/a")
    sealed(second)(*words, "d/b", status=2).says("d/b was called d/a")
    sealed(second)(*words, "d/[ab]")
    assert files_in("out") == {"b/f": b"f"}
