"""What the command-line scenarios share.

Every test runs in an empty folder of its own, with the `arc` under test first on PATH, none of the
user's ARC_ keys in the environment, and no controlling terminal.
"""

import contextlib
import json
import os
import random
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ARC = os.path.abspath(os.environ.get("ARC") or Path(__file__).parents[2] / "build" / "arc")
KIB = 1024
MIB = 1024 * KIB
TIMEOUT = 120
CHEAP_KDF = "--kdf pbkdf2-sha256 --iterations 1000"


def lacking(what):
    """Skips the test, or fails it where all tests must run."""
    if os.environ.get("ARC_REQUIRE_ALL_TESTS") == "1":
        pytest.fail(f"needs {what}, and ARC_REQUIRE_ALL_TESTS=1")
    pytest.skip(f"needs {what}")


def need(*programs):
    for program in programs:
        if shutil.which(program) is None:
            lacking(program)


def random_bytes(size, seed=1):
    return random.Random(seed).randbytes(size)


def files_here():
    """The names in the current folder, hidden ones too."""
    return sorted(os.listdir())


def overwrite(path, offset, data):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(data)


def flip_bit(path, offset):
    overwrite(path, offset, bytes([Path(path).read_bytes()[offset] ^ 1]))


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT / 4
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


class Result:
    """How a command ended: `out` is bytes, `text` is the same as a string, `err` is a string."""

    def __init__(self, process):
        self.status = process.returncode
        self.out = process.stdout or b""
        self.err = process.stderr.decode()

    @property
    def text(self):
        return self.out.decode()

    @property
    def json(self):
        return json.loads(self.out)

    def says(self, *phrases):
        """Checks that standard error holds each phrase."""
        for phrase in phrases:
            assert phrase in self.err
        return self

    def prints(self, *phrases):
        """Checks that standard output holds each phrase."""
        for phrase in phrases:
            assert phrase in self.text
        return self


def run(*words, status=0, stdin=b"", env=None, stdout=subprocess.PIPE, **options):
    """Runs a program and checks its status, unless that is None. `stdin` is bytes or a file."""
    process = subprocess.run(
        [word if isinstance(word, bytes) else str(word) for word in words],
        **({"input": stdin} if isinstance(stdin, bytes) else {"stdin": stdin}),
        stdout=stdout,
        stderr=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        start_new_session=True,
        timeout=TIMEOUT,
        check=False,
        **options,
    )
    result = Result(process)
    assert status in (None, result.status), f"{words} exited {result.status}:\n{result.err}"
    return result


def arc(*words, **options):
    """Runs arc with these words and no shell. It takes the options of `run`."""
    return run(ARC, *words, **options)


def sh(script, **options):
    """Runs lines of bash, which stop at the first failure, even inside a pipeline."""
    return run("bash", "-e", "-o", "pipefail", "-c", script, **options)


@contextlib.contextmanager
def started(*words, **options):
    """A background program with pipes on all sides. It is killed if it outlives the block."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, start_new_session=True, **{**pipes, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def mounted(folder, *arguments):
    """Makes `folder` and mounts on it, as in mounted("disk", "-t", "tmpfs", "-o", "size=1m", "x").

    Where mounting is not allowed the test is skipped, even if all tests are required: no package
    can grant the right.
    """
    folder = Path(folder).absolute()
    folder.mkdir()
    if shutil.which("mount") is None or run("mount", *arguments, folder, status=None).status != 0:
        pytest.skip("needs the right to mount")
    try:
        yield folder
    finally:
        run("umount", folder)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(ARC), prepend=os.pathsep)
    for name in ("ARC_PASSPHRASE", "ARC_PASSPHRASE_FILE", "ARC_KEY_FILE"):
        monkeypatch.delenv(name, raising=False)
    yield
    shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture
def key(empty_folder, monkeypatch):
    """Makes the key file `key`, and has every command use it through ARC_KEY_FILE."""
    arc("keygen", "-o", "key")
    monkeypatch.setenv("ARC_KEY_FILE", os.path.abspath("key"))


@pytest.fixture
def data(empty_folder):
    """Makes the file `data`, two and a half times the smallest chunk, and gives its bytes."""
    contents = random_bytes(5 * MIB // 2)
    Path("data").write_bytes(contents)
    return contents
