"""Usage: survival_trials.py PLAINTEXT KEY_FILE THREADS

Damages an archive in the same ways under par2 and under arc, each at a cost of 5%, and prints as
JSON which of them gave every byte back.
"""

import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

MOST_SIZE = 500_000_000
SECTOR = 4096
Damage = Callable[[Path], None]


def spoil(file: Path, offsets: list[int], size: int) -> None:
    with open(file, "r+b") as stored:
        for offset in offsets:
            stored.seek(offset)
            stored.write(random.Random(offset).randbytes(size))


def scatter(count: int, file: Path) -> None:
    sectors = random.Random(count).sample(range(file.stat().st_size // SECTOR), count)
    spoil(file, [sector * SECTOR for sector in sectors], SECTOR)


def drop_start(size: int, file: Path) -> None:
    with open(file, "rb") as old, open(file.with_name("cut"), "wb") as new:
        old.seek(size)
        shutil.copyfileobj(old, new)
    file.with_name("cut").replace(file)


def damages(size: int) -> dict[str, Damage]:
    """Stretches are in proportion where the input is smaller than 500 MB."""
    burst, end = size // 25, size * 8 // 500
    return {f"{count} sectors": partial(scatter, count) for count in (100, 200, 500)} | {
        "burst": lambda file: spoil(file, [size // 3], burst),
        "start": partial(drop_start, end),
        "end": lambda file: os.truncate(file, file.stat().st_size - end),
    }


def succeeds(folder: Path, *command: object) -> bool:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, capture_output=True, check=False).returncode == 0


def digest_of(file: Path) -> bytes:
    digest = hashlib.sha1()
    with open(file, "rb") as stored:
        while piece := stored.read(1 << 20):
            digest.update(piece)
    return digest.digest()


def survives(home: Path, name: str, damage: Damage, repair: list[object]) -> bool:
    """Works on a copy of the one file, among links to the others."""
    with tempfile.TemporaryDirectory(dir=home.parent) as folder:
        for file in home.iterdir():
            (shutil.copyfile if file.name == name else os.link)(file, Path(folder, file.name))
        victim = Path(folder, name)
        damage(victim)
        return succeeds(Path(folder), *repair) and digest_of(victim) == digest_of(home / name)


def trials(work: Path, plaintext: Path, key: Path, threads: str) -> dict[str, float]:
    size = min(plaintext.stat().st_size, MOST_SIZE)
    chunk = max(-(-size // 20), 1 << 20)
    results: dict[str, float] = {"size": size}
    arc_repair: list[object] = ["arc", "repair", "--threads", threads, "a"]
    par2_repair: list[object] = ["par2", "repair", "-q", f"-t{threads}", "p.par2"]

    def make(name: str, script: str) -> Path:
        (work / name).mkdir()
        encrypt = f'head -c {size} "$1" | arc encrypt --key-file "$2" -o a'
        words = ["sh", "-ec", script.format(encrypt=encrypt), "sh", str(plaintext), str(key)]
        subprocess.run(words, cwd=work / name, check=True, stdout=subprocess.DEVNULL)
        stored = sum(file.stat().st_size for file in (work / name).iterdir())
        results[f"{name}: cost"] = 100 * (stored / size - 1)
        return work / name

    par2 = f"par2 create -q -t{threads} -n1"
    for name, script, repair in [
        ("spares", "{encrypt} --parity 0; arc protect a --parity 5", arc_repair),
        ("par2", f"ln ../spares/a .; {par2} -r5 p.par2 a", par2_repair),
        ("parity", "{encrypt} --parity 5", arc_repair),
    ]:
        home = make(name, script)
        for label, damage in damages(size).items():
            results[f"{name}: {label}"] = survives(home, "a", damage, repair)

    # par2 gets blocks that fit the files, as arc's segments do.
    block = "-s$(($(wc -c < a.000000) / 400 * 4 + 4)) -c100"
    split = f"{{encrypt}} --parity 0 --split --chunk-size {chunk}; arc protect a --parity 5"
    for name, script, repair in [
        ("spares", split, arc_repair),
        ("par2", f"ln ../spares-set/a.0* .; {par2} {block} p.par2 a.0*", par2_repair),
    ]:
        results[f"{name}: file"] = survives(
            make(f"{name}-set", script), "a.000001", os.remove, repair
        )
    return results


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=".") as place:
        paths = (Path(word).absolute() for word in (place, sys.argv[1], sys.argv[2]))
        print(json.dumps(trials(next(paths), next(paths), next(paths), sys.argv[3])))
