"""What the header says of an archive is enough to decrypt it."""

import re
import sys
from pathlib import Path

import pytest
from conftest import CHEAP_KDF, arc, need, overwrite, run

DECODER = Path(__file__).with_name("from_header.py")


def from_header(key_file, **options):
    return run(sys.executable, "-B", DECODER, "a.arc", key_file, **options)


def check_width_of_prose():
    stored = Path("a.arc").read_bytes()
    prose = stored[stored.index(b"\n\n") : stored.index(b"\nhmac: ")].rstrip()
    assert max(map(len, prose.splitlines())) <= 80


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
    assert from_header(key_file).out == data
    check_width_of_prose()


@pytest.mark.parametrize("options", ["--chunk-size 1M", "--compress zstd --label Zoë --index"])
def test_it_reads_the_annex_and_checks_both_signatures(key, data, options):
    need("ssh-keygen")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "id")
    run("tar", "cf", "data.tar", "data")
    arc("encrypt", "data.tar", "-o", "a.arc", "--sign", "id", *options.split())
    signer = run("ssh-keygen", "-l", "-f", "id").text.split()[1]
    result = from_header("key").says("record data", f"signed by {signer}")
    assert result.out == Path("data.tar").read_bytes()
    assert ("record indx" in result.err) == ("--index" in options)
    check_width_of_prose()


def test_it_heals_from_parity(key, data):
    arc("encrypt", "data", "-o", "a.arc", "--parity", 3)
    stored = Path("a.arc").read_bytes()
    spare = int(re.search(rb" parity=(\d+)", stored)[1])
    header = int(re.search(rb"header-size: (\d+)", stored)[1])
    frame_size = int(re.search(rb"frame-size: (\d+)", stored)[1])
    frame, last = frame_size + 104, len(data) // frame_size - 1
    # The first header, the last data frame, the first parity frame, and all else that it can bear.
    overwrite("a.arc", 100, b"?")
    for number in (last, last + 1, *range(spare - 2)):
        overwrite("a.arc", header + number * frame, b"?" * 100)
    assert from_header("key").out == data

    overwrite("a.arc", header + (last - 1) * frame, b"?" * 100)
    from_header("key", status=1).says("a sound parity frame for each lost frame")
