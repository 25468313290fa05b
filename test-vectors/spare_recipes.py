"""Writes the folders of spares/ that are not there yet, and prints their rows of spares.tsv."""

import hashlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from spare_writer import Cut, chunks_of, write_spares
from writer import noise

HERE = Path(__file__).parent
SOURCE = "size-1025"
ARCHIVE = (HERE / "archives" / f"{SOURCE}.arc").read_bytes()
CHUNKS = chunks_of(ARCHIVE)
Files = dict[str, bytes]


def named(stem: str, contents: list[bytes]) -> Files:
    return {f"{stem}.{number:06}": data for number, data in enumerate(contents)}


def spoiled(data: bytes, offset: int, size: int) -> bytes:
    return data[:offset] + noise(size, offset) + data[offset + size :]


def one_file(stored: bytes, edit: Callable[[str], str] = str) -> Files:
    return {"a": stored} | named("a-arc-spare", write_spares(ARCHIVE, False, Cut(3, 3072), edit))


def a_set(lost: list[int], spares: int, groups: int = 1, edit: Callable[[str], str] = str) -> Files:
    size = -(-max(map(len, CHUNKS)) // 1024) * 1024
    made = write_spares(ARCHIVE, True, Cut(spares, size, groups=groups), edit)
    files = named("a", CHUNKS) | named("a-arc-spare", made)
    return {name: data for name, data in files.items() if name not in [f"a.{n:06}" for n in lost]}


def with_spare_0(files: Files, change: Callable[[bytes], bytes]) -> Files:
    return files | {"a-arc-spare.000000": change(files["a-arc-spare.000000"])}


def with_records_swapped(spare: bytes) -> bytes:
    text, size = int(spare[36:44]), 1024 + 8 * (len(CHUNKS) + 2)
    at = text + 3 * size  # The last that is all header, and the first with a frame.
    first, second = spare[at : at + size], spare[at + size : at + 2 * size]
    return spare[:at] + second + first + spare[at + 2 * size :]


def with_other_nonces(text: str) -> str:
    return re.sub("nonce=[0-9a-f]+", "nonce=" + "5a" * 16, text)


def vectors() -> Iterator[tuple[str, int, Files]]:
    yield "stretch", 0, one_file(spoiled(ARCHIVE, 4000, 8192))
    yield "start-cut-off", 0, one_file(ARCHIVE[6000:])
    yield "end-cut-off", 0, one_file(ARCHIVE[:-7000])
    yield "files-lost", 0, a_set([0, len(CHUNKS) - 1], 2)
    yield "groups", 0, a_set([1, 2], 2, groups=2)
    yield "first-text-lost", 0, with_spare_0(a_set([1], 1), lambda spare: spoiled(spare, 0, 100))
    yield "record-damaged", 0, with_spare_0(a_set([1], 2), lambda spare: spoiled(spare, 4500, 2000))
    yield "record-misplaced", 0, with_spare_0(a_set([1], 2), with_records_swapped)
    yield "too-much", 5, a_set([1, 2], 1)
    yield "stale", 5, a_set([1], 1, edit=with_other_nonces)
    yield "foreign", 5, a_set([1], 1, edit=lambda t: re.sub("id: .*", "id: " + "5a" * 16, t))
    yield "newer", 5, a_set([1], 1, edit=lambda t: t.replace("format 1", "format 2"))
    yield "unknown-line", 5, a_set([1], 1, edit=lambda t: t.replace("\n\n", "\nmore: 1\n\n"))


if __name__ == "__main__":
    for vector, status, contents in vectors():
        folder = HERE / "spares" / vector
        if folder.exists():
            continue
        folder.mkdir(parents=True)
        digest = hashlib.sha256()
        for name, data in sorted(contents.items()):
            (folder / name).write_bytes(data)
            digest.update(name.encode() + data)
        print(vector, SOURCE, status, digest.hexdigest(), sep="\t")
