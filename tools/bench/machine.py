"""What the figures were measured on."""

import json
import os
import platform
import re
from pathlib import Path

from .process import program, shell

FEATURES = ("aes", "avx2", "avx512f", "sha_ni", "vaes", "vpclmulqdq")
TITLES = {"par2": "par2cmdline-turbo"}


def processor() -> str:
    lines = (line.partition(":") for line in shell("LC_ALL=C lscpu").splitlines())
    facts = {name.strip(): value.strip() for name, _, value in lines}
    name = facts.get("Model name", platform.machine())
    if "CPU family" in facts:
        name += f" (family {facts['CPU family']}, model {facts['Model']})"
    features = [flag for flag in FEATURES if flag in facts.get("Flags", "").split()]
    return ", ".join([name, f"{len(os.sched_getaffinity(0))} cores", *features])


def version(name: str) -> str:
    line = "openssl version" if name == "openssl" else f"{name} --version"
    if number := re.search(r"\d+(\.\d+)+", shell(line)):
        return number.group()
    # conda-forge's age does not know its own version.
    for record in Path(program(name)).resolve().parents[1].glob(f"conda-meta/{name}-[0-9]*.json"):
        return str(json.loads(record.read_text())["version"])
    return "of unknown version"


def describe() -> dict[str, str]:
    programs = ("arc", "age", "openssl", "gpg", "zstd", "lz4", "par2", "pushfill", "dd")
    return {
        "Processor": processor(),
        "System": f"{platform.system()} {platform.release().partition('-')[0]}",
        "Programs": ", ".join(f"{TITLES.get(name, name)} {version(name)}" for name in programs),
    }
