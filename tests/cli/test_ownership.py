"""Plaintext is sealed only under a file key that is shown to be the user's own."""

import os
import re
from pathlib import Path

import pytest
from conftest import ARC, MIB, arc, sh, started

SPLIT = ("encrypt", "--split", "--chunk-size", "1M", "-o", "a")
RESUME = (*SPLIT, "--resume")
OWNER = ("-i", "owner")
PUBLIC = ("-R", "owner.pub")
STRANGER = ("--key-file", "stranger")


@pytest.fixture(autouse=True)
def people(empty_folder):
    sh("arc keygen --identity -o owner > owner.pub; arc keygen -o stranger")


def chunks():
    return {path.name: path.read_bytes() for path in sorted(Path().glob("a.*"))}


def told_fingerprint(messages):
    return re.search(r"fingerprint ([0-9a-f]{64})", messages)[1]


def fingerprint_of(name):
    return arc("info", name, *OWNER, "--json").json["fingerprint"]


@pytest.mark.parametrize("planted_bytes", [8192, None], ids=["a header", "a guessed chunk"])
@pytest.mark.parametrize("options", [(), ("--force",), PUBLIC])
def test_a_planted_set_is_not_resumed(data, planted_bytes, options):
    arc(*SPLIT, "data", *PUBLIC, *STRANGER)
    sh("rm a.000001 a.000002")
    if planted_bytes:
        os.truncate("a.000000", planted_bytes)
    planted = chunks()
    refusal = arc(*RESUME, "data", *OWNER, *options, status=2)
    assert fingerprint_of("a") not in refusal.says("may not be yours", "--expect", "--force").err
    assert chunks() == planted


def test_a_planted_successor_is_not_resumed(data):
    arc(*SPLIT, "data", *OWNER)
    arc(*SPLIT[:-1], "a-arc-new", "data", *PUBLIC, *STRANGER)
    os.remove("a-arc-new.000002")
    arc(*RESUME, "data", *OWNER, status=2).says("a-arc-new may not be yours")


def test_a_key_file_that_opens_nothing_does_not_vouch_for_a_planted_set(data):
    arc("keygen", "-o", "own")
    arc(*SPLIT, "data", *PUBLIC, *STRANGER)
    os.remove("a.000002")
    arc(*RESUME, "data", *OWNER, "--key-file", "own", status=2).says("no slot")


def test_who_begins_with_an_identity_resumes_with_no_more(data):
    arc(*SPLIT, "data", *OWNER)
    os.remove("a.000002")
    assert arc(*RESUME, "data", *OWNER, "--json").json["kept_chunks"] == 2
    assert arc("decrypt", "a", *OWNER).out == data


def test_who_begins_with_a_public_key_is_told_the_fingerprint_early_and_resumes_with_it(data):
    with started(ARC, *SPLIT, *PUBLIC) as process:
        process.stdin.write(data[:MIB])
        process.stdin.flush()
        told = told_fingerprint(process.stderr.readline().decode())
        process.communicate(data[MIB:])
    os.remove("a.000002")
    before = chunks()
    arc(*RESUME, "data", *OWNER, status=2).says("--expect")
    assert told not in arc(*RESUME, "data", *OWNER, "--expect", "0" * 64, status=4).err
    assert chunks() == before
    arc(*RESUME, "data", *OWNER, "--expect", told)
    assert arc("decrypt", "a", *OWNER, "--expect", told).out == data


def test_a_quiet_writer_tells_the_fingerprint_only_if_it_fails(data):
    failing = ("--from-command", "--", "sh", "-c", "cat data; false")
    told = told_fingerprint(arc(*SPLIT, *PUBLIC, "-q", *failing, status=7).err)
    assert arc(*RESUME, "data", *OWNER, "-q", "--expect", told).err == ""


def test_with_nothing_to_keep_the_file_key_is_new(data):
    arc(*SPLIT, "data", *OWNER, *STRANGER)
    old = fingerprint_of("a")
    sh("rm a.000001 a.000002; truncate -s 8192 a.000000; cp a.000000 old.header")
    result = arc(*RESUME, "data", *OWNER).says("begun anew", "only the keys given now")
    assert old != told_fingerprint(result.err) == fingerprint_of("a")
    assert arc("decrypt", "a", *OWNER).out == data
    assert arc("decrypt", "a", *STRANGER, "--header", "old.header", status=None).out == b""


def test_a_planted_plan_is_not_written_under(data):
    chunk = ("encrypt", "data", "--header", "header", "--chunk", 0, "--split", "-o", "a", *OWNER)
    planned = arc("encrypt", "data", "--plan", "header", *PUBLIC, *STRANGER)
    arc(*chunk, status=2).says("may not be yours", "--expect", "--plan")
    arc(*chunk, "--expect", "0" * 64, status=4)
    assert chunks() == {}
    arc(*chunk, "--expect", told_fingerprint(planned.err))

    arc("encrypt", "data", "--plan", "header", "--force", *OWNER)
    os.remove("a.000000")
    arc(*chunk)
    assert arc("decrypt", "a", *OWNER).out == data


def test_an_attempt_whose_end_was_removed_comes_back_only_whole(data):
    """Nothing tells a resume that this set was once finished: see spec/threats.md."""
    arc(*SPLIT, "data", *OWNER)
    first, fingerprint = chunks(), fingerprint_of("a")
    sh("rm a.000001 a.000002")
    arc(*RESUME, *OWNER, stdin=data[:MIB] + bytes(len(data) - MIB))
    Path("a.000001").write_bytes(first["a.000001"])
    arc("decrypt", "a", *OWNER, status=4)
    Path("a.000002").write_bytes(first["a.000002"])
    assert arc("decrypt", "a", *OWNER, "--expect", fingerprint).out == data


def test_the_receipt_of_a_resume_is_that_of_the_whole_archive(data):
    arc(*SPLIT, "data", *OWNER)
    os.remove("a.000002")
    receipt = arc(*RESUME, "data", *OWNER, "--json").json
    assert receipt["fingerprint"] == fingerprint_of("a")
    assert (receipt["chunks"], receipt["plaintext_size"]) == (3, len(data))
    assert receipt["stored_size"] == sum(map(len, chunks().values()))
