"""Usage: from_header.py ARCHIVE KEYFILE > plaintext

A decoder written from nothing but the prose in archives' headers, to show that the prose is enough.
It heals from parity, and names on standard error the annex's records and the key that signed.
"""

import base64
import hashlib
import hmac
import io
import itertools
import re
import struct
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import lz4.frame
import zstandard
from argon2.low_level import Type, hash_secret_raw
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt


def check(ok: bool, what: str) -> None:
    if not ok:
        sys.exit(f"check failed: {what}")


def mac(key: bytes, message: bytes) -> bytes:
    return hmac.digest(key, message, "sha256")


def hkdf(secret: bytes, salt: bytes, info: bytes, length: int) -> bytes:
    return HKDF(SHA256(), length, salt, info).derive(secret)


def crc_of_byte(value: int) -> int:
    reflected = int(f"{0x42F0E1EBA9EA3693:064b}"[::-1], 2)
    for _ in range(8):
        value = value >> 1 ^ reflected * (value & 1)
    return value


def crc(data: bytes, table: tuple[int, ...] = tuple(map(crc_of_byte, range(256)))) -> bytes:
    value = ones = 2**64 - 1
    for byte in data:
        value = table[value & 255 ^ byte] ^ value >> 8
    return (value ^ ones).to_bytes(8, "big")


def xor(a: bytes, b: bytes) -> bytes:
    return (int.from_bytes(a, "big") ^ int.from_bytes(b, "big")).to_bytes(len(a), "big")


def divided(data: bytes, divisor: int) -> bytes:
    """Each byte, in GF(256)."""
    quotients, power, product = bytearray(256), 1, divisor
    for _ in range(255):  # The powers of 2 are all the values but 0.
        quotients[product] = power
        power, product = (n << 1 ^ 0x11D * (n >> 7) for n in (power, product))
    return data.translate(quotients)


def x25519(scalar: bytes, point: bytes) -> bytes:
    private = X25519PrivateKey.from_private_bytes(scalar)
    return private.exchange(X25519PublicKey.from_public_bytes(point))


def read(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    check(len(data) == size, "the archive is cut short")
    return data


def field(header: bytes, name: str) -> str:
    return header.decode().split(f"\n{name}: ", 1)[1].split("\n", 1)[0]


def slot_secret(kind: str, slot: dict[str, str], key_file: str) -> bytes | None:
    """Step 1: S, or None if the key file holds nothing for this kind of slot."""
    if kind == "age":
        age_file = base64.b64decode(next(iter(slot.values())))
        age = ["age", "-d", "-i", key_file]
        return subprocess.run(age, input=age_file, capture_output=True, check=False).stdout or None
    text = Path(key_file).read_text("utf-8-sig")
    phrase = unicodedata.normalize("NFC", text.rstrip("\r\n")).encode()
    salt = bytes.fromhex(slot["salt"])
    passes, kib = int(slot.get("iterations", 0)), int(slot.get("memory", 0)) // 1024
    bare = re.sub(r"#.*", "", text)
    if kind == "argon2id":
        lanes, version = int(slot["lanes"]), int(slot["version"])
        return hash_secret_raw(phrase, salt, passes, kib, lanes, 32, Type.ID, version)
    if kind == "scrypt":
        return Scrypt(salt, 32, n=kib, r=8, p=passes).derive(phrase)
    if kind in ("pbkdf2-sha256", "pbkdf2-sha512"):
        return hashlib.pbkdf2_hmac(kind.removeprefix("pbkdf2-"), phrase, salt, passes, 32)
    if kind == "key-file" and "ARC-KEY-1" in bare:
        return bytes.fromhex(re.sub(r"[\s-]", "", bare.split("ARC-KEY-1", 1)[1])[:64])
    if kind == "x25519" and (found := re.search(r"AGE-SECRET-KEY-1(\w{58})", bare)):
        bits = "".join(f"{'QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L'.index(c):05b}" for c in found[1])
        i, ephemeral = int(bits[:256], 2).to_bytes(32, "big"), bytes.fromhex(slot["ephemeral"])
        return x25519(i, ephemeral) + ephemeral + x25519(i, b"\x09" + bytes(31))
    return None


def file_key(header: bytes, archive_id: bytes, key_file: str) -> bytes:
    """Step 1: F, from the first slot that opens."""
    for line in re.findall(r"^slot: \d+ (.*)$", header.decode(), re.M):
        kind, *fields = line.split()
        slot = dict(item.split("=", 1) for item in fields)
        if (secret := slot_secret(kind, slot, key_file)) is None:
            continue
        label = "".join(line.partition(" salt=" + slot["salt"])[:2])
        w = hkdf(secret, archive_id, b"arc 1 slot " + label.encode(), 64)
        key = bytes.fromhex(slot["key"])
        if mac(w[32:], key).hex() == slot["tag"]:
            f = xor(key, w[:32])
            signed = header[: header.index(b"\nhmac: ") + 1]
            expected = mac(hkdf(f, archive_id, b"arc 1 header", 32), signed)
            check(expected.hex() == field(header, "hmac"), "header hmac")
            return f
    sys.exit("no slot opens with this key")


def decrypt(cipher: str, k: bytes, frame: int, ciphertext: bytes) -> bytes:
    """Step 4. This library's ChaCha20 takes the 4-byte block counter + the nonce: the same IV."""
    iv = bytes(8) + frame.to_bytes(4, "big") + bytes(4)
    if cipher == "chacha20":
        return Cipher(algorithms.ChaCha20(k[:32], iv), None).decryptor().update(ciphertext)
    name, bits, mode = cipher.split("-")
    check(name == "aes" and mode in ("ctr", "ofb"), "a cipher that this decoder knows")
    chaining = modes.CTR(iv) if mode == "ctr" else modes.OFB(iv)
    return Cipher(algorithms.AES(k[: int(bits) // 8]), chaining).decryptor().update(ciphertext)


def is_sound(frame: bytes) -> bool:
    return crc(frame[:-8]) == frame[-8:]


def rebuild(frames: list[bytes], spares: list[bytes], d: int) -> None:
    """Fills in a group's empty frames. An equation is a factor for each, and then their sum."""
    lost = [j for j, frame in enumerate(frames) if not frame]
    equations = []
    for spare in itertools.islice(filter(is_sound, spares), len(lost)):
        total, row = spare[64:-8], d + spare[62]
        for j, frame in enumerate(frames):
            total = xor(total, divided(frame[64:-8], row ^ j)) if frame else total
        equations.append(b"".join(divided(b"\1", row ^ j) for j in lost) + total)
        last = spare[:60] + bytes([0, spare[61], 0, spare[63]])
    check(len(equations) == len(lost), "a sound parity frame for each lost frame")
    for a in range(len(lost)):
        equations = [divided(e, e[a]) if e[a] else e for e in equations]
        equations = [
            xor(e, equations[a]) if b != a and e[a] else e for b, e in enumerate(equations)
        ]
    for a, j in enumerate(lost):
        body = divided(equations[a][len(lost) :], equations[a][a])
        number = int.from_bytes(last[52:56], "big") // d * d + j
        full = last[:52] + struct.pack(">II3x", number, len(body) - 32) + last[63:]
        frames[j] = (last if j == len(frames) - 1 else full) + body + bytes(8)


def read_group(file: BinaryIO, size: int, d: int, r: int) -> list[bytes]:
    """A group's data frames. Where the last is lost, the first sound parity frame counts them."""
    frames, count = [], d
    while len(frames) < count:
        frame = read(file, size)
        frames.append(frame if is_sound(frame) else b"")
        if frames[-1] and (frame[60] or frame[61]):
            count = int.from_bytes(frame[52:56], "big") % d + 1
    spares = frames[count:] + [read(file, size) for _ in range(count + r - len(frames))]
    del frames[count:]
    rebuild(frames, list(filter(None, spares)), d)
    return frames


def data_frames(file: BinaryIO, header: bytes) -> Iterator[bytes]:
    """Step 2: one chunk's data frames."""
    d, r = map(int, re.findall(r"=(\d+)", field(header, "parity")) or (0, 0))
    read(file, len(header))
    for number in itertools.count():
        if r:
            group = read_group(file, int(field(header, "frame-size")) + 104, d, r)
            read(file, len(header) if number == 0 else 0)
        else:
            prefix = read(file, 64)
            group = [prefix + read(file, int.from_bytes(prefix[56:60], "big") + 40)]
        yield from group
        if group[-1][61]:
            break
    read(file, len(header))


class Reader:
    """Steps 3 and 4, for the data and then for the annex."""

    def __init__(self, file: BinaryIO, header: bytes, key_file: str) -> None:
        self.file, self.header = file, header
        self.archive_id = bytes.fromhex(field(header, "archive-id"))
        self.f = file_key(header, self.archive_id, key_file)
        self.p = hashlib.sha256(header[: header.index(b"generation:")]).digest()
        self.chunks, self.nonce, self.tags = 0, bytes(16), b""

    def open(self, frame: bytes, due_number: int, due_link: bytes, byte_63: int) -> bytes:
        prefix, body, tag = frame[:64], frame[64:-40], frame[-40:-8]
        ident, nonce, link, *numbers = struct.unpack(">16s16s16sIIIBBH", prefix)
        chunk, number, n, kind, ending, rest = numbers
        check((ident, kind, rest) == (self.archive_id, 0, byte_63), "a data frame's prefix")
        check(ending in (0, 1, 3) and n <= int(field(self.header, "frame-size")), "ending and size")
        has_gmac = b"AES-256-GCM" in self.header
        k = hkdf(self.f, nonce, b"arc 1 chunk" + prefix[48:52] + self.p, 112 if has_gmac else 80)
        covered = prefix + body
        if has_gmac:
            covered = prefix + AESGCM(k[80:112]).encrypt(bytes(8) + prefix[52:56], b"", covered)
        check(mac(k[32:64], covered) == tag, "frame tag")
        check(not any(body[n:]), "zeros after the ciphertext")
        self.nonce = nonce if number == 0 else self.nonce
        self.tags += b"" if byte_63 else tag
        check((chunk, number) == (self.chunks, due_number), "chunks and frames count up")
        check((nonce, link) == (self.nonce, due_link), "nonce and link")
        return decrypt(field(self.header, "cipher"), k, number, body[:n])

    def until_ending_3(self, byte_63: int) -> bytes:
        results, ending = [], 0
        while ending != 3:
            link = self.nonce
            for number, frame in enumerate(data_frames(self.file, self.header)):
                results.append(self.open(frame, number, link, byte_63))
            self.chunks, ending = self.chunks + 1, frame[61]
        return decompress(field(self.header, "compression").split()[0], b"".join(results))


def decompress(method: str, stream: bytes) -> bytes:
    """Step 4, the end."""
    if method == "none" or not stream:
        return stream
    if method == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True).read()
    check(method == "lz4", "a compression that this decoder knows")
    return lz4.frame.open(io.BytesIO(stream)).read()


def signer(reader: Reader, namespace: str, signature: bytes, lines: list[str]) -> str:
    """The key by which the signature holds. Whether to trust it is for a person to say."""
    fingerprint = hkdf(reader.f, reader.archive_id, b"arc 1 fingerprint" + reader.p, 32)
    message = "".join(f"{line}\n" for line in [f"fingerprint: {fingerprint.hex()}", *lines])
    armour = b"-----BEGIN SSH SIGNATURE-----\n%b-----END SSH SIGNATURE-----\n"
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(armour % base64.encodebytes(signature))
        command = ["ssh-keygen", "-Y", "check-novalidate", "-n", namespace, "-s", file.name]
        result = subprocess.run(command, input=message, text=True, capture_output=True, check=False)
    check(result.returncode == 0, namespace)
    return result.stdout.split()[-1]


def check_signatures(reader: Reader, size: int, earlier_annex: bytes, closing: bytes) -> None:
    time, opening = (item.split("=", 1)[1] for item in field(reader.header, "signature").split())
    text = re.search(rb"\n\n(.*\n) *\nhmac: ", reader.header, re.S)[1]
    lines = [f"time: {time}", f"description: {hashlib.sha256(text).hexdigest()}"]
    key = signer(reader, "arc-opening", base64.b64decode(opening), lines)
    tags, annex = (hashlib.sha256(data).hexdigest() for data in (reader.tags, earlier_annex))
    lines = [f"size: {size}", f"tags: {tags}", f"annex: {annex}"]
    check(signer(reader, "arc-closing", closing, lines) == key, "one key made both signatures")
    print("signed by", key, file=sys.stderr)


def read_annex(reader: Reader, size: int) -> None:
    due = struct.pack(">QQ", reader.chunks, size) + reader.nonce
    annex = reader.until_ending_3(byte_63=1)
    records = io.BytesIO(annex)
    while (start := records.tell()) < len(annex):
        kind, length = struct.unpack(">4sI", read(records, 8))
        contents = read(records, length)
        print("record", kind.decode(), file=sys.stderr)
        check(kind != b"data" or contents == due, "the data record")
        if kind == b"sign":
            check_signatures(reader, size, annex[:start], contents)


def sound_header(stored: bytes) -> bytes:
    copy = rb"(arc encrypted archive, format \d\n[ -~\n]*?\n)checksum: ([0-9a-f]{16})\n"
    for found in re.finditer(copy, stored):
        if crc(found[1]).hex().encode() == found[2]:
            return found[0]
    sys.exit("no header is sound")


def main(archive: str, key_file: str) -> None:
    stored = Path(archive).read_bytes()
    reader = Reader(io.BytesIO(stored), sound_header(stored), key_file)
    data = reader.until_ending_3(byte_63=0)
    if b"\nannex: " in reader.header:
        read_annex(reader, len(data))
    check(not any(reader.file.read()), "only zeros follow the last chunk")
    sys.stdout.buffer.write(data)


if __name__ == "__main__":
    main(*sys.argv[1:])
