"""What --index stores, and what it saves."""

import json
import os
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, overwrite, random_bytes, run
from object_store import running_store
from tars import (
    files_in,
    hard_link,
    member,
    need_built,
    numbered_files,
    ruin_frame,
    tar_of,
)

SPLIT = ("--split", "--chunk-size", "1M")


@pytest.fixture(autouse=True)
def built(key):
    need_built("list", "absent")


def without_data_chunks(name, size):
    """Leaves only the index's files, so that whatever is listed has come from it."""
    for chunk in range(-(-size // MIB)):
        os.remove(f"{name}.{chunk:06}")


@pytest.mark.parametrize("options", [(), ("--compress", "zstd"), ("--parity", "5", *SPLIT)])
@pytest.mark.parametrize("source", ["t.tar", "-"])
def test_the_plaintext_is_unchanged(source, options):
    files, tar = numbered_files(25)
    Path("t.tar").write_bytes(tar)
    assert "index" not in arc("encrypt", "--index", source, "-o", "a", *options, stdin=tar).err
    assert arc("decrypt", "a").out == tar
    arc("verify", "a")
    assert arc("list", "a").text.split() == list(files)
    assert arc("extract", "a", "d/07", "d/21", "-O").out == files["d/07"] + files["d/21"]


@pytest.mark.parametrize("source", ["t.tar", "-"])
def test_headers_are_found_wherever_the_reads_cut_them(source):
    names = [f"{number}-" + "n" * (number * 997 % 40_000) for number in range(200)]
    tar = tar_of(*(member(name, b"x" * (len(name) % 700)) for name in names))
    Path("t.tar").write_bytes(tar)
    options = ("--split", "--chunk-size", MIB + 77, "-o", "a")
    assert "warning" not in arc("encrypt", "--index", source, *options, stdin=tar).err
    os.remove("a.000001")
    listed = arc("list", "a")
    assert (listed.text.split(), listed.err) == (names, "")


@pytest.mark.parametrize(
    ("make", "phrase"),
    [
        (lambda tar: random_bytes(5000), "not a tar"),
        (lambda tar: b"", "not a tar"),
        (lambda tar: run("gzip", stdin=tar).out, "plain tar, with --compress"),
        (lambda tar: tar[:1024], "no end mark"),
        (lambda tar: tar[: 1536 + 5120 + 100], "no end mark"),
        (lambda tar: tar[:1024] + random_bytes(MIB), "partial: the tar goes wrong at offset 1024"),
        (lambda tar: tar + b"a signature", "other data follows"),
    ],
)
def test_odd_input_is_a_warning_and_is_all_kept(make, phrase):
    contents = make(tar_of(member("a", b"a"), member("b", bytes(5000))))
    arc("encrypt", "--index", "-o", "a", stdin=contents).says("warning", phrase)
    assert arc("decrypt", "a").out == contents


@pytest.mark.parametrize("source", ["t.tar", "-"])
@pytest.mark.parametrize("size", [300, 512, 700, 1536, 1537, 2048 + 100, 3000, 2 * MIB])
def test_a_tar_that_stops_inside_a_member_is_not_sealed(source, size):
    cut = tar_of(member("n" * 200, b"a"), member("b", bytes(3 * MIB)))[:size]
    Path("t.tar").write_bytes(cut)
    arc("encrypt", "--index", source, "-o", "a", stdin=cut, status=5).says(f"offset {size}")
    assert not Path("a").exists()


def test_a_cut_is_seen_in_the_second_of_two_joined_tars():
    tar = tar_of(member("a", bytes(5000)))
    arc("encrypt", "--index", "-o", "a", stdin=tar + tar[:3000], status=5).says("inside a member")


def test_a_large_index_waits_in_a_file_and_does_without_one():
    names = [f"{number}" + "n" * 60_000 for number in range(320)]
    Path("t.tar").write_bytes(tar_of(*map(member, names)))
    os.mkdir("tmp")
    encrypt = ("encrypt", "--index", "--compress", "lz4", "t.tar", "-o")
    assert arc(*encrypt, "a", env={"TMPDIR": "tmp"}).err == ""
    assert os.listdir("tmp") == []
    listed = arc("list", "a")
    assert (listed.text.split() == names, listed.err) == (True, "")
    arc(*encrypt, "b", env={"TMPDIR": "absent"}).says("partial", "TMPDIR")
    assert arc("list", "b").says("partial").out == listed.out


def test_list_names_the_chunk_files_to_thaw_and_extract_needs_no_others():
    first, second = random_bytes(5 * MIB // 2), random_bytes(MIB, 2)
    members = member("first", first), member("second", second), member("pad", bytes(2 * MIB))
    tar = tar_of(*members, hard_link("link", "second"))
    arc("encrypt", "--index", *SPLIT, "-o", "a", stdin=tar)
    os.mkdir("cold")
    for chunk in range(6):
        os.rename(f"a.{chunk:06}", f"cold/a.{chunk:06}")
    needed = ["a.000002", "a.000003", "a.000005"]
    said = arc("list", "a", "link").err
    assert [line.split()[4] for line in said.splitlines() if "needs" in line] == needed
    assert json.loads(arc("list", "a", "link", "--json").out)["files"] == needed
    for name in needed:
        os.rename(f"cold/{name}", name)
    arc("extract", "a", "link", "-C", "out")
    assert files_in("out") == {"link": second}


def test_extract_reads_no_frame_that_it_does_not_need():
    files, tar = numbered_files()
    arc("encrypt", "--parity", 0, "--index", "-o", "a", stdin=tar)
    for frame in set(range(16)) - {3, 4, 11}:
        ruin_frame("a", frame)
    wanted = ["d/08", "d/10", "d/29"]
    assert arc("extract", "a", *wanted, "-C", "out").err == ""
    assert files_in("out") == {name: files[name] for name in wanted}


@pytest.mark.parametrize("fault", ["lost", "damaged"])
def test_without_its_annex_an_archive_is_read_by_its_headers(fault):
    files, tar = numbered_files(15)
    arc("encrypt", "--parity", 0, "--index", *SPLIT, "-o", "a", stdin=tar)
    if fault == "lost":
        os.remove("a.000002")
    else:
        overwrite("a.000002", 8 * KIB + 100, b"\xa5" * 50)
    assert arc("list", "a").says("warning", "in place of the index").text.split() == list(files)
    assert arc("extract", "a", "d/14", "--stdout").says("warning").out == files["d/14"]
    arc("extract", "a", "-C", "out").says("warning")
    assert files_in("out") == files


@pytest.mark.parametrize("kept", [2, 4])
@pytest.mark.parametrize("source", ["t.tar", "-"])
def test_a_resumed_archive_has_the_whole_index(source, kept):
    files, tar = numbered_files()
    Path("t.tar").write_bytes(tar)
    encrypt = ("encrypt", "--index", *SPLIT, source, "-o", "a")
    arc(*encrypt, stdin=tar)
    for chunk in range(kept, 5):
        os.remove(f"a.{chunk:06}")
    arc(*encrypt, "--resume", stdin=tar)
    assert arc("decrypt", "a").out == tar
    without_data_chunks("a", len(tar))
    assert arc("list", "a").text.split() == list(files)


def test_an_index_needs_one_writer():
    Path("t.tar").write_bytes(tar_of())
    arc("encrypt", "--index", "t.tar", "--plan", "h", status=2).says("--index", "--plan")
    arc("encrypt", "--index", "t.tar", "--header", "h", "--chunk", 0, status=2).says("--index")


def test_one_file_from_object_storage_costs_little(monkeypatch):
    files, tar = numbered_files(100)
    remote = "rclone:store:backups/a"
    with running_store(monkeypatch) as store:
        arc("encrypt", "--index", "-o", remote, stdin=tar)
        store.start_counting()
        assert arc("extract", remote, "d/50", "--stdout").out == files["d/50"]
        assert store.bytes_served() < len(tar) / 3
