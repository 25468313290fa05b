"""Writes archives as spec/format.md says, or with one chosen fault. It shares no code with arc.

Every value that ought to be random follows from a seed, so it must never encrypt anything real.
"""

import base64
import functools
import hashlib
import hmac
import itertools
import re
import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import argon2.low_level as argon2
import lz4.frame
import zstandard
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

T = TypeVar("T")
Edit = Callable[[bytes], bytes]

PASSPHRASE = "correct horse battery staple"  # keys/main.passphrase
KEY = bytes(range(32))  # keys/main.key
IDENTITY = bytes(range(32, 64))  # keys/main.identity
BASE_POINT = (9).to_bytes(32, "little")


def same(value: T) -> T:
    return value


def noise(size: int, *seed: object) -> bytes:
    return hashlib.shake_128(repr(seed).encode()).digest(size)


def text(size: int) -> bytes:
    """Lines that give their own offsets, so that no two pieces are alike."""
    lines = (f"{at:06} {noise(4, at).hex()}\n" for at in range(0, size, 16))
    return "".join(lines).encode()[:size]


def cut_up(data: bytes, size: int, first_sizes: Sequence[int] = ()) -> list[bytes]:
    pieces: list[bytes] = []
    at = 0
    while at < len(data) or len(pieces) < max(1, len(first_sizes)):
        step = first_sizes[len(pieces)] if len(pieces) < len(first_sizes) else size
        pieces.append(data[at : at + step])
        at += step
    return pieces


def xor(a: bytes, b: bytes) -> bytes:
    return bytes(x ^ y for x, y in zip(a, b))


def mac(key: bytes, message: bytes) -> bytes:
    return hmac.digest(key, message, "sha256")


def hkdf(secret: bytes, salt: bytes, info: bytes, size: int) -> bytes:
    output = b""
    while len(output) < size:
        output += mac(mac(salt, secret), output[-32:] + info + bytes([len(output) // 32 + 1]))
    return output[:size]


@functools.cache
def crc_step(byte: int) -> int:
    polynomial = int(f"{0x42F0E1EBA9EA3693:064b}"[::-1], 2)
    return functools.reduce(lambda value, _: value >> 1 ^ polynomial * (value & 1), range(8), byte)


def crc(data: bytes) -> bytes:
    value = 0xFFFFFFFFFFFFFFFF
    for byte in data:
        value = value >> 8 ^ crc_step((value ^ byte) & 0xFF)
    return struct.pack(">Q", value ^ 0xFFFFFFFFFFFFFFFF)


def x25519(scalar: bytes, point: bytes) -> bytes:
    public = X25519PublicKey.from_public_bytes(point)
    return X25519PrivateKey.from_private_bytes(scalar).exchange(public)


def keystream(cipher: str, key: bytes, frame: int, size: int) -> bytes:
    iv = bytes(8) + struct.pack(">I", frame) + bytes(4)
    if cipher == "chacha20":
        return Cipher(algorithms.ChaCha20(key, iv), None).encryptor().update(bytes(size))
    mode = modes.OFB(iv) if cipher.endswith("ofb") else modes.CTR(iv)
    return (
        Cipher(algorithms.AES(key[: int(cipher[4:7]) // 8]), mode).encryptor().update(bytes(size))
    )


def gmac(key: bytes, iv: bytes, message: bytes) -> bytes:
    """As SP 800-38D spells it out, with nothing from a library but the block cipher."""
    aes = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update
    h, y = int.from_bytes(aes(bytes(16)), "big"), 0
    for block in cut_up(
        message + bytes(-len(message) % 16) + struct.pack(">Q8x", 8 * len(message)), 16
    ):
        x, v, y = y ^ int.from_bytes(block, "big"), h, 0
        for bit in reversed(range(128)):
            y ^= v * (x >> bit & 1)
            v = v >> 1 ^ (0xE1 << 120) * (v & 1)
    return xor(y.to_bytes(16, "big"), aes(iv + b"\0\0\0\1"))


def hmac_tag(keys: bytes, frame: bytes) -> bytes:
    return mac(keys[32:64], frame)


def gmac_tag(keys: bytes, frame: bytes) -> bytes:
    return hmac_tag(keys, frame[:64] + gmac(keys[80:], bytes(8) + frame[52:56], frame))


POWERS = list(itertools.accumulate(range(254), lambda x, _: x * 2 ^ 0x11D * (x >> 7), initial=1))
LOGARITHMS = {power: exponent for exponent, power in enumerate(POWERS)}


def divide(data: bytes, divisor: int) -> bytes:
    """Divides each byte in GF(2^8)."""
    return bytes(x and POWERS[(LOGARITHMS[x] - LOGARITHMS[divisor]) % 255] for x in data)


def parity_frames(group: list[bytes], k: int, m: int) -> list[bytes]:
    frames, last = [], group[-1]
    for i in range(m):
        # Only a recipe with too large a group needs the `% 256 or 1`.
        terms = (divide(data[64:-8], ((k + i) ^ j) % 256 or 1) for j, data in enumerate(group))
        frame = last[:60] + bytes([1, last[61], i, last[63]]) + functools.reduce(xor, terms)
        frames.append(frame + crc(frame))
    return frames


def stretch(slot: str, passphrase: bytes, salt: bytes) -> bytes:
    """Gives noise for a cost that is absurd or that its KDF does not allow."""
    numbers = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", slot)}
    passes, kib = numbers["iterations"], numbers.get("memory", 0) // 1024
    if 1 <= passes <= 5000 and slot.startswith("pbkdf2"):
        return hashlib.pbkdf2_hmac(slot[7:13], passphrase, salt, passes, 32)
    if 1 <= passes <= 5 and 8 <= kib <= 2048 and slot.startswith("argon2id"):
        lanes, version = numbers["lanes"], numbers["version"]
        settings = (passes, kib, lanes, 32, argon2.Type.ID, version)
        return bytes(argon2.hash_secret_raw(passphrase, salt, *settings))
    if 1 <= passes <= 5 and 2 <= kib <= 2048 and kib.bit_count() == 1 and slot.startswith("scrypt"):
        return hashlib.scrypt(passphrase, salt=salt, n=kib, r=numbers["r"], p=passes, dklen=32)
    return noise(32, slot)


def stanza(arguments: bytes, body: bytes = b"") -> bytes:
    """The body fits one line."""
    return b"-> " + arguments + b"\n" + base64.b64encode(body).rstrip(b"=") + b"\n"


def age_file(secret: bytes, recipient: bytes, more_stanzas: bytes, seed: bytes) -> bytes:
    """As age-encryption.org/v1 has it, for an X25519 recipient."""
    file_key, scalar, nonce = noise(16, seed, "key"), noise(32, seed), noise(16, seed, "nonce")
    share, shared = x25519(scalar, BASE_POINT), x25519(scalar, recipient)
    wrapping = hkdf(shared, share + recipient, b"age-encryption.org/v1/X25519", 32)
    wrapped = ChaCha20Poly1305(wrapping).encrypt(bytes(12), file_key, None)
    own_stanza = stanza(b"X25519 " + base64.b64encode(share).rstrip(b"="), wrapped)
    header = b"age-encryption.org/v1\n" + own_stanza + more_stanzas + b"---"
    header += b" " + base64.b64encode(mac(hkdf(file_key, b"", b"header", 32), header)).rstrip(b"=")
    payload = ChaCha20Poly1305(hkdf(file_key, nonce, b"payload", 32))
    return header + b"\n" + nonce + payload.encrypt(bytes(11) + b"\1", secret, None)


@dataclass
class Archive:
    """A recipe. As it stands it gives one good chunk of three frames, under keys/main.key."""

    plaintext: bytes = text(700)
    seed: str = ""
    attempt: int = 0  # Changes the nonces, and nothing else.
    header_size: int = 4096
    cipher: str = "aes-256-ctr"
    gmac: bool = False
    chunk_size: int = 1024
    frame_size: int = 256
    codec: str = "none"
    level: int = 3
    block_size: int = 256
    parity: tuple[int, int] | None = None
    planned: bool = False
    generation: int = 1
    passphrase: str = PASSPHRASE
    # Each slot as far as its salt. One that starts with "other " is somebody else's.
    slots: Sequence[str] = ("key-file",)
    slot_numbers: Sequence[int] = range(65536)
    description: str = "A test vector. spec/format.md says how to decrypt it.\n"

    # The faults. Whatever follows from a changed value is computed after the change.
    header_edit: tuple[str, str] = ("^", "")  # A pattern and its replacement, before the HMAC.
    age_secret_size: int = 32
    age_stanzas: bytes = b""  # After the recipient's own.
    age_edit: Edit = same  # Of the age file in slot 0.
    after_hmac: Edit = same
    after_checksum: Edit = same
    chunk_sizes: Sequence[int] = ()  # Of the first chunks.
    block_sizes: Sequence[int] = ()  # Of each chunk's first blocks.
    frame_sizes: Sequence[int] = ()  # Of each chunk's first frames.
    block_1: Edit | None = None  # Compresses block 1.
    label_1: Mapping[str, int | bytes] = field(default_factory=dict)
    table: Edit = same
    body: Edit = same
    # What follows applies to the frames of this chunk that have these numbers.
    at: tuple[int, Sequence[int]] = (0, [1])
    prefix: Mapping[str, int | bytes] = field(default_factory=dict)
    before_tag: Edit = same
    tag: Callable[[bytes, bytes], bytes] | None = None  # Of the chunk's keys and the frame.
    after_tag: Edit = same
    # Rearranges the finished headers and frames.
    parts: Callable[[list[bytes]], list[bytes]] = same

    def random(self, size: int, *purpose: object) -> bytes:
        return noise(size, self.seed, *purpose)

    @property
    def id(self) -> bytes:
        return self.random(16, "id")

    @property
    def file_key(self) -> bytes:
        return self.random(32, "file key")

    def slot(self, number: int, recipe: str) -> str:
        label, salt = recipe.removeprefix("other "), self.random(16, "salt", number)
        if label == "key-file":
            secret = KEY
        elif label.startswith("x25519"):
            scalar, recipient = self.random(32, "ephemeral", number), x25519(IDENTITY, BASE_POINT)
            ephemeral, shared = x25519(scalar, BASE_POINT), x25519(scalar, recipient)
            if "=" in label:  # A point of small order.
                ephemeral, shared = bytes.fromhex(label[-64:]), bytes(32)
            label, secret = f"x25519 ephemeral={ephemeral.hex()}", shared + ephemeral + recipient
            salt = hkdf(self.file_key, ephemeral, b"arc 1 recipient" + recipient, 16)
        elif label == "age":
            secret = self.random(self.age_secret_size, "secret", number)
            recipient = x25519(IDENTITY if recipe == label else noise(32), BASE_POINT)
            file = age_file(secret, recipient, self.age_stanzas, salt)
            file = file if number else self.age_edit(file)
            label = f"age secret-S-in-base64-age-file={base64.b64encode(file).decode()}"
        elif "iterations=" in label:
            secret = stretch(label, self.passphrase.encode(), salt)
        else:
            return f"slot: {number} {label}\n"
        if recipe.startswith("other "):
            secret = noise(32, secret)
        label += f" salt={salt.hex()}"
        w = hkdf(secret, self.id, b"arc 1 slot " + label.encode(), 64)
        key = xor(self.file_key, w)
        return f"slot: {number} {label} key={key.hex()} tag={mac(w[32:], key).hex()}\n"

    def header_text(self) -> bytes:
        """The header as far as its padding."""
        codec = f"zstd level={self.level}" if self.codec == "zstd" else self.codec
        compression = "none" if codec == "none" else f"{codec} block-size={self.block_size}"
        parity = "reed-solomon data={} parity={}".format(*self.parity) if self.parity else "none"
        plan = f"sample={self.random(16, 'sample').hex()} time={self.random(16, 'time').hex()}"
        lines = [
            f"arc encrypted archive, format {2 if self.gmac else 1}\n",
            f"header-size: {self.header_size}\n",
            f"archive-id: {self.id.hex()}\n",
            f"cipher: {self.cipher}\n",
            "mac: gmac-hmac-sha256\n" if self.gmac else "mac: hmac-sha256\n",
            f"chunk-size: {self.chunk_size}\n",
            f"frame-size: {self.frame_size}\n",
            f"compression: {compression}\n",
            f"parity: {parity}\n",
            f"planned-input: {plan}\n" if self.planned else "",
            f"generation: {self.generation}\n",
            *map(self.slot, self.slot_numbers, self.slots),
            f"\n{self.description}",
        ]
        edited, count = re.subn(*self.header_edit, "".join(lines), count=1)
        assert count == 1
        return edited.encode()

    def header(self) -> bytes:
        signed = self.header_text().ljust(self.header_size - 99) + b"\n"
        assert len(signed) == self.header_size - 98
        tag = mac(hkdf(self.file_key, self.id, b"arc 1 header", 32), signed)
        checked = self.after_hmac(signed + f"hmac: {tag.hex()}\n".encode())
        return self.after_checksum(checked + f"checksum: {crc(checked).hex()}\n".encode())

    def byte_63(self, _chunk: int) -> int:
        return 0

    def nonce(self, chunk: int) -> bytes:
        return self.random(16, "nonce", chunk, self.attempt)

    @functools.cached_property
    def parameters(self) -> bytes:
        return self.header_text().partition(b"generation: ")[0]

    def chunk_keys(self, chunk: int) -> bytes:
        info = b"arc 1 chunk" + struct.pack(">I", chunk) + hashlib.sha256(self.parameters).digest()
        return hkdf(self.file_key, self.nonce(chunk), info, 112)

    def compress(self, block: bytes) -> bytes:
        if self.codec == "zstd":
            # zstd sets the Single_Segment_flag only if its window covers the block.
            settings = zstandard.ZstdCompressionParameters.from_level(3, window_log=24)
            return zstandard.ZstdCompressor(compression_params=settings).compress(block)
        return bytes(lz4.frame.compress(block, store_size=False))

    def compressed_body(self, plaintext: bytes, marker: bytes) -> bytes:
        body, sizes = b"", b""
        blocks = cut_up(plaintext, self.block_size, self.block_sizes) if plaintext else []
        for number, block in enumerate(blocks):
            stored = (self.block_1 if number == 1 and self.block_1 else self.compress)(block)
            label = {"magic": 0x184D2A50, "length": 28, "marker": marker, "number": number}
            label |= {"stored": len(stored), "size": len(block)}
            label |= self.label_1 if number == 1 else {}
            body += struct.pack("<II16sIII", *label.values()) + stored
            sizes += struct.pack("<I", label["stored"])
        table = struct.pack("<II", 0x184D2A51, 24 + len(sizes)) + marker + sizes
        table += struct.pack("<Q", len(plaintext))
        return body + self.table(table) if body or self.table is not same else b""

    def data_frame(self, chunk: int, number: int, piece: bytes, ending: int) -> bytes:
        chosen = chunk == self.at[0] and number in self.at[1]
        link = bytes(16) if chunk == 0 or self.planned else self.nonce(chunk - 1)
        prefix = {"id": self.id, "nonce": self.nonce(chunk), "link": link, "chunk": chunk}
        prefix |= {"frame": number, "length": len(piece), "kind": 0, "ending": ending}
        prefix |= {
            "parity_number": 0,
            "reserved": self.byte_63(chunk),
            **(self.prefix if chosen else {}),
        }
        keys = self.chunk_keys(chunk)
        payload = xor(piece, keystream(self.cipher, keys[:32], number, len(piece)))
        frame = struct.pack(">16s16s16sIIIBBBB", *prefix.values()) + payload
        frame = frame.ljust(64 + self.frame_size if self.parity else 0, b"\0")
        frame = self.before_tag(frame) if chosen else frame
        usual_tag = gmac_tag if self.gmac else hmac_tag
        frame += (self.tag if chosen and self.tag else usual_tag)(keys, frame)
        frame = self.after_tag(frame) if chosen else frame
        return frame + crc(frame)

    def chunk(self, header: bytes, number: int, plaintext: bytes, ending: int) -> list[bytes]:
        body = plaintext
        if self.codec != "none":
            body = self.compressed_body(plaintext, self.chunk_keys(number)[64:80])
        pieces = cut_up(self.body(body), self.frame_size, self.frame_sizes)
        frames = [
            self.data_frame(number, index, piece, ending if index == len(pieces) - 1 else 0)
            for index, piece in enumerate(pieces)
        ]
        if not self.parity:
            return [header, *frames, header]
        k, m = self.parity
        groups = [frames[start : start + k] for start in range(0, len(frames), k)]
        first, *rest = [group + parity_frames(group, k, m) for group in groups]
        return [header, *first, header, *itertools.chain(*rest), header]

    def all_parts(self) -> list[bytes]:
        header, parts = self.header(), []
        chunks = cut_up(self.plaintext, self.chunk_size, self.chunk_sizes)
        for number, plaintext in enumerate(chunks):
            parts += self.chunk(header, number, plaintext, 3 if number == len(chunks) - 1 else 1)
        return self.parts(parts)
