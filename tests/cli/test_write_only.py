"""--write-only, with a bucket whose policy allows nothing but s3:PutObject."""

import os

import pytest
from conftest import ARC, MIB, arc, random_bytes, started, wait_until
from object_store import running_store

pytestmark = pytest.mark.usefixtures("key")

REMOTE = "rclone:store:backups/a"
ENCRYPT = ("encrypt", "--write-only", "-o", REMOTE)


def is_no_upload(head):
    is_put = head.startswith(("PUT /backups/a", "POST /backups/a"))
    return not is_put or "x-amz-copy-source" in head.lower()


def lacks_checksum(head):
    """S3 refuses such data for a bucket with Object Lock."""
    return head.startswith("PUT") and "content-md5" not in head.lower()


@pytest.fixture
def store(empty_folder, monkeypatch):
    with running_store(monkeypatch) as running:
        running.relay.forbids = lambda head: is_no_upload(head) or lacks_checksum(head)
        yield running


def test_objects_go_straight_to_their_names(store):
    contents = random_bytes(
        6 * MIB + 5
    )  # rclone sends a chunk of two parts, and one of a few bytes
    arc(*ENCRYPT, "--split", "--chunk-size", "6M", stdin=contents)
    assert store.objects() == ["a.000000", "a.000001"]
    assert arc("decrypt", store.folder / "a").out == contents
    assert store.relay.refused == ["HEAD /backups/a.000000"]
    arc(*ENCRYPT[:-1], REMOTE + "nother", stdin=b"data")
    assert arc("decrypt", store.folder / "another").out == b"data"
    assert set(store.calls()) == {"rcat", "backend"}
    arc("encrypt", "-o", REMOTE + "ll", stdin=b"data", status=1).says("--write-only")


def test_many_writers_need_no_more_rights(store, data):
    arc("encrypt", "data", "--plan", "header", "--chunk-size", "2M")
    for chunk in (1, 0):
        arc(*ENCRYPT, "data", "--header", "header", "--chunk", chunk, "--split")
    assert arc("decrypt", store.folder / "a").out == data


@pytest.mark.parametrize("step", ["?uploads", "?partNumber", "?uploadId"])
def test_a_refusal_of_any_step_of_the_upload_is_a_failure(store, data, step):
    store.relay.forbids = lambda head: is_no_upload(head) or f"/a{step}" in head
    arc(*ENCRYPT, "data", status=1).says("cannot upload", "403")
    assert store.objects() == []


def test_a_remote_that_wraps_the_bucket_is_told_what_it_needs(store, data):
    wrapped = {
        "RCLONE_CONFIG_ALL_TYPE": "combine",
        "RCLONE_CONFIG_ALL_UPSTREAMS": "b=store:backups",
    }
    words = (*ENCRYPT[:-1], "rclone:all:b/a", "data")
    arc(*words, env=wrapped, status=1).says("RCLONE_DISABLE=PutStream")
    arc(*words, env={**wrapped, "RCLONE_DISABLE": "PutStream", "TMPDIR": os.getcwd()})
    assert arc("decrypt", store.folder / "a").out == data


def test_a_failed_producer_stores_nothing(store, data):
    arc(*ENCRYPT, "--from-command", "--", "sh", "-c", "cat data; false", status=7)
    assert store.objects() == []


@pytest.mark.parametrize("options", [(), ("--split", "--chunk-size", "3M")])
def test_what_kill_9_leaves_reads_as_cut(store, options):
    # On some processors, arc seals 2 MiB at a time.
    contents = random_bytes(11 * MIB // 2)
    uploads = 2 if options else 1
    with started(ARC, *ENCRYPT, "--threads", "1", *options) as process:
        process.stdin.write(contents)
        process.stdin.flush()
        wait_until(lambda: store.calls().count("rcat") == uploads)
    # rclone outlives arc, takes the closed pipe for the end, and stores what it has.
    wait_until(lambda: store.relay.refused.count("HEAD /backups/a" + ".000001" * (uploads - 1)))
    assert contents.startswith(arc("decrypt", store.folder / "a", status=5).out)
    arc("verify", store.folder / "a", status=5)


@pytest.mark.parametrize("options", [(), ("--parity", "5"), ("--compress", "zstd")])
def test_an_upload_reads_as_cut_wherever_it_ends(options):
    whole = arc("encrypt", *options, stdin=random_bytes(MIB // 2)).out
    for size in (4096, 8192, 8193, len(whole) // 2, len(whole) - 8192, len(whole) - 1):
        arc("decrypt", stdin=whole[:size], status=5)


def test_what_it_cannot_do_is_refused(data):
    arc(*ENCRYPT, "data", "--split", "--resume", status=2).says("--resume", "--write-only")
    arc(*ENCRYPT[:-1], "a", "data", status=2).says("--write-only is for a remote")
