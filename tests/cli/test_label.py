"""The public line that says what an archive holds."""

from pathlib import Path

import pytest
from conftest import arc
from decoders import decode


def label_of(name):
    return arc("info", name, "--json", env={"ARC_KEY_FILE": ""}).json["label"]


@pytest.mark.parametrize(
    ("label", "line"),
    [
        ("Payroll 2026, pg_dump -Fc", "Payroll 2026, pg_dump -Fc"),
        ("100% Zürich %41 ", "100%25 Z%C3%BCrich %2541 "),
        ("two\nhmac: lines\x1b[2J", "two%0Ahmac: lines%1B[2J"),
        ("é" * 128, "%C3%A9" * 128),
    ],
)
def test_a_label_starts_the_description_and_needs_no_key(key, label, line):
    stored = arc("encrypt", "--label", label, stdin=b"contents").out
    Path("a").write_bytes(stored)
    assert stored.startswith(b"arc encrypted archive, format 1\n")
    assert stored.split(b"\n\n")[1].startswith(f"label: {line}\n".encode())
    assert label_of("a") == label
    assert "\x1b" not in arc("info", "a").prints(label[:3]).text
    assert arc("decrypt", "a").out == b"contents"


def test_other_decoders_pass_over_a_label(key):
    arc("encrypt", "--label", "slot: 1 key-file", "-o", "a", stdin=b"contents")
    assert decode("a", "key").out == b"contents"


@pytest.mark.parametrize(("label", "phrase"), [("x" * 257, "at most 256"), (b"caf\xe9", "UTF-8")])
def test_an_unusable_label_is_refused(key, label, phrase):
    arc("encrypt", "--label", label, "-o", "a", status=2).says(phrase)
    assert not Path("a").exists()


def test_a_label_outlives_rekey_and_resume(key, data):
    options = ["data", "--split", "--chunk-size", "1M", "-o", "a"]
    arc("encrypt", *options, "--label", "first")
    arc("keygen", "-o", "other")
    arc("rekey", "a", "--add-key-file", "other")
    Path("a.000002").unlink()
    arc("encrypt", *options, "--resume", "--label", "second").says("keeps the settings")
    assert label_of("a.000002") == "first"
    assert arc("decrypt", "a").out == data
