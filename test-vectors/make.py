#!/usr/bin/env python3
"""Adds the vectors that the manifest lacks. It never replaces an archive or changes a row.

python3 make.py                       makes every new recipe
python3 make.py NAME KEY NOTE FILE    adopts archives/NAME.arc, a good archive of FILE
"""

import hashlib
import sys
from pathlib import Path

from annex_recipes import ANNEX_VECTORS
from recipes import VECTORS

HERE = Path(__file__).parent
MANIFEST = HERE / "manifest.tsv"


def archive_path(name: str) -> Path:
    return HERE / "archives" / f"{name}.arc"


def add_row(name: str, key: str, status: int, released: bytes, note: str) -> None:
    archive = archive_path(name).read_bytes()
    digests = (hashlib.sha256(data).hexdigest() for data in (released, archive))
    with MANIFEST.open("a", newline="\n") as manifest:
        print(name, key, status, len(released), *digests, note, sep="\t", file=manifest)


def annex_table() -> str:
    rows = ["name\tcheck\tsigners\tbegun\tindex_sha256\n"]
    for vector in ANNEX_VECTORS:
        index = "-" if vector.index is None else hashlib.sha256(vector.index).hexdigest()
        rows.append(f"{vector.name}\t{vector.check}\t{vector.signers}\t{vector.begun:d}\t{index}\n")
    return "".join(rows)


def main(arguments: list[str]) -> None:
    listed = {row.split("\t")[0] for row in MANIFEST.read_text().splitlines()}
    if len(arguments) == 4 and arguments[0] not in listed:
        name, key, note, plaintext = arguments
        add_row(name, key, 0, Path(plaintext).read_bytes(), note)
    elif arguments:
        sys.exit(__doc__)
    else:
        for vector in (vector for vector in VECTORS if vector.name not in listed):
            contents = b"".join(vector.archive.all_parts())
            with archive_path(vector.name).open("xb") as file:
                file.write(contents)
            released = vector.archive.plaintext[: vector.released]
            add_row(vector.name, vector.key, vector.status, released, vector.note)
        (HERE / "annex.tsv").write_text(annex_table(), newline="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
