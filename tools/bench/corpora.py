"""The two inputs that compress."""

import os
import random
import tarfile
from collections.abc import Iterator
from pathlib import Path


def files_under(*folders: str) -> Iterator[Path]:
    for top in folders:
        for folder, subfolders, names in os.walk(top):
            subfolders.sort()
            for path in (Path(folder, name) for name in sorted(names)):
                if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
                    yield path


def write_tar(name: str, size: int) -> None:
    """About `size` bytes of this machine's files: half text, half programs."""
    parts = [(size // 2, ("/usr/include", "/usr/share")), (size, ("/usr/bin", "/usr/lib"))]
    with tarfile.open(name, "w", format=tarfile.GNU_FORMAT) as archive:
        for end, folders in parts:
            for path in files_under(*folders):
                if archive.offset >= end:
                    break
                packed = path.suffix in {".gz", ".xz", ".png", ".jpg", ".jar", ".zip"}
                if not packed and path.stat().st_size <= size // 16:
                    archive.add(path)


def write_logs(name: str, size: int) -> None:
    """About `size` bytes of a web service's JSON lines, the same on every run."""
    chance = random.Random(1)
    levels = ["info"] * 17 + ["debug", "warn", "error"]
    methods = ["GET"] * 7 + ["POST", "POST", "PUT", "DELETE"]
    things = ["users", "orders", "items", "carts", "invoices", "sessions", "search"]
    statuses = [200] * 20 + [201, 204, 301, 304, 400, 401, 404, 500]
    clients = [f"10.{chance.randrange(8)}.{n % 251}.{chance.randrange(256)}" for n in range(5000)]
    requests = [
        f'"level":"{chance.choice(levels)}","host":"web-{chance.randrange(24):02}",'
        f'"method":"{chance.choice(methods)}",'
        f'"path":"/api/v2/{chance.choice(things)}/{chance.randrange(100_000)}",'
        f'"status":{chance.choice(statuses)},"message":"request completed"'
        for _ in range(100_000)
    ]
    bits, now, batch = chance.getrandbits, 1_700_000_000_000, 1000
    with open(name, "w") as logs:
        while size > 0:
            size -= logs.write(
                "".join(
                    f'{{"time":{(now := now + bits(4))},{request},"client":"{client}",'
                    f'"bytes":{bits(14)},"micros":{bits(16)},"trace":"{bits(64):016x}"}}\n'
                    for request, client in zip(
                        chance.choices(requests, k=batch), chance.choices(clients, k=batch)
                    )
                )
            )
