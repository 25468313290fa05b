"""Chooses the age that a test runs, and makes keys for it."""

import os
import shutil
import sys
from pathlib import Path

import age_plugin
import pytest
from conftest import lacking, need, run


@pytest.fixture
def new_age(empty_folder, monkeypatch):
    """Puts age 1.3 or later first on PATH."""
    if program := os.environ.get("ARC_NEW_AGE"):
        monkeypatch.setenv("PATH", os.path.dirname(program), prepend=os.pathsep)
    elif not knows_post_quantum():
        lacking("age 1.3 or later in ARC_NEW_AGE")


@pytest.fixture(params=["system", "new"])
def any_age(request):
    """Runs the test with the system's age, and with the new one."""
    need("age", "ssh-keygen")
    if request.param == "new":
        request.getfixturevalue("new_age")


@pytest.fixture
def token(empty_folder, monkeypatch):
    """Installs the plugin, with the keys `token.id` and `token.pub`, and `token2` likewise."""
    need("age")
    program = Path("plugins/age-plugin-token").absolute()
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable} -IS\n" + Path(age_plugin.__file__).read_text())
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    for serial, name in enumerate(("token", "token2")):
        recipient, identity = age_plugin.key_pair(serial)
        Path(f"{name}.pub").write_text(recipient + "\n")
        Path(f"{name}.id").write_text(f"#    Recipient: {recipient}\n{identity}\n")


def knows_post_quantum():
    return shutil.which("age-keygen") and "-pq" in run("age-keygen", "--help", status=None).err


def ssh_key(name, *options, kind="ed25519", passphrase=""):
    """Makes the files NAME and NAME.pub, and gives the line in the second."""
    need("age", "ssh-keygen")
    words = ("-t", kind, "-N", passphrase, "-C", f"{name}@host", "-f", name)
    run("ssh-keygen", "-q", "-a", 1, *words, *options)
    return Path(f"{name}.pub").read_text().strip()
