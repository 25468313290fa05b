"""--write-only, with a bucket whose policy allows nothing but s3:PutObject."""

import os

import pytest
from conftest import ARC, MIB, arc, random_bytes, started, wait_until
from object_store import CLIENTS, running_store

pytestmark = pytest.mark.usefixtures("key")

REMOTE = "rclone:store:backups/a"
ENCRYPT = ("encrypt", "--write-only", "-o", REMOTE)


def is_no_upload(head):
    is_put = head.startswith(("PUT /backups/a", "POST /backups/a"))
    return not is_put or "x-amz-copy-source" in head.lower()


def lacks_checksum(head):
    """S3 refuses such data for a bucket with Object Lock."""
    return head.startswith("PUT") and "content-md5" not in head.lower()


with_each_rclone = pytest.mark.parametrize("store", CLIENTS, indirect=True)


@pytest.fixture
def store(empty_folder, monkeypatch, request):
    with running_store(monkeypatch, getattr(request, "param", "new")) as running:
        running.relay.forbids = lambda head: is_no_upload(head) or lacks_checksum(head)
        yield running


def test_objects_go_straight_to_their_names(store):
    contents = random_bytes(
        6 * MIB + 5
    )  # rclone sends a chunk of two parts, and one of a few bytes
    arc(*ENCRYPT, "--split", "--chunk-size", "6M", stdin=contents)
    assert store.objects() == ["a.000000", "a.000001"]
    assert arc("decrypt", store.folder / "a").out == contents
    assert all(request.startswith(("GET", "HEAD")) for request in store.relay.refused)
    arc(*ENCRYPT[:-1], REMOTE + "nother", stdin=b"data")
    assert arc("decrypt", store.folder / "another").out == b"data"
    assert set(store.calls()) == {"lsf", "version", "rcat", "backend"}
    arc("encrypt", "-o", REMOTE + "ll", stdin=b"data", status=1).says("--write-only")


def test_many_writers_need_no_more_rights(store, data):
    arc("encrypt", "data", "--plan", "header", "--chunk-size", "2M")
    for chunk in (1, 0):
        arc(*ENCRYPT, "data", "--header", "header", "--chunk", chunk, "--split")
    assert arc("decrypt", store.folder / "a").out == data


@pytest.mark.parametrize(
    ("store", "may"),
    [("new", "GET /backups?"), ("old", "GET /backups?"), ("new", "HEAD /backups/")],
    indirect=["store"],
)
def test_what_a_look_finds_is_replaced_only_with_force(store, may):
    store.relay.forbids = lambda head: is_no_upload(head) and not head.startswith(may)
    arc(*ENCRYPT, stdin=b"old")
    arc(*ENCRYPT[:-1], REMOTE + "set", "--split", stdin=b"old")
    for name, options in (("", ()), ("", ("--split",)), ("set", ()), ("set", ("--split",))):
        arc(*ENCRYPT[:-1], REMOTE + name, *options, stdin=b"new", status=2).says("--force")
    assert store.objects() == ["a", "aset.000000"]
    assert [arc("decrypt", store.folder / name).out for name in ("a", "aset")] == [b"old"] * 2
    arc(*ENCRYPT, "--force", stdin=b"new")
    assert arc("decrypt", store.folder / "a").out == b"new"


def answering_conditions(status):
    return lambda head: status if "if-none-match: *" in head.lower() else is_no_upload(head)


@pytest.mark.parametrize("size", [3, MIB], ids=["one request", "in parts"])
def test_without_a_look_the_store_is_asked_to_refuse_a_name_that_is_taken(store, size):
    store.relay.forbids = answering_conditions(412)
    arc(*ENCRYPT, stdin=bytes(size), status=2).says("already exists", "--force")
    store.relay.forbids = answering_conditions(501)
    arc(*ENCRYPT, stdin=bytes(size), status=1).says("conditional", "--force")
    assert store.objects() == []
    arc(*ENCRYPT, "--force", stdin=bytes(size))
    assert arc("decrypt", store.folder / "a").out == bytes(size)


@pytest.mark.parametrize("store", ["old"], indirect=True)
def test_an_rclone_that_sets_no_conditions_uploads_blindly_only_with_force(store, data):
    arc(*ENCRYPT, "data", status=1).says("rclone 1.73", "s3:ListBucket", "--force")
    assert store.objects() == []
    for name, env in (("a", {}), ("another", {"RCLONE_DISABLE": "PutStream"})):
        arc(*ENCRYPT[:-1], f"rclone:store:backups/{name}", "data", "--force", env=env)
        assert arc("decrypt", store.folder / name).out == data


@with_each_rclone
def test_a_look_that_fails_for_another_reason_is_not_taken_for_a_refusal(store):
    store.relay.forbids = lambda head: is_no_upload(head) and 400
    arc(*ENCRYPT, stdin=b"data", status=1).says("cannot look up", "--force")
    assert store.objects() == []


@with_each_rclone
def test_a_folder_as_the_remote(store):
    words = (*ENCRYPT[:-1], f"rclone::local:{os.getcwd()}/a.arc")
    arc(*words, stdin=b"old")
    arc(*words, stdin=b"new", status=2).says("already exists")
    assert arc("decrypt", "a.arc").out == b"old"


@pytest.mark.parametrize(("size", "env"), [(3, {}), (MIB, {"RCLONE_DISABLE": "PutStream"})])
@with_each_rclone
def test_a_refused_upload_of_one_request_is_a_failure(store, size, env):
    store.relay.forbids = lambda _head: True
    arc(*ENCRYPT, "--force", stdin=bytes(size), env=env, status=1).says("cannot upload", "403")


@pytest.mark.parametrize("step", ["?uploads", "?partNumber", "?uploadId"])
@with_each_rclone
def test_a_refusal_of_any_step_of_the_upload_is_a_failure(store, data, step):
    store.relay.forbids = lambda head: is_no_upload(head) or f"/a{step}" in head
    arc(*ENCRYPT, "data", "--force", status=1).says("cannot upload", "403")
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
    with started(ARC, *ENCRYPT, "--force", "--parity", "0", "--threads", "1", *options) as process:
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
