"""What the header says of an archive is enough to decrypt it."""

import sys
from pathlib import Path

import pytest
from conftest import CHEAP_KDF, arc, run

DECODER = Path(__file__).with_name("from_header.py")


@pytest.mark.parametrize(
    ("key_file", "options"),
    [
        ("words", "--passphrase-file words --kdf-memory 64K --chunk-size 1M"),
        ("words", "--passphrase-file words --kdf scrypt --kdf-memory 64K --parity 100"),
        ("words", f"--passphrase-file words {CHEAP_KDF} --cipher aes-128-ctr"),
        ("key", "--key-file key --cipher chacha20 --compress zstd --parity 5 --chunk-size 2M"),
        ("key", "--key-file key --mac gmac --parity 5 --chunk-size 2M"),
        ("identity", "--key-file key -i identity --cipher aes-192-ofb --compress lz4"),
    ],
)
def test_a_decoder_written_from_the_prose_reads_it(key, data, key_file, options):
    Path("words").write_text("pässword\n", encoding="utf-8")
    arc("keygen", "--identity", "-o", "identity")
    arc("encrypt", "data", "-o", "a.arc", *options.split())
    assert run(sys.executable, "-B", DECODER, "a.arc", key_file).out == data

    stored = Path("a.arc").read_bytes()
    prose = stored[stored.index(b"\n\n") : stored.index(b"\nhmac: ")].rstrip()
    assert max(map(len, prose.splitlines())) <= 80
