"""What the tests of installations and packages share."""

import os
import random
import re
import subprocess
from pathlib import Path

SOURCE = Path(__file__).parents[2]
BUILD = Path(os.environ["ARC_BUILD"])


def run(*command, **options):
    """Returns what a command prints, and fails the test unless it exits with 0."""
    result = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
    return result.stdout.decode()


def documented(language):
    """The code blocks of docs/library.md that are in this language."""
    text = (SOURCE / "docs/library.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def write_examples(folder):
    """Each example starts with a comment that names its file."""
    for code in documented("cpp"):
        (folder / re.match(r"// (\w+\.cpp)", code)[1]).write_text(code)


def check_backup_example(program, folder, **options):
    (folder / "notes.txt").write_text("remember the milk\n")
    run(program, cwd=folder, **options)
    assert (folder / "notes.arc").read_bytes().startswith(b"arc")
    assert b"milk" not in (folder / "notes.arc").read_bytes()


def check_main_job(arc, folder):
    """Backs up a folder through tar and arc, and restores it."""
    content = random.Random(1).randbytes(3_000_000)
    (folder / "home").mkdir()
    (folder / "home/file").write_bytes(content)
    (folder / "restored").mkdir()
    script = """
        tar c home | "$0" encrypt --compress zstd --parity 5 > home.arc
        "$0" decrypt < home.arc | tar x -C restored
    """
    environment = {"PATH": os.defpath, "ARC_PASSPHRASE": "correct horse battery staple"}
    run("bash", "-eo", "pipefail", "-c", script, arc, cwd=folder, env=environment)
    assert (folder / "restored/home/file").read_bytes() == content
