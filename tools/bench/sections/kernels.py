from collections.abc import Iterator

from ..figures import Figure, Row, Section, Unavailable, at_least, speed_text
from ..jobs import Plan
from ..results import Results
from .ciphers import WITHOUT_SHA_NI


def add_jobs(plan: Plan) -> None:
    plan.probes["loops"] = "arc_probe loops random.bin"
    plan.probes["loops without sha-ni"] = f"{WITHOUT_SHA_NI} arc_probe loops random.bin"


def kernel(label: str, loop: str, least: float | None = None, probe: str = "loops") -> Row:
    def figure(results: Results) -> Figure:
        speeds = results.probes[probe]
        if f"{loop}-twin" not in speeds:
            raise Unavailable("this processor does not use the kernel")
        ours, twin = speeds[loop], speeds[f"{loop}-twin"]
        return Figure(ours / twin, "x", f"{speed_text(ours)} against {speed_text(twin)}")

    return Row(label, (probe,), figure, at_least(least))


def rows() -> Iterator[Row]:
    for alignment in ("aligned", "unaligned"):
        yield kernel(f"`Keystream` AES-128-CTR, {alignment}, against EVP", alignment, 1.5)
    yield kernel("AES-256-CTR with VAES, against OpenSSL", "ctr")
    yield kernel("AES-256-OFB, several chains, against OpenSSL", "ofb")
    yield kernel("HMAC with SHA-NI, several frames, against OpenSSL", "hmac")
    yield kernel("HMAC in 8 or 16 lanes, against OpenSSL", "hmac-avx2")
    label = "the same with SHA-NI masked"
    yield kernel(label, "hmac-avx2", 1, "loops without sha-ni")
    yield kernel("GMAC with VPCLMULQDQ, against OpenSSL", "gmac", 1)
    yield kernel("the same in 256 bits, where 512 are chosen", "gmac-256", 1)
    yield kernel("CRC-64 with VPCLMULQDQ, against ISA-L", "crc")
    yield kernel("AES and the CRC in one loop, against two", "ctr-crc", 1)
    yield kernel("AES, GMAC and the CRC in one loop, against three", "ctr-gmac-crc", 1)


SECTION = Section(
    "Kernels", rows, add_jobs, "One core, data in cache, the best of 100 trials by processor time."
)
