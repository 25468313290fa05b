"""One recipe for each test vector. What a vector must release is stated, never computed."""

import base64
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import lz4.frame
import zstandard
from writer import Archive, Edit, cut_up, gmac, hmac_tag, noise, stanza, text

Parts = Callable[[list[bytes]], list[bytes]]


@dataclass
class Vector:
    name: str
    key: str
    status: int
    released: int
    note: str
    archive: Archive


VECTORS: list[Vector] = []


def bad(
    name: str, status: int, released: int, note: str, key: str = "main.key", **how: Any
) -> None:
    VECTORS.append(Vector(name, key, status, released, note, Archive(seed=name, **how)))


def good(name: str, note: str, **how: Any) -> None:
    bad(name, 0, len(how.get("plaintext", Archive.plaintext)), note, **how)


def refused(name: str, note: str, status: int = 6, **how: Any) -> None:
    """A fault that is in every header copy."""
    bad(name, status, 0, note, **{"plaintext": text(40), **how})


def misspelled(name: str, note: str, pattern: str, replacement: str, **how: Any) -> None:
    refused(f"header-{name}", note, header_edit=(pattern, replacement), **how)


def put(offset: int, new: bytes) -> Edit:
    return lambda data: data[:offset] + new + data[offset:][len(new) :]


def spoil(offset: int, size: int = 8) -> Edit:
    """Changes too many bits for a CRC to tell which."""
    return lambda data: put(offset, bytes(x ^ 0xA7 for x in data[offset:][:size]))(data)


def swap_text(old: bytes, new: bytes) -> Edit:
    return lambda data: data.replace(old, new, 1)


def edit(index: int, change: Edit) -> Parts:
    return lambda parts: [*parts[:index], change(parts[index]), *parts[index:][1:]]


def pick(*indices: int) -> Parts:
    return lambda parts: [parts[index] for index in indices]


def cut(whole: int, more: int = 0, nuls: int = 0) -> Parts:
    """Keeps so many whole parts, and `more` bytes of the next."""
    return lambda parts: [*parts[:whole], parts[whole][:more], bytes(nuls)]


def append(data: bytes) -> Parts:
    return lambda parts: [*parts, data]


def graft(start: int, stop: int, **difference: Any) -> None:
    """Has the newest vector take these parts from an archive that differs a little."""
    ours = VECTORS[-1].archive
    other = replace(ours, **difference)
    ours.parts = lambda parts: [*parts[:start], *other.all_parts()[start:stop], *parts[stop:]]


def zstd_frame(size: int, *blocks: tuple[int, int, bytes], dictionary: bytes = b"") -> bytes:
    """A single-segment frame of blocks that are (type, size, contents). Type 0 is raw, 1 a run."""
    frame = struct.pack("<IB", 0xFD2FB528, 0xE0 + len(dictionary)) + dictionary
    frame += struct.pack("<Q", size)
    for index, (kind, length, contents) in enumerate(blocks, 1):
        frame += (length << 3 | kind << 1 | (index == len(blocks))).to_bytes(3, "little") + contents
    return frame


def zstd(block: bytes, **options: Any) -> bytes:
    return zstandard.ZstdCompressor(**options).compress(block)


def lz4_frame(block: bytes, **options: Any) -> bytes:
    return bytes(lz4.frame.compress(block, **{"store_size": False, **options}))


def zstd_of_size(size: int) -> Edit:
    """Stores 256 bytes in a frame of this size, by adding empty blocks of 3 bytes or runs of 4."""
    runs = (size - 272) % 3
    empty = [(1, 0, b"x")] * runs + [(0, 0, b"")] * ((size - 272 - 4 * runs) // 3)
    return lambda block: zstd_frame(256, *empty, (0, 256, block))


ARGON2 = "argon2id version=19 lanes=1 iterations={} memory={}".format
SCRYPT = "scrypt r=8 iterations={} memory={}".format
SHA256 = "pbkdf2-sha256 iterations={}".format
SHA512 = "pbkdf2-sha512 iterations={}".format
MIB = 2**20
PASS: dict[str, Any] = {"key": "main.passphrase"}
CHEAP: dict[str, Any] = {"slots": [SHA256(1000)], "plaintext": text(40)}
AGE: dict[str, Any] = {"key": "main.identity"}
ZSTD: dict[str, Any] = {"codec": "zstd"}
LZ4: dict[str, Any] = {"codec": "lz4"}
# The parts of a plain Archive are H 0 1 2 H, with H for a header and digits for data frames.
TWO: dict[str, Any] = {"chunk_size": 512, "plaintext": text(900)}  # H 0 1 H, H 0 1 H
THREE: dict[str, Any] = {"chunk_size": 256}  # H 0 H, H 0 H, H 0 H
PARITY: dict[str, Any] = {"parity": (2, 1)}  # H 0 1 P H 2 P H
MIXED = ["future-kind a=1", "other key-file", "other x25519", "other " + SHA256(1000)]
MIXED += [SCRYPT(1, 16384), "x25519", "key-file"]
ACCENTS = "na\u00efve \u00c5ngstr\u00f6m \ud55c \ufb01 \U0001f511"  # NFKC would split the ligature.

# Good: ciphers and keys.

for cipher in [f"aes-{bits}-{mode}" for mode in ("ctr", "ofb") for bits in (256, 192, 128)]:
    good(f"cipher-{cipher}", "three frames", cipher=cipher)
good("cipher-chacha20", "three frames", cipher="chacha20")
good("kdf-argon2id", "3 passes over 64 KiB", slots=[ARGON2(3, 65536)], **PASS)
good("kdf-argon2id-least", "1 pass over 8 KiB", slots=[ARGON2(1, 8192)], **PASS)
good("kdf-argon2id-odd-memory", "11 KiB, no multiple of 4", slots=[ARGON2(2, 11264)], **PASS)
good("kdf-scrypt", "N = 64, p = 2", slots=[SCRYPT(2, 65536)], **PASS)
good("kdf-scrypt-least", "N = 2, p = 1", slots=[SCRYPT(1, 2048)], **PASS)
good("kdf-pbkdf2-sha256", "1000 iterations", slots=[SHA256(1000)], **PASS)
good("kdf-pbkdf2-sha256-least", "1 iteration", slots=[SHA256(1)], **PASS)
good("kdf-pbkdf2-sha512", "1000 iterations", slots=[SHA512(1000)], **PASS)
good("key-x25519", "an identity", slots=["x25519"], **AGE)
good("key-several-identities", "the second opens it", slots=["x25519"], key="several.identity")
good("key-file-retyped", "other case, spaces, hyphens and comments", key="retyped.key")
good("key-file-utf16", "the key file is UTF-16", key="utf16.key")
for kind in ("passphrase", "key", "identity"):
    good(f"key-mixed-{kind}", "seven slots of five kinds", slots=MIXED, key=f"main.{kind}")
good("key-unknown-kinds", "bare and longest kinds", slots=["q", "k" * 64 + "  ~ =", "key-file"])
good("key-numbers-apart", "slots 7 and 65535", slots=["q", "key-file"], slot_numbers=[7, 65535])
good("key-beside-absurd-cost", "a key file costs nothing", slots=[SHA256(2**62), "key-file"])
for form in ("crlf", "cr", "bom", "unended", "blank-lines"):
    good(f"passphrase-{form}", "another form of main.passphrase", key=f"{form}.passphrase", **CHEAP)
for form in ("nfc", "nfd", "utf16le", "utf16be"):
    good(f"passphrase-{form}", "not ASCII", key=f"{form}.passphrase", passphrase=ACCENTS, **CHEAP)
good("passphrase-spaces", "all count", key="spaces.passphrase", passphrase=" # a  \\n* ", **CHEAP)

# The first slot costs 4 and opens. The second brings the sum to the budget, or just past it.
for kind, within, past in [
    ("argon2id", ARGON2(8188, MIB), ARGON2(8189, 8192)),
    ("argon2id-memory", ARGON2(1, 2047 * MIB), ARGON2(1, 2047 * MIB + 1024)),
    ("scrypt", SCRYPT(2047, MIB), SCRYPT(2048, 2048)),
    ("pbkdf2-sha256", SHA256(8188 * 2000), SHA256(8188 * 2000 + 1)),
    ("pbkdf2-sha512", SHA512(8188 * 1000), SHA512(8188 * 1000 + 1)),
]:
    good(f"budget-{kind}", "the slots cost 8192", slots=[SHA512(4000), within], **PASS)
    refused(f"cost-{kind}", "the slots cost just over 8192", slots=[SHA512(4000), past], **PASS)

# Good: sizes and headers.

for size in (0, 1, 255, 256, 257, 511, 512, 513, 1024, 1025):
    good(f"size-{size}", "frames of 256, chunks of 512", plaintext=text(size), chunk_size=512)
good("size-odd", "frames of 257, chunks of 601", frame_size=257, chunk_size=601)
good("size-largest", "frames of 2^24, chunks of 2^36", frame_size=2**24, chunk_size=2**36)
good("size-chunk-below-frame", "frames of 1024, chunks of 256", frame_size=1024, **THREE)
good("size-258-frames", "frame numbers pass 255", plaintext=text(65793), chunk_size=MIB)
good(
    "size-long-frame",
    "the counter passes 255",
    plaintext=text(17000),
    frame_size=16500,
    chunk_size=MIB,
)
good("planned", "all links are zeros", planned=True, **THREE)
good("nuls-after-end", "as a tape adds", parts=append(bytes(1500)))
good("nuls-one-after-end", "a single NUL", parts=append(bytes(1)))
good("copies-largest", "headers of 65536", header_size=65536)
good("copies-no-description", "only padding follows the empty line", description="")
good("copies-no-spaces", "the padding line is empty", description="x" * 3592 + "\n")
good("copies-generation", "the highest generation", generation=2**63 - 1)
DECOYS = f"cipher: chacha20\n\nslot: 9 x\nplanned-input: x\ngeneration: 2\nhmac: {'0' * 64}\n \n"
good("copies-description-like-fields", "it means nothing", description=DECOYS, **TWO)
good("copies-last-damaged", "a warning", parts=edit(4, spoil(40, 200)))
good("copies-last-zeroed", "no NUL follows, so it is no cut", parts=edit(4, put(2048, bytes(2048))))
good("copies-later-zeroed", "chunk 1's first copy", parts=edit(4, put(0, bytes(4096))), **TWO)
good("copies-middle-damaged", "the copy after group 0", parts=edit(4, spoil(0, 200)), **PARITY)
good("copies-mixed-generations", "a change of slots is unfinished", **TWO)
graft(4, 8, generation=2, slots=["key-file", SHA256(1000)])

# Good: compression and parity.

for codec in ("zstd", "lz4"):
    for size in (0, 1, 256, 257, 512, 513):
        note = "blocks of 256, chunks of 512"
        good(f"{codec}-size-{size}", note, codec=codec, plaintext=text(size), chunk_size=512)
    good(
        f"{codec}-odd", "blocks of 300, chunks of 601", codec=codec, block_size=300, chunk_size=601
    )
    good(f"{codec}-noise", "blocks that grow", codec=codec, plaintext=noise(1000))
    good(f"{codec}-one-frame", "three blocks in a frame", codec=codec, frame_size=4096)
    HUGE: dict[str, Any] = {"block_size": 2**24, "chunk_size": 2**36, "level": 22}
    good(
        f"{codec}-largest",
        "a full block of 2^24",
        codec=codec,
        frame_size=2**17,
        plaintext=b"arc" * 5592406,
        **HUGE,
    )
    good(f"{codec}-parity", "two chunks", codec=codec, parity=(2, 2), cipher="chacha20", **TWO)
good("zstd-most-blocks", "a full chunk would have 65536", chunk_size=2**24, level=1, **ZSTD)
good("zstd-checksum", "block 1 has one", block_1=lambda b: zstd(b, write_checksum=True), **ZSTD)
good("zstd-largest-stored", "block 1 takes 770 bytes", block_1=zstd_of_size(770), **ZSTD)
LZ4_EXTRAS = {"store_size": True, "content_checksum": True, "block_checksum": True}
good(
    "lz4-checksums", "block 1 has all options", block_1=lambda b: lz4_frame(b, **LZ4_EXTRAS), **LZ4
)
good(
    "lz4-linked",
    "LZ4 blocks that refer back",
    plaintext=text(160) * 1000,
    block_size=2**18,
    chunk_size=MIB,
    **LZ4,
)
good("parity-1-1", "three groups", parity=(1, 1))
good("parity-2-1", "a short last group", **PARITY)
good("parity-3-2", "one full group", parity=(3, 2))
good("parity-4-3", "two full groups", parity=(4, 3), plaintext=text(2048), chunk_size=2048)
good("parity-254-1", "one short group", parity=(254, 1))
good("parity-200-55", "the largest group, but short", parity=(200, 55))
good("parity-empty", "one empty frame, padded", plaintext=b"", **PARITY)
good("parity-planned", "two chunks of one group", planned=True, **TWO, **PARITY)
good("parity-frame-damaged", "the data is whole", parts=edit(3, spoil(30, 100)), **PARITY)

# Broken: the header.

refused("not-arc", "plain text", parts=lambda _: [text(5000)])
refused("not-arc-short", "less than a line of other text", parts=lambda _: [b"art"])
refused("newer-format", "format 2", header_edit=("format 1", "format 2"))
refused("newer-format-10", "format 10", header_edit=("format 1", "format 10"))
refused("cut-empty", "no bytes", 5, parts=cut(0))
refused("cut-in-first-line", "as far as it goes, it is right", 5, parts=cut(0, 10))
refused("cut-in-second-line", "header-size seems to be 40", 5, parts=cut(0, 47))
refused("cut-in-first-header", "one byte short", 5, parts=cut(0, 4095))
refused("cut-in-large-header", "half of 8192", 5, header_size=8192, parts=cut(0, 4096))
refused("limit-header-size", "69632", header_size=69632, parts=cut(1))
refused("limit-header-size-small", "2048", header_size=2048)
refused("limit-header-size-odd", "4097", header_size=4097)
refused("limit-header-size-absurd", "2^62", header_edit=("4096", str(2**62)))
refused("header-checksum", "other digits", 4, after_checksum=put(-17, b"0123456789abcdef"))
refused("header-checksum-name", "its line is misnamed", 4, after_checksum=put(-27, b"crc-64xz"))
misspelled("unknown-field", "among the parameters", "generation", "colour: blue\ngeneration")
misspelled("unknown-field-after-slots", "before the empty line", "\n\n", "\ncolour: blue\n\n")
misspelled("unknown-cipher", "aes-256-gcm", "256-ctr", "256-gcm")
misspelled("unknown-mac", "hmac-sha512", "hmac-sha256", "hmac-sha512")
misspelled("unknown-compression", "xz", "compression: none", "compression: xz block-size=256")
misspelled("unknown-parity", "raptor", "reed-solomon", "raptor", **PARITY)
misspelled("unknown-lz4-level", "LZ4 has no level", "lz4", "lz4 level=1", **LZ4)
misspelled("unknown-slot-field", "after the tag", "\n\n", " colour=blue\n\n")
for name, old, new in [("lanes", "lanes=1", "lanes=2"), ("version", "version=19", "version=16")]:
    refused(
        f"header-unknown-argon2id-{name}", new, slots=[ARGON2(1, 65536).replace(old, new)], **PASS
    )
refused("header-unknown-scrypt-r", "r=4", slots=["scrypt r=4 iterations=1 memory=2048"], **PASS)
misspelled("spelling-leading-zero", "in frame-size", "frame-size: ", "frame-size: 0")
misspelled("spelling-header-size", "a leading zero", "header-size: ", "header-size: 0")
misspelled("spelling-sign", "in chunk-size", "chunk-size: ", "chunk-size: +")
misspelled("spelling-two-spaces", "after cipher:", "cipher: ", "cipher:  ")
misspelled("spelling-trailing-space", "after the MAC", "sha256\n", "sha256 \n")
misspelled("spelling-crlf", "after the MAC", "sha256\n", "sha256\r\n")
misspelled("spelling-order", "mac before cipher", "(cipher.*\n)(mac.*\n)", r"\2\1")
misspelled("spelling-repeated-line", "cipher twice", "(cipher.*\n)", r"\1\1")
misspelled("spelling-missing-line", "no mac", "mac.*\n", "")
misspelled("spelling-short-hex", "in planned-input", "time=..", "time=", planned=True)
misspelled("spelling-upper-hex", "in planned-input", "time=.", "time=A", planned=True)
misspelled("spelling-no-empty-line", "before the description", "\n\n", "\n")
refused("header-spelling-no-slot", "there must be one", slots=[])
refused("header-spelling-slot-order", "1, then 0", slots=["key-file", "q"], slot_numbers=[1, 0])
refused("header-spelling-slot-twice", "0, then 0", slots=["key-file", "q"], slot_numbers=[0, 0])
refused("header-spelling-kind-case", "an upper-case kind", slots=["key-file", "Q"])
refused("header-spelling-kind-long", "65 characters", slots=["key-file", "k" * 65])
refused("header-spelling-bare-slot", "a known kind with no fields", slots=["key-file", "scrypt"])
refused("header-spelling-padding", "not only spaces", description="x")
for name, letter in [("tab", "\t"), ("nul", "\0"), ("delete", "\x7f"), ("utf8", "\u00e9")]:
    refused(f"header-spelling-{name}", "in the description", description=f"a{letter}b\n")
refused("header-spelling-hmac", "upper case", after_hmac=lambda h: h[:-65] + h[-65:].upper())
refused("limit-chunk-size-small", "255", chunk_size=255)
refused("limit-chunk-size-large", "2^36 + 1", chunk_size=2**36 + 1)
refused("limit-frame-size-small", "255", frame_size=255)
refused("limit-frame-size-large", "2^24 + 1", frame_size=2**24 + 1)
refused("limit-frame-size-wraps", "2^32 + 256", frame_size=2**32 + 256)
refused("limit-level-small", "0", level=0, **ZSTD)
refused("limit-level-large", "23", level=23, **ZSTD)
refused("limit-block-size-small", "255", block_size=255, **ZSTD)
refused("limit-block-size-large", "2^24 + 1", block_size=2**24 + 1, **LZ4)
refused("limit-blocks", "65537 in a full chunk", chunk_size=2**24 + 1, **ZSTD)
refused("limit-data-zero", "data=0", header_edit=("data=2", "data=0"), **PARITY)
refused("limit-parity-zero", "parity=0", parity=(2, 0))
refused("limit-group-frames", "255 + 1", parity=(255, 1))
refused("limit-group-wraps", "data=2^32 + 2", header_edit=("data=2", f"data={2**32 + 2}"), **PARITY)
refused(
    "limit-group-bytes",
    "over 2^26, and only the header",
    parity=(3, 1),
    header_edit=("size: 256", f"size: {2**24 - 103}"),
    parts=cut(1),
)
refused("limit-generation", "0", generation=0)
refused("limit-number", "a generation of 2^63", generation=2**63)
refused("limit-number-wraps", "a generation of 2^64 + 1", generation=2**64 + 1)
refused("limit-slot-number", "65536", slot_numbers=[65536])
for name, slot in [
    ("iterations", SHA256(0)),
    ("argon2id-memory-small", ARGON2(1, 7168)),
    ("argon2id-memory-odd", ARGON2(1, 8193)),
    ("scrypt-memory-small", SCRYPT(1, 1024)),
    ("scrypt-memory-odd", SCRYPT(1, 3072)),
]:
    refused(f"limit-{name}", "in a slot that is not needed", slots=["key-file", slot])
refused("wrong-key", "another key file", 3, key="other.key")
refused("wrong-key-passphrase", "another passphrase", 3, key="other.passphrase", **CHEAP)
refused("wrong-key-identity", "another identity", 3, key="other.identity", slots=["x25519"])
refused("wrong-key-kind", "no slot takes a passphrase", 3, **PASS)
refused("wrong-key-beside-absurd-cost", "no passphrase was given", 3, slots=[SHA256(2**62)])
refused("slot-unknown-only", "no slot of a known kind", 3, slots=["future-kind a=1"])
for name in ("salt", "key", "tag"):
    refused(f"slot-{name}", "altered", 3, header_edit=(f" {name}=.{{8}}", f" {name}=00000000"))
for name, point in [("zero", 0), ("one", 1)]:
    slot = f"x25519 ephemeral={point.to_bytes(32, 'little').hex()}"
    refused(f"slot-x25519-{name}", "the shared secret is zeros", 3, slots=[slot], **AGE)
for name, slot in [
    ("argon2id-terabyte", ARGON2(1, 2**40)),
    ("argon2id-years", ARGON2(2**31 - 1, 8192)),
    ("argon2id-wraps", ARGON2(2**32, 2**52)),
    ("scrypt-terabyte", SCRYPT(1, 2**40)),
    ("scrypt-wraps", SCRYPT(2**62, 2**62)),
    ("pbkdf2-years", SHA512(2**63 - 1)),
    ("pbkdf2-wraps", SHA256(2**32 + 1)),
]:
    refused(f"cost-{name}", "one absurd slot", slots=[slot], **PASS)
refused("cost-many-slots", "twelve slots of 768", slots=[ARGON2(3, 192 * MIB)] * 12, **PASS)
refused("cost-sum-wraps", "four slots of 2^62", slots=[ARGON2(2**31, 2**51)] * 4, **PASS)
refused("header-hmac", "other digits", 4, after_hmac=put(-9, b"00000000"))
refused("header-hmac-description", "altered", 4, after_hmac=swap_text(b"A test", b"A toy "))
refused("header-hmac-cipher", "altered", 4, after_hmac=swap_text(b"256-ctr", b"128-ctr"))
refused("header-hmac-generation", "altered", 4, after_hmac=swap_text(b"tion: 1", b"tion: 2"))
UNKNOWN: dict[str, Any] = {"slots": ["key-file", "q a=1"], "after_hmac": swap_text(b"a=1", b"a=2")}
refused("header-hmac-unknown-slot", "altered", 4, **UNKNOWN)

# The age slot, good and broken.


def armour(file: bytes) -> bytes:
    lines = b"\n".join(cut_up(base64.b64encode(file), 64))
    return b"-----BEGIN AGE ENCRYPTED FILE-----\n%b\n-----END AGE ENCRYPTED FILE-----\n" % lines


def age_file_of(size: int) -> dict[str, Any]:
    """With its own stanza alone, the file has 232 bytes."""
    return {"age_stanzas": stanza(b"x" * (size - 237)), "header_size": 8192, **AGE_SLOT}


def last_of(count: int) -> dict[str, Any]:
    slots = ["other age"] * (count - 1) + ["age"]
    return {"slots": slots, "header_size": 36864, "plaintext": text(40), **AGE}


AGE_SLOT: dict[str, Any] = {"slots": ["age"], **AGE}
good("key-age", "an age slot, for an X25519 key", **AGE_SLOT)
good("key-age-not-needed", "a key file opens it, without age", slots=["age", "key-file"])
good("key-age-4-stanzas", "three are of no known type", age_stanzas=stanza(b"x") * 3, **AGE_SLOT)
good("key-age-largest", "an age file of 4096 bytes", **age_file_of(4096))
good("key-age-64th", "the last that is tried", **last_of(64))
good("key-age-after-refused", "age refuses slot 0", slots=["age"] * 2, age_edit=spoil(-8), **AGE)
refused("wrong-key-age", "another identity", 3, key="other.identity", slots=["age"])
refused("slot-age-5-stanzas", "past the limit", 3, age_stanzas=stanza(b"x") * 4, **AGE_SLOT)
refused("slot-age-large", "an age file of 4097 bytes", 3, **age_file_of(4097))
refused("slot-age-65th", "past the limit", 3, **last_of(65))
refused("slot-age-short-secret", "31 bytes", 3, age_secret_size=31, **AGE_SLOT)
refused("slot-age-long-secret", "33 bytes", 3, age_secret_size=33, **AGE_SLOT)
refused("slot-age-altered", "the age file's last tag", 3, age_edit=spoil(-8), **AGE_SLOT)
refused("slot-age-armour", "age would read it", 3, age_edit=armour, **AGE_SLOT)
SCRYPT_STANZA = stanza(b"scrypt " + b"A" * 22 + b" 30", bytes(32))
refused("slot-age-scrypt", "it has that stanza too", 3, age_stanzas=SCRYPT_STANZA, **AGE_SLOT)
for name, pattern, replacement in [
    ("unpadded", "== salt", " salt"),
    ("spare-bits", ".== salt", "B== salt"),
    ("empty", r"file=\S*", "file="),
]:
    note = "the base64 of a slot that is not needed"
    misspelled(f"spelling-age-{name}", note, pattern, replacement, slots=["age", "key-file"])

# Broken: frames and chunks.

bad("cut-after-first-header", 5, 0, "no frame", parts=cut(1))
bad("cut-in-prefix", 5, 256, "of frame 1", parts=cut(2, 30))
bad("cut-in-payload", 5, 256, "of frame 1", parts=cut(2, 200))
bad("cut-in-tag", 5, 256, "of frame 1", parts=cut(2, -20))
bad("cut-in-crc", 5, 512, "of the last frame", parts=cut(3, -1))
bad("cut-before-last-header", 5, 700, "all frames are there", parts=cut(4))
bad("cut-in-last-header", 5, 700, "one byte short", parts=cut(4, -1))
bad("cut-in-later-header", 5, 512, "chunk 1's first copy", parts=cut(4, 100), **TWO)
bad("cut-in-parity-frame", 5, 512, "of group 0", parts=cut(3, 100), **PARITY)
bad("cut-in-middle-header", 5, 512, "after group 0", parts=cut(4, 100), **PARITY)
bad("cut-in-last-parity-frame", 5, 700, "all data is there", parts=cut(6, 100), **PARITY)
bad("cut-third-header", 5, 700, "one group, two copies", parity=(3, 1), parts=cut(6))
bad("cut-in-block", 5, 256, "block 1 is not whole", plaintext=noise(700), parts=cut(3), **ZSTD)
bad("cut-between-frames", 5, 512, "after frame 1", parts=cut(3))
bad("cut-between-chunks", 5, 512, "after chunk 0", parts=cut(4), **TWO)
bad("cut-between-chunks-planned", 5, 512, "after chunk 0", parts=cut(4), planned=True, **TWO)
bad(
    "cut-between-chunks-zstd", 5, 512, "after chunk 0", frame_size=4096, parts=cut(3), **TWO, **ZSTD
)
bad("cut-padded-in-frame", 5, 256, "NULs follow the cut", parts=cut(2, 100, 6000))
bad("cut-padded-between-chunks", 5, 512, "NULs follow the cut", parts=cut(4, 0, 6000), **TWO)
bad("cut-padded-last-header", 5, 700, "NULs run past its place", parts=cut(4, 4000, 97))
bad("frame-crc", 4, 256, "only the CRC is wrong", parts=edit(2, spoil(-8)))
bad(
    "frame-crc-beyond-parity",
    4,
    0,
    "two frames lost, one parity frame",
    parts=lambda p: edit(1, spoil(99))(edit(2, spoil(99))(p)),
    **PARITY,
)
bad("frame-tag", 4, 256, "altered", after_tag=spoil(-32))
bad("frame-tag-last-byte", 4, 256, "altered", after_tag=spoil(-1))
bad("frame-tag-empty", 4, 0, "of an empty archive", plaintext=b"", at=(0, [0]), after_tag=spoil(-8))
bad(
    "frame-tag-forged-ending",
    4,
    256,
    "ending 3 set with no key",
    after_tag=put(61, b"\3"),
    parts=pick(0, 1, 2, 4),
)
bad("frame-ciphertext", 4, 256, "altered", after_tag=spoil(100))
bad("frame-ciphertext-parity", 4, 256, "parity recomputed", after_tag=spoil(100), **PARITY)
bad(
    "frame-ciphertext-zstd",
    4,
    256,
    "in block 1",
    plaintext=noise(700),
    at=(0, [2]),
    after_tag=spoil(70),
    **ZSTD,
)
bad("frame-tag-other-parameters", 4, 0, "frames sealed for another chunk-size")
graft(1, 4, chunk_size=2048)
bad("prefix-id", 4, 256, "another archive-id", prefix={"id": noise(16)})
bad("prefix-chunk-number", 4, 256, "1 in the middle of chunk 0", prefix={"chunk": 1})
bad(
    "prefix-chunk-number-forged",
    4,
    512,
    "a later chunk, but not authentic",
    at=(1, [0, 1]),
    prefix={"chunk": 2},
    **TWO,
)
bad("prefix-frame-number", 4, 256, "2 for 1", prefix={"frame": 2})
bad("prefix-kind-parity", 4, 256, "1 where data is due", prefix={"kind": 1})
bad("prefix-kind-unknown", 4, 256, "2", prefix={"kind": 2})
for ending in (2, 7):
    bad(
        f"prefix-ending-{ending}",
        4,
        512,
        "in the last frame",
        at=(0, [2]),
        prefix={"ending": ending},
    )
bad("prefix-parity-number", 4, 256, "1 in a data frame", prefix={"parity_number": 1})
bad("prefix-reserved", 4, 256, "the last byte is 1", prefix={"reserved": 1})
bad("frames-swapped", 4, 256, "0, 2, 1, 3", plaintext=text(1000), parts=pick(0, 1, 3, 2, 4, 5))
bad("frames-repeated", 4, 512, "0, 1, 1, 2", parts=pick(0, 1, 2, 2, 3, 4))
bad("frames-dropped", 4, 256, "0, 2", parts=pick(0, 1, 3, 4))
bad("frames-last-dropped", 4, 512, "a header where frame 2 is due", parts=pick(0, 1, 2, 4))
bad(
    "frames-from-later-chunk",
    4,
    256,
    "frame 1 of chunk 1",
    parts=pick(0, 1, 6, *range(3, 8)),
    **TWO,
)
bad("frames-from-other-archive", 4, 256, "frame 1, under the same key file")
graft(2, 3, seed="other")
bad("chunk-repeated", 4, 256, "0, 0, 1, 2", parts=lambda p: p[:3] + p, **THREE)
bad("chunk-from-other-archive", 4, 512, "chunk 1, with its headers", planned=True, **TWO)
graft(4, 8, seed="other")
bad("chunk-missing", 5, 256, "0, 2", parts=lambda p: p[:3] + p[6:], **THREE)
bad("chunk-missing-first", 5, 0, "only chunk 1", parts=lambda p: p[4:], **TWO)
bad("chunk-missing-planned", 5, 256, "0, 2", parts=lambda p: p[:3] + p[6:], planned=True, **THREE)
bad("chunk-missing-swapped", 5, 256, "0, 2, 1", parts=lambda p: p[:3] + p[6:] + p[3:6], **THREE)
bad("length-short", 4, 256, "255 in the middle of a chunk", frame_sizes=[256, 255])
bad("length-short-parity", 4, 256, "255 and padding", frame_sizes=[256, 255], **PARITY)
bad("length-long", 4, 256, "257 in the last frame", plaintext=text(513), frame_sizes=[256, 257])
bad("length-absurd", 4, 256, "2^32 - 1", prefix={"length": 2**32 - 1})
bad("length-empty-frame", 4, 256, "after a full one", plaintext=text(256), frame_sizes=[256, 0])
bad(
    "length-empty-chunk",
    4,
    256,
    "after a full one",
    plaintext=text(256),
    chunk_sizes=[256, 0],
    **THREE,
)
bad("length-empty-first-chunk", 4, 0, "with ending 1", chunk_sizes=[0], **ZSTD)
bad(
    "nonce-field",
    4,
    256,
    "frame 1 names another, but has the chunk's keys",
    prefix={"nonce": noise(16)},
)
bad("nonce-other-attempt", 4, 256, "frame 1 is authentic, but from another attempt")
graft(2, 3, attempt=1)
bad("link-other-attempt", 4, 512, "chunk 1 follows another attempt at chunk 0", **TWO)
graft(4, 8, attempt=1)
LINK: dict[str, Any] = {"prefix": {"link": noise(16)}}
bad("link-in-chunk-0", 4, 0, "not zeros", at=(0, range(3)), **LINK)
bad("link-changes", 4, 768, "in frame 1 of chunk 1", at=(1, [1]), **LINK, **TWO)
bad(
    "link-zeros",
    4,
    512,
    "the archive is not planned",
    at=(1, [0, 1]),
    prefix={"link": bytes(16)},
    **TWO,
)
PLAN_LINK = {"link": Archive(seed="link-in-planned").nonce(0)}
bad(
    "link-in-planned",
    4,
    512,
    "chunk 0's nonce",
    at=(1, [0, 1]),
    prefix=PLAN_LINK,
    planned=True,
    **TWO,
)
bad("padding", 4, 512, "its last byte, under the tag", at=(0, [2]), before_tag=spoil(-1), **PARITY)
bad("chunk-short", 4, 256, "511 of 512", chunk_sizes=[511], **TWO)
bad("chunk-short-by-a-frame", 4, 0, "256 of 512", chunk_sizes=[256], chunk_size=512)
bad("chunk-long", 4, 512, "700 of 699", chunk_sizes=[700], chunk_size=699)
bad(
    "chunk-long-unended",
    4,
    256,
    "frame 1 fills it, with ending 0",
    chunk_sizes=[700],
    chunk_size=512,
)
bad("chunk-short-zstd", 4, 511, "511 of 512", chunk_sizes=[511], **TWO, **ZSTD)
bad("chunk-long-zstd", 4, 512, "700 of 699", chunk_sizes=[700], chunk_size=699, **ZSTD)
bad("trailing-byte", 4, 700, "one LF", parts=append(b"\n"))
bad("trailing-after-nuls", 4, 700, "NULs, then a 1", parts=append(bytes(5000) + b"\1"))
bad("trailing-header", 4, 700, "one more copy", parts=lambda p: p + p[:1])
bad("trailing-archive", 4, 700, "the archive twice", parts=lambda p: p + p)
bad("trailing-chunk", 4, 512, "an authentic chunk after ending 3", prefix={"ending": 3}, **TWO)
bad(
    "frames-after-nuls",
    4,
    512,
    "padding between joined chunks",
    parts=edit(3, lambda h: h + bytes(512)),
    **TWO,
)

# Broken: compressed bodies.

bad("label-magic", 4, 256, "another skippable frame", label_1={"magic": 0x184D2A52}, **ZSTD)
bad("label-length", 4, 256, "29", label_1={"length": 29}, **ZSTD)
bad("label-marker", 4, 256, "not the chunk's", label_1={"marker": noise(16)}, **ZSTD)
bad("label-number", 4, 256, "2 for 1", label_1={"number": 2}, **LZ4)
bad("label-stored-zero", 4, 256, "no compressed bytes", block_1=lambda _: b"", **ZSTD)
bad("label-stored-large", 4, 256, "771 bytes of good zstd", block_1=zstd_of_size(771), **ZSTD)
bad("label-stored-absurd", 4, 256, "2^32 - 1", label_1={"stored": 2**32 - 1}, **ZSTD)
bad(
    "label-size-zero",
    4,
    256,
    "an empty last block",
    plaintext=text(256),
    block_sizes=[256, 0],
    **ZSTD,
)
bad("label-size-large", 4, 256, "257", plaintext=text(513), block_sizes=[256, 257], **ZSTD)
bad("label-after-short-block", 4, 511, "256, 255, 189", block_sizes=[256, 255], **ZSTD)
bad("label-cut", 4, 0, "the body ends inside it", body=lambda body: body[:20], **ZSTD)
bad("label-missing", 4, 0, "a bare zstd frame", body=lambda _: zstd(text(700)), **ZSTD)
SKIPPABLE = struct.pack("<II", 0x184D2A50, 0)


def bad_blocks(codec: str, pack: Edit, foreign: Edit, summed: Edit) -> None:
    faults: list[tuple[str, str, Edit]] = [
        ("short", "yields 255 bytes", lambda b: pack(b[:-1])),
        ("long", "yields 257 bytes", lambda b: pack(b + b"x")),
        ("unfinished", "lacks its last byte", lambda b: summed(b)[:-1]),
        ("checksum", "its own checksum is wrong", lambda b: spoil(-4)(summed(b))),
        ("two-frames", "of 128 bytes each", lambda b: pack(b[:128]) + pack(b[128:])),
        ("then-empty-frame", "a second frame yields nothing", lambda b: pack(b) + pack(b"")),
        ("then-nul", "a byte follows the frame", lambda b: pack(b) + b"\0"),
        ("after-skippable", "a skippable frame comes first", lambda b: SKIPPABLE + pack(b)),
        ("other-codec", "a good frame of the other kind", foreign),
    ]
    for name, note, compress in faults:
        bad(f"block-{codec}-{name}", 4, 256, note, codec=codec, block_1=compress)


bad_blocks("zstd", zstd, lz4_frame, lambda b: zstd(b, write_checksum=True))
bad_blocks("lz4", lz4_frame, zstd, lambda b: lz4_frame(b, content_checksum=True))
bad(
    "block-zstd-window",
    4,
    256,
    "no Single_Segment_flag",
    block_1=lambda b: zstd_frame(0)[:4] + b"\x40\0\0\0" + zstd_frame(0, (0, 256, b))[13:],
    **ZSTD,
)
bad(
    "block-zstd-dictionary",
    4,
    256,
    "names one, but needs none",
    block_1=lambda b: zstd_frame(256, (0, 256, b), dictionary=b"\7"),
    **ZSTD,
)
# The descriptor, dictionary 7 and the descriptor's checksum.
LZ4_DICTIONARY = bytes.fromhex("04224d18 6140 07000000 e3")
bad(
    "block-lz4-dictionary",
    4,
    256,
    "names one, but needs none",
    block_1=lambda b: LZ4_DICTIONARY + lz4_frame(b)[7:],
    **LZ4,
)
bad(
    "block-lz4-legacy",
    4,
    256,
    "magic number 0x184c2102",
    block_1=lambda b: b"\x02\x21\x4c\x18" + lz4_frame(b[:16] * 16)[7:-4],
    **LZ4,
)
bad(
    "block-cut",
    4,
    256,
    "the body ends inside block 1",
    plaintext=noise(700),
    body=lambda body: body[:400],
    **ZSTD,
)
BOMB: dict[str, Any] = {
    "plaintext": bytes(2**18),
    "block_size": 2**17,
    "chunk_size": MIB,
    "frame_size": MIB,
}
RUNS = [(1, 2**17, b"\0")] * 2**13
bad(
    "block-bomb-zstd", 4, 2**17, "1 GiB", block_1=lambda _: zstd_frame(2**30, *RUNS), **BOMB, **ZSTD
)
bad(
    "block-bomb-zstd-hidden",
    4,
    2**17,
    "1 GiB, declared as 128 KiB",
    block_1=lambda _: zstd_frame(2**17, *RUNS),
    **BOMB,
    **ZSTD,
)
bad(
    "block-bomb-lz4",
    4,
    2**17,
    "8 MiB",
    block_1=lambda _: lz4_frame(bytes(8 * MIB), block_size=7),
    **BOMB,
    **LZ4,
)
bad("table-missing", 4, 700, "the body ends with a block", table=lambda _: b"", **ZSTD)
bad("table-magic", 4, 700, "another skippable frame", table=put(0, b"\x52"), **ZSTD)
bad("table-length", 4, 700, "40 for 36", table=put(4, b"\x28"), **ZSTD)
bad("table-marker", 4, 700, "not the chunk's", table=spoil(8), **ZSTD)
bad("table-entry", 4, 700, "block 1's size is wrong", table=spoil(28, 1), **LZ4)
bad(
    "table-entry-missing",
    4,
    700,
    "two for three blocks",
    table=lambda t: put(4, b"\x20")(t[:32] + t[36:]),
    **ZSTD,
)
bad("table-size", 4, 700, "699 for 700", table=put(-8, struct.pack("<Q", 699)), **ZSTD)
bad("table-size-absurd", 4, 700, "2^63 + 700", table=put(-1, b"\x80"), **ZSTD)
bad("table-cut", 4, 700, "lacks its last byte", table=lambda t: t[:-1], **ZSTD)
bad("table-then-nul", 4, 700, "a byte follows", table=lambda t: t + b"\0", **ZSTD)
bad("table-twice", 4, 700, "a second follows", table=lambda t: t + t, **LZ4)
bad(
    "table-no-blocks",
    4,
    0,
    "empty plaintext has an empty body",
    plaintext=b"",
    table=lambda t: t,
    **ZSTD,
)

# Format 2: GMAC.

GMAC: dict[str, Any] = {"gmac": True}
for cipher in ("aes-256-ctr", "aes-128-ctr", "aes-192-ofb", "chacha20"):
    good(f"gmac-{cipher}", "three frames", cipher=cipher, **GMAC)
for size in (0, 1, 15, 16, 17):
    good(f"gmac-size-{size}", "around one block of GHASH", plaintext=text(size), **GMAC)
LONG: dict[str, Any] = {"plaintext": text(9000), "frame_size": 4099, "chunk_size": MIB}
good("gmac-long-frames", "of 4099 bytes", **LONG, **GMAC)
good("gmac-258-frames", "the IV passes 255", plaintext=text(65793), chunk_size=MIB, **GMAC)
good("gmac-chunks", "each has its own GMAC key", **TWO, **GMAC)
good("gmac-planned", "all links are zeros", planned=True, **THREE, **GMAC)
good("gmac-parity", "GMAC covers the padding", **PARITY, **GMAC)
good("gmac-zstd", "the marker is where it was", **ZSTD, **TWO, **GMAC)
good("gmac-lz4", "with parity", **LZ4, **PARITY, **GMAC)
refused("format-1-with-gmac", "it must say 2", header_edit=("format 2", "format 1"), **GMAC)
refused("newer-format-3", "one bit from 2", header_edit=("format 2", "format 3"), **GMAC)
misspelled("unknown-mac-gmac", "the name is longer", "gmac-hmac-sha256", "gmac", **GMAC)
refused("cut-in-first-line-of-format-2", "only its LF is missing", 5, parts=cut(0, 31), **GMAC)
bad("frame-ciphertext-gmac", 4, 256, "altered", after_tag=spoil(100), **GMAC)
bad(
    "frame-ciphertext-gmac-ragged",
    4,
    512,
    "the last byte, in a block that is not full",
    at=(0, [2]),
    after_tag=spoil(-33, 1),
    **GMAC,
)
bad("frame-tag-gmac", 4, 256, "altered", after_tag=spoil(-1), **GMAC)
bad("frame-tag-gmac-as-hmac", 4, 256, "the tag of format 1", tag=hmac_tag, **GMAC)
bad(
    "frame-tag-gmac-iv",
    4,
    256,
    "frame 1 with the IV of frame 0",
    tag=lambda keys, frame: hmac_tag(keys, frame[:64] + gmac(keys[80:], bytes(12), frame)),
    **GMAC,
)
