from collections.abc import Iterator

from ..figures import Row, Section, peak
from ..jobs import DIRECTIONS

LIMIT = 64


def rows() -> Iterator[Row]:
    for verb in DIRECTIONS:
        yield peak(verb, f"default {verb}", LIMIT)
        yield peak(f"{verb} with `--parity 0`", verb, LIMIT)
        yield peak(f"{verb} with `--mac gmac`", f"gmac {verb}", LIMIT)
        yield peak(f"{verb} to a disk", f"{verb} to disk", LIMIT)
        yield peak(f"{verb} `> file` on a disk", f"{verb} > disk", LIMIT)
        yield peak(f"{verb} a file that is not cached", f"cold {verb}", LIMIT)
        yield peak(f"{verb} between pipes", f"{verb} pipes", LIMIT)
    yield peak("decrypt from a disk to a disk", "disk to disk", LIMIT)
    yield peak("encrypt with ChaCha20", "chacha20", LIMIT)
    yield peak("encrypt with AES-OFB", "aes-256-ofb", LIMIT)
    yield peak("encrypt without SHA-NI", "no sha-ni", LIMIT)
    for codec in ("zstd", "lz4"):
        for verb in DIRECTIONS:
            yield peak(f"{verb} the tar with {codec}", f"{verb} {codec} usr.tar", LIMIT)
    yield peak("encrypt with `--parity 5`", "parity", 96)
    yield peak("decrypt that from a pipe", "parity pipe", 96)
    yield peak("heal two 1 MiB bursts from a pipe", "heal pipe", 96)
    yield peak("repair them", "repair", 96)
    yield peak("keyless verify", "verify", 96)
    yield peak("`arc fill -`", "fill", 64)
    yield peak("`arc fill --quick`", "fill quick", 64)


SECTION = Section("Peak memory", rows, note="The largest resident set of any round.")
