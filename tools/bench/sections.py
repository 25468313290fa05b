"""The tables, with the project's targets. Where two targets share a row, the higher stands."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from . import figures
from .figures import Row, Target, faster, kernel, larger, longer, peak
from .jobs import CORPORA, DIRECTIONS


@dataclass(frozen=True)
class Section:
    title: str
    rows: Callable[[], Iterator[Row]]
    note: str = ""


def ciphers() -> Iterator[Row]:
    yield faster("encrypt, against age", "encrypt", "age encrypt", 2.5)
    yield faster("encrypt, against `openssl enc -aes-256-ctr`", "encrypt", "openssl ctr", 2)
    yield faster("encrypt, against gpg", "encrypt", "gpg", 6)
    yield faster("decrypt, against age", "decrypt", "age decrypt", 3.3)
    for verb in DIRECTIONS:
        yield faster(f"{verb} on one thread, against age", f"{verb} 1 thread", f"age {verb}", 1.25)
        yield faster(f"{verb}, against one thread", verb, f"{verb} 1 thread", 1.8)
    yield faster("ChaCha20, against age", "chacha20", "age encrypt", 1.6)
    yield faster("AES-OFB, against `openssl enc -aes-256-ofb`", "aes-256-ofb", "openssl ofb", 4)
    yield faster("`ARC_DISABLE_KERNELS=all`, against age", "no kernels", "age encrypt")
    yield faster(
        "`ARC_DISABLE_KERNELS=sha-ni`, masked in OpenSSL too, against age",
        "no sha-ni",
        "age encrypt",
    )


def streams() -> Iterator[Row]:
    for verb in DIRECTIONS:
        yield faster(
            f"{verb} between pipes, against age", f"{verb} pipes", f"age {verb} pipes", 1.7
        )
    for verb in DIRECTIONS:
        label = f"{verb} file to file, against `dd bs=1M conv=fsync`"
        yield faster(label, f"{verb} to file", "dd", 0.9)
    for verb in DIRECTIONS:
        yield faster(f"{verb} to a disk, against that `dd`", f"{verb} to disk", "dd to disk")
    label = "encrypt to a disk, against `dd bs=4M oflag=direct conv=fsync`"
    yield faster(label, "encrypt to disk", "dd direct")


def compression() -> Iterator[Row]:
    for codec, peer, least, size_target in [
        ("zstd", "zstd -3", 1, Target("at most", 5)),
        ("lz4", "lz4", 1.5, None),
    ]:
        for corpus, title in CORPORA.items():
            name, label = f"{codec} {corpus}", f"{codec}, {title}"
            yield larger(
                f"{label}: size over `{peer}`", f"size {name}", f"peer size {name}", size_target
            )
            for verb, theirs, target in [
                ("encrypt", f"{peer} \\| age", least),
                ("decrypt", f"age -d \\| {codec} -d", None),
            ]:
                job = f"{verb} {name}"
                yield faster(f"{label}: {verb}, against `{theirs}`", job, f"age {job}", target)
        label = f"{codec}, random data: growth"
        yield larger(label, f"size {codec} random", None, Target("under", 0.1))


def latency() -> Iterator[Row]:
    for verb in DIRECTIONS:
        label = f"{verb} 1 KiB, against age"
        yield longer(label, f"{verb} tiny", f"age {verb} tiny", Target("under", 2))
    for kind in ("plain", "zstd"):
        label = f"read 4 KiB, {kind}: a tenfold archive"
        yield longer(label, f"read {kind} 10", f"read {kind} 1", Target("at most", 1.25))
    yield figures.duration("the default KDF: time", "kdf")
    yield peak("the default KDF: memory", "kdf", None)


def parity() -> Iterator[Row]:
    yield faster("`--parity 5`, against age with none", "parity", "age encrypt", 1.5)
    yield faster("`--parity 5`, against `par2 create -r5`", "parity", "par2", 10)
    yield larger("`--parity 5`: growth", "size parity", None, Target("at most", 7))
    yield faster("keyless verify, against `cat`", "verify", "cat", 0.5)


def fill() -> Iterator[Row]:
    label = "`arc fill -`, against"
    yield faster(f"{label} `openssl enc -aes-256-ctr` of zeros", "fill", "openssl zeros", 5)
    yield faster(f"{label} /dev/urandom", "fill", "urandom", 25)
    label = "`arc fill --quick`, against"
    yield faster(f"{label} `dd conv=fsync` of zeros", "fill quick", "dd zeros", 0.95)
    yield figures.faster_with_cleanup(f"{label} that `dd` and `rm`", "fill quick", "dd zeros")
    yield faster(f"{label} pushfill", "fill quick", "pushfill", 2)


def memory() -> Iterator[Row]:
    for verb in DIRECTIONS:
        yield peak(verb, verb, 32)
        yield peak(f"{verb} to a disk", f"{verb} to disk", 32)
        yield peak(f"{verb} between pipes", f"{verb} pipes", 32)
    yield peak("encrypt with ChaCha20", "chacha20", 32)
    yield peak("encrypt with AES-OFB", "aes-256-ofb", 32)
    yield peak("encrypt without SHA-NI", "no sha-ni", 32)
    for codec in ("zstd", "lz4"):
        for verb in DIRECTIONS:
            yield peak(f"{verb} the tar with {codec}", f"{verb} {codec} usr.tar", 64)
    yield peak("encrypt with `--parity 5`", "parity", 96)
    yield peak("decrypt that from a pipe", "parity pipe", 96)
    yield peak("heal two 1 MiB bursts from a pipe", "heal pipe", 96)
    yield peak("repair them", "repair", 96)
    yield peak("keyless verify", "verify", 96)
    yield peak("`arc fill -`", "fill", 64)
    yield peak("`arc fill --quick`", "fill quick", 64)


def scale() -> Iterator[Row]:
    for verb in DIRECTIONS:
        large, small = f"{verb} x10", f"{verb} x1"
        yield longer(f"{verb}: time", large, small, Target("at most", 11))
        yield figures.peak_growth(f"{verb}: peak memory", large, small, 1.1)


def kernels() -> Iterator[Row]:
    for alignment in ("aligned", "unaligned"):
        yield kernel(f"`Keystream` AES-128-CTR, {alignment}, against EVP", alignment, 1.5)
    yield kernel("AES-256-CTR with VAES, against OpenSSL", "ctr")
    yield kernel("AES-256-OFB, several chains, against OpenSSL", "ofb")
    yield kernel("HMAC with SHA-NI, several frames, against OpenSSL", "hmac")
    label = "HMAC with AVX2, against OpenSSL with SHA-NI masked"
    yield kernel(label, "hmac-avx2", 1, "loops without sha-ni")
    yield kernel("CRC-64 with VPCLMULQDQ, against ISA-L", "crc")


def limit() -> Iterator[Row]:
    yield figures.limit_of_one_core("one core's limit")
    for verb in DIRECTIONS:
        yield figures.share_of_limit(f"{verb} on one thread: share reached", f"{verb} 1 thread", 1)
        yield figures.share_of_limit(f"{verb}: share reached", verb)


def serial() -> Iterator[Row]:
    for verb in DIRECTIONS:
        yield figures.projection(f"{verb}, file to /dev/null", 16, 10)
        yield figures.projection(f"{verb}, file to disk", 16, 10)
        yield figures.projection(f"{verb}, file to tmpfs", 16, None)
        yield figures.projection(f"{verb}, pipe to /dev/null", 16, None)


SECTIONS = {
    "ciphers": Section("From a file to /dev/null", ciphers),
    "streams": Section("Pipes and files", streams, "A pipe has `cat` at its other end."),
    "compression": Section(
        "Compression",
        compression,
        "Each input is a sixteenth of the size. The tar holds text and programs from /usr, and the "
        "logs are generated. zstd has as many threads as arc.",
    ),
    "latency": Section("Small jobs", latency, "Times of the whole process."),
    "parity": Section("Parity", parity),
    "fill": Section(
        "Filling",
        fill,
        "`--quick` fills a tmpfs. Its time and pushfill's include giving the space back.",
    ),
    "memory": Section("Peak memory", memory, "The largest resident set of any round."),
    "scale": Section(
        "Ten times the data",
        scale,
        "The input is a sparse file, and the larger is run once. Decryption reads a pipe from "
        "`arc encrypt`, so its time is that of both.",
    ),
    "kernels": Section(
        "Kernels", kernels, "One core, data in cache, the best of 100 trials by processor time."
    ),
    "limit": Section(
        "The hardware's limit",
        limit,
        "The limit is a core that does nothing but the four passes, each at its best speed: the "
        "copy from the page cache, and three passes over data in cache.",
    ),
    "serial": Section(
        "Many cores: a projection",
        serial,
        "The processor time of each stage is measured on one thread, once. Taking a batch and "
        "committing one are each done by one thread at a time, so the longer of them bounds the "
        "speed on any number of cores. The projection is that bound or 16 times one thread's "
        "speed, whichever is less. It leaves out the disk's own speed, memory bandwidth and the "
        "cost of handing over.",
    ),
}
