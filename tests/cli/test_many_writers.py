"""One archive written, checked and restored a chunk at a time, by separate processes."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import MIB, arc, flip_bit, need, random_bytes, run, sh
from scratch_disks import needs_linux_calls

pytestmark = pytest.mark.usefixtures("key")


def plan(*options, header="H"):
    return int(arc("encrypt", "data", "--plan", header, "--chunk-size", "1M", *options).text)


def write_chunk(chunk, *options, source="data", header="H", **settings):
    words = ("--header", header, "--chunk", chunk, "--split", "-o", "a", *options)
    return arc("encrypt", source, *words, **settings)


@pytest.mark.parametrize("options", [(), ("--compress", "zstd", "--parity", "5")])
def test_gnu_parallel_jobs_make_one_archive(options, monkeypatch):
    need("parallel")
    monkeypatch.setenv("PARALLEL_HOME", os.getcwd())
    contents = random_bytes(7 * MIB + 123)
    Path("data").write_bytes(contents)
    assert plan(*options) == 8
    each_chunk = "seq 7 -1 0 | parallel -j4 --halt now,fail=1 "
    sh(each_chunk + "arc encrypt data --header H --chunk {} --split -o a")
    assert arc("decrypt", "a").out == contents
    assert sh("cat a.* | arc decrypt").out == contents
    verdict = arc("verify", "a")
    assert "apart" in verdict.text + verdict.err

    sh(each_chunk + "'arc verify a.00000{} --chunk {} && arc decrypt a --chunk {} -o part{}'")
    assert sh("cat part?").out == contents


@pytest.mark.parametrize(("size", "count"), [(0, 1), (1, 1), (MIB, 1), (MIB + 1, 2), (2 * MIB, 2)])
def test_the_count_of_chunks_at_the_boundaries(size, count):
    contents = random_bytes(size)
    Path("data").write_bytes(contents)
    assert plan() == count
    for chunk in range(count):
        write_chunk(chunk)
    write_chunk(count, status=2)
    assert arc("decrypt", "a").out == contents


def test_chunks_on_standard_output_join_up(data):
    chunks = [arc("encrypt", "data", "--header", "H", "--chunk", k).out for k in range(plan())]
    assert arc("decrypt", stdin=b"".join(chunks)).out == data


def test_a_job_that_never_ran_is_noticed(data):
    plan()
    write_chunk(0)
    write_chunk(2)
    arc("decrypt", "a", status=5).says("chunk 1")
    os.remove("a.000002")
    write_chunk(1)
    arc("verify", "a", status=5)


def test_a_retry_replaces_its_own_chunk_alone_under_a_fresh_nonce(data):
    for chunk in range(plan()):
        write_chunk(chunk)
    first = Path("a.000001").read_bytes()
    write_chunk(1, status=2).says("--force")
    write_chunk(1, "--force")
    assert Path("a.000001").read_bytes()[100_000:100_032] != first[100_000:100_032]
    assert arc("decrypt", "a").out == data


def test_a_scrub_of_one_chunk_judges_that_chunk(data):
    for chunk in range(plan()):
        write_chunk(chunk)
    flip_bit("a.000001", 500_000)
    arc("verify", "a.000001", "--chunk", 1, status=4)
    arc("verify", "a", "--chunk", 2)
    arc("verify", "a.000000", "--chunk", 0)
    arc("verify", "a.000000", "--chunk", 2, status=5)
    arc("verify", "a.000000", status=5)


def test_a_copy_of_the_input_on_another_machine_serves(data):
    count = plan()
    shutil.copy2("data", "copy")
    for chunk in range(count):
        write_chunk(chunk, source="copy" if chunk else "data")
    assert arc("decrypt", "a").out == data


@pytest.mark.parametrize(
    "change",
    [lambda old: old + b"x", lambda old: old[:-1], lambda old: random_bytes(len(old), seed=2)],
    ids=["longer", "shorter", "same size"],
)
def test_the_header_refuses_another_input(data, change):
    plan()
    planned = os.stat("data")
    Path("data").write_bytes(change(data))
    os.utime("data", ns=(planned.st_atime_ns, planned.st_mtime_ns))
    write_chunk(1, status=2).says("data")
    assert not Path("a.000001").exists()


def test_chunks_of_two_plans_do_not_mix(data):
    plan()
    plan(header="H2")
    for chunk, header in enumerate(["H", "H2", "H"]):
        arc("encrypt", "data", "--header", header, "--chunk", chunk, "-o", f"a.{chunk:06}")
    arc("decrypt", "a", status=4)


def test_what_cannot_be_shared_out_is_refused(data):
    arc("encrypt", "--plan", "H", stdin=data, status=2)
    plan()
    write_chunk(0, source="-", stdin=data, status=2)
    arc("encrypt", "data", "--chunk", 0, "-o", "a", status=2).says("--header")
    arc("encrypt", "data", "--chunk-size", "1M", "-o", "ordinary")
    write_chunk(0, header="ordinary", status=2)
    arc("keygen", "-o", "other")
    write_chunk(0, "--key-file", "other", status=3)
    assert not list(Path().glob("a*"))


def test_a_chunk_written_again_does_not_bring_back_a_removed_key(data):
    for chunk in range(plan()):
        write_chunk(chunk)
    sh("arc keygen -o next; arc rekey a --add-key-file next --remove-slot 0")
    os.rename("a.000001", "aside")
    write_chunk(0, "--force", status=2).says("rekeyed")
    os.remove("a.000000")
    write_chunk(0, status=2).says("rekeyed")
    os.rename("aside", "a.000001")
    write_chunk(0, "--force", "--key-file", "next", header="a.000001")
    arc("decrypt", "a", status=3)
    assert arc("decrypt", "a", "--key-file", "next").out == data


@pytest.mark.parametrize("old", ["a set", "one file", "a headless chunk", "chunks past the end"])
def test_another_archive_is_not_replaced_even_with_force(data, old):
    split = () if old == "one file" else ("--split",)
    arc("encrypt", *split, "-o", "a", "--chunk-size", "1M", stdin=bytes(6 * MIB))
    if old == "a headless chunk":
        sh("dd if=a.000002 of=cut bs=9000 skip=1 count=100; rm a.*; mv cut a.000002")
    if old == "chunks past the end":
        sh("rm a.00000[0-3]")
    before = {path: path.read_bytes() for path in Path().glob("a*")}
    plan()
    write_chunk(2, "--force", status=2).says("another archive")
    arc("encrypt", "data", "--header", "H", "--chunk", 2, "-fo", min(before), status=2)
    assert {path: path.read_bytes() for path in Path().glob("a*")} == before


@needs_linux_calls
@pytest.mark.parametrize("read_only", [False, True])
def test_a_block_device_must_be_read_only(read_only):
    need("losetup")
    contents = random_bytes(MIB)
    Path("image").write_bytes(contents)
    loop = run("losetup", "-f", "--show", *["-r"] * read_only, "image", status=None)
    if loop.status != 0:
        pytest.skip("needs the right to make a loop device")
    device = loop.text.strip()
    try:
        assert ("read-only" in arc("encrypt", device, "--plan", "H").err) != read_only
        if read_only:
            write_chunk(0, source=device)
            assert arc("decrypt", "a").out == contents
        else:
            write_chunk(0, source=device, status=2).says("read-only", "blockdev --setro")
    finally:
        run("losetup", "-d", device)


def test_files_that_only_have_the_names_of_later_chunks_are_no_hindrance(data):
    chunks = plan(header="a.000030")
    sh("cp -p data a.000010; cp key a.000020")
    write_chunk(
        chunks - 1, "--force", "--key-file", "a.000020", source="a.000010", header="a.000030"
    )
    assert {"a.000010", "a.000020", "a.000030"} <= set(os.listdir())
