"""Slots by their owners' names, and rekey on many archives."""

from pathlib import Path

import pytest
from age_programs import ssh_key
from conftest import CHEAP_KDF, arc, sh
from terminal import Terminal


@pytest.fixture
def staff(key):
    """ann has an SSH key, and bob and cid X25519 keys. `staff` lists the first two."""
    ssh_key("ann")
    sh("""for name in bob cid; do arc keygen --identity -o $name > $name.pub; done
          (cat ann.pub; echo '# Bob Ng'; cat bob.pub) > staff""")


def numbers(name):
    return [slot["number"] for slot in arc("info", name, "--json").json["slots"]]


def test_a_recipient_is_removed_by_its_public_key(staff):
    sh("echo text | arc encrypt --key-file key -R staff -R cid.pub -o a")
    sh("""arc rekey a --remove-recipient "$(cut -d ' ' -f 1,2 ann.pub) other@comment" """)
    assert numbers("a") == [0, 2, 3]
    sh("arc decrypt a -i ann", status=3)
    sh("arc rekey a --remove-recipients-file staff").says("no slot for ann@host (line 1 of staff)")
    assert numbers("a") == [0, 3]
    sh("arc rekey a --remove-recipients-file staff").says("nothing had to change")
    assert sh("arc decrypt a -i cid").text == "text\n"


def test_removing_by_name_refuses_what_cannot_be_meant(staff):
    sh("echo text | arc encrypt -R staff -o a")
    before = Path("a").read_bytes()
    rekey = "arc rekey a -i bob --remove-recipients-file"
    sh(f"{rekey} staff", status=2).says("last slot")
    sh(f"{rekey} ann.pub --add-recipients-file staff", status=2).says("both to be added")
    sh("arc rekey a -i bob --remove-recipient ann.pub", status=2).says("--remove-recipients-file")
    sh("arc rekey a -i bob --add-recipient cid.pub", status=2).says("--add-recipients-file")
    assert Path("a").read_bytes() == before


@pytest.mark.parametrize(
    ("change", "is_told"),
    [
        ("--key-file key --remove-slot 0", True),
        ("-i ann --remove-recipients-file ann.pub", True),
        ("-i bob --remove-slot 2", True),
        ("-i bob --remove-slot 1", False),
        ("-i bob --remove-slot 2 --add-recipients-file bob.pub", False),
    ],
)
def test_the_key_in_use_does_not_lose_its_slot_without_a_word(staff, change, is_told):
    sh("arc encrypt --key-file key -R staff -o a")
    assert ("the key given loses its slot" in sh(f"arc rekey -q a {change}").err) == is_told


@pytest.mark.parametrize(("name", "opener"), [("bob", "-i bob"), ("ann", "--key-file key")])
def test_a_key_with_two_slots_does_not_seem_removed_with_one(staff, name, opener):
    sh(f"arc encrypt --key-file key -R {name}.pub -i {name} -o a")
    sh(f"arc rekey a {opener} --remove-slot 1", status=2).says("would still open", "slot 2")
    sh(f"arc rekey a {opener} --remove-slot 1 --remove-slot 2")
    sh(f"arc decrypt a -i {name}", status=3)


def test_info_says_whose_each_slot_is(staff):
    ssh_key("dan")
    sh("arc encrypt --key-file key -R bob.pub -R cid.pub -R ann.pub -o a")
    about = sh("arc info a -R staff -R dan.pub --json").json
    assert [slot["owner"] for slot in about["slots"]] == [
        None,
        "Bob Ng (line 3 of staff)",
        None,
        "ann@host (line 1 of staff)",
    ]
    assert about["slots"][1]["recipient"] == Path("bob.pub").read_text().strip()
    assert about["unlisted_slots"] == [2]
    assert about["without_slot"] == ["dan@host (line 1 of dan.pub)"]
    rows = sh("arc info a -i ann -R staff -R dan.pub").text.splitlines()
    for start, phrase in [("slot 1", "Bob Ng"), ("slot 2", "NOBODY LISTED"), ("no slot", "dan@")]:
        assert [phrase in row for row in rows if row.startswith(start)] == [True]
    assert sh("arc info a --json").json["unlisted_slots"] is None
    assert sh("arc info -R staff --json < <(cat a)").json["unlisted_slots"] == [2]


def test_owners_are_told_only_to_a_key_that_opens_the_archive(staff):
    sh("arc encrypt -R staff -o a")
    assert "Bob" not in sh("arc info a -R staff", status=3).text
    sh("ARC_KEY_FILE= arc info a -R staff", status=2).says("whose", "-i")


def test_an_owners_name_stays_text(staff):
    Path("odd").write_text(f"{Path('ann.pub').read_text().strip()} \x1b[2J\n")
    sh("arc encrypt --key-file key -R odd -o a")
    assert "\x1b" not in sh("arc info a -R odd").prints("ann@host").text


def test_rekey_goes_on_past_a_failure_and_lists_each_outcome(staff, data):
    sh("""arc encrypt data --key-file key -R staff --split --chunk-size 1M -o set
          for name in one two; do arc encrypt --key-file key -R staff -o $name; done
          arc encrypt -R staff -o foreign; arc encrypt -o done""")
    before = Path("foreign").read_bytes()
    names = "one foreign set.00000? done two"
    result = sh(f"arc rekey {names} --remove-recipients-file bob.pub", status=3)
    assert result.text.splitlines() == [
        "one: removed slot 2",
        "foreign: FAILED",
        "set: removed slot 2",
        "done: nothing had to change",
        "two: removed slot 2",
    ]
    result.says("no key given opens foreign", "done: there is no slot for", "1 of 5 archives")
    assert [numbers(name) for name in ("one", "two", "set.000002")] == [[0, 1]] * 3
    assert Path("foreign").read_bytes() == before
    sh("arc rekey one set --add-recipients-file staff").prints("set: added slot 2")


@pytest.mark.parametrize("change", ["--remove-slot 1", "--add-recipients-file cid.pub -o header"])
def test_what_suits_one_archive_is_refused_for_several(staff, change):
    sh("for name in one two; do arc encrypt --key-file key -R staff -o $name; done")
    sh(f"arc rekey one two {change}", status=2).says("one archive")
    assert numbers("one") == numbers("two") == [0, 1, 2]


def test_passphrases_are_asked_for_once_for_many_archives():
    sh(f"""echo junk > junk
           for name in one two; do ARC_PASSPHRASE=old arc encrypt {CHEAP_KDF} -o $name; done""")
    with Terminal("arc", "rekey", "junk", "one", "two", *CHEAP_KDF.split()) as terminal:
        terminal.answer("Passphrase: ", "old")
        assert terminal.wait() == 6
        assert terminal.text.count("nothing had to change") == 2
    Path("new").write_text("new")
    sh(f"ARC_PASSPHRASE=old arc rekey one two --new-passphrase-file new {CHEAP_KDF}")
    sh("for name in one two; do arc decrypt $name --passphrase-file new; done")


def test_a_writer_leaves_room_for_as_many_recipients_again(key):
    sh("for i in {1..60}; do arc keygen --identity -o id -f; done > all")
    sh("arc encrypt --key-file key -R <(head -n 30 all) -o a")
    sh("arc rekey a --add-recipients-file all")
    assert len(numbers("a")) == 61
    for options in ("", "--parity 10 --compress zstd --mac gmac", "-R <(head -n 1 all)"):
        assert sh(f"arc encrypt {options} -fo a; arc info a --json").json["header_size"] == 8192
