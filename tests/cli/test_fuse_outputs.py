"""Outputs on `rclone mount`, which has no nameless files, and stores a file when it is closed."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import ARC, MIB, TIMEOUT, arc, lacking, need, run, started, wait_until
from object_store import CLIENTS, isolate_rclone, rclone_of

pytestmark = [pytest.mark.usefixtures("key"), pytest.mark.parametrize("client", CLIENTS)]


@contextlib.contextmanager
def rclone_mount(client, monkeypatch):
    """Shows the folder `back` as `mount`. Afterwards `back` has all that it will ever get."""
    need("fusermount3")
    isolate_rclone(monkeypatch)
    os.mkdir("back")
    os.mkdir("mount")
    words = [rclone_of(client), "mount", f":local:{Path('back').absolute()}", "mount"]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as server:
        wait_until(lambda: os.path.ismount("mount") or server.poll() is not None)
        if server.poll() is not None:
            lacking("the right to mount through FUSE")
        try:
            yield
        finally:
            wait_until(lambda: run("fusermount3", "-u", "mount", status=None).status == 0)


def test_nothing_is_left_but_the_outputs(client, monkeypatch):
    arc("encrypt", "-o", "empty.arc", stdin=b"")
    expected = []
    with rclone_mount(client, monkeypatch):
        for number in range(6):
            arc("encrypt", "-o", f"mount/{number}.arc", stdin=b"data")
            arc("encrypt", "--split", "-o", f"mount/{number}", stdin=b"data")
            arc("decrypt", "empty.arc", "-o", f"mount/{number}.empty")
            arc("encrypt", "-o", "mount/failed", "--from-command", "--", "false", status=7)
            expected += [f"{number}.000000", f"{number}.arc", f"{number}.empty"]
        wait_until(lambda: set(expected) <= set(os.listdir("back")))
    assert sorted(os.listdir("back")) == expected
    assert arc("decrypt", "back/5.arc").out == arc("decrypt", "back/5").out == b"data"


def test_every_output_is_stored_whole(client, monkeypatch):
    """The claim on its name must not land after it, which is a race, so it takes many tries."""
    with rclone_mount(client, monkeypatch):
        for number in range(100):
            arc("encrypt", "-o", f"mount/{number}", stdin=b"data")
    size = len(arc("encrypt", stdin=b"data").out)
    assert [path.stat().st_size for path in Path("back").iterdir()] == [size] * 100


@pytest.mark.parametrize("options", [(), ("--split",)])
def test_an_interrupt_leaves_nothing(client, monkeypatch, options):
    with (
        rclone_mount(client, monkeypatch),
        started(ARC, "encrypt", *options, "-o", "mount/a") as process,
    ):
        process.stdin.write(bytes(16 * MIB))
        process.stdin.flush()
        wait_until(lambda: any(name.startswith(".arc-partial") for name in os.listdir("back")))
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == -signal.SIGINT
    assert os.listdir("back") == []
