"""encrypt --split --resume keeps what it has checked against the input, and nothing else."""

import os
from pathlib import Path

import pytest
from conftest import (
    ARC,
    CHEAP_KDF,
    MIB,
    arc,
    flip_bit,
    overwrite,
    random_bytes,
    started,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("key")

SPLIT = ("encrypt", "--split", "-o", "a")
RESUME = (*SPLIT, "--resume")


def chunks():
    return {path.name: path.read_bytes() for path in sorted(Path().glob("a.*"))}


def write_all_but(contents, lost, *options):
    """Leaves what a run on `contents` leaves, less some chunks. It gives all that were written."""
    Path("data").write_bytes(contents)
    arc(*SPLIT, "data", "--chunk-size", "1M", *options)
    written = chunks()
    for chunk in lost:
        os.remove(f"a.{chunk:06}")
    return written


def kept_of(before):
    return [int(name[2:]) for name, stored in chunks().items() if before.get(name) == stored]


def test_after_kill_9():
    contents = random_bytes(12 * MIB + 5)
    with started(ARC, *SPLIT, "--chunk-size", "1M") as process:
        process.stdin.write(contents[: 8 * MIB + 1000])
        process.stdin.flush()
        wait_until(Path("a.000002").exists)
    before = chunks()
    assert contents.startswith(arc("decrypt", "a", status=5).out)
    arc(*RESUME, stdin=contents)
    assert len(kept_of(before)) == len(before)
    assert arc("decrypt", "a").out == contents
    assert sorted(os.listdir()) == [*chunks(), "key"]


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "options", [(), ("--compress", "zstd"), ("--cipher", "chacha20", "--parity", "5")]
)
@pytest.mark.parametrize("size", [4 * MIB, 4 * MIB + 1])
def test_it_goes_on_with_the_archives_own_settings(size, options, piped):
    contents = random_bytes(size)
    before = write_all_but(contents, range(2, (size + MIB - 1) // MIB), *options)
    arc(*RESUME, "-" if piped else "data", stdin=contents)
    assert kept_of(before) == [0, 1]
    assert list(map(len, chunks().values())) == list(map(len, before.values()))
    assert arc("decrypt", "a").out == contents
    arc("verify", "a")


def test_with_nothing_to_keep_it_starts_afresh(data):
    arc(*RESUME, "data", "--chunk-size", "1M")
    assert arc("decrypt", "a").out == data


@pytest.mark.parametrize("size", [0, MIB, 2 * MIB + 1])
def test_a_finished_archive_is_left_alone(size):
    before = write_all_but(random_bytes(size), [])
    arc(*RESUME, "data")
    assert chunks() == before


def test_chunks_after_a_gap_are_written_again_under_fresh_nonces():
    contents = random_bytes(4 * MIB)
    before = write_all_but(contents, [1])
    arc(*RESUME, "data")
    assert kept_of(before) == [0]
    assert arc("decrypt", "a").out == contents
    middle = slice(100_000, 100_032)
    assert chunks()["a.000002"][middle] != before["a.000002"][middle]

    Path("a.000002").write_bytes(before["a.000002"])
    arc("decrypt", "a", status=4)


@pytest.mark.parametrize(
    "spoil",
    [lambda path: flip_bit(path, 500_000), lambda path: os.truncate(path, 500_000)],
    ids=["flipped", "cut"],
)
def test_a_damaged_chunk_is_not_kept(spoil):
    contents = random_bytes(4 * MIB)
    before = write_all_but(contents, [3])
    spoil("a.000001")
    arc(*RESUME, "data")
    assert kept_of(before) == [0]
    assert arc("decrypt", "a").out == contents


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("lost", "change"),
    [
        ([2], lambda old: b"x" + old[1:]),
        ([2], lambda old: old[: 2 * MIB - 1] + b"x" + old[2 * MIB :]),
        ([2], lambda old: old[: MIB + 5]),
        ([2], lambda old: old[: 2 * MIB]),
        ([], lambda old: old + b"x"),
        ([], lambda old: old[:-1]),
    ],
    ids=["first byte", "last kept byte", "shorter", "ends with the kept", "grown", "shrunk"],
)
def test_changed_input_is_refused_and_nothing_is_touched(lost, change, piped):
    contents = random_bytes(3 * MIB)
    write_all_but(contents, lost)
    before = chunks()
    Path("data").write_bytes(change(contents))
    arc(*RESUME, "-" if piped else "data", stdin=change(contents), status=2).says("input")
    assert chunks() == before


def test_the_key_must_open_what_is_there(data, monkeypatch):
    monkeypatch.delenv("ARC_KEY_FILE")
    monkeypatch.setenv("ARC_PASSPHRASE", "the right passphrase")
    write_all_but(data, [2], *CHEAP_KDF.split())
    before = chunks()
    arc(*RESUME, "data", "--key-file", "key", status=3)
    assert chunks() == before
    arc(*RESUME, "data")
    assert arc("decrypt", "a").out == data


def test_a_failed_command_is_run_again(data):
    producer = ("--from-command", "--", "sh", "-c", "cat data; test -e mended")
    arc(*SPLIT, "--chunk-size", "1M", *producer, status=7)
    arc("decrypt", "a", status=5)
    arc(*RESUME, *producer, status=7)
    Path("mended").touch()
    arc(*RESUME, *producer)
    assert arc("decrypt", "a").out == data
    os.remove("mended")
    arc(*RESUME, *producer, status=7)


def test_it_needs_split(data):
    arc("encrypt", "data", "--resume", "-o", "a", status=2).says("--split")


@pytest.mark.parametrize("offset", [100, 500_000], ids=["header", "frame"])
def test_damage_that_loses_nothing_does_not_cost_the_chunks_after_it(offset):
    contents = random_bytes(4 * MIB)
    before = write_all_but(contents, [3], "--parity", "5")
    overwrite("a.000000", offset, b"damage")
    damaged = chunks()
    arc(*RESUME, stdin=contents[:MIB] + bytes(3 * MIB), status=2).says("input")
    assert chunks() == damaged
    arc(*RESUME, stdin=contents).says("a.000000", "repaired")
    assert kept_of(before) == [0, 1, 2]
    arc("verify", "a")


def test_an_unfinished_rekey_is_not_undone(data):
    before = write_all_but(data, [])
    arc("keygen", "-o", "second")
    arc("rekey", "a", "--add-key-file", "second")
    Path("a.000000").write_bytes(before["a.000000"])
    mixed = chunks()
    arc(*RESUME, "data", status=2).says("rekey")
    assert chunks() == mixed


def test_a_key_that_would_get_no_slot_is_refused(data):
    write_all_but(data, [2])
    recipient = arc("keygen", "--identity", "-o", "identity").text.strip()
    keys = ("--key-file", "key", "-r", recipient)
    arc(*RESUME, "data", *keys, status=2).says("no slot")
    arc("encrypt", "data", "--plan", "header")
    arc("encrypt", "data", "--header", "header", "--chunk", 0, *keys, status=2).says("no slot")


def test_settings_that_come_too_late_are_named(data):
    write_all_but(data, [2])
    assert arc(*RESUME, "data", "--chunk-size", "1M").err == ""
    arc(*RESUME, "data", "--parity", "10").says("keeps the settings")


@pytest.mark.parametrize(("change", "kept"), [(5, [0]), (-100, [0, 1, 2])])
def test_a_chunk_file_of_the_wrong_length_is_put_right(change, kept):
    contents = random_bytes(4 * MIB)
    before = write_all_but(contents, [3])
    Path("a.000001").write_bytes(
        (before["a.000001"] + b"extra")[: len(before["a.000001"]) + change]
    )
    arc(*RESUME, "data").says("a.000001")
    assert kept_of(before) == kept
    arc("verify", "a")
