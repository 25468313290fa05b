"""The vectors of the annex and of signatures give the statuses of annex.tsv."""

import csv
import hashlib
import re
import sys

import pytest
from conftest import arc, need
from decoders import FOLDER, KEYS, ROOT, named
from second_decoder import decoded, index_of

sys.path.append(str(FOLDER))
import make  # noqa: E402

TABLE = (FOLDER / "annex.tsv").read_text()
ROWS = {row["name"]: row for row in csv.DictReader(TABLE.splitlines(), delimiter="\t")}
KEY = ("--key-file", KEYS / "main.key")
SIGNERS = ("--signers", FOLDER / "main.signers")
each = pytest.mark.parametrize("vector", named(*ROWS), ids=lambda vector: vector.name)


def test_the_recipes_still_give_the_table():
    assert make.annex_table() == TABLE


def test_every_rule_has_a_vector_with_its_status():
    spec = (ROOT / "spec" / "format.md").read_text()
    rules = re.findall(r"^\| .* \| (check|signers): (\d) \| `(.*)` \|$", spec, re.MULTILINE)
    covered = set()
    for column, status, names in rules:
        vectors = named(*names.split("`, `"))
        assert {ROWS[vector.name][column] for vector in vectors} == {status}, names
        covered |= {vector.name for vector in vectors}
    signed = {name for name in ROWS if not name.startswith("annex-")}
    broken = {n for n, row in ROWS.items() if row["signers" if n in signed else "check"] != "0"}
    assert covered == broken


@each
def test_verify(vector):
    arc("verify", vector.archive, *KEY, status=int(ROWS[vector.name]["check"]))


@each
def test_a_damaged_annex_is_never_silent(vector):
    result = arc("decrypt", vector.archive, *KEY, "--quiet")
    if re.match("annex-(missing|cut|frame)", vector.name):
        assert "annex" in result.err
    elif ROWS[vector.name]["check"] == "0":
        assert not result.err


@each
def test_ranges_end_with_the_data(vector):
    if vector.name == "annex-frame-as-data":
        pytest.skip("its writer sealed a data frame past the end, which a range cannot know")
    whole = arc("decrypt", vector.archive, *KEY).out
    for offset in (len(whole) // 2, len(whole), 1024, 2048, 2**40):
        assert arc("decrypt", vector.archive, *KEY, "--offset", offset).out == whole[offset:]


@each
def test_reading_with_signers(vector):
    need("ssh-keygen")
    row = ROWS[vector.name]
    status = int(row["signers"])
    result = arc("decrypt", *KEY, *SIGNERS, stdin=vector.archive.read_bytes(), status=status)
    assert len(result.out) == (vector.released_size if row["begun"] == "1" else 0)
    assert ("signed by" in result.err) == (status == 0)
    arc("verify", vector.archive, *KEY, *SIGNERS, status=status)
    part = ("--length", 1, "--offset", 1)
    arc("decrypt", *KEY, *SIGNERS, *part, stdin=vector.archive.read_bytes(), status=status)


@each
def test_a_file_gives_only_signed_bytes(vector):
    need("ssh-keygen")
    status = int(ROWS[vector.name]["signers"])
    plaintext = decoded(vector)[1]
    signed = plaintext if status == 0 else b""
    if vector.name == "unsigned-frame":
        signed = plaintext[:256]
    assert arc("decrypt", vector.archive, *KEY, *SIGNERS, status=status).out == signed
    for offset in (1, 300):
        part = ("--length", 1, "--offset", offset)
        due = 0 if offset < len(signed) else status
        result = arc("decrypt", vector.archive, *KEY, *SIGNERS, *part, status=due)
        assert result.out == signed[offset:][:1]
        assert ("signed by" in result.err) == (due == 0)


@each
def test_the_second_decoder_checks_the_annex(vector):
    row = ROWS[vector.name]
    status, released = decoded(vector, check=True)
    assert (status, len(released)) == (int(row["check"]), vector.released_size)
    if row["index_sha256"] != "-":
        assert hashlib.sha256(index_of(vector)).hexdigest() == row["index_sha256"]


@each
def test_the_second_decoder_checks_signatures(vector):
    need("ssh-keygen")
    row = ROWS[vector.name]
    status, released = decoded(vector, signers=SIGNERS[1].read_bytes())
    assert status == int(row["signers"])
    assert len(released) == (vector.released_size if row["begun"] == "1" else 0)


def test_only_nuls_may_follow_the_annex():
    (vector,) = named("annex-index")
    for tail, status in ((bytes(512), 0), (b"more", 4)):
        for command in ("decrypt", "verify"):
            arc(command, *KEY, stdin=vector.archive.read_bytes() + tail, status=status)
