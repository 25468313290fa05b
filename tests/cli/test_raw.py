"""arc raw, against openssl enc."""

import os
from pathlib import Path

import pytest
from conftest import arc, need, random_bytes, run

CIPHERS = [
    "chacha20",
    *(f"aes-{bits}-{mode}" for mode in ("ctr", "ofb") for bits in (128, 192, 256)),
]
IV = "000102030405060708090a0b0c0d0e0f"
# Just short of a carry out of 32, 64 and 128 bits: first big-endian, then as ChaCha20 counts.
CARRIES = ["ab" * (16 - size) + "ff" * (size - 1) + "f0" for size in (4, 8, 16)]
CARRIES += ["f0" + "ff" * (size - 1) + "ab" * (16 - size) for size in (4, 8)]
DATA = random_bytes(600_001)


def key_for(cipher):
    return random_bytes(32 if cipher == "chacha20" else int(cipher[4:7]) // 8, 2).hex()


def raw(cipher, iv, *words, key=None, **options):
    Path("key").write_text(key_for(cipher) + "\n" if key is None else key)
    return arc("raw", "--cipher", cipher, "--raw-key-file", "key", "--iv", iv, *words, **options)


def openssl(cipher, iv, data):
    need("openssl")
    return run("openssl", "enc", f"-{cipher}", "-K", key_for(cipher), "-iv", iv, stdin=data).out


@pytest.mark.parametrize("cipher", CIPHERS)
def test_it_equals_openssl_through_every_carry(cipher):
    for iv in [IV, *CARRIES]:
        assert raw(cipher, iv, stdin=DATA).out == openssl(cipher, iv, DATA)
    assert raw(cipher, IV).out == b""


@pytest.mark.parametrize("cipher", ["aes-256-ctr", "chacha20", "aes-128-ofb"])
def test_an_offset_starts_at_any_byte(cipher):
    whole = openssl(cipher, IV, DATA)
    for offset in (1, 15, 16, 63, 64, 65, 300_007):
        assert raw(cipher, IV, "--offset", offset, stdin=DATA[offset:]).out == whole[offset:]


@pytest.mark.parametrize(
    ("cipher", "block", "order"), [("aes-128-ctr", 16, "big"), ("chacha20", 64, "little")]
)
def test_a_far_offset_is_reached_at_once(cipher, block, order):
    blocks = 2**56 + 5
    moved = (int.from_bytes(bytes.fromhex(IV), order) + blocks).to_bytes(16, order).hex()
    expected = openssl(cipher, moved, DATA)[3:]
    assert raw(cipher, IV, "--offset", blocks * block + 3, stdin=DATA[3:]).out == expected


def test_a_short_ctr_iv_is_followed_by_a_zero_counter():
    expected = openssl("aes-192-ctr", IV[:16] + "0" * 16, DATA)
    assert raw("aes-192-ctr", IV[:16], stdin=DATA).out == expected


def test_files_and_hex_as_people_write_it():
    Path("in").write_bytes(DATA)
    key = key_for("chacha20").upper()
    raw("chacha20", IV.upper(), "in", "-o", "out", key=f" {key[:32]}\r\n{key[32:]}\r\n")
    assert Path("out").read_bytes() == openssl("chacha20", IV, DATA)
    raw("chacha20", IV, "in", "-o", "out", status=2).says("exists")
    for name in ("in", "key"):
        raw("chacha20", IV, "in", "-o", name, "--force", status=2)
    assert Path("in").read_bytes() == DATA


@pytest.mark.parametrize(
    ("cipher", "iv", "key"),
    [
        ("aes-256-ctr", IV, "00" * 16),
        ("aes-128-ctr", IV, "00" * 32),
        ("aes-128-ctr", IV, "0" * 33),
        ("aes-128-ctr", IV, "0g" * 16),
        ("aes-128-ctr", IV, ""),
        ("aes-128-ctr", IV, "00" * 16 + " " * 600 + "00"),
        ("aes-128-ctr", IV[:24], None),
        ("aes-128-ctr", IV + "0", None),
        ("aes-128-ctr", "0x" + IV[2:], None),
        ("aes-128-ofb", IV[:16], None),
        ("chacha20", IV[:16], None),
        ("aes-128-cbc", IV, None),
    ],
)
def test_nothing_is_padded_cut_or_guessed(cipher, iv, key):
    raw(cipher, iv, "-o", "out", key=key, stdin=b"data", status=2)
    assert not os.path.exists("out")


def test_cipher_key_and_iv_have_no_defaults():
    arc("raw", "--raw-key-file", "key", "--iv", IV, status=2).says("--cipher")
    arc("raw", "--cipher", "chacha20", "--iv", IV, status=2).says("--raw-key-file")
    arc("raw", "--cipher", "chacha20", "--raw-key-file", "key", status=2).says("--iv")
    words = ("raw", "--cipher", "chacha20", "--iv", IV, "--raw-key-file")
    arc(*words, "missing", status=2).says("missing")
    arc(*words, "-", status=2).says("standard input")


def test_the_help_warns():
    arc("raw", "--help").prints("does not authenticate", "never be used twice")
