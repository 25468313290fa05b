"""Post-quantum, SSH and plugin keys, which work through the program age."""

# ruff: noqa: F811
import base64
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from age_plugin import ALPHABET, bech32
from age_programs import any_age, knows_post_quantum, new_age, ssh_key, token  # noqa: F401
from conftest import ARC, CHEAP_KDF, MIB, arc, files_here, need, run, sh
from decoders import ROOT, decode, recover
from terminal import Terminal

PLUGIN_LOG = Path("plugins/age-plugin-token.log")


def lock(options, status=0):
    return sh(f"echo text | arc encrypt -o a --force {options}", status=status)


def opens(options, status=0):
    result = sh(f"arc decrypt a {options}", status=status)
    assert result.text == ("" if status else "text\n")
    return result


def opens_without_arc(identity):
    assert decode("a", identity).text == "text\n"
    assert recover("a", identity).text == "text\n"
    from_prose = Path(__file__).with_name("from_header.py")
    assert run(sys.executable, "-B", from_prose, "a", identity).text == "text\n"


def slots():
    return arc("info", "a", "--json").json["slots"]


@pytest.mark.parametrize(
    ("kind", "options"), [("ed25519", ()), ("rsa", ("-b", 2048, "-m", "PEM"))], ids=["ed", "rsa"]
)
def test_an_ssh_key_locks_and_opens(any_age, kind, options):
    public = ssh_key("ann", *options, kind=kind)
    ssh_key("bob")
    assert lock(f"-r '{public}'").err == ""
    assert Path("a").read_bytes().startswith(b"arc encrypted archive, format 1\n")
    assert [(s["kind"], s["age_type"], s["post_quantum"]) for s in slots()] == [
        ("age", f"ssh-{kind}", False)
    ]
    opens("-i ann")
    opens("-i bob", status=3)
    opens("-i <(cat bob ann | sed 's/$/\\r/')")
    assert arc("keygen", "--public", "ann").text.split() == public.split()[:2]
    opens_without_arc("ann")
    lock("-i ann")
    opens("-i ann")


def test_a_post_quantum_key_is_made_and_used_as_age_does(new_age):
    sh("arc keygen --identity --post-quantum -o id > pub")
    public = Path("pub").read_text()
    assert public.startswith("age1pq1")
    assert os.stat("id").st_mode & 0o777 == 0o600
    assert sh("age-keygen -y id").text == sh("arc keygen --public <(tail -n 1 id)").text == public
    assert lock("-R pub").err == ""
    assert [(s["age_type"], s["post_quantum"]) for s in slots()] == [("mlkem768x25519", True)]
    arc("info", "a").prints("post-quantum")
    opens("-i id")
    opens("-i <(age-keygen -pq)", status=3)
    opens_without_arc("id")


def test_what_undoes_a_post_quantum_slot_is_pointed_out(new_age):
    ssh_key("ssh")
    sh("""arc keygen --identity --post-quantum -o pq > pq.pub; arc keygen -o key
          arc keygen --identity -o id > id.pub""")
    assert lock("-R pq.pub --key-file key").err == ""
    sh("arc rekey a --key-file key --add-recipients-file id.pub").says("(slot 2) undoes")
    lock("-R pq.pub -R ssh.pub").says("warning", "(slot 1) undoes the post-quantum")

    lock("-R id.pub")
    swap = "--add-recipients-file pq.pub --remove-recipients-file id.pub"
    result = sh(f"arc rekey a -i id {swap}").says("warning: earlier copies of the header")
    assert "undoes" not in result.err
    opens("-i pq")
    opens("-i id", status=3)


def test_the_spare_room_of_a_released_header_takes_one_post_quantum_slot(new_age):
    keys = ROOT / "test-vectors" / "keys"
    shutil.copy(ROOT / "test-vectors" / "archives" / "arc-lz4-recipient.arc", "a")
    plaintext = arc("decrypt", "a", "-i", keys / "main.identity").out
    sh("for name in old new; do arc keygen --identity --post-quantum -o $name > $name.pub; done")
    arc("rekey", "a", "-i", keys / "main.identity", "--add-recipients-file", "old.pub")
    add = "arc rekey a -i old --add-recipients-file new.pub"
    sh(add, status=6).says("no room", "same run", "larger header")
    sh(f"{add} --remove-recipients-file old.pub")
    assert arc("decrypt", "a", "-i", "new").out == plaintext
    line = re.search(rb"slot: \d+ age .*\n", Path("a").read_bytes())[0]
    assert len(line) <= 2560 - len("6553")


def test_an_age_that_is_too_old_is_named(request):
    need("age")
    if knows_post_quantum():
        pytest.skip("the system's age is not too old")
    old = {"PATH": os.environ["PATH"]}
    request.getfixturevalue("new_age")
    sh("arc keygen --identity --post-quantum -o id > pub")
    lock("-R pub")
    for line in ("keygen --identity --post-quantum -o b", "encrypt -R pub -o b", "decrypt a -i id"):
        arc(*line.split(), env=old, status=1).says("too old", "age 1.3")
    assert files_here() == ["a", "id", "pub"]


def test_age_is_needed_only_where_no_other_key_serves():
    if Path(ARC).read_bytes().startswith(b"#!"):
        pytest.skip("the emulator is looked for in PATH too")
    ssh_key("ann")
    sh("arc keygen --identity -o id > pub")
    lock("-R ann.pub -R pub")
    bare = {"env": {"PATH": "/nonexistent"}}
    assert arc("decrypt", "a", "-i", "ann", "-i", "id", **bare).text == "text\n"
    arc("decrypt", "a", "-i", "ann", status=1, **bare).says("age 1.1 or later")
    arc("encrypt", "-R", "ann.pub", "-o", "b", status=1, **bare).says("age 1.1 or later")
    assert "b" not in files_here()


def test_authorized_keys_loses_its_options_and_names_a_bad_line():
    ann, bob, cid = ssh_key("ann"), ssh_key("bob"), ssh_key("cid")
    text = f'# staff\n{ann}\n\nfrom="10.0.0.1",environment="A=\\"{cid}\\" #x",no-pty\t{bob}\n'
    Path("authorized_keys").write_text(text)
    lock("-R authorized_keys")
    opens("-i ann")
    opens("-i bob")
    opens("-i cid", status=3)
    for line, cause in [
        (ssh_key("ecdsa", kind="ecdsa"), "ecdsa-sha2-nistp256, which age cannot use"),
        (ssh_key("short", "-b", 1024, kind="rsa"), "too short"),
        (f"cert-authority {cid}", "certificate authority"),
        (cid[:50], "cut short"),
        (f'expiry-time="20200101" {cid}', "has expired"),
        (f'restrict,command="uptime" {cid}', "confined to a command"),
        (ann + cid, "more than one key"),
    ]:
        Path("authorized_keys").write_text(f"{text}{line}\n")
        lock("-R authorized_keys", status=2).says("line 5 of authorized_keys", cause)
    opens("-i ecdsa", status=2).says("age cannot use")


def test_an_expired_key_gets_no_slot_but_can_be_looked_for_and_removed(key):
    Path("expired").write_text(f'expiry-time="20200101" {ssh_key("ann")}\n')
    lock("--key-file key -R ann.pub")
    sh("arc info a -R expired").prints("ann@host")
    sh("arc rekey a --remove-recipients-file expired")
    sh("arc rekey a --add-recipients-file expired", status=2).says("line 1 of expired")
    opens("-i ann", status=3)


def test_an_expiry_is_in_local_time_unless_it_says_utc():
    ann = ssh_key("ann")
    soon = time.strftime("%Y%m%d%H%M", time.gmtime(time.time() + 3600))
    for zone, mark, status in [("UTC0", "", 0), ("EAST-5", "", 2), ("EAST-5", "Z", 0)]:
        Path("list").write_text(f'expiry-time="{soon}{mark}" {ann}\n')
        arc("encrypt", "-R", "list", env={"TZ": zone}, status=status)


@pytest.mark.parametrize("other", ["-i ann", "--passphrase-file pw", "--key-file key"])
def test_a_token_is_left_alone_if_another_key_fits(token, key, other):
    ssh_key("ann")
    Path("pw").write_text("sesame")
    lock(f"-R token.pub -R token2.pub -R ann.pub --key-file key --passphrase-file pw {CHEAP_KDF}")
    PLUGIN_LOG.unlink()
    opens(f"-i token.id {other}")
    sh(f"arc rekey a -i token.id {other} --remove-recipients-file token2.pub")
    assert not PLUGIN_LOG.exists()
    ssh_key("bob")
    opens("-i bob -i token.id")


def test_a_plugin_locks_and_opens_and_sees_no_secret_of_arc(any_age, token):
    sh("echo text | ARC_PASSPHRASE=x ARC_KEY_FILE=y arc encrypt -R token2.pub -R token.pub -o a")
    assert [slot["age_type"] for slot in slots()] == ["token"] * 2
    assert sh("ARC_PASSPHRASE=x ARC_PASSPHRASE_FILE=y arc decrypt a -i token.id").text == "text\n"
    assert not re.search("ARC_PASSPHRASE|ARC_KEY_FILE", PLUGIN_LOG.read_text())
    opens_without_arc("token.id")
    sh("TOKEN=unplugged arc decrypt a -i token.id", status=3).says("no token is plugged in")
    lock("-i token.id")
    opens("-i token2.id", status=3)
    os.remove("plugins/age-plugin-token")
    opens("-i token.id", status=1).says("could not start age-plugin-token")
    lock("-R token.pub", status=1).says("could not start age-plugin-token")


def test_a_plugin_asks_on_the_terminal_once_for_all_chunks(any_age, token, data, monkeypatch):
    sh(f"arc encrypt data -R token.pub --chunk-size 1M -o a; rm {PLUGIN_LOG}")
    monkeypatch.setenv("TOKEN", "pin")
    words = ("arc", "decrypt", "-i", "token.id", "-o", "b")
    with open("a", "rb") as stdin, Terminal(*words, stdin=stdin, stderr=subprocess.DEVNULL) as tty:
        tty.expect("PIN of the token:")
        tty.answer_silently("1234")
        assert tty.wait() == 0
        assert "touch the token" in tty.text
        assert "1234" not in tty.text
    assert Path("b").read_bytes() == data
    assert len(PLUGIN_LOG.read_text().splitlines()) == 1


def test_a_slot_made_from_a_bare_plugin_identity_is_not_silently_missed(token, key):
    lock("--key-file key -i <(tail -n 1 token.id) -i token2.id")
    remove = "arc rekey a --remove-recipients-file"
    before = Path("a").read_bytes()
    for public in ("token.pub", "token2.pub"):
        sh(f"{remove} {public}", status=2).says("cannot tell", "slot 1", "does not show whose")
    assert Path("a").read_bytes() == before
    ssh_key("ann")
    sh(f"{remove} ann.pub").says("no slot for")
    sh(f"{remove} token.pub --remove-slot 1")
    opens("-i token.id", status=3)
    sh(f"{remove} token2.pub")
    assert [slot["number"] for slot in slots()] == [0]


def test_a_tagged_key_may_be_the_other_name_of_a_token(token, key):
    lock("--key-file key -R token.pub")
    tagged = bech32("age1tag", "qq")
    arc("rekey", "a", "--remove-recipient", tagged, status=2).says("slot 1", "same token")
    sh("arc rekey a --remove-recipients-file token2.pub").says("no slot for")


def test_age_runs_only_for_the_slot_that_fits_and_gets_no_secret_as_a_word():
    for name in ("ann", "bob", "cid"):
        ssh_key(name)
    lock("-R <(cat ann.pub bob.pub cid.pub)")
    Path("age").write_text(f'#!/bin/sh\necho "$@" >> runs\nexec {shutil.which("age")} "$@"\n')
    os.chmod("age", 0o755)
    assert sh('PATH="$PWD:$PATH" arc decrypt a -i cid').text == "text\n"
    assert re.fullmatch(r"-d -i /dev/fd/\d+\n", Path("runs").read_text())


def test_a_writer_makes_no_more_slots_than_a_reader_tries(key):
    serials = (a + b for a in ALPHABET[:5] for b in ALPHABET[:13])
    Path("many").write_text("".join(bech32("age1token", serial) + "\n" for serial in serials))
    lock("-R many", status=6).says("at most 64")
    assert "a" not in files_here()


def protect():
    """Makes `locked`, which holds an SSH key under the passphrase "sesame"."""
    ssh_key("ann")
    with Terminal("age", "-p", "--armor", "-o", "locked", "ann") as tty:
        for question in ("Enter passphrase", "Confirm passphrase"):
            tty.expect(question)
            tty.answer_silently("sesame")
        assert tty.wait() == 0


@pytest.mark.parametrize("protector", ["age", "ssh-keygen"])
def test_a_protected_identity_is_unlocked_once_for_many_archives(protector):
    if protector == "age":
        protect()
    else:
        ssh_key("ann", passphrase="sesame")
        shutil.copy("ann", "locked")
    before = Path("locked").read_bytes()
    lock("-R ann.pub; echo more | arc encrypt -R ann.pub -o b; arc keygen -o key")
    opens("-i locked", status=2).says("no terminal")
    with Terminal("arc", "rekey", "a", "b", "-i", "locked", "--add-key-file", "key") as tty:
        for answer in ("wrong", "sesame")[protector == "age" :]:  # age's stretching takes a second
            tty.expect("Enter ")
            tty.answer_silently(answer)
        assert tty.wait() == 0
        assert "sesame" not in tty.text
    opens("--key-file key")
    assert arc("decrypt", "b", "--key-file", "key").text == "more\n"
    assert Path("locked").read_bytes() == before


def test_the_headers_advice_gives_the_secret_with_stock_age():
    ssh_key("ann")
    lock("-R ann.pub")
    header = Path("a").read_bytes()[:8192].decode()
    command = re.search("`(base64 .*)`", header)[1].replace("KEY_FILE", "ann")
    field = re.search(r"\nslot: 0 age [^=]*=(\S*)", header)[1]
    assert len(sh(command, stdin=field.encode()).out) == 32
    assert base64.b64decode(field).count(b"\n-> ") == 1


def test_whoever_began_with_an_ssh_identity_can_resume(data):
    ssh_key("ann")
    split = "arc encrypt data -i ann --split --chunk-size 1M -o a"
    sh(f"{split}; rm a.000002; cp a.000000 first; {split} --resume; cmp first a.000000")
    assert arc("decrypt", "a", "-i", "ann").out[2 * MIB :] == data[2 * MIB :]
