"""The test vectors, and the two decoders of spec/."""

import csv
import os
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from conftest import lacking, run

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "test-vectors"
KEYS = FOLDER / "keys"


def key_words(file):
    flag = {".passphrase": "--passphrase-file", ".key": "--key-file", ".identity": "-i"}
    return flag[file.suffix], file


class Vector(NamedTuple):
    name: str
    archive: Path
    key: Path
    status: int
    released_size: int
    released_sha256: str
    archive_sha256: str


def read_manifest():
    with open(FOLDER / "manifest.tsv", newline="") as manifest:
        for row in csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield Vector(
                row["name"],
                FOLDER / "archives" / f"{row['name']}.arc",
                KEYS / row["key"],
                int(row["status"]),
                int(row["released_size"]),
                row["released_sha256"],
                row["archive_sha256"],
            )


VECTORS = list(read_manifest())


def named(*patterns):
    """The vectors with these names. Each pattern must match one."""
    for pattern in patterns:
        assert any(fnmatch(vector.name, pattern) for vector in VECTORS), f"no vector is {pattern}"
    return [v for v in VECTORS if any(fnmatch(v.name, pattern) for pattern in patterns)]


def decode(*words, **options):
    return run(sys.executable, "-B", ROOT / "spec" / "decode.py", *words, **options)


def recover(*words, shell=("sh",), **options):
    return run(*shell, ROOT / "spec" / "recover.sh", *words, **options)


def argon2_openssl():
    """The environment that gives recover.sh an OpenSSL with Argon2id."""
    program = os.environ.get("ARC_NEW_OPENSSL") or "openssl"
    if "ARGON2ID" not in run(program, "list", "-kdf-algorithms").text:
        lacking("OpenSSL 3.2 or later in ARC_NEW_OPENSSL")
    return {"OPENSSL": program}
