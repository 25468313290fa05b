"""Parity is on by default, costs small archives little, and heals scattered sectors."""

import random
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, overwrite, random_bytes
from decoders import decode, recover
from tars import member, tar_of

pytestmark = pytest.mark.usefixtures("key")


def kill_sectors(path, sectors):
    for sector in sectors:
        overwrite(path, sector * 4 * KIB, random_bytes(4 * KIB, seed=sector + 2))


def header_of(path):
    return Path(path).read_bytes()[:400].decode()


def test_the_default_is_format_1_with_parity_and_0_turns_it_off():
    arc("encrypt", "-o", "a", stdin=b"text")
    assert "format 1\n" in header_of("a")
    assert "parity: reed-solomon data=128 parity=2\n" in header_of("a")
    assert recover("a", "key").out == b"text"
    arc("encrypt", "-o", "b", "--parity", "0", stdin=b"text")
    assert "frame-size: 262144\ncompression: none\nparity: none\n" in header_of("b")


@pytest.mark.parametrize(
    ("size", "frame"), [(0, 4), (512 * KIB + 1, 8), (8 * MIB - 1, 64), (8 * MIB, 256)]
)
def test_a_file_and_a_pipe_get_the_same_frames(size, frame):
    plaintext = random_bytes(size)
    Path("input").write_bytes(plaintext)
    arc("encrypt", "input", "-o", "a")
    arc("encrypt", "-o", "b", stdin=plaintext)
    for name in "ab":
        assert f"frame-size: {frame * KIB}\n" in header_of(name)
        assert arc("decrypt", name).out == plaintext


def test_small_chunks_cost_little_by_default():
    result = arc("encrypt", "--chunk-size", "1M", stdin=bytes(9 * MIB))
    assert result.err == ""
    assert len(result.out) < 9 * MIB * 1.06


@pytest.mark.parametrize(("words", "limit"), [([], 160), (["--parity", "5"], 256)])
def test_a_small_tar_stays_small_and_survives_any_sector(words, limit):
    tar = tar_of(member("a", random_bytes(8 * KIB)))
    stored = arc("encrypt", "--index", *words, stdin=tar).out
    assert len(stored) < limit * KIB
    for sector in range(len(stored) // (4 * KIB)):
        Path("a").write_bytes(stored)
        kill_sectors("a", [sector])
        assert arc("decrypt", "a").out == tar
        arc("repair", "a")
        assert Path("a").read_bytes() == stored


def test_forty_sectors_in_one_group_heal_in_every_reader():
    contents = random_bytes(12 * MIB)
    tar = tar_of(member("a", contents))
    stored = arc("encrypt", "--index", "--parity", "5", stdin=tar).out
    Path("a").write_bytes(stored)
    kill_sectors("a", random.Random(1).sample(range(2, 3400), 40))
    assert arc("decrypt", "a").says("healed").out == tar
    assert arc("decrypt", stdin=Path("a").read_bytes()).out == tar
    assert arc("decrypt", "a", "--offset", "5M", "--length", "2M").out == tar[5 * MIB : 7 * MIB]
    assert arc("extract", "a", "a", "-O").out == contents
    arc("verify", "a", status=4).says("'arc repair' mends it")
    arc("repair", "a", "-o", "copy")
    arc("repair", "a")
    assert Path("a").read_bytes() == Path("copy").read_bytes() == stored


@pytest.mark.parametrize("sector", [0, 1, 3, 4, 6, 7])
def test_the_second_decoder_survives_a_sector(sector):
    plaintext = random_bytes(20_000)
    arc("encrypt", "-o", "a", stdin=plaintext)
    kill_sectors("a", [sector])
    assert decode("a", "key").says("is damaged").out == plaintext


def test_the_second_decoder_heals_by_columns_and_gives_no_wrong_byte():
    plaintext = random_bytes(40_000)
    arc("encrypt", "-o", "a", stdin=plaintext)
    frames = range(8 * KIB, 8 * KIB + 12 * 4200, 4200)
    for number, frame in enumerate(frames):
        overwrite("a", frame + 30 + 300 * number, random_bytes(200, seed=number))
    assert decode("a", "key").out == plaintext
    for frame in frames[4:7]:
        overwrite("a", frame + 3900, random_bytes(100, seed=frame))
    # Three errors in a column may by chance point at an earlier frame, which then fails its CRC.
    assert plaintext[: 16 * KIB].startswith(decode("a", "key", status=4).out)
