"""The frozen spare files, before arc and decode.py; and arc's own, against a second writer."""

import csv
import hashlib
import importlib
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, overwrite, random_bytes, run
from decoders import FOLDER, KEYS, ROOT, read_manifest

TABLE = (FOLDER / "spares.tsv").read_text()
ROWS = list(csv.DictReader(TABLE.splitlines(), delimiter="\t"))
FROZEN = (
    "0a568a9c26a91400e36f7c6ea7257e4445d63f0b1c3261b80fc81113520cfd20"  # Of the first 14 lines.
)
KEY = KEYS / "main.key"
each_vector = pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])


def decode(*words, **options):
    for module in ("cryptography", "argon2", "zstandard", "lz4"):
        pytest.importorskip(module)
    return run(sys.executable, "-B", ROOT / "spec" / "decode.py", *words, **options)


def lay_out(row):
    """Gives the vector of the archive that they were made from."""
    shutil.copytree(FOLDER / "spares" / row["name"], ".", dirs_exist_ok=True)
    return next(vector for vector in read_manifest() if vector.name == row["archive"])


def archive_files():
    return sorted([*Path().glob("a"), *Path().glob("a.*")])


def test_they_are_frozen():
    assert hashlib.sha256("".join(TABLE.splitlines(True)[:14]).encode()).hexdigest() == FROZEN
    for row in ROWS:
        files = sorted((FOLDER / "spares" / row["name"]).iterdir(), key=lambda file: file.name)
        joined = b"".join(file.name.encode() + file.read_bytes() for file in files)
        assert hashlib.sha256(joined).hexdigest() == row["files_sha256"]


@each_vector
def test_arc(row):
    source, status = lay_out(row), int(row["status"])
    result = arc("decrypt", "a", "--key-file", KEY, status=status)
    assert (hashlib.sha256(result.out).hexdigest() == source.released_sha256) == (status == 0)
    arc("repair", "a", status=status)
    joined = b"".join(file.read_bytes() for file in archive_files())
    assert (joined == source.archive.read_bytes()) == (status == 0)


@each_vector
def test_the_second_decoder(row):
    source, status = lay_out(row), int(row["status"])
    result = decode(*archive_files(), KEY, status=status)
    assert (hashlib.sha256(result.out).hexdigest() == source.released_sha256) == (status == 0)
    assert "warning" in result.err or status != 0


def test_the_second_decoder_heals_from_what_arc_writes(key):
    data = random_bytes(MIB)
    arc("encrypt", "-o", "a", stdin=data)
    arc("protect", "a", "--parity", 20)
    overwrite("a", 0, bytes(150 * KIB))
    assert decode("a", "key").says("spare").out == data


@pytest.mark.parametrize("split", [False, True])
def test_a_second_writer_makes_the_same_bytes(key, split, monkeypatch):
    pytest.importorskip("argon2")
    monkeypatch.syspath_prepend(FOLDER)
    writer = importlib.import_module("spare_writer")
    options = ["--chunk-size", "1M", "--compress", "zstd", "--parity", 0, *["--split"] * split]
    arc("encrypt", "-o", "a", *options, stdin=random_bytes(30 * KIB) * 100)
    arc("protect", "a", "--parity", 40)
    spares = [file.read_bytes() for file in sorted(Path().glob("a-arc-spare.*"))]
    text = spares[0][: int(spares[0][36:44]) - 27].decode()
    block, segment = map(int, re.findall(r"\n(?:block|segment)-size: (\d+)", text))
    description = text.split("\n\n", 1)[1]
    assert max(map(len, description.splitlines())) <= 80
    cut = writer.Cut(len(spares), segment, block, description=description)
    archive = b"".join(file.read_bytes() for file in archive_files())
    assert writer.write_spares(archive, split, cut) == spares
