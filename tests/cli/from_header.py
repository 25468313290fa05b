"""Usage: from_header.py ARCHIVE KEYFILE > plaintext

A decoder written from nothing but the prose in archives' headers, to show that the prose is enough.
It skips what the prose lets it skip: checksums, later headers and parity frames.
"""

import base64
import hashlib
import hmac
import io
import re
import struct
import subprocess
import sys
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
            f = bytes(a ^ b for a, b in zip(key, w[:32]))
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


def results(file: BinaryIO, header: bytes, key_file: str) -> Iterator[bytes]:
    """Steps 2 and 3: each data frame, checked and decrypted. The file is past the first header."""
    archive_id = bytes.fromhex(field(header, "archive-id"))
    f = file_key(header, archive_id, key_file)
    p = hashlib.sha256(header[: header.index(b"generation:")]).digest()
    frame_size = int(field(header, "frame-size"))
    data, parity = map(int, re.findall(r"=(\d+)", field(header, "parity")) or (0, 0))
    has_gmac = b"AES-256-GCM" in header
    k_size = 112 if has_gmac else 80
    chunk, frame, chunk_nonce, previous = 0, 0, b"", bytes(16)
    while True:
        prefix = read(file, 64)
        ident, nonce, link, *numbers = struct.unpack(">16s16s16sIIIBBH", prefix)
        chunk_number, frame_number, n, kind, ending, zero = numbers
        check((ident, kind, zero) == (archive_id, 0, 0), "a data frame's prefix")
        check(ending in (0, 1, 3) and n <= frame_size, "a data frame's ending and size")
        body = read(file, frame_size if parity else n)
        tag, _checksum = read(file, 32), read(file, 8)
        k = hkdf(f, nonce, b"arc 1 chunk" + chunk_number.to_bytes(4, "big") + p, k_size)
        covered = prefix + body
        if has_gmac:
            iv = bytes(8) + frame_number.to_bytes(4, "big")
            covered = prefix + AESGCM(k[80:112]).encrypt(iv, b"", covered)
        check(mac(k[32:64], covered) == tag, "frame tag")
        check(not any(body[n:]), "zeros after the ciphertext")
        chunk_nonce = nonce if frame == 0 else chunk_nonce
        check((chunk_number, frame_number) == (chunk, frame), "chunks and frames count up")
        check((nonce, link) == (chunk_nonce, previous), "nonce and link")
        yield decrypt(field(header, "cipher"), k, frame, body[:n])
        frame += 1
        if parity and (ending or frame % data == 0):
            read(file, parity * (frame_size + 104))
            if frame <= data:
                read(file, len(header))  # the header after the first group
        if ending:
            read(file, len(header))  # the chunk's last header
            if ending == 3:
                break
            read(file, len(header))  # the next chunk's first header
            chunk, frame, previous = chunk + 1, 0, nonce
    check(not any(file.read()), "only zeros follow the last chunk")


def decompress(method: str, stream: bytes) -> bytes:
    """Step 4, the end."""
    if method == "none" or not stream:
        return stream
    if method == "zstd":
        return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True).read()
    check(method == "lz4", "a compression that this decoder knows")
    return lz4.frame.open(io.BytesIO(stream)).read()


def main(archive: str, key_file: str) -> None:
    with open(archive, "rb") as file:
        size = int(field(read(file, 64), "header-size"))
        file.seek(0)
        header = read(file, size)
        stream = b"".join(results(file, header, key_file))
    plaintext = decompress(field(header, "compression").split()[0], stream)
    sys.stdout.buffer.write(plaintext)


if __name__ == "__main__":
    main(*sys.argv[1:])
