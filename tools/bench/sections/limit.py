from collections.abc import Iterator

from ..figures import Figure, Row, Section, at_least, speed_text
from ..jobs import DIRECTIONS
from ..results import Results


def pass_speeds(results: Results, mac: str) -> dict[str, float]:
    speeds = results.probes["loops"]
    if mac == "GMAC":
        return {"read": speeds["read"], "cipher, GMAC and CRC": speeds["ctr-gmac-crc"]}
    hmac = speeds.get("hmac") or speeds["hmac-avx2"]
    return {"read": speeds["read"], "cipher and CRC": speeds["ctr-crc"], mac: hmac}


def core_limit(results: Results, mac: str) -> float:
    return 1 / sum(1 / speed for speed in pass_speeds(results, mac).values())


def limit_of_one_core(mac: str) -> Row:
    def figure(results: Results) -> Figure:
        passes = (
            f"{name} {speed_text(speed)}" for name, speed in pass_speeds(results, mac).items()
        )
        return Figure(core_limit(results, mac) / 1e9, " GB/s", ", ".join(passes))

    return Row(f"{mac}: one core's limit", ("loops",), figure)


def share_of_limit(mac: str, label: str, job: str, threads: int | None = None) -> Row:
    def figure(results: Results) -> Figure:
        speed = results.timings[job].speed
        limit = core_limit(results, mac) * (threads or results.threads)
        return Figure(100 * speed / limit, "%", f"{speed_text(speed)} of {speed_text(limit)}")

    target = at_least(90, "Intel") if mac == "HMAC" and threads is None else None
    return Row(f"{mac}: share reached to {label}", (job, "loops"), figure, target)


def rows() -> Iterator[Row]:
    for mac, jobs in [("HMAC", ""), ("GMAC", "gmac ")]:
        yield limit_of_one_core(mac)
        for verb in DIRECTIONS:
            yield share_of_limit(mac, f"{verb} on one thread", f"{jobs}{verb} 1 thread", 1)
            yield share_of_limit(mac, verb, jobs + verb)


SECTION = Section(
    "The hardware's limit",
    rows,
    note="The limit is a core that does nothing but these passes, each at its best speed: "
    "the copy from the page cache, and the others over data in cache. arc has `--parity 0`.",
)
