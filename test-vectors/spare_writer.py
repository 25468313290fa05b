"""Writes spare files as spec/spares.md says. It shares no code with arc."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

from writer import crc, xor


@dataclass(frozen=True)
class Cut:
    spares: int
    segment_size: int
    block_size: int = 1024
    groups: int = 1
    description: str = ""


def product(a: int, b: int) -> int:
    result = 0
    for bit in range(8):
        result ^= a if b >> bit & 1 else 0
        a = a << 1 ^ (0x11D if a & 128 else 0)
    return result


@functools.cache
def quotients(divisor: int) -> bytes:
    return bytes(sorted(range(256), key=functools.partial(product, divisor)))


def header_of(stored: bytes) -> bytes:
    return stored[: int(stored.split(b"\n", 2)[1].split()[1])]


def chunks_of(archive: bytes) -> list[bytes]:
    """A chunk starts with the header copy that is followed by a data frame 0."""
    header = header_of(archive)
    archive_id = bytes.fromhex(header.split(b"\n")[2].split()[1].decode())
    first_frame = re.escape(header + archive_id) + rb".{36}\0{4}.{4}\0"
    starts = [found.start() for found in re.finditer(first_frame, archive, re.DOTALL)]
    return [archive[start:end] for start, end in zip(starts, [*starts[1:], len(archive)])]


def write_spares(
    archive: bytes, split: bool, cut: Cut, edit: Callable[[str], str] = str
) -> list[bytes]:
    """`edit` changes each text before its size and checksum are worked out."""
    header, chunks = header_of(archive), chunks_of(archive)
    nonces = [chunk[len(header) + 16 : len(header) + 32] for chunk in chunks]
    blank = [chunk.replace(header, bytes(len(header))) for chunk in chunks]
    size = cut.segment_size
    spares = []
    for number in range(cut.spares):
        row, group = divmod(number, cut.groups)
        lines = (
            header.decode().split("\n")[2] + "\n"
            f"header-size: {len(header)}\nfiles: {len(chunks) if split else 1}\n"
            f"chunks: {len(chunks)}\nnonces: {crc(b''.join(nonces)).hex()}\ngroups: {cut.groups}\n"
            f"block-size: {cut.block_size}\nsegment-size: {size}\n"
            f"spare: {number} of {cut.spares}\n"
        )
        for index in range(group, len(chunks), cut.groups):
            copies = (str(found.start()) for found in re.finditer(re.escape(header), chunks[index]))
            lines += (
                f"chunk: {index} nonce={nonces[index].hex()} length={len(chunks[index])} "
                f"headers={' '.join(copies)}\n"
            )
        text = f"arc spare file, format 1\ntext-size: ########\n{lines}\n{cut.description}"
        text = edit(text)
        start = text.replace("########", f"{len(text) + 27:08}").encode()
        checksum = crc(start)
        whole_text = start + f"checksum: {checksum.hex()}\n".encode()

        joined = b"".join(blank)
        cut_up = [joined[at : at + size] for at in range(0, len(joined), size)]
        segments = [part.ljust(size, b"\0") for part in (blank if split else cut_up)]
        segments = segments[group :: cut.groups]
        records = b""
        for stripe, at in enumerate(range(0, size, cut.block_size)):
            blocks = [segment[at : at + cut.block_size] for segment in segments]
            shares = (
                block.translate(quotients((len(blocks) + row) ^ j))
                for j, block in enumerate(blocks)
            )
            block = functools.reduce(xor, shares)
            table = b"".join(map(crc, [*blocks, block]))
            records += block + table + crc(checksum + stripe.to_bytes(8, "big") + table)
        spares.append(whole_text + records + whole_text)
    return spares
