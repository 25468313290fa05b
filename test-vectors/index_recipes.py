#!/usr/bin/env python3
"""Prints index.tsv: indexes of index.tar, as spec/format.md says. It shares no code with arc."""

import os
import tarfile
from collections.abc import Iterator
from pathlib import Path

TAR = Path(__file__).with_name("index.tar")
MAGIC = b"tar index 1\n"
MAGIC_1B = b"tar index 1b\n"
Record = dict[str, bytes]


def number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def text(value: bytes, previous: bytes = b"") -> bytes:
    shared = len(os.path.commonprefix([value, previous]))
    return number(shared) + number(len(value) - shared) + value[shared:]


def records() -> Iterator[Record]:
    latest: dict[str, bytes] = {}

    def shared_text(field: str, value: str) -> bytes:
        previous, latest[field] = latest.get(field, b""), value.encode(errors="surrogateescape")
        return text(latest[field], previous)

    with tarfile.open(TAR, encoding="utf-8") as tar:
        for info in tar:
            seconds = int(info.mtime)
            is_link, is_device = info.type in b"12", info.type in b"34"
            yield {
                "kind": info.type,
                "header": number((info.offset_data - info.offset) // 512),
                "data": number(-(-info.size // 512)),
                "name": shared_text("name", info.name + "/" * info.isdir()),
                "size": number(info.size),
                "mode": number(info.mode),
                "ids": number(info.uid) + number(info.gid),
                "owners": shared_text("user", info.uname) + shared_text("group", info.gname),
                "time": number(2 * seconds if seconds >= 0 else -2 * seconds - 1),
                "nanoseconds": number(int((info.mtime - seconds) * 10**9)),
                "link": shared_text("link", info.linkname) if is_link else b"",
                "device": number(info.devmajor) + number(info.devminor) if is_device else b"",
            }


def index(count: int | None = None, end: bytes = b"\0\0", **second: bytes) -> bytes:
    """Of the first `count` members, with other bytes for some fields of the second."""
    rows = list(records())[:count]
    if second:
        rows[1] |= second
    return MAGIC + b"".join(field for row in rows for field in row.values()) + end


def vectors() -> Iterator[tuple[str, str, bytes]]:
    yield "whole", "good", index()
    yield "partial", "partial", index(3, b"\0\3")
    yield "partial-empty", "partial", index(0, b"\0\3")
    yield "wrong-size", "disagrees", index(size=number(599))
    yield "wrong-mode", "disagrees", index(mode=number(0o4755))
    yield "wrong-name", "disagrees", index(2, b"\0\3", name=text(b"home/other", b"home/"))
    yield "version-2", "newer", index().replace(b"1", b"2", 1)
    yield "edition-1b", "good", index().replace(MAGIC, MAGIC_1B)
    yield "edition-1b-no-change", "good", index(kind=b"z\0g\0" + b"0").replace(MAGIC, MAGIC_1B)
    for name, faulty in {
        "kind-1b-globals-first": index(2, kind=b"g\0z\0" + b"0"),
        "end-1b-after-zeros": index(end=b"z\2\0\0"),
        "number-1b-globals": index(2, kind=b"g" + number(65536)),
        "number-1b-mode": index(2, mode=number(2**19)),
    }.items():
        yield name, "ill-formed", faulty.replace(MAGIC, MAGIC_1B)
    for name, faulty in {
        "kind-of-1b": index(2, kind=b"z\0" + b"0"),
        "kind-unknown": index(2, kind=b"7"),
        "end-missing": index(end=b""),
        "end-cut": index(end=b"\0"),
        "end-unknown": index(end=b"\0\4"),
        "end-no-tar-with-members": index(end=b"\0\2"),
        "end-then-more": index(end=b"\0\0\0"),
        "number-padded": index(2, nanoseconds=b"\x80\0"),
        "number-of-65-bits": index(2, time=number(2**64)),
        "number-size": index(2, size=number(2**63)),
        "number-mode": index(2, mode=number(4096)),
        "number-nanoseconds": index(2, nanoseconds=number(10**9)),
        "number-offset": index(2, data=number(2**53)),
        "text-shares-too-much": index(2, name=number(6) + number(0)),
        "text-too-long": index(2, name=number(5) + number(65531)),
        "text-with-nul": index(2, name=text(b"a\0b")),
        "header-of-nothing": index(2, header=number(0)),
        "header-too-short": index(2, header=number(1), name=text(b"n" * 512)),
    }.items():
        yield name, "ill-formed", faulty


if __name__ == "__main__":
    print("name\tverdict\tindex")
    for name, verdict, contents in vectors():
        print(name, verdict, contents.hex(), sep="\t")
