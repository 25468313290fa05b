"""The files that --sign and --signers take, as people save them."""

import codecs
import os
import shutil
from pathlib import Path

import pytest
from age_programs import ssh_key
from conftest import arc, files_here, sh
from terminal import Terminal

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no-newline": lambda text: text.rstrip().encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "pasted": lambda text: ("# backup\n\n" + text.replace("\n", " \n\n  ")).encode(),
}


@pytest.fixture(autouse=True)
def ann(key, monkeypatch):
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    return " ".join(ssh_key("ann").split()[:2])


def save(contents, mode=0o600):
    Path("saved").write_bytes(contents)
    os.chmod("saved", mode)


def is_signed(name="a", by="ann"):
    arc("verify", name, "--signers", f"{by}.pub").prints(f"signed by {by}@host")


@pytest.mark.parametrize("form", FORMS)
def test_a_key_signs_however_it_was_saved(form):
    save(FORMS[form](Path("ann").read_text()))
    assert sh("echo text | arc encrypt -R ann.pub | arc decrypt -i saved").text == "text\n"
    sh("echo text | arc encrypt --sign saved -o a")
    is_signed()
    assert files_here() == ["a", "ann", "ann.pub", "key", "saved"]


@pytest.mark.parametrize("kind", [("-m", "PEM"), ("-m", "PKCS8"), ()])
def test_so_do_older_forms_and_a_kind_that_age_cannot_use(kind):
    ssh_key("bob", *kind, kind="ecdsa")
    for contents in (Path("bob").read_bytes(), FORMS["utf-16"](Path("bob").read_text())):
        save(contents)
        sh("echo text | arc encrypt --sign saved -fo a")
        is_signed(by="bob")


def test_a_key_from_a_pipe_makes_both_signatures(data):
    split = "arc encrypt data --split --chunk-size 1M -o a"
    sh(f"{split} --sign <(cat ann)")
    is_signed()
    sh(f"rm a.00000[23]; cat ann | {split} --resume --sign -")
    is_signed()
    sh("cat ann | arc encrypt --sign /dev/stdin -o b", status=2).says("already in use")


def test_a_key_that_age_protects_is_asked_for_once(data):
    with Terminal("age", "-p", "-o", "locked", "ann") as tty:
        for question in ("Enter passphrase", "Confirm passphrase"):
            tty.expect(question)
            tty.answer_silently("sesame")
        assert tty.wait() == 0
    with Terminal("arc", "encrypt", "data", "--sign", "locked", "-o", "a") as tty:
        tty.expect("Enter passphrase")
        tty.answer_silently("sesame")
        assert tty.wait() == 0
    is_signed()


def test_a_key_that_others_can_read_is_refused_in_any_form():
    save(FORMS["crlf"](Path("ann").read_text()), 0o644)
    arc("encrypt", "--sign", "saved", status=2).says("chmod 600")


def test_the_secret_reaches_no_argument_and_no_message():
    secret = Path("ann").read_text()
    os.mkdir("bin")
    real = shutil.which("ssh-keygen")
    Path("bin/ssh-keygen").write_text(f'#!/bin/sh\necho "$@" >> calls\nexec {real} "$@"\n')
    os.chmod("bin/ssh-keygen", 0o755)
    env = {"PATH": os.path.abspath("bin") + os.pathsep + os.environ["PATH"]}
    save(FORMS["bom"](secret))
    arc("encrypt", "--sign", "saved", env=env)
    refusal = arc("encrypt", f"--sign={secret}", env=env, status=2).says("name of a file")
    assert secret.splitlines()[3] not in refusal.err + Path("calls").read_text()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('admin valid-after="2020-01-01" {ann}', 'invalid "valid-after" time'),
        ("admin valid-after=20200101 {ann}", "missing start quote"),
        ("two words {bob}", "unknown key option"),
        ("bob {bob:.60}", "invalid key"),
        ('valid-before="20200101" {ann}', "no name before its options"),
        ("{bob} bob@host{ann}", "more than one key"),
    ],
)
def test_a_fault_in_the_list_of_signers_is_no_forgery(ann, line, reason):
    line = line.format(ann=ann, bob=" ".join(ssh_key("bob").split()[:2]))
    Path("signers").write_text(f"# staff\n\nann {ann}\n{line}\n")
    sh("echo text | arc encrypt --sign ann -o a")
    refusal = arc("decrypt", "a", "--signers", "signers", status=2)
    assert not refusal.says("line 4 of the list of signers", reason).out
