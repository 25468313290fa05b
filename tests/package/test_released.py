"""The two promises: what worked with release 1.0 still does."""

import json
import os
import re
import shutil
import subprocess

import pytest
from support import BUILD, SOURCE, check_examples, run

ARC = BUILD / "arc"
COMMIT = "a4f7d75"
KEPT = SOURCE / "tests/released/1.0"
KEY = ("--key-file", "safe.key")
PASSPHRASE = ("--passphrase-file", "owner.passphrase")
IDENTITY = ("-i", "admin.identity")
SHORT = "".join(f"{number}\n" for number in range(1, 1001))
LONG = ("the same line\n" * 200_000)[:2_500_000]
PLAINTEXTS = {
    "default.arc": SHORT,
    "parity.arc": SHORT,
    "rekeyed.arc": SHORT,
    "split.arc": LONG,
    "planned.arc": LONG,
}
each_archive = pytest.mark.parametrize("name", PLAINTEXTS)


@pytest.fixture(autouse=True)
def kept_files(tmp_path, monkeypatch):
    shutil.copytree(KEPT, tmp_path / "kept")
    monkeypatch.chdir(tmp_path / "kept")
    for name in ("ARC_PASSPHRASE", "ARC_PASSPHRASE_FILE", "ARC_KEY_FILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def old_arc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    export = ["git", "-C", SOURCE, "archive", COMMIT, "-o", folder / "source.tar"]
    if subprocess.run(export, capture_output=True, check=False).returncode != 0:
        pytest.skip(f"needs a clone that has the commit {COMMIT}")
    run("tar", "xf", "source.tar", cwd=folder)
    quickly = [
        "-DCMAKE_UNITY_BUILD=ON",
        "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0",
        "-DCMAKE_BUILD_TYPE=None",
    ]
    run("cmake", "-S", folder, "-B", folder / "b", "-GNinja", *quickly)
    run("cmake", "--build", folder / "b", "--target", "arc_command")
    return folder / "b/arc"


def outcome(*words):
    return subprocess.run(
        words, input="", capture_output=True, text=True, start_new_session=True, check=False
    )


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


@each_archive
def test_its_archives_open_with_its_key_files(name):
    for key in [KEY, IDENTITY] + [PASSPHRASE] * (name in ("default.arc", "rekeyed.arc")):
        assert run(ARC, "decrypt", name, *key) == PLAINTEXTS[name]
    assert (
        run(ARC, "decrypt", name, *KEY, "--offset", 100, "--length", 9) == PLAINTEXTS[name][100:109]
    )
    run(ARC, "verify", name, *KEY)


def test_its_unfinished_work_can_be_finished():
    with open("long", "w") as file:
        file.write(LONG)
    os.remove("split.arc.000002")
    run(ARC, "encrypt", "long", *KEY, "--split", "--resume", "-o", "split.arc")
    assert run(ARC, "decrypt", "split.arc", *IDENTITY) == LONG


def test_its_example_programs_compile_and_run_unchanged(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    (tmp_path / "examples").mkdir()
    check_examples(tmp_path / "prefix", tmp_path / "examples", KEPT / "examples.md")


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--label", "Zoë's files", "--parity", 5, "--compress", "zstd"),
        ("--split", "--chunk-size", "1M", "--cipher", "chacha20"),
    ],
)
def test_it_opens_todays_archives_with_todays_keys(old_arc, options):
    run(ARC, "keygen", "-o", "new.key")
    run(ARC, "keygen", "--identity", "-o", "new.identity")
    keys = [("--key-file", "new.key"), ("-i", "new.identity"), PASSPHRASE]
    cheap = ("--kdf-memory", "8M")
    run(ARC, "encrypt", *sum(keys, ()), *cheap, *options, "-o", "new", input=LONG.encode())
    for key in keys:
        assert run(old_arc, "decrypt", "new", *key) == LONG
    run(old_arc, "verify", "new", *keys[0])


def test_it_refuses_format_2_as_unsupported(old_arc):
    run(ARC, "encrypt", *KEY, "--mac", "gmac", "-o", "new", input=b"data")
    refusal = outcome(old_arc, "decrypt", "new", *KEY)
    assert (refusal.returncode, refusal.stdout) == (6, "")


@each_archive
@pytest.mark.parametrize("command", ["info", "verify"])
def test_its_json_fields_keep_their_values(old_arc, name, command):
    for key in ((), KEY):
        old, new = (json.loads(run(arc, command, name, "--json", *key)) for arc in (old_arc, ARC))
        assert holds_all_of(new, old), (new, old)


def test_its_flags_are_all_known(old_arc):
    def knows(command, flag):
        # The first flag that is unknown is named, and the last one keeps anything from being done.
        return "no option --never" in outcome(ARC, command, flag, "1", "--never").stderr

    assert not knows("decrypt", "--unheard-of")
    commands = re.findall(r"^  (\w+)  +\w", run(old_arc, "--help"), re.MULTILINE)
    assert len(commands) == 9
    for command in commands:
        options = run(old_arc, command, "--help").partition("Usage:")[2]
        for flag in set(re.findall(r"(?<![\w-])--?[a-zA-Z][a-z-]*", options)):
            assert knows(command, flag), (command, flag)
