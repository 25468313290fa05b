"""list, extract and mount with --signers and --expect."""

import os
from pathlib import Path

import pytest
from conftest import arc, need, run
from forgery import Forgery
from tars import files_in, hard_link, member, need_built, tar_of

TAR = tar_of(member("bill", b"pay 100"))
CHECK = ("--signers", "alice.pub")


@pytest.fixture(autouse=True)
def signed(key):
    need_built("list", "absent")
    need("ssh-keygen")
    for name in ("alice", "mallory"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", name)
    return arc("encrypt", "--index", "--sign", "alice", "--json", "-o", "a", stdin=TAR).json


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


def test_only_a_whole_read_names_the_signer():
    for source, stdin in ways_to_read("a"):
        arc("extract", source, "-fC", "out", *CHECK, stdin=stdin).says("signed by alice")
        assert files_in("out") == {"bill": b"pay 100"}
    for words in (["list", "a"], ["extract", "a", "bill", "-O"]):
        assert "signed by" not in arc(*words, *CHECK).says("begun by alice").err


@pytest.mark.parametrize(("frame", "offset"), [(0, 516), (-1, 70)], ids=["data", "index"])
def test_extracting_everything_demands_the_closing_signature(frame, offset):
    Forgery("a", "key").flip_in_frame(frame, offset).save("forged")
    arc("extract", "forged", "-O")
    for source, stdin in ways_to_read("forged"):
        for target in (["-O"], ["-fC", "out"]):
            refusal = arc("extract", source, *target, *CHECK, stdin=stdin, status=4)
            assert "signed by" not in refusal.says("not as alice signed it").err


def test_dropping_the_annex_does_not_get_past_the_closing_signature():
    arc("encrypt", "--index", "--sign", "alice", "--split", "-o", "set", stdin=TAR)
    os.remove("set.000001")
    arc("extract", "set", "-O").says("warning")
    arc("extract", "set", "-O", *CHECK, status=4)


def test_a_whole_read_fetches_nothing_once_the_closing_signature_is_checked():
    tar = tar_of(member("f", b"f"), hard_link("link", "f"), hard_link("dangling", "absent"))
    arc("encrypt", "--index", "--sign", "alice", "-o", "links", stdin=tar)
    arc("extract", "links", "-C", "out", *CHECK, status=4).says("dangling is not restored")
    os.remove("out/link")
    again = arc("extract", "links", "-C", "out", *CHECK, status=2).says("link is not restored")
    assert files_in("out") == {"f": b"f"} and "begun by" not in again.err.partition("signed by")[2]
