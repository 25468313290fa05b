"""Archives in object storage, through the real rclone and a real S3 server."""

import contextlib
import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import ARC, KIB, MIB, TIMEOUT, arc, random_bytes, run, sh, started, wait_until
from object_store import CLIENTS, running_store

pytestmark = pytest.mark.usefixtures("key")

BUCKET = "rclone:store:backups/"
REMOTE = BUCKET + "a"
SPLIT = ("--split", "--chunk-size", "1M")
THREE_CHUNKS = ["a.000000", "a.000001", "a.000002"]


@pytest.fixture
def store(empty_folder, monkeypatch, request):
    with running_store(monkeypatch, getattr(request, "param", "new")) as running:
        yield running


with_each_rclone = pytest.mark.parametrize("store", CLIENTS, indirect=True)


def place(store, *options):
    """Makes the archive `a` in the bucket without rclone, which is much quicker."""
    arc("encrypt", "data", "-o", store.folder / "a", *options)
    store.rescan()
    store.start_counting()


@contextlib.contextmanager
def stalled_upload(store, contents):
    """An arc that has stored some chunks, and waits for input in the middle of another."""
    words = ("encrypt", "--split", "--chunk-size", "4M", "-o", REMOTE)
    with started(ARC, *words) as process:
        process.stdin.write(contents[: 11 * MIB])
        process.stdin.flush()
        wait_until(lambda: store.calls().count("rcat") == 3)
        yield process


@with_each_rclone
def test_round_trip_takes_a_few_calls_for_each_chunk(store, data):
    arc("encrypt", *SPLIT, "-o", REMOTE, stdin=data)
    assert store.objects() == THREE_CHUNKS
    assert len(store.calls()) <= 3 * 3 + 3
    assert sh("cat store/buckets/backups/a.* | arc decrypt").out == data

    store.start_counting()
    assert arc("decrypt", REMOTE).out == data
    assert len(store.calls()) <= 3 * 3 + 3
    arc("verify", REMOTE)
    arc("info", REMOTE).prints("aes-256-ctr")
    assert arc("decrypt", REMOTE + ".000001", "--chunk", 1).out == data[MIB : 2 * MIB]


@pytest.mark.parametrize("options", [(), ("--compress", "zstd"), ("--parity", "5")])
def test_calls_do_not_grow_with_the_frames_of_a_chunk(store, options):
    contents = random_bytes(40 * MIB)
    Path("data").write_bytes(contents)
    place(store, "--split", "--chunk-size", "20M", *options)
    assert arc("decrypt", REMOTE).out == contents
    assert len(store.calls()) <= 2 * 3 + 3
    assert store.bytes_served() < 1.1 * sum(path.stat().st_size for path in store.folder.iterdir())
    store.start_counting()
    arc("verify", REMOTE)
    assert len(store.calls()) <= 2 * 4 + 3


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ((), 2 * MIB),
        (("--split", "--chunk-size", "16M"), 2 * MIB),
        (("--split", "--chunk-size", "16M", "--compress", "zstd"), 10 * MIB),
    ],
)
def test_a_range_fetches_little_more_than_its_bytes(store, options, limit):
    contents = random_bytes(48 * MIB)
    Path("data").write_bytes(contents)
    place(store, *options)
    start = 20 * MIB + 12345
    part = arc("decrypt", REMOTE, "--offset", start, "--length", "1M").out
    assert part == contents[start : start + MIB]
    assert MIB < store.bytes_served() <= limit
    assert len(store.calls()) <= 10


def test_more_than_a_thousand_chunks_take_one_listing(store):
    with open("data", "wb") as file:
        file.seek(1010 * MIB)
        file.write(b"the end")
    place(store, *SPLIT, "--compress", "lz4")
    assert len(store.objects()) == 1011
    assert arc("decrypt", REMOTE, "--offset", "1010M").out == b"the end"
    assert store.calls().count("lsf") == 1
    assert len(store.calls()) <= 10

    one_listing = store.bytes_served()
    store.start_counting()
    named = (REMOTE + ".001010", REMOTE + ".001009")
    assert arc("decrypt", *named, "--offset", "1010M").out == b"the end"
    assert store.bytes_served() < one_listing


@pytest.mark.parametrize("name", ["-café au lait", "-a folder/é [1]{a,b}*;$(x)'\""])
def test_awkward_names(store, name):
    contents = random_bytes(MIB + 1)
    arc("encrypt", *SPLIT, "-o", BUCKET + name, stdin=contents)
    assert (store.folder / f"{name}.000001").is_file()
    assert arc("decrypt", BUCKET + name).out == contents


@with_each_rclone
def test_an_object_is_replaced_only_with_force(store):
    arc("encrypt", "-o", REMOTE, stdin=b"old")
    arc("encrypt", "-o", REMOTE, stdin=b"new", status=2).says("already exists", "--force")
    # Of the same size, so that rclone alone would keep the old one.
    arc("encrypt", "-o", REMOTE, "--force", stdin=b"new", env={"RCLONE_SIZE_ONLY": "true"})
    assert arc("decrypt", REMOTE).out == b"new"
    assert store.objects() == ["a"]


@with_each_rclone
def test_a_shorter_archive_leaves_no_chunk_of_the_older_one(store, data):
    place(store, *SPLIT)
    arc("encrypt", *SPLIT, "-o", REMOTE, stdin=b"short", status=2).says("--force")
    arc("encrypt", *SPLIT, "-o", REMOTE, "--force", stdin=b"short")
    assert store.objects() == ["a.000000"]
    assert arc("decrypt", REMOTE).out == b"short"


def test_resume_after_the_server_stops_in_mid_upload(store):
    contents = random_bytes(14 * MIB)
    with stalled_upload(store, contents) as process:
        store.stop()
        _, errors = process.communicate(contents[11 * MIB :], timeout=TIMEOUT)
    assert process.returncode == 1
    assert f"cannot upload {REMOTE}.000002" in errors.decode()
    assert "Failed to rcat" in errors.decode()
    assert store.objects() == THREE_CHUNKS[:2]
    kept = (store.folder / "a.000001").read_bytes()

    store.start()
    arc("decrypt", REMOTE, status=5)
    store.start_counting()
    arc("encrypt", "--split", "--resume", "-o", REMOTE, stdin=contents)
    assert store.calls().count("rcat") == 2
    assert (store.folder / "a.000001").read_bytes() == kept
    assert arc("decrypt", REMOTE).out == contents


def test_half_a_chunk_never_gets_its_name_even_after_kill_9(store):
    contents = random_bytes(14 * MIB)
    with stalled_upload(store, contents) as process:
        process.kill()
    # rclone outlives arc, takes the closed pipe for the end, and stores what it has.
    wait_until(lambda: len(store.objects()) == 3)
    assert [name for name in store.objects() if name.startswith("a.")] == THREE_CHUNKS[:2]
    wait_until(lambda: "arc-partial" in run("rclone", "lsf", "store:backups").text)

    arc("encrypt", "--split", "--resume", "-o", REMOTE, stdin=contents)
    assert store.objects() == [*THREE_CHUNKS, "a.000003"]
    assert arc("decrypt", REMOTE).out == contents


@with_each_rclone
def test_a_failed_producer_leaves_no_object(store, data):
    arc("encrypt", "-o", REMOTE, "--from-command", "--", "sh", "-c", "cat data; exit 1", status=7)
    assert store.objects() == []


def test_a_failed_download_names_the_chunk_and_the_reason(store):
    contents = random_bytes(32 * MIB)
    Path("data").write_bytes(contents)
    place(store, "--split", "--chunk-size", "8M")
    with started(ARC, "decrypt", REMOTE, "--threads", "2", bufsize=0) as process:
        first = process.stdout.read(KIB)
        store.stop()
        rest, errors = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1
    assert f"cannot download {REMOTE}.00000" in errors.decode()
    assert "Failed to" in errors.decode()
    assert contents.startswith(first + rest)


def test_what_is_missing_is_named(store, data):
    place(store, *SPLIT)
    run("rclone", "deletefile", "store:backups/a.000001")
    arc("decrypt", REMOTE, status=5).says("chunk 1")
    arc("decrypt", BUCKET + "other", status=1).says(BUCKET + "other")
    arc("decrypt", "rclone:unknown:a", status=1).says("rclone:unknown:a", "config file")


def test_rclone_settings_in_the_environment_do_not_spoil_the_data(store):
    switches = "PROGRESS DIRS_ONLY DISCARD DRY_RUN CSV ABSOLUTE HUMAN_READABLE INTERACTIVE RC"
    settings = dict.fromkeys(switches.split(), "true") | {
        "EXCLUDE": "*",
        "METADATA_INCLUDE": "a=b",
        "METADATA_FILTER": "- *",
        "HASH_FILTER": "1/1000",
        "NAME_TRANSFORM": "all,uppercase",
        "TAIL": "5",
        "SEPARATOR": ",",
        "SIZE": "1",
        "VERBOSE": "2",
    }
    env = {f"RCLONE_{name}": value for name, value in settings.items()}
    arc("encrypt", "-o", REMOTE, stdin=b"data", env=env)
    assert store.objects() == ["a"]
    assert arc("decrypt", REMOTE, env=env).out == b"data"


def test_settings_that_say_how_to_connect_reach_rclone(store):
    heads = []
    store.relay.forbids = heads.append
    settings = {"RCLONE_USER_AGENT": "nightly", "RCLONE_S3_STORAGE_CLASS": "STANDARD_IA"}
    arc("encrypt", "-o", REMOTE, stdin=b"data", env=settings)
    assert all("nightly" in head for head in heads)
    assert any("STANDARD_IA" in head for head in heads)


def first_part_size(store, size, env):
    """Starts to upload a file of holes, and refuses its first part."""
    lengths = []

    def is_part(head):
        if "partNumber=1&" in head:
            lengths.append(int(re.search(r"content-length: (\d+)", head.lower())[1]))
        return "partNumber" in head

    store.relay.forbids = is_part
    with open("image", "wb") as file:
        file.truncate(size)
    arc("encrypt", "image", "-o", REMOTE, env=env, status=1).says("403")
    return lengths[0]


@with_each_rclone
def test_parts_are_large_enough_for_an_input_of_known_size(store):
    size = 60 * 1024 * MIB
    assert 1.05 * size < 10_000 * first_part_size(store, size, {}) < 1.5 * size


@pytest.mark.parametrize(
    ("gibibytes", "config", "env", "least", "most"),
    [
        (20, "", {}, 5, 5),
        (60, "chunk_size = 12M\n", {}, 12, 12),
        (60, "[other]\ntype = s3\nchunk_size = 1G\n", {}, 7, 8),
        (60, "", {"RCLONE_S3_CHUNK_SIZE": "10.5Mi"}, 11, 11),
        (10, "max_upload_parts = 1000\n", {}, 11, 12),
    ],
)
def test_the_users_own_limits_on_parts_count(store, gibibytes, config, env, least, most):
    with open(os.environ["RCLONE_CONFIG"], "a") as file:
        file.write(config)
    assert least * MIB <= first_part_size(store, gibibytes * 1024 * MIB, env) <= most * MIB


def test_a_server_that_refuses_hidden_names(store):
    store.relay.forbids = lambda head: "/." in head.partition("\r")[0]
    arc("encrypt", *SPLIT, "-o", REMOTE, stdin=b"old")
    arc("encrypt", *SPLIT, "-o", REMOTE, "--force", stdin=b"new")
    assert store.relay.refused == []
    assert arc("decrypt", store.folder / "a").out == b"new"


def test_an_upload_whose_move_fails_is_kept_and_named(store, data):
    place(store)
    store.relay.forbids = lambda head: "x-amz-copy-source" in head.lower()
    failure = arc("encrypt", "-o", REMOTE, "--force", stdin=b"new", status=1)
    (kept,) = set(store.objects()) - {"a"}
    failure.says(f"kept as {BUCKET}{kept}")
    assert arc("decrypt", store.folder / kept).out == b"new"


@with_each_rclone
@pytest.mark.parametrize("failing", [1, 2, 3], ids=["first move", "second move", "neither"])
def test_a_remote_that_renames_has_one_of_the_two_archives_at_every_step(store, failing):
    os.mkdir("back")
    remote = f"rclone::local:{os.getcwd()}/back/a"
    arc("encrypt", "-o", "back/a", stdin=b"old")
    # A move that is cut off has already deleted what was in its way.
    wrapper = store.home / "rclone"
    cut_off = (
        f'[ $1 = moveto ] && [ $(grep -c moveto "{store.home}/calls") = {failing} ] && '
        '{ for last; do :; done; rm -f "${last#:local:}"; exit 1; }\n'
    )
    wrapper.write_text(wrapper.read_text().replace("exec ", cut_off + "exec "))
    arc("encrypt", "-o", remote, "--force", stdin=b"new", status=0 if failing == 3 else 1)
    assert arc("decrypt", remote).out == (b"new" if failing == 3 else b"old")
    assert failing != 3 or os.listdir("back") == ["a"]


def test_a_swap_whose_move_fails_is_read_as_the_new_set_and_finished_later(store, data):
    place(store, *SPLIT)
    new = random_bytes(MIB + 1, seed=2)
    store.relay.forbids = lambda head: head.startswith("PUT /backups/a.000001")
    arc("encrypt", *SPLIT, "-o", REMOTE, "--force", stdin=new).says("is whole", "--resume")
    assert arc("decrypt", REMOTE).out == new
    store.relay.forbids = lambda _head: False
    arc("encrypt", *SPLIT, "-o", REMOTE, "--resume", stdin=new)
    assert store.objects() == THREE_CHUNKS[:2]
    assert arc("decrypt", store.folder / "a").out == new


@pytest.mark.parametrize("chunks", [1, 3], ids=["by a shorter set", "by as long a set"])
def test_a_writer_that_is_overtaken_fails_and_leaves_the_others_set_whole(store, chunks):
    winner = bytes(chunks * MIB)
    with started(ARC, "encrypt", *SPLIT, "--threads", "1", "-o", REMOTE) as slow:
        slow.stdin.write(random_bytes(3 * MIB // 2))
        slow.stdin.flush()
        wait_until(lambda: store.objects() == THREE_CHUNKS[:1])
        arc("encrypt", *SPLIT, "--compress", "lz4", "-o", REMOTE, "--force", stdin=winner)
        _, errors = slow.communicate(timeout=TIMEOUT)
    assert slow.returncode == 1
    assert f"another writer has been at {REMOTE}" in errors.decode()
    assert store.objects() == THREE_CHUNKS[:chunks]
    assert arc("decrypt", store.folder / "a").out == winner


def test_a_missing_rclone_is_a_clear_message():
    # An emulator's wrapper for arc may need the rest of PATH.
    folders = [path for path in os.get_exec_path() if not shutil.which("rclone", path=path)]
    without = {"PATH": os.pathsep.join(folders)}
    arc("encrypt", "-o", REMOTE, env=without, status=1).says("rclone was not found", "install")
    arc("info", REMOTE, env=without, status=1).says("rclone was not found")
