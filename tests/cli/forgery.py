"""What a recipient, who has the file key, can do to an archive with no compression or parity."""

import hashlib
import re
import sys
from pathlib import Path

from decoders import FOLDER
from from_header import field, file_key

sys.path.append(str(FOLDER))
from writer import crc, hkdf, mac  # noqa: E402


class Forgery:
    def __init__(self, archive, key_file):
        self.stored = Path(archive).read_bytes()
        self.header = self.stored[: int(field(self.stored[:100], "header-size"))]
        self.id = bytes.fromhex(field(self.header, "archive-id"))
        self.key = file_key(self.header, self.id, key_file)

    def signature_line(self):
        return re.search(rb"signature: .*\n", self.header)[0]

    def replace_in_header(self, old, new):
        assert old in self.header
        text = self.header[:-99].rstrip(b" ").replace(old, new).ljust(len(self.header) - 99) + b"\n"
        text += (
            b"hmac: %s\n" % mac(hkdf(self.key, self.id, b"arc 1 header", 32), text).hex().encode()
        )
        text += b"checksum: %s\n" % crc(text).hex().encode()
        self.stored, self.header = self.stored.replace(self.header, text), text
        return self

    def start_of_frame(self, number):
        """Counts all the frames as they are stored, so that -1 is the annex's last."""
        return [found.start() for found in re.finditer(re.escape(self.id), self.stored)][number]

    def length_of_frame(self, number):
        start = self.start_of_frame(number)
        return int.from_bytes(self.stored[start + 56 : start + 60], "big")

    def tag_offset(self, number):
        return self.start_of_frame(number) + 64 + self.length_of_frame(number)

    def flip_in_frame(self, number, offset):
        start, end = self.start_of_frame(number), self.tag_offset(number)
        frame = bytearray(self.stored[start:end])
        frame[64 + offset] ^= 1
        parameters = hashlib.sha256(self.header.partition(b"generation:")[0]).digest()
        keys = hkdf(self.key, bytes(frame[16:32]), b"arc 1 chunk" + frame[48:52] + parameters, 80)
        frame += mac(keys[32:64], bytes(frame))
        self.stored = self.stored[:start] + frame + crc(bytes(frame)) + self.stored[end + 40 :]
        return self

    def save(self, name):
        Path(name).write_bytes(self.stored)
