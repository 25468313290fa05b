"""--mac gmac works with every other feature, and only it makes the archive one of format 2."""

import os
from pathlib import Path

import pytest
from conftest import CHEAP_KDF, MIB, arc, flip_bit, overwrite, sh

pytestmark = pytest.mark.usefixtures("key")

GMAC = ("encrypt", "data", "--mac", "gmac", "--chunk-size", "1M")
CIPHERS = [f"aes-{bits}-{mode}" for bits in (128, 192, 256) for mode in ("ctr", "ofb")]


@pytest.mark.parametrize(
    ("options", "number", "name"),
    [
        ((), 1, "hmac-sha256"),
        (("--mac", "hmac-sha256"), 1, "hmac-sha256"),
        (("--mac", "gmac"), 2, "gmac-hmac-sha256"),
        (("--mac", "gmac-hmac-sha256"), 2, "gmac-hmac-sha256"),
    ],
)
def test_the_format_follows_the_mac(options, number, name):
    arc("encrypt", "-o", "a", *options)
    assert Path("a").read_bytes().startswith(b"arc encrypted archive, format %d\n" % number)
    about = arc("info", "a", "--json").json
    assert (about["format"], about["mac"], about["header_size"]) == (number, name, 8192)


def test_an_unknown_mac_is_refused_with_the_choices():
    arc("encrypt", "--mac", "gcm", status=2).says("unknown MAC 'gcm'", "hmac-sha256 gmac")


@pytest.mark.parametrize(
    "options",
    [f"--cipher {cipher}" for cipher in [*CIPHERS, "chacha20"]]
    + ["--compress zstd", "--compress lz4 --parity 50"],
)
def test_it_reads_back_whole_in_a_range_and_without_the_kernels(data, options):
    arc(*GMAC, "-o", "a", *options.split())
    assert arc("decrypt", stdin=Path("a").read_bytes()).out == data
    assert arc("decrypt", "a", env={"ARC_DISABLE_KERNELS": "all"}).out == data
    assert arc("decrypt", "a", "--offset", MIB - 5, "--length", 10).out == data[MIB - 5 : MIB + 5]


@pytest.mark.parametrize("bit", [0, 1])
def test_a_flipped_bit_in_the_number_of_the_format_is_only_damage(data, bit):
    arc(*GMAC, "-o", "a")
    whole = Path("a").read_bytes()
    overwrite("a", 30, bytes([ord("2") ^ 1 << bit]))
    assert arc("decrypt", "a").out == data
    arc("repair", "a")
    assert Path("a").read_bytes() == whole


def test_parity_heals_a_lost_header_and_frame(data):
    arc(*GMAC, "--parity", "50", "-o", "a")
    whole = Path("a").read_bytes()
    overwrite("a", 0, bytes(100_000))
    flip_bit("a", MIB)
    assert arc("decrypt", stdin=Path("a").read_bytes()).out == data
    arc("repair", "a")
    assert Path("a").read_bytes() == whole


@pytest.mark.parametrize("options", [(), ("--mac", "gmac")])
def test_resume_keeps_the_mac(data, options):
    arc(*GMAC, "--split", "-o", "a")
    first = Path("a.000000").read_bytes()
    os.remove("a.000002")
    arc("encrypt", "data", "--split", "--resume", "-o", "a", *options)
    assert Path("a.000000").read_bytes() == first
    assert arc("decrypt", "a").out == data


def test_resume_says_that_it_cannot_change_the_mac(data):
    arc("encrypt", "data", "--chunk-size", "1M", "--split", "-o", "a")
    os.remove("a.000002")
    arc(*GMAC, "--split", "--resume", "-o", "a").says("settings")
    assert arc("info", "a", "--json").json["mac"] == "hmac-sha256"
    assert arc("decrypt", "a").out == data


def test_many_writers_take_the_mac_from_the_plan(data):
    arc(*GMAC, "--plan", "H")
    sh("for k in 2 0 1; do arc encrypt data --header H --chunk $k --split -o a; done")
    assert arc("decrypt", "a").out == data
    assert arc("info", "a", "--json").json["format"] == 2
    arc("encrypt", "data", "--header", "H", "--chunk", "0", "--mac", "gmac", status=2).says("--mac")


def test_rekey_keeps_the_format(data):
    arc(*GMAC, "-o", "a")
    Path("words").write_text("a new passphrase\n")
    arc("rekey", "a", "--add-passphrase-file", "words", *CHEAP_KDF.split())
    assert arc("decrypt", "a", "--passphrase-file", "words").out == data
    arc("verify", "a")
