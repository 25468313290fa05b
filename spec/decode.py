#!/usr/bin/env python3
"""A second decoder for arc archives, which follows format.md and shares no code with arc.

    python3 decode.py [--check] [--signers FILE] ARCHIVE... KEY_OR_PASSPHRASE_FILE > plaintext

It takes one archive, or the files of a split one in order, and exits with the statuses of section
9. It heals from parity, in a file whose bytes have not shifted, and from spare files (spares.md)
that are named or lie beside the archive. It stops where the data ends, unless an option sends it on
to the annex, which it holds in memory.

It needs the modules cryptography, argon2-cffi, zstandard and lz4. A slot of the kind `age` needs
the program age, and --signers needs ssh-keygen.
"""

import argparse
import base64
import contextlib
import functools
import glob
import hashlib
import hmac
import io
import mmap
import os
import re
import struct
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

import argon2.low_level as argon2
import lz4.frame
import zstandard
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

IO_ERROR, BAD_KEY_FILE, NO_KEY, DAMAGED, CUT, UNSUPPORTED = 1, 2, 3, 4, 5, 6
DEFAULT_BUDGET = 8192


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def require(condition: object, status: int, reason: str) -> None:
    if not condition:
        raise Refusal(status, reason)


def mac(key: bytes, message: bytes) -> bytes:
    return hmac.digest(key, message, "sha256")


def hkdf(secret: bytes, salt: bytes, info: bytes, length: int) -> bytes:
    return HKDF(hashes.SHA256(), length, salt, info).derive(secret)


def crc_of_byte(value: int) -> int:
    for _ in range(8):
        value = value >> 1 ^ (0xC96C5795D7870F42 if value & 1 else 0)  # The polynomial, reflected.
    return value


CRC_TABLE = [crc_of_byte(byte) for byte in range(256)]


def crc(data: bytes) -> bytes:
    value = ones = 2**64 - 1
    for byte in data:
        value = CRC_TABLE[value & 255 ^ byte] ^ value >> 8
    return (value ^ ones).to_bytes(8, "big")


def divide_up(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def read(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    require(len(data) == size, CUT, "the archive is cut short")
    return data


def only_nuls_remain(file: BinaryIO) -> bool:
    return not any(data.strip(b"\0") for data in iter(lambda: file.read(65536), b""))


def run(*command: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=given, capture_output=True, check=False)


# Section 2: the header.

FIRST_LINES = (b"arc encrypted archive, format 1\n", b"arc encrypted archive, format 2\n")
NUMBER, HEX16, HEX32 = "(?:0|[1-9][0-9]{0,18})", "[0-9a-f]{32}", "[0-9a-f]{64}"
SEXTET = "[A-Za-z0-9+/]"
BASE64 = f"(?:{SEXTET}{{4}})*{SEXTET}(?:[AQgw]==|{SEXTET}[AEIMQUYcgkosw048]=|{SEXTET}{{3}})"
TIME = "[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z"
HEADER = re.compile(
    "(?P<parameters>arc encrypted archive, format (?P<format>[12])\n"
    f"header-size: {NUMBER}\n"
    f"archive-id: (?P<id>{HEX16})\n"
    "cipher: (?P<cipher>aes-(?:128|192|256)-(?:ctr|ofb)|chacha20)\n"
    "mac: (?P<gmac>gmac-)?hmac-sha256\n"
    f"chunk-size: (?P<chunk_size>{NUMBER})\n"
    f"frame-size: (?P<frame_size>{NUMBER})\n"
    f"compression: (?:none|(?:zstd level=(?P<level>{NUMBER})|lz4) "
    f"block-size=(?P<block_size>{NUMBER}))\n"
    f"parity: (?:none|reed-solomon data=(?P<k>{NUMBER}) parity=(?P<m>{NUMBER}))\n"
    f"(?:(?P<planned>planned-input: sample={HEX16} time={HEX16}\n)"
    "|annex:(?P<annex>(?: [a-z0-9-]+)+)\n)?)"
    f"generation: (?P<generation>{NUMBER})\n"
    f"(?:signature: time=(?P<time>{TIME}) sshsig=(?P<opening>{BASE64})\n)?"
    "(?P<slots>(?:slot: [ -~]*\n)+)"
    "\n"
    "(?P<description>(?:[ -~]*\n)*)"
    " *\n"
    f"hmac: (?P<hmac>{HEX32})\n"
    "checksum: [0-9a-f]{16}\n"
)


def within(name: str, digits: str, lowest: int, highest: int = 2**63 - 1) -> int:
    require(lowest <= int(digits) <= highest, UNSUPPORTED, f"{name} is past its limit")
    return int(digits)


def spelled(pattern: str | re.Pattern[str], text: str) -> re.Match[str]:
    match = re.fullmatch(pattern, text)
    if not match:
        raise Refusal(UNSUPPORTED, "the header is not as the format says")
    return match


def read_first_header(file: BinaryIO) -> bytes:
    start = file.read(4096)
    is_known = any(line.startswith(start[:32]) for line in FIRST_LINES)
    require(is_known, UNSUPPORTED, "not an arc archive of format 1 or 2")
    require(len(start) == 4096 or b"\n" in start[32:], CUT, "the header is cut short")
    line = start.decode("latin-1").split("\n")[1]
    size = within("header-size", spelled(f"header-size: ({NUMBER})", line)[1], 4096, 65536)
    require(size % 4096 == 0, UNSUPPORTED, "header-size is no multiple of 4096")
    header = start + read(file, size - len(start))
    checksum = f"checksum: {crc(header[:-27]).hex()}\n".encode()
    require(header.endswith(checksum), DAMAGED, "the header's checksum does not match")
    return header


def read_any_header(file: BinaryIO) -> bytes:
    """If the first copy is damaged, takes the next, provided that it is of the same archive."""
    try:
        return read_first_header(file)
    except Refusal as refusal:
        if refusal.status == CUT or not Path(file.name).is_file():
            raise
        failure = refusal
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as stored:
        start = stored[:65536]
        for size in range(4096, 65537, 4096):  # A sound header of another format is no damage.
            if start[size - 17 : size - 1] == crc(start[: size - 27]).hex().encode():
                raise failure
        file.seek(max(stored.find(b"arc encrypted archive, format ", 4096), 0))
    try:
        copy = read_first_header(file)
        archive_id = Header(copy).id
    except Refusal:
        raise failure from None
    legible = re.findall(f"\narchive-id: ({HEX16})\n".encode(), start[:4096])
    file.seek(len(copy))
    if file.read(16) != archive_id or legible not in ([], [archive_id.hex().encode()]):
        raise failure
    file.seek(len(copy))
    print("decode.py: warning: the first header copy is damaged", file=sys.stderr)
    return copy


class Header:
    """A parsed header that is within the limits of section 8."""

    def __init__(self, raw: bytes) -> None:
        fields = spelled(HEADER, raw.decode("latin-1"))
        self.raw = raw
        self.parameters_hash = hashlib.sha256(fields["parameters"].encode()).digest()
        self.id = bytes.fromhex(fields["id"])
        self.cipher = fields["cipher"]
        self.gmac = bool(fields["gmac"])
        self.annex = (fields["annex"] or "").split()
        require(self.annex == sorted(set(self.annex)), UNSUPPORTED, "the annex's words do not rise")
        self.opening = base64.b64decode(fields["opening"] or "")
        self.time, self.description = fields["time"] or "", fields["description"].encode()
        is_signed = "signature" in self.annex
        require(is_signed or not self.opening, UNSUPPORTED, "the signature is not announced")
        require(not (is_signed and self.gmac), UNSUPPORTED, "an archive with GMAC is never signed")
        due = "2" if self.gmac or self.annex else "1"
        require(fields["format"] == due, UNSUPPORTED, f"these settings are those of format {due}")
        self.planned = bool(fields["planned"])
        self.hmac = bytes.fromhex(fields["hmac"])
        self.chunk_size = within("chunk-size", fields["chunk_size"], 256, 2**36)
        self.frame_size = within("frame-size", fields["frame_size"], 256, 2**24)
        self.level = self.block_size = self.k = self.m = 0
        if fields["level"]:
            self.level = within("level", fields["level"], 1, 22)
        if fields["block_size"]:
            smallest = max(256, divide_up(self.chunk_size, 65536))
            self.block_size = within("block-size", fields["block_size"], smallest, 2**24)
        if fields["k"]:
            largest_group = min(255, 2**26 // (self.frame_size + 104))
            self.k = within("data", fields["k"], 1)
            self.m = within("parity", fields["m"], 1, largest_group - self.k)
        within("generation", fields["generation"], 1)
        self.slots = parse_slots(fields["slots"])


# Section 3: keys.

COST = f"iterations=(?P<iterations>{NUMBER}) "
MEMORY = f"memory=(?P<memory>{NUMBER}) "
AGE_START = b"age-encryption.org/v1\n"
SLOT_FIELDS = {
    "argon2id": "version=19 lanes=1 " + COST + MEMORY,
    "scrypt": "r=8 " + COST + MEMORY,
    "pbkdf2-sha256": COST,
    "pbkdf2-sha512": COST,
    "key-file": "",
    "x25519": f"ephemeral=(?P<ephemeral>{HEX32}) ",
    "age": f"secret-S-in-base64-age-file=(?P<age_file>{BASE64}) ",
}


class Slot:
    def __init__(self, kind: str, text: str) -> None:
        label = f"(?P<label>{kind} {SLOT_FIELDS[kind]}salt=(?P<salt>{HEX16}))"
        fields = spelled(f"{label} key=(?P<key>{HEX32}) tag=(?P<tag>{HEX32})", text).groupdict()
        self.kind = kind
        self.label = fields["label"].encode()
        self.salt, self.key, self.tag, self.ephemeral = (
            bytes.fromhex(fields.get(name, "")) for name in ("salt", "key", "tag", "ephemeral")
        )
        self.age_file = base64.b64decode(fields.get("age_file", ""))
        self.takes_passphrase = "iterations" in fields
        self.iterations = within("iterations", fields.get("iterations", "1"), 1)
        self.memory = within("memory", fields.get("memory", "0"), 0)
        if kind == "argon2id":
            require(self.memory >= 8192 and self.memory % 1024 == 0, UNSUPPORTED, "bad memory")
        if kind == "scrypt":
            require(self.memory >= 2048 and self.memory.bit_count() == 1, UNSUPPORTED, "bad memory")

    def is_for_age(self) -> bool:
        """Whether it holds an age file that is within the limits for trying."""
        types = re.findall(rb"^-> (\S*)", self.age_file.partition(b"\n---")[0], re.MULTILINE)
        is_small = len(self.age_file) <= 4096 and 1 <= len(types) <= 4
        return self.age_file.startswith(AGE_START) and is_small and b"scrypt" not in types

    def cost(self) -> int:
        mib = divide_up(self.memory, 2**20)
        return {
            "argon2id": mib * max(self.iterations, 4),
            "scrypt": mib * self.iterations * 4,
            "pbkdf2-sha256": divide_up(self.iterations, 2000),
            "pbkdf2-sha512": divide_up(self.iterations, 1000),
        }.get(self.kind, 0)


def parse_slots(lines: str) -> list[Slot]:
    slots, number = [], -1
    for line in lines.splitlines():
        digits, text, kind = spelled(
            f"slot: ({NUMBER}) (([a-z0-9-]{{1,64}})(?: .*)?)", line
        ).groups()
        number = within("a slot's number", digits, number + 1, 65535)
        if kind in SLOT_FIELDS:
            slots.append(Slot(kind, text))
    return slots


@dataclass
class Keys:
    passphrase: bytes = b""
    key: bytes = b""
    identities: list[bytes] = field(default_factory=list)
    for_age: str = ""  # Identities of any kind, as age reads them.


def parse_protected_keys(age_file: bytes) -> Keys:
    result = run("age", "-d", given=age_file)  # It asks for the passphrase on the terminal.
    require(result.returncode == 0, BAD_KEY_FILE, result.stderr.decode(errors="replace"))
    return parse_keys(result.stdout)


def parse_identity(line: str) -> bytes:
    alphabet, prefix = "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L", b"age-secret-key-"
    require(re.fullmatch(f"AGE-SECRET-KEY-1[{alphabet}]{{58}}", line), BAD_KEY_FILE, "bad identity")
    values = [alphabet.index(letter) for letter in line[16:]]
    check = 1
    for value in [c >> 5 for c in prefix] + [0] + [c & 31 for c in prefix] + values:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ value
        for bit, term in enumerate((0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)):
            check ^= term * (top >> bit & 1)
    bits = int("".join(f"{value:05b}" for value in values[:52]), 2)
    require(check == 1 and bits % 16 == 0, BAD_KEY_FILE, "the identity is mistyped")
    return (bits >> 4).to_bytes(32, "big")


def parse_keys(raw: bytes) -> Keys:
    """Takes a file for a passphrase unless it starts like a key file or an identity."""
    if raw.startswith(AGE_START):
        return parse_protected_keys(raw)
    try:
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeError:
        raise Refusal(BAD_KEY_FILE, "the file of keys is neither UTF-8 nor UTF-16") from None
    lines = re.split("\r\n|\r|\n", text)
    words = " ".join(line.partition("#")[0] for line in lines).split()
    squeezed = "".join(words).replace("-", "").lower()
    if squeezed.startswith("beginageencryptedfile"):
        return parse_protected_keys("\n".join(lines).encode())
    if re.match("begin[a-z]*privatekey", squeezed):
        return Keys(for_age="\n".join(lines))
    if squeezed.startswith(("agesecretkey1", "agesecretkeypq1", "ageplugin")):
        x25519 = (w for w in words if not w.startswith(("AGE-SECRET-KEY-PQ-", "AGE-PLUGIN-")))
        return Keys(identities=list(map(parse_identity, x25519)), for_age="\n".join(words))
    if squeezed.startswith("arckey1"):
        require(re.fullmatch("arckey1[0-9a-f]{72}", squeezed), BAD_KEY_FILE, "bad key file")
        key, check = bytes.fromhex(squeezed[7:71]), bytes.fromhex(squeezed[71:])
        require(hashlib.sha256(key).digest()[:4] == check, BAD_KEY_FILE, "the key is mistyped")
        return Keys(key=key)
    alone = lines[0] and "\0" not in lines[0] and not "".join(lines[1:]).strip(" \t")
    require(alone, BAD_KEY_FILE, "a passphrase is the first line of its file, and the only one")
    return Keys(passphrase=unicodedata.normalize("NFC", lines[0]).encode())


def stretch(slot: Slot, passphrase: bytes) -> bytes:
    require(slot.iterations < 2**31 and slot.memory <= 2**40, UNSUPPORTED, "a slot is past a limit")
    kib = slot.memory // 1024
    if slot.kind == "argon2id":
        settings = {"parallelism": 1, "hash_len": 32, "type": argon2.Type.ID, "version": 19}
        return bytes(
            argon2.hash_secret_raw(passphrase, slot.salt, slot.iterations, kib, **settings)
        )
    if slot.kind == "scrypt":
        return Scrypt(slot.salt, 32, n=kib, r=8, p=slot.iterations).derive(passphrase)
    digest = slot.kind.removeprefix("pbkdf2-")
    return hashlib.pbkdf2_hmac(digest, passphrase, slot.salt, slot.iterations, 32)


def secrets(slot: Slot, keys: Keys) -> Iterator[bytes]:
    if slot.takes_passphrase and keys.passphrase:
        yield stretch(slot, keys.passphrase)
    if slot.kind == "key-file" and keys.key:
        yield keys.key
    if slot.kind == "x25519":
        for identity in map(X25519PrivateKey.from_private_bytes, keys.identities):
            try:
                shared = identity.exchange(X25519PublicKey.from_public_bytes(slot.ephemeral))
            except ValueError:  # The result was all zeros.
                continue
            base_point = X25519PublicKey.from_public_bytes((9).to_bytes(32, "little"))
            yield shared + slot.ephemeral + identity.exchange(base_point)
    if slot.kind == "age" and keys.for_age:
        with tempfile.NamedTemporaryFile(buffering=0) as file:
            file.write(slot.age_file)
            result = run("age", "-d", "-i", "-", file.name, given=keys.for_age.encode())
        if result.returncode == 0 and len(result.stdout) == 32:
            yield result.stdout
        elif not re.search(b"no identity matched|did not match any", result.stderr):
            sys.stderr.write(result.stderr.decode(errors="replace"))


def unlock(header: Header, keys: Keys, budget: int) -> bytes:
    """Gives the file key, once it has authenticated the header."""
    if keys.passphrase:
        cost = sum(slot.cost() for slot in header.slots)
        require(cost <= budget, UNSUPPORTED, f"the slots cost {cost}, which is over the budget")
    built_in = [slot for slot in header.slots if slot.kind != "age"]
    for slot in built_in + [slot for slot in header.slots if slot.is_for_age()][:64]:
        for secret in secrets(slot, keys):
            w = hkdf(secret, header.id, b"arc 1 slot " + slot.label, 64)
            if hmac.compare_digest(slot.tag, mac(w[32:], slot.key)):
                file_key = bytes(a ^ b for a, b in zip(slot.key, w[:32]))
                due = mac(hkdf(file_key, header.id, b"arc 1 header", 32), header.raw[:-98])
                require(hmac.compare_digest(header.hmac, due), DAMAGED, "the header was altered")
                return file_key
    raise Refusal(NO_KEY, "no key given opens the archive")


# Section 7: healing from parity.


def times(a: int, b: int) -> int:
    """The product in GF(2^8)."""
    return (a if b & 1 else 0) ^ times(a << 1 ^ (0x11D if a & 128 else 0), b >> 1) if b else 0


@functools.cache
def multiples(factor: int) -> bytes:
    return bytes(times(factor, byte) for byte in range(256))


def inverse(value: int) -> int:
    return multiples(value).index(1)


def plus(row: bytes, other: bytes, factor: int = 1) -> bytes:
    """Adds a multiple of another row."""
    addend = other.translate(multiples(factor))
    return (int.from_bytes(row, "big") ^ int.from_bytes(addend, "big")).to_bytes(len(row), "big")


def eliminate(rows: list[bytes], columns: Iterable[int]) -> tuple[list[bytes], int]:
    """Gauss-Jordan elimination, with pivots in these columns. Gives the new rows, and the rank."""
    rows, rank = list(rows), 0
    for column in columns:
        found = next((i for i in range(rank, len(rows)) if rows[i][column]), None)
        if found is not None:
            rows[rank], rows[found] = rows[found], rows[rank]
            pivot = rows[rank].translate(multiples(inverse(rows[rank][column])))
            rows = [plus(row, pivot, row[column]) for row in rows]
            rows[rank], rank = pivot, rank + 1
    return rows, rank


class Group:
    """A parity group's frames as they were found, but with the prefixes that are due."""

    def __init__(self, header: Header, stored: bytes, first: int) -> None:
        stride, k, self.m = header.frame_size + 104, header.k, header.m
        found = [stored[i : i + stride].ljust(stride, b"\0") for i in range(0, len(stored), stride)]
        claims: Counter[bytes] = Counter()  # Of the last data frame's prefix.
        for place, frame in enumerate(found):
            number, kind = int.from_bytes(frame[52:56], "big") - first, frame[60]
            is_last = 0 <= number < k and (kind or frame[61] or number == k - 1)
            if frame[:16] == header.id and is_last and place == number + kind + frame[62]:
                is_sound = crc(frame[:-8]) == frame[-8:]
                claims[frame[:60] + bytes([0, frame[61], 0, frame[63]])] += 256 if is_sound else 1
        require(claims, DAMAGED, "the end of a parity group is lost")
        last = claims.most_common(1)[0][0]
        self.count = int.from_bytes(last[52:56], "big") - first + 1
        full = struct.pack(">I3x", header.frame_size) + last[63:]
        prefixes = [last[:52] + struct.pack(">I", first + j) + full for j in range(self.count - 1)]
        prefixes += [last, *(last[:60] + bytes([1, last[61], i, last[63]]) for i in range(self.m))]
        found += [bytes(stride)] * self.m
        self.frames = [bytearray(due + frame[64:]) for due, frame in zip(prefixes, found)]
        self.weights = [
            [inverse((k + i) ^ j) for j in range(self.count)] + [int(i == j) for j in range(self.m)]
            for i in range(self.m)
        ]
        self.suspects = list(range(len(self.frames)))
        self.syndromes: list[bytes] = []

    def survey(self) -> None:
        """Finds the frames that are still damaged, and the syndromes."""
        frames = list(map(bytes, self.frames))
        self.suspects = [j for j in self.suspects if crc(frames[j][:-8]) != frames[j][-8:]]
        self.syndromes = [bytes(len(frames[0]))] * self.m
        for j, frame in enumerate(frames):
            self.syndromes = [plus(s, frame, w[j]) for s, w in zip(self.syndromes, self.weights)]

    def matrix(self, frames: list[int], begin: int, end: int) -> list[bytes]:
        """The weights of these frames, and then these columns of the syndromes."""
        rows = zip(self.weights, self.syndromes)
        return [bytes(weights[j] for j in frames) + row[begin:end] for weights, row in rows]

    def correct(self, frames: list[int], begin: int, end: int) -> None:
        rows, _ = eliminate(self.matrix(frames, begin, end), range(len(frames)))
        for j, row in zip(frames, rows):
            self.frames[j][begin:end] = plus(bytes(self.frames[j][begin:end]), row[len(frames) :])

    def heal_columns(self, begin: int, end: int) -> None:
        rows = self.matrix(self.suspects, begin, end)
        rows, rank = eliminate(rows, range(len(self.suspects), len(rows[0])))
        wrong = [j for i, j in enumerate(self.suspects) if not any(row[i] for row in rows[rank:])]
        if len(wrong) == rank:
            self.correct(wrong, begin, end)
        elif end - begin >= max(32, 4 * self.m):
            self.heal_columns(begin, (begin + end) // 2)
            self.heal_columns((begin + end) // 2, end)

    def healed(self) -> list[bytes]:
        """Gives the data frames without their CRCs, up to the first that does not heal."""
        end = len(self.frames[0]) - 8
        self.survey()
        if len(self.suspects) > self.m:
            self.heal_columns(64, end)
            self.survey()
        if len(self.suspects) <= self.m:
            self.correct(self.suspects, 64, end)
            self.suspects = []
        return [bytes(frame[:-8]) for frame in self.frames[: min([self.count, *self.suspects])]]


# Sections 4 and 5: frames and links.


class Prefix(NamedTuple):
    id: bytes
    nonce: bytes
    link: bytes
    chunk: int
    frame: int
    length: int
    kind: int
    ending: int
    parity_number: int
    in_annex: int


def decrypt(cipher: str, key: bytes, frame: int, ciphertext: bytes) -> bytes:
    iv = struct.pack(">8xI4x", frame)
    if cipher == "chacha20":  # This library takes the counter and the nonce as one value.
        return Cipher(algorithms.ChaCha20(key, iv), None).decryptor().update(ciphertext)
    _, bits, mode = cipher.split("-")
    aes = algorithms.AES(key[: int(bits) // 8])
    stream = Cipher(aes, modes.CTR(iv) if mode == "ctr" else modes.OFB(iv))
    return stream.decryptor().update(ciphertext)


def frame_tag(header: Header, keys: bytes, frame: int, message: bytes) -> bytes:
    """The message is the frame's prefix and payload."""
    if header.gmac:
        g = AESGCM(keys[80:]).encrypt(struct.pack(">8xI", frame), b"", message)
        message = message[:64] + g
    return mac(keys[32:64], message)


class Chunk:
    """Reads one chunk, from just after its first header copy."""

    def __init__(self, archive: "Archive", in_annex: bool) -> None:
        self.archive, self.in_annex = archive, in_annex
        self.file, self.header, self.number = archive.file, archive.header, archive.chunks
        self.link = bytes(16) if self.header.planned else archive.last_nonce
        self.nonce = self.marker = b""
        self.frames = self.ending = 0
        self.tags = hashlib.sha256()
        self.healed: dict[int, bytes] = {}  # The frames of the latest group that was healed.

    def check(self, condition: object, reason: str, status: int = DAMAGED) -> None:
        require(condition, status, f"chunk {self.number}, frame {self.frames}: {reason}")

    def read_frame(self) -> tuple[Prefix, bytes]:
        """Gives the next frame, without its CRC."""
        frame = read(self.file, 64)
        length = self.header.frame_size if self.header.k else int.from_bytes(frame[56:60], "big")
        self.check(length <= self.header.frame_size, "the length is over frame-size")
        frame += read(self.file, length + 32)
        stored_crc = read(self.file, 8)
        if self.frames not in self.healed and crc(frame) != stored_crc and not self.heal():
            self.check(not only_nuls_remain(self.file), "the archive is cut short", CUT)
            self.check(False, "the CRC does not match")
        frame = self.healed.get(self.frames, frame)
        prefix = Prefix(*struct.unpack(">16s16s16sIIIBBBB", frame[:64]))
        self.check(prefix.length <= self.header.frame_size, "the length is over frame-size")
        return prefix, frame

    def heal(self) -> bool:
        """Whether parity has healed the frame that was just read."""
        header, stride = self.header, self.header.frame_size + 104
        if not header.k or not self.file.seekable():
            return False
        after, first = self.file.tell(), self.frames - self.frames % header.k
        self.file.seek(after - (self.frames + 1 - first) * stride)
        stored = self.file.read((header.k + header.m) * stride)
        self.file.seek(after)
        with contextlib.suppress(Refusal):
            self.healed = dict(enumerate(Group(header, stored, first).healed(), first))
            print(f"decode.py: warning: chunk {self.number} is damaged", file=sys.stderr)
        return self.frames in self.healed

    def open_frame(self) -> bytes:
        """Gives the next frame's piece of the body."""
        header = self.header
        prefix, frame = self.read_frame()
        info = b"arc 1 chunk" + frame[48:52] + header.parameters_hash
        keys = hkdf(self.archive.file_key, prefix.nonce, info, 112)
        authentic = hmac.compare_digest(
            frame[-32:], frame_tag(header, keys, prefix.frame, frame[:-32])
        )
        if self.frames == 0:
            self.nonce, self.marker = prefix.nonce, keys[64:80]

        due = prefix._replace(id=header.id, frame=self.frames, kind=0, parity_number=0)
        self.check(prefix == due and prefix.ending in (0, 1, 3), "not the prefix that is due")
        skipped = authentic and self.frames == 0 and prefix.chunk > self.number
        self.check(not skipped, "the chunk is missing", CUT)
        self.check(prefix.chunk == self.number, "the frame is from another chunk")
        self.check(prefix.in_annex == self.in_annex, "byte 63 of the prefix is wrong")
        self.check((self.number + 1) * header.chunk_size <= 2**62, "there are too many chunks")
        self.check(prefix.length == header.frame_size or prefix.ending, "the frame is short")
        may_be_empty = (prefix.chunk, prefix.frame, prefix.ending) == (0, 0, 3)
        self.check(prefix.length or may_be_empty, "the frame is empty")
        self.check((prefix.nonce, prefix.link) == (self.nonce, self.link), "wrong nonce or link")
        self.check(authentic, "the tag does not match")
        self.check(not any(frame[64 + prefix.length : -32]), "the padding is not zeros")
        self.ending = prefix.ending
        if not self.in_annex:
            self.archive.tags.update(frame[-32:])
            self.tags.update(frame[-32:])
        if not header.block_size:
            size = self.frames * header.frame_size + prefix.length
            self.check(self.ending or size < header.chunk_size, "the chunk is too long")
            self.check_size(size, complete=bool(self.ending))
        return decrypt(header.cipher, keys[:32], self.frames, frame[64 : 64 + prefix.length])

    def check_size(self, size: int, complete: bool) -> None:
        self.check(size <= self.header.chunk_size, "the chunk is too long")
        if complete and self.ending != 3:
            self.check(size == self.header.chunk_size, "the chunk is short, but not the last")

    def pieces(self) -> Iterator[bytes]:
        """Yields the body, and steps over whatever lies between its frames."""
        header = self.header
        while not self.ending:
            yield self.open_frame()
            self.frames += 1
            if header.k and (self.ending or self.frames % header.k == 0):
                read(self.file, header.m * (header.frame_size + 104))
                if self.frames <= header.k:
                    read_later_header(self.file, header)


def read_later_header(file: BinaryIO, header: Header) -> bytes:
    copy = read(file, len(header.raw))
    if copy != header.raw:
        print("decode.py: warning: a header copy differs from the first", file=sys.stderr)
    return copy


# Section 6: compression.

LABEL_MAGIC, TABLE_MAGIC = struct.pack("<I", 0x184D2A50), struct.pack("<I", 0x184D2A51)
ZSTD_MAGIC, LZ4_MAGIC = struct.pack("<I", 0xFD2FB528), struct.pack("<I", 0x184D2204)


class Body:
    """A chunk's body as a stream, which opens no frame before it is needed."""

    def __init__(self, chunk: Chunk) -> None:
        self.pieces = chunk.pieces()
        self.waiting = bytearray()

    def read(self, size: int) -> bytes:
        """Gives fewer bytes only at the end of the body."""
        while len(self.waiting) < size and (piece := next(self.pieces, None)) is not None:
            self.waiting += piece
        data = bytes(self.waiting[:size])
        del self.waiting[:size]
        return data


def decompress(block: bytes, size: int, is_zstd: bool) -> bytes:
    """Gives nothing unless the block is exactly one frame of the right kind."""
    try:
        if is_zstd:
            frame = zstandard.get_frame_parameters(block)
            single_segment = block.startswith(ZSTD_MAGIC) and block[4] & 0x20
            if not single_segment or frame.dict_id or frame.content_size != size:
                return b""
            zstd = zstandard.ZstdDecompressor().decompressobj()
            plaintext = zstd.decompress(block)  # It stops at the frame's content size.
            return plaintext if zstd.eof and not zstd.unused_data else b""
        if not block.startswith(LZ4_MAGIC) or len(block) < 5 or block[4] & 1:  # A dictionary.
            return b""
        lz4_frame = lz4.frame.LZ4FrameDecompressor()
        plaintext = lz4_frame.decompress(block, max_length=size + 1)
        return plaintext if lz4_frame.eof and not lz4_frame.unused_data else b""
    except (zstandard.ZstdError, RuntimeError):
        return b""


def blocks(chunk: Chunk) -> Iterator[bytes]:
    block_size = chunk.header.block_size
    body, total = Body(chunk), 0
    sizes: list[int] = []
    while (magic := body.read(4)) == LABEL_MAGIC:
        label = body.read(32)
        due = struct.pack("<I16sI", 28, chunk.marker, len(sizes))
        chunk.check(len(label) == 32 and label.startswith(due), "not the label that is due")
        stored, size = struct.unpack("<II", label[24:])
        chunk.check(1 <= stored <= block_size + block_size // 128 + 512, "bad compressed size")
        chunk.check(1 <= size <= block_size, "bad plaintext size")
        chunk.check(total % block_size == 0, "a block follows a short one")
        total += size
        chunk.check_size(total, complete=False)
        block = body.read(stored)
        plaintext = decompress(block, size, is_zstd=bool(chunk.header.level))
        chunk.check(len(block) == stored and len(plaintext) == size, "a block belies its label")
        sizes.append(stored)
        yield plaintext
    if magic or sizes:
        count = len(sizes)
        table = struct.pack(f"<I16s{count}IQ", 24 + 4 * count, chunk.marker, *sizes, total)
        agrees = sizes and magic == TABLE_MAGIC and body.read(len(table)) == table
        chunk.check(agrees, "neither a label nor the table that is due")
        chunk.check(not body.waiting and chunk.ending, "the body goes on after the table")
        chunk.check_size(total, complete=True)
        body.read(1)  # Steps over the last parity frames.


# spares.md: spare files.

SPARE_START = b"arc spare file, format 1\n"
SPARE_TEXT = re.compile(
    rf"arc spare file, format 1\ntext-size: \d{{8}}\n(?P<plan>archive-id: (?P<id>{HEX16})\n"
    r"header-size: (?P<header>\d+)\nfiles: (?P<files>\d+)\nchunks: \d+\nnonces: \w{16}\n"
    r"groups: (?P<groups>[1-9]\d*)\nblock-size: (?P<block>[1-9]\d*)\n"
    r"segment-size: (?P<segment>[1-9]\d*)\n)spare: (?P<number>\d+) of \d+\n"
    r"(?P<chunks>(?:chunk: \d+ nonce=\w{32} length=\d+ headers=0(?: \d+){1,2}\n)+)\n"
)


def warn(message: str) -> None:
    print(f"decode.py: warning: {message}", file=sys.stderr)


def read_at(path: str | None, offset: int, size: int) -> bytes:
    """Gives zeros for what is absent or cannot be read."""
    data = bytes(min(max(-offset, 0), size))
    with contextlib.suppress(OSError), open(path or "", "rb") as file:
        file.seek(max(offset, 0))
        data += file.read(size - len(data))
    return data.ljust(size, b"\0")


def is_checksummed(text: bytes) -> bool:
    return text.endswith(f"checksum: {crc(text[:-27]).hex()}\n".encode())


class Covered(NamedTuple):
    """A chunk, with offsets in its file."""

    number: int
    nonce: bytes
    headers: list[int]


class Spare:
    def __init__(self, path: str) -> None:
        size = os.path.getsize(path)
        start, end = read_at(path, 0, min(size, 2**24)), read_at(path, size - 2**24, 2**24)
        texts = [start, end[end.rfind(SPARE_START) :]]
        texts = [text[: int(text[36:44])] for text in texts if text[36:44].isdigit()]
        self.path, self.text = path, next(filter(is_checksummed, texts), b"")
        found = SPARE_TEXT.match(self.text.decode("latin-1"))
        if not found:
            raise Refusal(DAMAGED, f"{path} is damaged, or needs a newer decoder")
        self.plan, self.id = found["plan"], found["id"]
        self.header_size, self.files, self.groups, self.block, self.segment = (
            int(found[name]) for name in ("header", "files", "groups", "block", "segment")
        )
        self.row, self.group = divmod(int(found["number"]), self.groups)
        self.chunks: list[Covered] = []
        offset = 0
        for line in found["chunks"].splitlines():
            number, nonce, length, *headers = re.split(r" \w+=| ", line)[1:]
            places = [offset + int(header) for header in headers]
            self.chunks.append(Covered(int(number), bytes.fromhex(nonce), places))
            offset += int(length) if self.files == 1 else 0
        self.k = divide_up(offset, self.segment) if self.files == 1 else len(self.chunks)
        require(self.k + self.row < 255, DAMAGED, f"{path} is past a limit")

    def record(self, stripe: int) -> tuple[bytes, list[bytes]] | None:
        """P, and the CRCs of the blocks and of P, if the seal holds."""
        size = self.block + 8 * (self.k + 2)
        record = read_at(self.path, len(self.text) + stripe * size, size)
        table = record[self.block : -8]
        checksum = bytes.fromhex(self.text[-17:-1].decode())
        if crc(checksum + stripe.to_bytes(8, "big") + table) != record[-8:]:
            return None
        return record[: self.block], [table[at : at + 8] for at in range(0, len(table), 8)]


class HealedFile(io.RawIOBase):
    """One file of an archive, as its spares say that it was written."""

    def __init__(self, spares: list[Spare], paths: dict[int, str], number: int, header: bytes):
        self.spares, self.plan, self.paths, self.number = spares, spares[0], paths, number
        self.header, self.position, self.name = header, 0, paths.get(number, "")
        self.has_warned = False

    def headers_in(self, number: int) -> list[int]:
        own = (
            chunk for chunk in self.plan.chunks if self.plan.files == 1 or chunk.number == number
        )
        return [offset for chunk in own for offset in chunk.headers]

    def size_of(self, number: int) -> int:
        return self.headers_in(number)[-1] + self.plan.header_size

    def with_headers(self, number: int, offset: int, block: bytes, header: bytes) -> bytes:
        for start in self.headers_in(number):
            first, last = max(start - offset, 0), min(start + len(header) - offset, len(block))
            if first < last:
                piece = header[first + offset - start : last + offset - start]
                block = block[:first] + piece + block[last:]
        return block

    def stored_block(self, segment: int, stripe: int, due: bytes) -> bytes | None:
        """If it has the CRC that is due, counted from the file's start or else from its end."""
        plan = self.plan
        number = 0 if plan.files == 1 else plan.chunks[segment].number
        offset = stripe * plan.block + (segment * plan.segment if plan.files == 1 else 0)
        path, size = self.paths.get(number), self.size_of(number)
        for shift in {0, os.path.getsize(path) - size if path else 0}:
            block = read_at(path, offset + shift, max(min(plan.block, size - offset), 0))
            block = block.ljust(plan.block, b"\0")
            block = self.with_headers(number, offset, block, bytes(plan.header_size))
            if crc(block) == due:
                return block
        return None

    def rebuilt_block(self, wanted: int, stripe: int, due: list[bytes]) -> bytes | None:
        k = self.plan.k
        blocks = [self.stored_block(segment, stripe, due[segment]) for segment in range(k)]
        lost = [segment for segment, block in enumerate(blocks) if block is None]
        equations = []
        for spare in self.spares:
            record = spare.record(stripe)
            if record and crc(record[0]) == record[1][k]:
                rest, weights = record[0], [inverse((k + spare.row) ^ j) for j in range(k)]
                for block, weight in zip(blocks, weights):
                    rest = plus(rest, block, weight) if block else rest
                equations.append(bytes(weights[segment] for segment in lost) + rest)
        rows, rank = eliminate(equations, range(len(lost)))
        rebuilt = rows[lost.index(wanted)][rank:] if rank == len(lost) else b""
        return rebuilt if crc(rebuilt) == due[wanted] else None

    @functools.lru_cache(maxsize=2)  # noqa: B019
    def block_at(self, offset: int) -> bytes:
        plan = self.plan
        segment = offset // plan.segment if plan.files == 1 else self.number // plan.groups
        stripe = offset % plan.segment // plan.block
        record = next(filter(None, (spare.record(stripe) for spare in self.spares)), None)
        block = self.stored_block(segment, stripe, record[1][segment]) if record else None
        stored = read_at(self.paths.get(self.number), offset, plan.block)
        if record and not block:
            block = self.rebuilt_block(segment, stripe, record[1])
        block = self.with_headers(self.number, offset, block or stored, self.header)
        size = self.size_of(self.number) - offset
        if block[:size] != stored[:size] and not self.has_warned:
            self.has_warned = True
            warn(f"file {self.number} is not as it was written, and is healed from spares")
        return block[:size]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.size_of(self.number))[whence]
        return self.position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if self.position >= self.size_of(self.number):
            return 0
        skip = self.position % self.plan.block
        data = self.block_at(self.position - skip)[skip : skip + len(buffer)]
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


def is_stale(spare: Spare, paths: dict[int, str], header: Header) -> bool:
    for chunk in spare.chunks:
        path, at = paths.get(chunk.number if spare.files > 1 else 0), chunk.headers[0]
        prefix = read_at(path, at + spare.header_size, 64)
        size = header.frame_size if header.m else int.from_bytes(prefix[56:60], "big")
        if prefix[:16] == header.id and prefix[16:32] != chunk.nonce and size <= header.frame_size:
            frame = read_at(path, at + spare.header_size, size + 104)
            if crc(frame[:-8]) == frame[-8:]:
                return True
    return False


def surviving_header(path: str) -> bytes | None:
    """The first copy in a file whose checksum holds."""
    if not os.path.getsize(path):
        return None
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as stored:
        at = -1
        while (at := stored.find(b"arc encrypted archive, format ", at + 1)) >= 0:
            size = re.match(rb".*\nheader-size: (\d{4,5})\n", stored[at : at + 64])
            if size and is_checksummed(stored[at : at + int(size[1])]):
                return stored[at : at + int(size[1])]
    return None


def with_spares(names: list[str]) -> list[str | HealedFile]:
    """An archive's files, healed by the spares that are named or lie beside them."""
    files = [name for name in names if not re.search(r"-arc-spare\.\d{6}$", name)]
    stems = {re.sub(r"\.\d{6}$", "", name) for name in files}
    beside = (glob.glob(glob.escape(stem) + "-arc-spare." + "[0-9]" * 6) for stem in stems)
    candidates = sorted(set(names).difference(files).union(*beside))
    raw = next(filter(None, map(surviving_header, files)), None) if candidates else None
    if not raw:
        return list(files)
    header, spares = Header(raw), []
    numbered = {int(name[-6:]): name for name in files if re.search(r"\.\d{6}$", name)}
    for path in candidates:
        try:
            spare = Spare(path)
            require(spare.id == header.id.hex(), DAMAGED, f"{path} is foreign")
            fits = len(files) == (1 if spare.files == 1 else len(numbered))
            require(fits, DAMAGED, f"{path} is for other files")
            spares.append(spare)
        except Refusal as refusal:
            warn(str(refusal))
    paths = {0: files[0]} if spares and spares[0].files == 1 else numbered
    if len({spare.plan for spare in spares}) > 1 or any(is_stale(s, paths, header) for s in spares):
        warn("some of the spares are stale, so none is used")
        spares = []
    if not spares:
        return list(files)
    healed: list[str | HealedFile] = []
    for number in range(spares[0].files):
        group = [spare for spare in spares if spare.group == number % spare.groups]
        lost = sum(chunk.number not in paths for chunk in group[0].chunks) if group else 0
        if group and (number in paths or lost <= len(group)):
            healed.append(HealedFile(group, paths, number, raw))
        elif number in paths:
            healed.append(paths[number])
    return healed


# Sections 1 and 9: the row of chunks.


def opened(paths: Sequence[str | HealedFile]) -> Iterator[BinaryIO]:
    for path in paths:
        with open(path, "rb") if isinstance(path, str) else io.BufferedReader(path) as file:
            yield file


class Archive:
    """An unlocked archive, which is read once from start to end."""

    def __init__(self, paths: list[str], keys: Keys, budget: int = DEFAULT_BUDGET) -> None:
        require(len(paths) <= 1_000_000, UNSUPPORTED, "there are too many files")
        files = with_spares(paths)
        require(files, BAD_KEY_FILE, "only spares are named")
        self.files, self.files_left = opened(files), len(files) - 1
        self.file = next(self.files)
        self.header = Header(read_any_header(self.file))
        self.file_key = unlock(self.header, keys, budget)
        self.chunks, self.last_nonce, self.last_copy = 0, bytes(16), b""
        self.tags = hashlib.sha256()
        self.tags_by_chunk = hashlib.sha256()  # Of each data chunk's digest of its tags.

    def contents(self, in_annex: bool) -> Iterator[bytes]:
        """Yields what the chunks hold, up to the next ending 3."""
        ending = 0
        while ending != 3:
            if self.chunks:
                if self.files_left:
                    self.check_end_of_file()
                    self.file, self.files_left = next(self.files), self.files_left - 1
                read_later_header(self.file, self.header)
            chunk = Chunk(self, in_annex)
            yield from blocks(chunk) if self.header.block_size else chunk.pieces()
            if not in_annex:
                self.tags_by_chunk.update(chunk.tags.digest())
            self.last_copy = read_later_header(self.file, self.header)
            self.chunks, self.last_nonce, ending = self.chunks + 1, chunk.nonce, chunk.ending

    def check_end_of_file(self, annex_may_follow: bool = False) -> None:
        following = self.file.read(1)
        if any(following) or not only_nuls_remain(self.file):
            require(annex_may_follow, DAMAGED, "data follows the end")
        else:
            require(not following or self.last_copy[-1], CUT, "the last header is cut short")

    def check_end(self) -> None:
        self.check_end_of_file()
        require(not self.files_left, DAMAGED, "a file follows the end")


# Section 11: the annex.


class Record(NamedTuple):
    type: bytes
    contents: bytes

    def __bytes__(self) -> bytes:
        return self.type + struct.pack(">I", len(self.contents)) + self.contents


def read_annex(archive: Archive, plaintext_size: int) -> list[Record]:
    """Reads on from the end of the data."""
    first = Record(b"data", struct.pack(">QQ", archive.chunks, plaintext_size) + archive.last_nonce)
    annex = b"".join(archive.contents(in_annex=True))
    archive.check_end()
    records, end = [], 0
    while end < len(annex):
        start = end + 8
        end = start + int.from_bytes(annex[start - 4 : start], "big")
        require(end <= len(annex), DAMAGED, "the annex ends inside a record")
        record = Record(annex[start - 8 : start - 4], annex[start:end])
        if record.type == b"data" or start == 8:
            require(record == first and start == 8, DAMAGED, "not the data record that is due")
        if record.type == b"sign":
            is_due = end == len(annex) and 1 <= len(record.contents) <= 65536
            require(is_due, DAMAGED, "the sign record is not last, or has a bad size")
        records.append(record)
    check_listed_tags(archive, records)
    return records


def check_listed_tags(archive: Archive, records: list[Record]) -> None:
    types = [record.type for record in records]
    if b"tags" not in types:
        return
    require(b"indx" not in types[types.index(b"tags") :], DAMAGED, "the index follows the tags")
    listed = b"".join(hashlib.sha256(r.contents).digest() for r in records if r.type == b"tags")
    is_true = hashlib.sha256(listed).digest() == archive.tags_by_chunk.digest()
    require(is_true, DAMAGED, "the tags that are listed are not those of the data's chunks")


# Section 12: signatures.


def signing_key(sshsig: bytes) -> bytes:
    require(sshsig.startswith(b"SSHSIG\0\0\0\1"), DAMAGED, "a signature is missing, or no SSHSIG")
    fields = io.BytesIO(sshsig[10:])
    key, _namespace, reserved = (
        fields.read(int.from_bytes(fields.read(4), "big")) for _ in range(3)
    )
    require(not reserved, DAMAGED, "a signature's reserved string is not empty")
    return key


def check_signature(archive: Archive, signers: bytes, name: str, sshsig: bytes, lines: str) -> None:
    """The lines are those of the message after the fingerprint."""
    header = archive.header
    require(signing_key(sshsig) == signing_key(header.opening), DAMAGED, "two keys have signed")
    info = b"arc 1 fingerprint" + header.parameters_hash
    message = f"fingerprint: {hkdf(archive.file_key, header.id, info, 32).hex()}\n{lines}".encode()
    armour = b"-----BEGIN SSH SIGNATURE-----\n%b-----END SSH SIGNATURE-----\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "signers").write_bytes(signers)
        Path(folder, "sshsig").write_bytes(armour % base64.encodebytes(sshsig))
        time = re.sub("[-T:]", "", header.time)
        options = ["-f", f"{folder}/signers", "-s", f"{folder}/sshsig", f"-Overify-time={time}"]
        for signer in run("ssh-keygen", "-Y", "find-principals", *options).stdout.splitlines():
            claim = ["-I", os.fsdecode(signer), "-n", f"arc-{name}"]
            if run("ssh-keygen", "-Y", "verify", *options, *claim, given=message).returncode == 0:
                return
    raise Refusal(DAMAGED, f"the {name} signature does not hold, or is by no listed signer")


def is_real(time: str) -> bool:
    try:
        return datetime.strptime(time, "%Y-%m-%dT%H:%M:%S%z").year >= 1971
    except ValueError:
        return False


def check_opening(archive: Archive, signers: bytes) -> None:
    header = archive.header
    require(is_real(header.time), DAMAGED, "the opening signature is missing, or has no real time")
    lines = f"time: {header.time}\ndescription: {hashlib.sha256(header.description).hexdigest()}\n"
    check_signature(archive, signers, "opening", header.opening, lines)


def check_closing(archive: Archive, signers: bytes, plaintext_size: int) -> None:
    try:
        *records, last = read_annex(archive, plaintext_size)
    except Refusal as refusal:  # Even a cut: whoever changed the data may have cut off the proof.
        raise Refusal(DAMAGED, f"the annex has no closing signature to give: {refusal}") from None
    require(last.type == b"sign", DAMAGED, "the closing signature is missing")
    annex = hashlib.sha256(b"".join(map(bytes, records))).hexdigest()
    lines = f"size: {plaintext_size}\ntags: {archive.tags.hexdigest()}\nannex: {annex}\n"
    check_signature(archive, signers, "closing", last.contents, lines)


# All of it, in order.


def decode(
    archive: Archive, output: BinaryIO, check: bool = False, signers: bytes | None = None
) -> None:
    if signers is not None:
        check_opening(archive, signers)
    size = sum(map(output.write, archive.contents(in_annex=False)))
    if not archive.header.annex:
        archive.check_end()
    elif signers is not None:
        check_closing(archive, signers, size)
    elif check:
        read_annex(archive, size)
    else:
        archive.check_end_of_file(annex_may_follow=True)


def main() -> int:
    parser = argparse.ArgumentParser(description="Decrypts an arc archive to standard output.")
    parser.add_argument("archive", nargs="+", help="the archive, or its files in order")
    parser.add_argument("keys", help="a file with a passphrase, a key or identities")
    parser.add_argument("--budget", type=int, default=DEFAULT_BUDGET, help="see section 3")
    parser.add_argument("--check", action="store_true", help="check the annex too")
    parser.add_argument("--signers", type=Path, help="demand both signatures, by a key listed here")
    arguments = parser.parse_args()
    try:
        keys = parse_keys(Path(arguments.keys).read_bytes())
        signers = arguments.signers.read_bytes() if arguments.signers else None
        archive = Archive(arguments.archive, keys, arguments.budget)
        with open(1, "wb", closefd=False) as output:
            decode(archive, output, arguments.check, signers)
    except (Refusal, OSError) as failure:
        print(f"decode.py: {failure}", file=sys.stderr)
        return failure.status if isinstance(failure, Refusal) else IO_ERROR
    return 0


if __name__ == "__main__":
    sys.exit(main())
