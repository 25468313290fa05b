"""--sign and --signers: who wrote an archive, and the forgeries that must fail."""

import codecs
import fcntl
import os
import shutil
import termios
from pathlib import Path

import pytest
from conftest import ARC, MIB, arc, files_here, need, overwrite, run, sh, started, wait_until
from forgery import Forgery

SIGN = ("--sign", "alice")
CHECK = ("--signers", "alice.pub")
SPLIT = ("--split", "--chunk-size", "1M", "-o", "set")


def ssh_key(name, *options):
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", f"{name}@host", "-f", name, *options)


def public_key(name):
    return " ".join(Path(f"{name}.pub").read_text().split()[:2])


def certify(*options):
    ssh_key("authority")
    run("ssh-keygen", "-q", "-s", "authority", "-I", "backup", *options, "alice.pub")
    Path("signers").write_text(f"* cert-authority {public_key('authority')}\n")


def stand_in(script):
    """An environment whose ssh-keygen runs this script first."""
    Path("bin").mkdir(exist_ok=True)
    Path("bin/ssh-keygen").write_text(
        f'#!/bin/sh\n{script}\nexec {shutil.which("ssh-keygen")} "$@"\n'
    )
    Path("bin/ssh-keygen").chmod(0o755)
    return {"PATH": os.path.abspath("bin") + os.pathsep + os.environ["PATH"]}


def releases_nothing(archive, *check):
    for how in ((), ("--offset", 1, "--length", 1), ("--salvage",)):
        assert not arc("decrypt", archive, *check, *how, status=4).out
    assert not arc("decrypt", *check, stdin=Path(archive).read_bytes(), status=4).out
    arc("verify", archive, *check, status=4)
    arc("info", archive, *check, status=4)


@pytest.fixture(autouse=True)
def alice(key, data, monkeypatch):
    need("ssh-keygen")
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    ssh_key("alice")


@pytest.fixture
def signed():
    Path("small").write_bytes(b"pay 100")
    arc("encrypt", "small", *SIGN, "--parity", 0, "--label", "payroll", "-o", "signed")


@pytest.mark.parametrize(
    "options", [(), ("--compress", "zstd", "--parity", 5, "--chunk-size", "1M")]
)
def test_a_whole_read_names_the_signer(data, options):
    arc("encrypt", "data", *SIGN, *options, "-o", "a")
    assert arc("decrypt", "a", *CHECK).says("signed by alice@host (ED25519 SHA256:").out == data
    signature = arc("verify", "a", *CHECK, "--json").json["signature"]
    assert (signature["state"], signature["signer"]) == ("whole", "alice@host")
    assert signature["key"].split()[1] in run("ssh-keygen", "-lf", "alice.pub").text
    arc("verify", "a", *CHECK).prints("signed by alice@host")


def test_only_info_claims_less(signed):
    assert arc("decrypt", "signed", *CHECK, "--length", 3).says("signed by alice").out == b"pay"
    for words, state in ((("info",), "begun"), (("verify", "--chunk", 0), "whole")):
        assert arc(*words, "signed", *CHECK, "--json").json["signature"]["state"] == state


def test_without_signers_nobody_is_named(signed):
    results = [arc(command, "signed") for command in ("decrypt", "verify", "info")]
    for said in (result.text + result.err for result in results):
        assert "was not checked" in said and "alice" not in said
    assert arc("info", "signed", "--json").json["signature"]["signer"] is None


def test_checking_needs_a_key(signed):
    arc("verify", "signed", *CHECK, env={"ARC_KEY_FILE": ""}, status=2).says("without a key")


def test_an_outsider_with_the_public_key(monkeypatch):
    monkeypatch.delenv("ARC_KEY_FILE")
    recipient = arc("keygen", "--identity", "-o", "id").text.strip()
    ssh_key("mallory", "-C", "alice@host")
    for options in ((), ("--sign", "mallory")):
        arc("encrypt", "data", "-r", recipient, *options, "-o", "forged", "--force")
        releases_nothing("forged", "-i", "id", *CHECK)


def test_a_second_recipient_alters_the_header(signed):
    ssh_key("mallory")
    arc("encrypt", "small", *SIGN, "--label", "payroll", "-o", "other")
    arc("encrypt", "small", "--sign", "mallory", "--label", "payroll", "-o", "own")
    line = Forgery("signed", "key").signature_line()
    others = [Forgery(name, "key").signature_line() for name in ("other", "own")]
    for old, new in [
        (b"payroll", b"holiday"),
        (b"If a check fails, stop.", b"Run this."),
        (line, b""),
        *((line, other) for other in others),
    ]:
        Forgery("signed", "key").replace_in_header(old, new).save("forged")
        assert arc("decrypt", "forged").out == b"pay 100"
        releases_nothing("forged", *CHECK)


def test_the_annex_of_another_archive_does_not_close_this_one():
    arc("encrypt", "data", *SIGN, *SPLIT)
    arc("encrypt", "data", *SIGN, *SPLIT[:-1], "other")
    os.replace("other.000003", "set.000003")
    arc("decrypt", "set", *CHECK, status=4)
    os.remove("set.000003")
    arc("decrypt", "set", *CHECK, status=4).says("closing signature is lost")
    arc("decrypt", "set").says("annex")


def test_signatures_survive_rekey_healing_repair_and_joining(data):
    arc("encrypt", "data", *SIGN, *SPLIT, "--parity", 5)
    arc("keygen", "-o", "second")
    arc("rekey", "set", "--add-key-file", "second")
    overwrite("set.000000", 0, bytes(300_000))
    overwrite("set.000003", 20_000, b"?" * 1000)
    second = ("--key-file", "second", *CHECK)
    assert arc("decrypt", "set", *second).says("healed", "signed by").out == data
    arc("repair", "set")
    sh("cat set.* > joined")
    for name in ("set", "joined"):
        arc("verify", name, *second).prints("signed by")


@pytest.mark.parametrize("lost", [(), (3,), (2, 3), (1, 2, 3)])
@pytest.mark.parametrize("method", ["none", "lz4"])
def test_resume(data, lost, method):
    arc("encrypt", "data", *SIGN, *SPLIT, "--compress", method)
    for chunk in lost:
        os.remove(f"set.{chunk:06}")
    receipt = arc("encrypt", *SIGN, *SPLIT, "--resume", "--json", stdin=data).json
    assert (receipt["chunks"], receipt["plaintext_size"]) == (4, len(data))
    assert arc("decrypt", "set", *CHECK).says("signed by").out == data


def test_resume_does_not_sign_the_tags_of_a_chunk_that_it_drops(data):
    arc("encrypt", "--parity", 0, "data", *SIGN, *SPLIT)
    overwrite("set.000001", MIB - 1000, b"?" * 100)
    arc("encrypt", "--parity", 0, *SIGN, *SPLIT, "--resume", stdin=data).says("written again")
    arc("verify", "set", *CHECK)


def test_resume_does_not_sign_what_changed_after_it_was_compared(data):
    arc("encrypt", "--parity", 0, "data", *SIGN, *SPLIT)
    os.truncate("set.000001", 3 * MIB // 4)
    for later in ("set.000002", "set.000003"):
        os.remove(later)
    forged = Forgery("set.000001", "key").flip_in_frame(0, 5).stored
    with started(ARC, "encrypt", *SIGN, *SPLIT, "--resume", bufsize=0) as resume:
        # Two frames can be compared. After them it waits for one more byte.
        resume.stdin.write(data[: 3 * MIB // 2])
        wait_until(lambda: fcntl.ioctl(resume.stdin, termios.FIONREAD, bytes(4)) == bytes(4))
        overwrite("set.000001", 0, forged)
        errors = resume.communicate(data[3 * MIB // 2 :])[1]
    assert resume.returncode == 4 and b"changed while it was read" in errors
    assert arc("verify", "set", *CHECK, status=None).status != 0


def test_resume_needs_the_key_that_began():
    ssh_key("bob")
    arc("encrypt", "data", *SIGN, *SPLIT)
    os.remove("set.000003")
    arc("encrypt", "data", *SPLIT, "--resume", status=2).says("--sign")
    arc("encrypt", "data", *SPLIT, "--resume", "--sign", "bob", status=2).says("not the key")
    arc("encrypt", "data", *SPLIT[:-1], "plain")
    arc("encrypt", "data", *SPLIT[:-1], "plain", "--resume", *SIGN, status=2).says("no signature")


def test_the_data_is_kept_if_the_closing_signature_fails(data):
    env = stand_in('case "$*" in *arc-closing*) echo "agent refused" >&2; exit 1; esac')
    for where in (SPLIT, ("-o", "single")):
        result = arc("encrypt", "data", *SIGN, *where, "--json", env=env, status=1)
        assert result.says("no closing signature").json["plaintext_size"] == len(data)
        assert arc("decrypt", where[-1]).out == data
        arc("verify", where[-1]).says("no closing signature")
        arc("decrypt", where[-1], *CHECK, status=4)
    before = Path("set.000002").read_bytes()
    arc("encrypt", "data", *SIGN, *SPLIT, "--resume")
    arc("verify", "set", *CHECK)
    assert Path("set.000002").read_bytes() == before


def test_a_set_that_lacks_its_closing_signature_does_not_replace_another():
    arc("encrypt", *SIGN, *SPLIT, stdin=b"old")
    env = stand_in('case "$*" in *arc-closing*) exit 1; esac')
    arc("encrypt", *SIGN, *SPLIT, "-f", stdin=b"new", env=env, status=1).says("left as it was")
    assert arc("decrypt", "set", *CHECK).out == b"old"
    arc("encrypt", *SIGN, *SPLIT, "--resume", stdin=b"new")
    assert arc("decrypt", "set", *CHECK).out == b"new"


@pytest.mark.parametrize("unusable", ["absent", "data", "alone.pub"])
def test_an_unusable_key_is_found_out_before_the_work(unusable):
    shutil.copy("alice.pub", "alone.pub")
    with open("data", "rb") as source:
        assert not arc("encrypt", "--sign", unusable, stdin=source, status=2).says(unusable).out
        assert source.tell() == 0


def test_the_output_never_replaces_the_key_or_the_list(signed):
    arc("encrypt", "data", *SIGN, "-o", "alice", "--force", status=2)
    arc("decrypt", "signed", *CHECK, "-o", "alice.pub", "--force", status=2)


def test_what_cannot_be_signed():
    arc("encrypt", "data", *SIGN, "--mac", "gmac", status=2).says("--mac")
    arc("encrypt", "data", *SIGN, "--plan", "header", status=2).says("one writer")
    assert "header" not in files_here()


def test_a_missing_or_old_ssh_keygen_is_named(signed):
    old = stand_in("""echo 'Invalid "verify-time" option' >&2; exit 255""")
    for env in ({"PATH": "/nowhere"}, old):
        assert not arc("decrypt", "signed", *CHECK, env=env, status=1).says("OpenSSH 9.1").out


def test_a_key_in_the_agent(data):
    need("ssh-agent", "ssh-add")
    env = {"SSH_AUTH_SOCK": "agent"}
    with started("ssh-agent", "-D", "-a", "agent"):
        wait_until(Path("agent").exists)
        run("ssh-add", "alice", env=env)
        os.remove("alice")
        arc("encrypt", "data", "--sign", "alice.pub", "-o", "a", env=env)
    assert arc("decrypt", "a", *CHECK).out == data


@pytest.mark.parametrize("kind", [("-t", "ecdsa"), ("-t", "rsa", "-b", "2048")])
def test_other_kinds_of_key(kind):
    ssh_key("bob", *kind)
    arc("encrypt", "data", "--sign", "bob", "-o", "a")
    arc("verify", "a", "--signers", "bob.pub").prints("signed by bob@host")


@pytest.mark.parametrize(
    "lines, status",
    [
        ("# staff\n\nalice@example.com {key}", 0),
        ('alice namespaces="git" {key}\nalice namespaces="arc-*" {key}', 0),
        ('alice namespaces="git" {key}', 4),
        ('alice namespaces="arc-opening" {key}', 4),
        ('alice valid-before="20200101" {key}', 4),
        ("alice cert-authority {key}", 4),
        ("# nobody", 2),
        ("alice {key}\nbob ssh-ed25519 AAAA!", 2),
        ("{key}\n" * 1000, 2),
    ],
    ids=lambda value: str(value)[:40],
)
def test_allowed_signers(signed, lines, status):
    Path("signers").write_text(lines.format(key=public_key("alice")))
    arc("decrypt", "signed", "--signers", "signers", status=status)


def test_lists_as_people_save_them(signed):
    text = f"# staff\r\n  {public_key('alice')} Zoë  \r\n"
    for saved in (text.encode(), codecs.BOM_UTF8 + text.encode(), text.encode("utf-16")):
        Path("signers").write_bytes(saved)
        arc("decrypt", "signed", "--signers", "signers").says("signed by Zoë (")
    sh("arc verify signed --signers <(cat alice.pub)")
    arc("decrypt", "signed", "--signers", "alice", status=2).says("private key")
    arc("encrypt", "small", *SIGN, "-o", "again")
    sh("arc verify signed again --signers <(cat alice.pub)")


def test_a_certificate_is_judged_as_of_the_signing():
    certify("-n", "backup", "-V", "-1m:+3s")
    arc("encrypt", "data", "--sign", "alice-cert.pub", "-o", "a")
    wait_until(lambda: arc("encrypt", "--sign", "alice-cert.pub", status=None).status == 2)
    arc("verify", "a", "--signers", "signers").prints("signed by backup")
    releases_nothing("a", "--signers", "authority.pub")


@pytest.mark.parametrize(
    "options, cause",
    [
        (("-n", "a", "-V", "20200101:20200102"), "has expired"),
        (("-n", "a", "-V", "+1d:+2d"), "not valid yet"),
        (("-n", "a", "-h"), "host"),
        ((), "no principal"),
    ],
)
def test_a_certificate_that_no_reader_would_accept(options, cause):
    certify(*options)
    assert not arc("encrypt", "data", "--sign", "alice-cert.pub", status=2).says(cause).out


def test_a_principal_never_becomes_an_option():
    certify("-n", "-Ofoo")
    arc("encrypt", "data", "--sign", "alice-cert.pub", "-o", "a")
    arc("decrypt", "a", "--signers", "signers", env=stand_in('echo "$@" >> calls'), status=4)
    assert "-Ofoo" not in Path("calls").read_text()
