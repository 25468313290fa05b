"""The recipes for the annex and signatures, with the statuses that annex.tsv gives for them."""

import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from annex_writer import COLLEAGUE, SIGNED_AT, STRANGER, AnnexedArchive, Signing, record
from recipes import (
    LZ4,
    PARITY,
    TWO,
    VECTORS,
    ZSTD,
    Vector,
    cut,
    edit,
    graft,
    put,
    spoil,
    swap_text,
)
from writer import noise, text


@dataclass
class AnnexVector:
    name: str
    check: int
    signers: int
    begun: bool  # Whether a reader with signers may release anything.
    index: bytes | None  # None unless the annex is sound and has one.


ANNEX_VECTORS: list[AnnexVector] = []
SIGNED: dict[str, Any] = {"words": "index signature", "opening": Signing(), "closing": Signing()}


def annexed(name: str, note: str, check: int = 0, signers: int = 4, **how: Any) -> None:
    """Its plaintext is whole."""
    archive = AnnexedArchive(seed=name, **how)
    VECTORS.append(Vector(name, "main.key", 0, len(archive.plaintext), note, archive))
    begun = archive.opening is not None and not name.startswith("opening-")
    index = archive.index if check == 0 and "index" in archive.words else None
    ANNEX_VECTORS.append(AnnexVector(name, check, signers, begun, index))


def signed(name: str, note: str, signers: int = 0, check: int = 0, **how: Any) -> None:
    annexed(name, note, check, signers, **{**SIGNED, **how})


def broken(name: str, status: int, released: int, note: str, **how: Any) -> None:
    VECTORS.append(
        Vector(name, "main.key", status, released, note, AnnexedArchive(seed=name, **how))
    )


def misspelled_line(name: str, note: str, **how: Any) -> None:
    broken(f"header-spelling-{name}", 6, 0, note, plaintext=text(40), **how)


# The parts of a plain one are H 0 1 2 H, H A H, with A for the annex's frame.
LONG_INDEX = noise(2500, "index")
annexed("annex-index", "one frame")
annexed("annex-of-nothing", "empty plaintext", plaintext=b"")
annexed("annex-after-full-chunk", "the data fills its chunk", plaintext=text(1024))
annexed("annex-empty-index", "no indx record", index=b"")
annexed("annex-three-chunks", "and four indx records", index=LONG_INDEX)
annexed("annex-parity", "byte 63 is 1 in parity frames too", index=LONG_INDEX, **PARITY)
annexed("annex-zstd", "compressed as the data is", index=LONG_INDEX, **ZSTD, **TWO)
annexed("annex-lz4-of-nothing", "only the data's body is empty", plaintext=b"", **LZ4, **PARITY)
annexed("annex-gmac", "both features", gmac=True, **TWO)
annexed(
    "annex-unknown-record",
    "a word and a record from the future",
    words="future index",
    records=lambda r: [r[0], record(b"futr", noise(300)), record(b"none", b""), *r[1:]],
)
annexed(
    "annex-false-start",
    "its second chunk starts like a first, but for the nonce",
    index=bytes(968) + record(b"data", struct.pack(">QQ16x", 2, 700)),
)

broken(
    "annex-too-soon",
    4,
    256,
    "a data frame has byte 63",
    chunk_size=256,
    at=(1, [0]),
    prefix={"reserved": 1},
)
broken(
    "annex-too-soon-unended", 4, 512, "the data has no ending 3", at=(0, [2]), prefix={"ending": 1}
)
annexed("annex-missing", "the file ends with the data", 5, parts=cut(5))
annexed("annex-cut-in-frame", "half of its frame", 5, parts=cut(6, 80))
annexed("annex-cut-between-chunks", "only its first chunk", 5, index=LONG_INDEX, parts=cut(11))
annexed("annex-frame-crc", "damaged", 4, parts=edit(6, spoil(70)))
annexed("annex-frame-tag", "altered", 4, at=(1, [0]), after_tag=spoil(70))
annexed("annex-frame-as-data", "byte 63 is 0", 4, at=(1, [0]), prefix={"reserved": 0})
annexed("annex-frame-byte-63", "it is 2", 4, at=(1, [0]), prefix={"reserved": 2})
annexed("annex-frame-link", "of another attempt", 4)
graft(5, 8, attempt=1)
annexed("annex-record-first-absent", "it starts with the index", 4, records=lambda r: r[1:])
annexed("annex-record-first-twice", "two data records", 4, records=lambda r: [*r, r[0]])
annexed(
    "annex-record-first-long", "33 bytes", 4, records=lambda r: [record(b"data", r[0][8:] + b"x")]
)
annexed("annex-record-chunks", "2 for 1", 4, records=edit(0, put(15, b"\2")))
annexed("annex-record-size", "699 for 700", 4, records=edit(0, put(23, b"\xbb")))
annexed("annex-record-nonce", "another", 4, records=edit(0, spoil(24)))
annexed("annex-record-cut", "it lacks its last byte", 4, after_closing=lambda a: a[:-1])
annexed("annex-record-cut-heading", "a type and no length", 4, after_closing=lambda a: a + b"indx")
annexed("annex-record-absurd", "2^32 - 1 bytes", 4, records=edit(1, put(4, b"\xff" * 4)))
annexed("annex-record-empty-signature", "0 bytes", 4, records=lambda r: [*r, record(b"sign", b"")])

misspelled_line("annex-no-word", "nothing follows", line_edit=("annex: index", "annex:"))
misspelled_line("annex-order", "the words fall", words="signature index")
misspelled_line("annex-twice", "one word twice", words="index index")
misspelled_line("annex-case", "upper case", words="Index")
misspelled_line("annex-planned", "with planned-input", planned=True)
misspelled_line("annex-format-1", "it must say 2", line_edit=("format 2", "format 1"))
misspelled_line("signature-gmac", "GMAC cannot be signed", gmac=True, **SIGNED)
misspelled_line("signature-no-word", "the annex line lacks it", opening=Signing())
misspelled_line("signature-time", "not in UTC", line_edit=("59Z", "59+01"), **SIGNED)
misspelled_line("signature-base64", "a bad character", line_edit=("sshsig=U", "sshsig=_"), **SIGNED)

LABEL: dict[str, Any] = {"description": "label: payroll\nA test vector.\n"}
signed("signed", "with an index")
signed("signed-no-index", "two records", words="signature")
signed("signed-nothing", "empty plaintext", plaintext=b"")
signed("signed-label", "the opening signature covers it", **LABEL)
signed("signed-parity", "parity frames have no tags", index=LONG_INDEX, **PARITY, **TWO)
signed("signed-zstd", "the size is the plaintext's", index=LONG_INDEX, **ZSTD, **TWO)
signed("signed-rekeyed", "slots are not signed", generation=7, slots=["other key-file", "key-file"])

signed("opening-absent", "stripped by a recipient", 4, opening=Signing(None))
signed("opening-stranger", "not listed", 4, opening=Signing(STRANGER), closing=Signing(STRANGER))
signed("opening-namespace", "that of closing", 4, opening=Signing(namespace=b"arc-closing"))
signed(
    "opening-other-archive", "another fingerprint", 4, opening=Signing(message=put(13, b"0" * 64))
)
signed("opening-time", "changed afterwards", 4, line_edit=("time=2026", "time=2027"))
signed("opening-label", "changed afterwards", 4, line_edit=("payroll", "holiday"), **LABEL)
signed("opening-label-added", "afterwards", 4, line_edit=("\n\n", "\n\nlabel:x\n"))
signed("opening-description", "changed afterwards", 4, line_edit=("how to", "why to"))
signed("opening-reserved", "that string is not empty", 4, opening=Signing(reserved=b"x"))
signed("opening-time-unreal", "signed as it stands", 4, time="2026-02-30T00:00:00Z")
signed("opening-time-1970", "signed as it stands", 4, time="1970-01-01T00:00:00Z")
signed("opening-not-sshsig", "three bytes", 4, line_edit=("sshsig=.*", "sshsig=AAAA"))

signed("closing-absent", "the annex ends without it", 4, closing=Signing(None))
signed("closing-annex-missing", "the file ends with the data", 4, 5, parts=cut(5))
signed("closing-stranger", "by another key", 4, closing=Signing(STRANGER))
signed("closing-reserved", "that string is not empty", 4, closing=Signing(reserved=b"x"))
signed("closing-namespace", "that of opening", 4, closing=Signing(namespace=b"arc-opening"))
signed(
    "closing-frame", "a recipient has changed one", 4, signed_plaintext=put(300, b"?")(text(700))
)
signed("closing-size", "699 for 700", 4, closing=Signing(message=swap_text(b": 700", b": 699")))
signed(
    "closing-index", "a recipient has changed it", 4, after_closing=swap_text(b"These", b"Those")
)
ANNEX_VECTORS[-1].index = AnnexedArchive.index.replace(b"These", b"Those")
signed(
    "closing-not-last", "a record follows", 4, 4, after_closing=lambda a: a + record(b"indx", b"x")
)


def certified(start: int, end: int) -> dict[str, Any]:
    signing = Signing(STRANGER, certified=(SIGNED_AT + start, SIGNED_AT + end))
    return {"opening": signing, "closing": signing}


signed("signed-certificate", "valid for that one second", **certified(0, 1))
signed("opening-certificate-early", "by a second", 4, **certified(1, 100))
signed("opening-certificate-expired", "by a second", 4, **certified(-100, 0))
signed("opening-version", "0, which ssh-keygen accepts", 4, opening=Signing(version=0))
signed("closing-version", "0, which ssh-keygen accepts", 4, closing=Signing(version=0))
signed("closing-colleague", "by another listed key", 4, closing=Signing(COLLEAGUE))
misspelled_line("signature-word-gmac", "even with no line", gmac=True, words="signature")
annexed("annex-cut-in-last-header", "its frames are whole", 5, parts=cut(7, 100))
annexed(
    "annex-cut-out-chunk",
    "its second is missing",
    5,
    index=LONG_INDEX,
    parts=lambda p: p[:11] + p[17:],
)
annexed("annex-record-none", "an empty annex", 4, records=lambda r: [])
annexed(
    "annex-record-long-signature",
    "65537 bytes",
    4,
    chunk_size=2**17,
    frame_size=2**17,
    records=lambda r: [*r, record(b"sign", bytes(65537))],
)

# Their records are data, indx, and the tags of two chunks.
LISTED: dict[str, Any] = {"lists_tags": True, **TWO}
signed("signed-tags", "a record for each of two chunks", **LISTED)
signed("signed-tags-no-index", "three records", words="signature", lists_tags=True)
signed("signed-tags-nothing", "the tag of the empty frame", plaintext=b"", lists_tags=True)
signed("signed-tags-parity", "of data frames alone", index=LONG_INDEX, **PARITY, **LISTED)
signed("signed-tags-zstd", "of frames, not blocks", index=LONG_INDEX, **ZSTD, **LISTED)
signed(
    "signed-tags-unknown-record",
    "between the two",
    records=lambda r: [*r[:3], record(b"futr", noise(32)), r[3]],
    **LISTED,
)
annexed("annex-tags", "with no signature", **LISTED)


def mislisted(name: str, note: str, records: Callable[[list[bytes]], list[bytes]]) -> None:
    annexed(f"annex-record-tags-{name}", note, 4, records=records, **LISTED)


def cut_anew(size: int) -> Callable[[list[bytes]], list[bytes]]:
    """The same tags, with so many bytes of them in the first record."""

    def records(old: list[bytes]) -> list[bytes]:
        tags = old[2][8:] + old[3][8:]
        return [*old[:2], record(b"tags", tags[:size]), record(b"tags", tags[size:])]

    return records


mislisted("before-index", "the index comes last", lambda r: [r[0], *r[2:], r[1]])
mislisted("too-few", "of the first chunk alone", lambda r: r[:3])
mislisted("too-many", "the last comes twice", lambda r: [*r, r[3]])
mislisted("wrong", "one is not its frame's", edit(3, spoil(8)))
mislisted("empty", "all are in the second record", cut_anew(0))
mislisted("split", "33 bytes are in the first record", cut_anew(33))
mislisted("other-chunk", "only one is in the first record", cut_anew(32))

# The annex of one chunk's three frames has its tags record from byte 80 to 184.
ALTERED: dict[str, Any] = {"lists_tags": True, "signed_plaintext": put(300, b"?")(text(700))}
signed("unsigned-frame", "a recipient has changed the second", 4, 4, **ALTERED)
signed("closing-tags-relisted", "the second frame and its listed tag are changed", 4, **ALTERED)
RELISTED = VECTORS[-1].archive
assert isinstance(RELISTED, AnnexedArchive)
RELISTED.after_closing = put(88, replace(RELISTED, signed_plaintext=None).signed_tags()[0])
signed(
    "closing-tags-removed",
    "by a recipient",
    4,
    lists_tags=True,
    after_closing=lambda a: a[:80] + a[184:],
)
