"""Which archive an input is: neighbours, reused disks, fingerprints, and several at once."""

import os
import re
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, files_here, flip_bit, overwrite, random_bytes, sh

HEADER = 8 * KIB
NO_KEY = {"ARC_KEY_FILE": ""}


def make(name, size, *options):
    """Gives the plaintext, which is different for each name."""
    plaintext = random_bytes(size, name)
    arc("encrypt", "-o", name, *options, stdin=plaintext)
    return plaintext


def ruin(name, offset=0, size=HEADER):
    overwrite(name, offset, random_bytes(size, "noise"))


def id_of(name):
    return arc("info", name, "--json").json["archive_id"]


def fingerprint_of(name):
    return arc("info", name, "--json").json["fingerprint"]


def test_the_first_of_two_archives_is_read_when_its_first_header_is_lost(key):
    first = make("a", 600 * KIB)
    make("b", 600 * KIB)
    sh("cat a b > tape")
    ruin("tape")
    assert sh("arc decrypt tape --offset 300K --length 9").out == first[300 * KIB :][:9]
    assert sh("arc decrypt --offset 300K --length 9 < <(cat tape)").out == first[300 * KIB :][:9]
    assert arc("decrypt", "tape", status=4).out == first
    assert id_of("tape") == id_of("a")


def test_an_archive_with_no_header_left_is_not_taken_for_its_neighbour(key):
    first = make("a", 600 * KIB, "--parity", 0)
    make("b", 600 * KIB)
    sh("cat a b > tape; arc info a --save-header saved")
    ruin("tape")
    ruin("tape", os.path.getsize("a") - HEADER)
    for command in ("decrypt --length 9", "decrypt --salvage", "info", "verify", "repair -o -"):
        assert not sh(f"arc {command} tape", status=4).says(id_of("a"), id_of("b"), "--header").out
    assert sh("arc decrypt tape --header saved --length 9").out == first[:9]


def test_an_archive_behind_one_that_is_wholly_destroyed_must_be_asked_for(key):
    make("a", 10)
    second = make("b", 1000)
    sh("cat a b > tape")
    ruin("tape", 0, os.path.getsize("a"))
    assert not sh("arc decrypt tape --length 9", status=4).says(id_of("b"), "--header").out
    assert sh("arc decrypt tape --salvage --header tape").out == second
    assert sh("{ echo Welcome to the server; cat b; } | arc decrypt --salvage").out == second


def test_repair_leaves_a_reused_disk_to_the_archive_that_starts_it(key):
    make("disk", MIB)
    sh("arc info disk --save-header older")
    make("new", 300 * KIB)
    overwrite("disk", 0, Path("new").read_bytes())
    written = Path("disk").read_bytes()
    arc("repair", "disk", "--header", "older", status=4)
    assert Path("disk").read_bytes() == written
    ruin("disk")
    arc("repair", "disk", status=4).prints("; repaired")
    assert Path("disk").read_bytes() == written


def test_an_old_header_in_front_of_new_frames_is_a_conflict(key):
    make("disk", MIB)
    make("new", 300 * KIB)
    old = id_of("disk")
    overwrite("disk", HEADER, Path("new").read_bytes()[HEADER:])
    assert not sh("arc decrypt disk --offset 900K", status=4).says(old, id_of("new")).out
    arc("repair", "disk", "--header", "new", status=4)
    assert Path("disk").read_bytes().startswith(Path("new").read_bytes())


@pytest.mark.parametrize("vector", ["newer-format-10", "header-unknown-cipher"])
def test_a_newer_archive_on_a_reused_disk_is_neither_read_past_nor_repaired(key, vector):
    make("disk", MIB)
    sh("arc info disk --save-header older")
    newer = Path(__file__).parents[2] / "test-vectors" / "archives" / f"{vector}.arc"
    overwrite("disk", 0, newer.read_bytes())
    written = Path("disk").read_bytes()
    for command in ("decrypt --offset 900K", "verify", "repair", "repair --header older"):
        assert not sh(f"arc {command} disk", status=6).says("newer arc").out
    assert Path("disk").read_bytes() == written


def test_a_fingerprint_takes_a_key_and_outlasts_a_rekey(key):
    make("a", 10)
    fingerprint = fingerprint_of("a")
    assert re.fullmatch("[0-9a-f]{64}", fingerprint)
    arc("info", "a").prints(fingerprint)
    assert arc("info", "a", "--json", env=NO_KEY).json["fingerprint"] is None
    sh("arc keygen -o more; arc rekey a --add-key-file more")
    assert fingerprint_of("a") == fingerprint


READERS = [
    "decrypt",
    "decrypt --offset 3",
    "decrypt --salvage",
    "verify",
    "info",
    "rekey --add-key-file more",
]


@pytest.mark.parametrize("command", READERS)
def test_every_reader_refuses_an_archive_that_is_not_the_expected_one(key, command):
    sh("arc keygen -o more")
    make("a", 10)
    make("b", 10)
    before = Path("b").read_bytes()
    typed = f"--expect ' {fingerprint_of('a').upper()}\r\n'"
    assert not sh(f"arc {command} b {typed}", status=4).says(fingerprint_of("b")).out
    assert Path("b").read_bytes() == before
    sh(f"arc {command} a {typed}")


def test_an_expectation_that_cannot_be_checked_is_refused(key):
    make("a", 10)
    expected = fingerprint_of("a")
    sh("arc keygen -o other")
    for command in ("verify", "info"):
        arc(command, "a", "--expect", expected, env=NO_KEY, status=2).says("key")
        arc(command, "a", "--expect", expected, env={"ARC_KEY_FILE": "other"}, status=3)
    arc("decrypt", "a", "--expect", "", "-o", "out", status=2).says("needs a value")
    arc("decrypt", "a", "--expect", id_of("a"), "-o", "out", status=2).says("archive id")
    arc("decrypt", "a", "--expect", "0" * 64, "--salvage", "-o", "out", status=4)
    assert "out" not in files_here()


def test_verify_says_that_a_public_key_proves_no_author(key):
    sh("arc keygen --identity -o me > me.pub; echo hello | arc encrypt -R me.pub -o a")
    arc("verify", "a", "-i", "me").prints("authentic", "public key", "anyone")
    make("b", 10)
    assert "anyone" not in arc("verify", "b").text


@pytest.fixture
def shelf(key):
    make("a", 1000)
    make("b", 1000)
    make("set", MIB + 1, "--split", "--chunk-size", "1M")


def test_several_archives_and_sets_are_reported_one_by_one(shelf):
    for names in ("a set b", "a set.000001 b set.000000"):
        lines = sh(f"arc verify {names}").text.splitlines()
        assert [line.split(": ")[0] for line in lines] == ["a", "set", "b"]
        report = sh(f"arc info --json {names}").json
        sizes = {about["name"]: about["plaintext_size"] for about in report["archives"]}
        assert (sizes, report["error"]) == ({"a": 1000, "set": MIB + 1, "b": 1000}, None)
    arc("info", "a", "b").prints(id_of("a"), id_of("b"))
    assert sh("arc verify -q a set b 2>&1").text == ""
    arc("info", "a", "b", "--save-header", "saved", status=2)


def test_a_bad_archive_does_not_stop_the_others(shelf):
    flip_bit("a", HEADER + 99)
    os.remove("set.000001")
    result = sh("arc verify --json a absent set b", status=5).says("3 of 4", "absent")
    codes = [(report["error"] or {}).get("code") for report in result.json["archives"]]
    assert codes == [4, 1, 5, None]
    assert result.json["error"]["code"] == 5
    sh("arc info key b", status=6).prints(id_of("b"))
    sh("arc verify <(cat b) a", status=4).prints("intact")


def test_files_of_one_id_or_one_name_stay_one_archive(shelf):
    sh("cp set.000000 left; cp set.000001 right")
    assert sh("arc verify --json right left").json["chunks"] == 2
    ruin("right")
    ruin("right", os.path.getsize("right") - HEADER)
    assert sh("arc verify --json right left", status=4).json["chunks"] == 2
    sh("cp b set.000001")
    assert "archives" not in sh("arc verify --json set.*", status=4).says("foreign").json


def test_a_header_given_for_one_chunk_admits_no_other_archive(key):
    first = make("a", MIB + 9, "--split", "--chunk-size", "1M")
    make("b", MIB + 9, "--split", "--chunk-size", "1M")
    before = Path("b.000001").read_bytes()
    lone = "--header a.000000 --chunk 1"
    assert sh(f"arc decrypt a.000001 {lone}").out == first[MIB:]
    for name in ("b.000001", "b"):
        for command in ("decrypt", "decrypt --salvage"):
            assert not sh(f"arc {command} {name} {lone}", status=4).out
        for command in ("verify", "repair"):
            sh(f"arc {command} {name} {lone}", status=4).says("another archive")
    assert Path("b.000001").read_bytes() == before
    sh(f"arc decrypt a.000001 {lone} --expect {fingerprint_of('b')}", status=4)
