"""Passphrases, key files, public keys and rekey."""

import os
import re
import sys
import unicodedata
from pathlib import Path

import pytest
from conftest import CHEAP_KDF, MIB, arc, files_here, need, overwrite, sh
from decoders import FOLDER
from terminal import Terminal

sys.path.append(str(FOLDER))
from writer import Archive  # noqa: E402

ENCRYPT = f"echo text | arc encrypt {CHEAP_KDF} -o a"


def opens(key_options, status=0):
    result = sh(f"arc decrypt a {key_options}", status=status)
    assert result.text == ("" if status else "text\n")
    return result


def slots(name="a"):
    return {slot["number"]: slot["kind"] for slot in arc("info", name, "--json").json["slots"]}


@pytest.fixture
def keys():
    sh("""echo one > pw; echo two > pw2; arc keygen -o key; arc keygen -o key2
          arc keygen --identity -o id > pub; arc keygen --identity -o id2 > pub2""")


def test_every_source_gives_the_same_passphrase(keys):
    sh(ENCRYPT + " --passphrase-file pw")
    for source in ("-fd 3 3<pw", "-fd 0 <pw", "-file - <pw", "-file <(printf one)"):
        opens("--passphrase" + source)
    for variable in ("ARC_PASSPHRASE=one", "ARC_PASSPHRASE=$'one\\r'", "ARC_PASSPHRASE_FILE=pw"):
        assert sh(f"{variable} arc decrypt a").text == "text\n"


def test_options_come_before_the_environment_and_files_before_text(keys):
    sh(ENCRYPT + " --passphrase-file pw")
    sh("ARC_PASSPHRASE=one arc decrypt a --passphrase-file pw2", status=3)
    sh("ARC_PASSPHRASE=one ARC_KEY_FILE=key arc decrypt a", status=3)
    sh("ARC_KEY_FILE=key ARC_PASSPHRASE_FILE=pw arc decrypt a")
    sh("ARC_KEY_FILE= ARC_PASSPHRASE=one arc decrypt a")
    sh("ARC_PASSPHRASE= arc decrypt a", status=2).says("ARC_PASSPHRASE is empty")


def test_a_passphrase_from_windows_means_the_same_in_every_command(keys):
    Path("windows").write_bytes("cafe\u0301\r\n\r\n".encode("utf-16"))
    Path("notepad").write_bytes("caf\u00e9".encode("utf-8-sig"))
    sh(ENCRYPT + " --passphrase-file windows")
    opens("--passphrase-file notepad")
    for command in ("info", "verify"):
        assert arc(command, "a", "--json", "--passphrase-file", "notepad").json["authenticated"]
    sh("arc rekey a --passphrase-file notepad --add-key-file key")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [(b"\n", "empty"), (b"a\nb\n", "second line"), (b"a\0", "NUL"), (b"\xe9", "iconv -f CP1252")],
)
def test_an_unusable_passphrase_is_refused_with_its_cause(contents, cause):
    Path("pw").write_bytes(contents)
    arc("encrypt", "-o", "a", "--passphrase-file", "pw", status=2).says(cause, "pw")
    assert files_here() == ["pw"]


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        ("--key-file absent", "No such file"),
        ("--passphrase-file .", "directory"),
        ("--passphrase-file /dev/zero", "too large"),
        ("--passphrase-fd 3", "Bad file descriptor"),
        ("--passphrase-fd 0", "standard input"),
        ("--passphrase-fd 5 5<&0", "standard input"),
        ("--passphrase-file -", "standard input"),
        ("--passphrase-file /dev/stdin", "standard input"),
        ("--passphrase-file key", "--key-file"),
        ("--passphrase-file pub", "-r or -R"),
        ("--key-file pw", "--passphrase-file"),
        ("--key-file id", "with -i"),
        ("-R id", "with -i"),
        ("-r pub", "use -R pub"),
        ("-R $(cat pub)", "with -r"),
        ("-r $(tail -n 1 id)", "secret key"),
        ('-r "$(cat id)"', "secret key"),
        ("-i $(tail -n 1 id)", "secret key"),
        ("-r 'ssh-ed25519 AAAAC3Nz'", "SSH key is cut short"),
    ],
)
def test_a_wrong_source_of_keys_gets_advice_and_shows_no_secret(keys, source, phrase):
    result = sh(f"arc encrypt -o a {source}", stdin=b"data", status=2).says(phrase)
    assert Path("id").read_text()[-30:-1] not in result.err
    assert "a" not in files_here()


SSH_PUBLIC = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f me"


@pytest.mark.parametrize("text", [SSH_PUBLIC, f"no-pty {SSH_PUBLIC}", " {} ", "# public key: {}"])
def test_a_public_key_is_no_new_passphrase_but_opens_what_it_locked(keys, text):
    text = text.format(Path("pub").read_text().strip())
    Path("public").write_text(text)
    sh(ENCRYPT + " --passphrase-file public", status=2).says("public key", "-r or -R")
    sh(ENCRYPT + " --passphrase-file pw")
    for option in ("--new-passphrase-file", "--add-passphrase-file"):
        sh(f"arc rekey a --passphrase-file pw {option} public", status=2).says("public key")

    old = Archive(b"text\n", passphrase=text, slots=["pbkdf2-sha256 iterations=1"])
    Path("a").write_bytes(b"".join(old.all_parts()))
    opens("--passphrase-file public")
    sh(f"arc rekey a --passphrase-file public --new-passphrase-file pw {CHEAP_KDF}")
    opens("--passphrase-file pw")


def test_a_key_file_as_a_passphrase_gets_a_warning(keys):
    sh("grep -v '^#' key | tr -d '\\n' > line")
    sh(ENCRYPT + " --passphrase-file line").says("warning", "--key-file will not")
    opens("--passphrase-file line")
    sh("arc encrypt line --key-file line -o a --force")
    opens("--passphrase-file line", status=3).says("--key-file")


def test_a_passphrase_opens_what_an_older_unicode_made_of_it():
    """U+1DFA came in Unicode 14, which sorts it ahead of the accent below."""
    typed = "x\u0323\u1dfa"
    assert unicodedata.normalize("NFC", typed) == "x\u1dfa\u0323"
    old = Archive(b"text\n", passphrase=typed, slots=["pbkdf2-sha256 iterations=1"])
    Path("a").write_bytes(b"".join(old.all_parts()))
    Path("pw").write_text(typed)
    opens("--passphrase-file pw")
    assert "Unicode" not in sh(ENCRYPT + " --passphrase-file pw --force").err
    Path("pw").write_text("unassigned \U000dfff0")
    sh(ENCRYPT + " --passphrase-file pw --force").says("warning", "Unicode does not know")
    assert "Unicode" not in opens("--passphrase-file pw").err


def test_keygen_prints_the_public_keys_of_identities(keys):
    both = Path("pub").read_text() + Path("pub2").read_text()
    assert sh("cat id id2 | grep -v '^#' | arc keygen --public -").text == both
    sh("arc keygen --public key", status=2).says("not an identity")
    sh("arc keygen --public id -o id --force", status=2)
    assert sh("arc keygen --public id").text == Path("pub").read_text()


def test_help_offers_public_keys_only_where_they_serve():
    commands = ("encrypt", "decrypt", "info", "verify", "rekey")
    assert [c for c in commands if "-R, " in arc(c, "--help").text] == ["encrypt", "info"]


def test_spaces_at_the_ends_count_and_are_pointed_out(keys):
    Path("spaced").write_text("one \n")
    sh(ENCRYPT + " --passphrase-file spaced").says("warning", "space")
    opens("--passphrase-file spaced")
    assert "ends with a space" not in opens("--passphrase-file pw", status=3).err
    sh(ENCRYPT + " --passphrase-file pw --force")
    opens("--passphrase-file spaced", status=3).says("ends with a space")


def test_keys_are_private_and_fit_on_paper():
    sh("umask 022; arc keygen -o key; arc keygen > key2; arc keygen --identity -o id")
    assert {os.stat(name).st_mode & 0o777 for name in files_here()} == {0o600}
    row = r"[0-9A-F]{4}( [0-9A-F]{4}){5}\n"
    assert re.fullmatch(rf"#.*\nARC-KEY-1\n({row}){{3}}", Path("key").read_text())
    sh("echo > shared; chmod 644 shared; arc keygen >> shared", status=2).says("other users")
    assert Path("shared").read_text() == "\n"


def test_a_typo_in_a_key_file_is_not_a_wrong_key(keys):
    sh(ENCRYPT + " --key-file key").says("KDF options have no effect")
    text = Path("key").read_text()
    Path("typed").write_text(text.lower().replace("\n", " \r\n"))
    opens("--key-file typed")
    Path("typed").write_text(
        text[:-20] + text[-20:].translate(str.maketrans("0123456789ABCDEF", "123456789ABCDEF0"))
    )
    opens("--key-file typed", status=2).says("typo")
    opens("--key-file key2", status=3)


def test_any_one_of_many_slots_opens(keys):
    sh(ENCRYPT + " --passphrase-file pw --passphrase-file pw2 --key-file key -r $(cat pub) -R pub2")
    assert sorted(slots().values()) == ["key-file", *["pbkdf2-sha256"] * 2, *["x25519"] * 2]
    for source in ("--passphrase-file pw", "--passphrase-file pw2", "--key-file key", "-i id"):
        opens(source)
    opens("--key-file key2 -i id2")


def test_a_public_key_writes_but_cannot_read(keys):
    sh("echo text | arc encrypt -R pub -o a")
    opens("-R pub", status=2).says("public key cannot open", "-i")
    opens("-i id2", status=3)
    opens("", status=2).says("no passphrase opens")
    opens("-i <(cat id2 id)")


def test_keys_pass_between_arc_and_age(keys):
    need("age", "age-keygen")
    assert sh("age-keygen -y id").text == Path("pub").read_text()
    assert sh("echo text | age -R pub | age -d -i id").text == "text\n"
    sh("age-keygen -o theirs; echo text | arc encrypt -o a -r $(age-keygen -y theirs)")
    opens("-i theirs")


def test_rekey_changes_a_passphrase_and_says_that_it_revokes_nothing(keys):
    sh(ENCRYPT + " --parity 0 --passphrase-file pw; cp a old")
    rekey = f"arc rekey a --passphrase-file pw --new-passphrase-file pw2 {CHEAP_KDF}"
    sh(rekey).says("old copies", "still open")
    opens("--passphrase-file pw2")
    opens("--passphrase-file pw", status=3)
    opens("--passphrase-file pw --header old")
    assert Path("a").read_bytes()[8192:-8192] == Path("old").read_bytes()[8192:-8192]


def test_rekey_adds_and_removes_slots_of_a_split_archive(keys, data):
    sh("arc encrypt data --key-file key --chunk-size 1M --split -o a")
    sh(f"""arc rekey a --key-file key --add-key-file key2 --add-passphrase-file pw {CHEAP_KDF} \
             --add-recipient $(cat pub) --add-recipients-file pub2
           arc rekey a.* -i id --remove-slot 0""")
    assert sorted(slots("a.000002")) == [1, 2, 3, 4]
    for source in ("--key-file key2", "--passphrase-file pw", "-i id", "-i id2"):
        assert sh(f"arc decrypt a {source}").out == data
    opens("--key-file key", status=3)


def test_rekey_raises_one_cost_and_keeps_the_rest(keys):
    sh("echo text | arc encrypt -o a --passphrase-file pw --kdf scrypt --kdf-memory 2M")
    sh("arc rekey a --passphrase-file pw --iterations 2")
    [slot] = arc("info", "a", "--json").json["slots"]
    assert (slot["kind"], slot["iterations"], slot["memory"]) == ("scrypt", 2, 2 * MIB)
    opens("--passphrase-file pw")


def test_rekey_writes_a_header_for_storage_that_cannot_change(keys):
    sh("echo text | arc encrypt --key-file key -o a")
    before = Path("a").read_bytes()
    sh("arc rekey a --key-file key --add-key-file key2 -o header").says("--header")
    assert Path("a").read_bytes() == before
    opens("--key-file key2", status=3)
    opens("--key-file key2 --header header")
    remove = "--add-key-file key2 --remove-slot 0 -o other"
    sh(f"arc rekey a --key-file key {remove}", status=2).says("removes no key")
    assert "other" not in files_here()


def test_a_passphrase_typed_for_a_header_apart_is_added(keys):
    sh(ENCRYPT + " --passphrase-file pw")
    with Terminal("arc", "rekey", "a", "-o", "header") as terminal:
        terminal.answer("Passphrase: ", "one")
        terminal.answer("Passphrase to add: ", "two")
        terminal.answer("The same again: ", "two")
        assert terminal.wait() == 0
    opens("--passphrase-file pw2 --header header")


def test_repair_takes_no_header_from_before_a_rekey(keys):
    sh("""echo text | arc encrypt --key-file key --key-file key2 -o a
          arc info a --save-header old; arc rekey a --key-file key --remove-slot 1""")
    for copy in re.finditer(b"arc encrypted archive, format", Path("a").read_bytes()):
        overwrite("a", copy.start() + 4000, b"?" * 100)
    sh("arc repair a --header old", status=4).says("rekeyed since", "saved since")
    sh("arc decrypt a --key-file key2", status=4)


def test_rekey_refuses_before_it_writes(keys, data):
    sh("""arc encrypt data --key-file key --chunk-size 1M --split -o a
          for i in {1..30}; do arc keygen --identity -o id -f; done > many""")
    before = sh("cat a.00000[02]").out
    rekey = "arc rekey a --key-file key"
    sh(f"{rekey} --remove-slot 0", status=2).says("last slot")
    sh(f"{rekey} --add-recipients-file many", status=6).says("room")
    sh(rekey, status=2).says("--new-passphrase-file")
    sh("arc rekey a --key-file key2 --add-key-file key2", status=3)
    sh(f"rm a.000001; {rekey} --add-key-file key2", status=5).says("chunk 1")
    assert sh("cat a.00000[02]").out == before


def test_rekey_never_drops_or_ignores_a_key_unasked(keys):
    sh(ENCRYPT + " --passphrase-file pw --key-file key")
    before = Path("a").read_bytes()
    sh("ARC_KEY_FILE=key arc rekey a --new-passphrase-file pw2", status=2).says("old passphrase")
    sh("arc rekey a --key-file key -R pub --remove-slot 0", status=2).says("--add-recipient")
    assert Path("a").read_bytes() == before


@pytest.mark.parametrize("command", ["rekey --key-file key --add-key-file key2", "repair"])
def test_an_archive_in_the_middle_of_a_descriptor_is_not_changed(keys, data, command):
    sh("(head -c 20000 data; arc encrypt data --key-file key) > image")
    overwrite("image", Path("image").stat().st_size - 5000, b"damage")
    before = Path("image").read_bytes()
    sh(f"(dd bs=20000 count=1 of=/dev/null; arc {command} /dev/stdin) < image", status=1)
    assert Path("image").read_bytes() == before


def test_info_leaves_out_an_unrelated_key_from_the_environment(keys):
    sh("echo text | arc encrypt --key-file key -o a")
    assert not sh("ARC_KEY_FILE=key2 arc info a --json").says("left out").json["authenticated"]
    sh("arc info a --key-file key2", status=3)
