"""list, extract and mount with --signers and --expect."""

import os
from pathlib import Path

import pytest
from conftest import arc, need, run, sh
from forgery import Forgery
from tars import files_in, member, need_built, need_mount, showing, tar_of

TAR = tar_of(member("bill", b"pay 100"))
CHECK = ("--signers", "alice.pub")


@pytest.fixture(autouse=True)
def signed(key):
    need_built("list", "absent")
    need("ssh-keygen")
    for name in ("alice", "mallory"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", name)
    return arc(
        "encrypt", "--index", "--sign", "alice", "--parity", 0, "--json", "-o", "a", stdin=TAR
    ).json


def ways_to_read(name):
    return [(name, b""), ("-", Path(name).read_bytes())]


def releases_nothing(name, *demand):
    for source, stdin in ways_to_read(name):
        for words in (["list"], ["extract", "-O"], ["extract", "-C", "out"]):
            for patterns in ([], ["bill"]):
                result = arc(*words, source, *patterns, *demand, stdin=stdin, status=4)
                assert not result.out and "bill" not in result.err and not os.path.exists("out")
    os.makedirs("mnt", exist_ok=True)
    mount = arc("mount", name, "mnt", *demand, status=None)
    assert (mount.status == 4 or "built without" in mount.err) and os.listdir("mnt") == []


@pytest.mark.parametrize("signing", [(), ("--sign", "mallory")])
def test_no_byte_or_name_leaves_without_the_opening_signature(signing):
    arc("encrypt", "--index", *signing, "-o", "forged", stdin=TAR)
    releases_nothing("forged", *CHECK)


def test_another_archive_than_expected_gives_nothing(signed):
    expect = ("--expect", signed["fingerprint"])
    assert arc("list", "a", *expect).text == "bill\n"
    arc("encrypt", "--index", "-o", "other", stdin=TAR)
    releases_nothing("other", *expect)


def test_every_read_names_the_signer():
    for source, stdin in ways_to_read("a"):
        for words in (["list"], ["extract", "-O"], ["extract", "-fC", "out"]):
            for patterns in ([], ["bill"]):
                arc(*words, source, *patterns, *CHECK, stdin=stdin).says("signed by alice")
    assert files_in("out") == {"bill": b"pay 100"}


@pytest.mark.parametrize("patterns", [[], ["*"]])
@pytest.mark.parametrize(("frame", "offset"), [(0, 516), (-1, 70)], ids=["data", "index"])
def test_a_changed_archive_makes_and_replaces_no_file(frame, offset, patterns):
    Forgery("a", "key").flip_in_frame(frame, offset).save("forged")
    arc("extract", "forged", "-O")
    arc("extract", "a", "-C", "old")
    for source, stdin in ways_to_read("forged"):
        for target in (["-O"], ["-fC", "old"], ["-C", "new"]):
            refusal = arc("extract", source, *patterns, *target, *CHECK, stdin=stdin, status=4)
            assert "signed by" not in refusal.says("not as alice signed it").err
            assert not refusal.out or source == "-"
        assert files_in("old") == {"bill": b"pay 100"} and not files_in("new")
    sh("cat forged | arc extract -O --signers alice.pub > bill", status=4)
    assert not Path("bill").read_bytes()


def test_a_changed_index_is_not_listed():
    Forgery("a", "key").flip_in_frame(-1, 70).save("forged")
    assert not arc("list", "forged", *CHECK, status=4).out
    arc("list", "-", *CHECK, stdin=Path("forged").read_bytes(), status=4)


def test_a_mount_gives_no_changed_byte():
    need_mount()
    Forgery("a", "key").flip_in_frame(0, 516).save("forged")
    with showing("forged", *CHECK), pytest.raises(OSError):
        Path("mnt/bill").read_bytes()


def test_dropping_the_annex_does_not_get_past_the_closing_signature():
    arc("encrypt", "--index", "--sign", "alice", "--split", "-o", "set", stdin=TAR)
    os.remove("set.000001")
    arc("extract", "set", "-O").says("warning")
    arc("extract", "set", "-O", *CHECK, status=4)
