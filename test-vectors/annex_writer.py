"""Adds the annex and signatures of spec/format.md to writer.py. It shares no code with arc."""

import base64
import hashlib
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from writer import Archive, Edit, cut_up, hkdf, same

SIGNER = bytes(range(64, 96))  # main.signers lists it.
STRANGER = bytes(range(96, 128))
COLLEAGUE = bytes(range(128, 160))  # Listed too.
AUTHORITY = bytes(range(160, 192))  # Listed for certificates.
SIGNED_AT = 1798761599  # The usual time, in seconds.


def strings(*fields: bytes) -> bytes:
    return b"".join(struct.pack(">I", len(field)) + field for field in fields)


def ssh_public_key(seed: bytes) -> bytes:
    public = Ed25519PrivateKey.from_private_bytes(seed).public_key()
    return strings(b"ssh-ed25519", public.public_bytes(Encoding.Raw, PublicFormat.Raw))


def ssh_signature(seed: bytes, message: bytes) -> bytes:
    return strings(b"ssh-ed25519", Ed25519PrivateKey.from_private_bytes(seed).sign(message))


def certificate(seed: bytes, start: int, end: int) -> bytes:
    """A user's, valid from `start` until just before `end`."""
    body = strings(b"ssh-ed25519-cert-v01@openssh.com", bytes(32), ssh_public_key(seed)[-32:])
    body += struct.pack(">QI", 1, 1) + strings(b"id", strings(b"certified"))
    body += struct.pack(">QQ", start, end) + strings(b"", b"", b"", ssh_public_key(AUTHORITY))
    return body + strings(ssh_signature(AUTHORITY, body))


def record(kind: bytes, contents: bytes) -> bytes:
    return kind + strings(contents)


@dataclass
class Signing:
    """How one of the two signatures is made. With no key it is left out."""

    key: bytes | None = SIGNER
    namespace: bytes | None = None
    message: Edit = same
    reserved: bytes = b""
    version: int = 1
    certified: tuple[int, int] | None = None

    def sign(self, namespace: bytes, message: str) -> bytes:
        if self.key is None:
            return b""
        namespace = self.namespace or namespace
        digest = hashlib.sha512(self.message(message.encode())).digest()
        signature = ssh_signature(self.key, b"SSHSIG" + strings(namespace, b"", b"sha512", digest))
        key = certificate(self.key, *self.certified) if self.certified else ssh_public_key(self.key)
        fields = strings(key, namespace, self.reserved, b"sha512", signature)
        return b"SSHSIG" + struct.pack(">I", self.version) + fields


@dataclass
class AnnexedArchive(Archive):
    words: str = "index"
    index: bytes = b"These bytes stand for an index.\n"
    time: str = "2026-12-31T23:59:59Z"
    opening: Signing | None = None
    closing: Signing | None = None
    lists_tags: bool = False

    # The faults.
    line_edit: tuple[str, str] = ("^", "")  # Of the header, once it has its two lines.
    records: Callable[[list[bytes]], list[bytes]] = same  # Before the closing signature.
    after_closing: Edit = same
    signed_plaintext: bytes | None = None  # What the closing signature was really made over.

    def byte_63(self, chunk: int) -> int:
        return int(chunk >= len(cut_up(self.plaintext, self.chunk_size)))

    def fingerprint_line(self, parameters: bytes) -> str:
        info = b"arc 1 fingerprint" + hashlib.sha256(parameters).digest()
        return f"fingerprint: {hkdf(self.file_key, self.id, info, 32).hex()}\n"

    def header_text(self) -> bytes:
        plain = super().header_text().replace(b"format 1", b"format 2", 1)
        parameters, generation, rest = re.split(rb"(generation: \d+\n)", plain, maxsplit=1)
        parameters += f"annex: {self.words}\n".encode()
        line = ""
        if self.opening and self.opening.key:
            message = self.fingerprint_line(parameters) + f"time: {self.time}\n"
            message += f"description: {hashlib.sha256(self.description.encode()).hexdigest()}\n"
            signature = base64.b64encode(self.opening.sign(b"arc-opening", message)).decode()
            line = f"signature: time={self.time} sshsig={signature}\n"
        whole = (parameters + generation).decode() + line + rest.decode()
        edited, count = re.subn(*self.line_edit, whole, count=1)
        assert count == 1
        return edited.encode()

    def chunks(self, contents: bytes, first: int = 0) -> list[bytes]:
        pieces, parts = cut_up(contents, self.chunk_size), []
        for number, piece in enumerate(pieces):
            ending = 3 if number == len(pieces) - 1 else 1
            parts += self.chunk(self.header(), first + number, piece, ending)
        return parts

    def signed_tags(self) -> list[bytes]:
        """For each data chunk."""
        tags: dict[bytes, bytes] = {}
        for part in self.chunks(self.signed_plaintext or self.plaintext):
            if part.startswith(self.id) and part[60] == 0:
                tags[part[48:52]] = tags.get(part[48:52], b"") + part[-40:-8]
        return list(tags.values())

    def annex(self, data_chunks: int) -> bytes:
        summary = struct.pack(">QQ", data_chunks, len(self.plaintext)) + self.nonce(data_chunks - 1)
        index = cut_up(self.index, 700) if "index" in self.words and self.index else []
        records = [record(b"data", summary), *(record(b"indx", piece) for piece in index)]
        if self.lists_tags:
            records += [record(b"tags", tags) for tags in self.signed_tags()]
        annex = b"".join(self.records(records))
        if self.closing and self.closing.key:
            tags = b"".join(self.signed_tags())
            message = self.fingerprint_line(self.parameters) + f"size: {len(self.plaintext)}\n"
            message += f"tags: {hashlib.sha256(tags).hexdigest()}\n"
            message += f"annex: {hashlib.sha256(annex).hexdigest()}\n"
            annex += record(b"sign", self.closing.sign(b"arc-closing", message))
        return self.after_closing(annex)

    def all_parts(self) -> list[bytes]:
        count = len(cut_up(self.plaintext, self.chunk_size))
        return self.parts(self.chunks(self.plaintext) + self.chunks(self.annex(count), count))
