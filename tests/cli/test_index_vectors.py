"""The indexes of index.tsv are what arc writes, and get their verdicts."""

import csv
import sys
from pathlib import Path

import pytest
from conftest import arc, run
from decoders import FOLDER, KEYS
from tars import files_in, need_built

sys.path.append(str(FOLDER))
from annex_writer import AnnexedArchive  # noqa: E402

TAR = (FOLDER / "index.tar").read_bytes()
TABLE = (FOLDER / "index.tsv").read_text()
ROWS = {row["name"]: row for row in csv.DictReader(TABLE.splitlines(), delimiter="\t")}
WARNINGS = {"ill-formed": "is ill-formed", "newer": "needs a newer arc", "partial": "is partial"}


@pytest.fixture(autouse=True)
def built(monkeypatch, empty_folder):
    monkeypatch.setenv("ARC_KEY_FILE", str(KEYS / "main.key"))
    need_built("list", "absent")


def rows_with(*verdicts):
    return pytest.mark.parametrize("name", [n for n in ROWS if ROWS[n]["verdict"] in verdicts])


def stored(name, plaintext=TAR):
    index = bytes.fromhex(ROWS[name]["index"])
    archive = AnnexedArchive(plaintext=plaintext, index=index, chunk_size=16384, frame_size=4096)
    Path("a").write_bytes(b"".join(archive.all_parts()))
    return "a"


def listing_from_headers():
    return arc("list", "-", "--json", stdin=arc("encrypt", stdin=TAR).out).out


def test_the_recipes_still_give_the_table():
    assert run(sys.executable, "-B", FOLDER / "index_recipes.py").text == TABLE


@rows_with("good")
def test_a_good_index_says_all_that_the_headers_do(name):
    listed = arc("list", stored(name, bytes(len(TAR))), "--json")
    assert (listed.out, listed.err) == (listing_from_headers(), "")


@rows_with(*WARNINGS)
def test_the_headers_serve_where_an_index_stops(name):
    listed = arc("list", stored(name)).says("warning", WARNINGS[ROWS[name]["verdict"]])
    assert listed.out == run("tar", "t", stdin=TAR).out


@rows_with("disagrees")
def test_a_member_that_is_misdescribed_is_not_restored(name):
    arc("extract", stored(name), "home/*e[sr]", "-C", "out", status=4).says("disagrees")
    assert files_in("out") == {}
