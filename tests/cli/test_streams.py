"""Encrypting and decrypting: algorithms, producers, wrong input."""

import os
import time
from pathlib import Path

import pytest
from conftest import CHEAP_KDF, KIB, MIB, arc, files_here, need, random_bytes, sh, started

CIPHERS = ["chacha20"] + [f"aes-{n}-{mode}" for n in (128, 192, 256) for mode in ("ctr", "ofb")]


def test_the_main_job_with_the_default_settings():
    result = sh("""mkdir tree; echo hello > tree/file; echo 'open sesame' > pw
                   tar c tree | arc encrypt --passphrase-file pw > tree.arc
                   arc decrypt --passphrase-file pw < tree.arc | tar t""")
    assert (result.text, result.err) == ("tree/\ntree/file\n", "")
    sh("head -n 12 tree.arc").prints(
        "cipher: aes-256-ctr", "mac: hmac-sha256", f"chunk-size: {1024 * MIB}", "argon2id", "salt="
    )
    [slot] = arc("info", "tree.arc", "--json").json["slots"]
    assert (slot["kind"], slot["iterations"], slot["memory"]) == ("argon2id", 3, 256 * MIB)


@pytest.mark.parametrize("cipher", CIPHERS)
def test_every_cipher_round_trips_and_seeks(key, data, cipher):
    arc("encrypt", "data", "-o", "a", "--cipher", cipher)
    assert arc("info", "a", "--json").json["cipher"] == cipher
    assert arc("decrypt", "a", env={"ARC_DISABLE_KERNELS": "all"}).out == data
    assert arc("decrypt", "a", "--offset", 300001, "--length", 77).out == data[300001:300078]


@pytest.mark.parametrize("kdf", ["argon2id", "scrypt", "pbkdf2-sha256", "pbkdf2-sha512"])
def test_weak_settings_work_with_a_warning_that_quiet_keeps(kdf, monkeypatch):
    monkeypatch.setenv("ARC_PASSPHRASE", "x")
    memory = "" if kdf.startswith("pbkdf2") else "--kdf-memory 1M"
    sh(f"echo hi | arc encrypt -q -o a --kdf {kdf} --iterations 2 {memory}").says("warning", "weak")
    [slot] = arc("info", "a", "--json").json["slots"]
    assert (slot["kind"], slot["iterations"], slot["memory"]) == (kdf, 2, MIB if memory else None)
    assert arc("decrypt", "a").text == "hi\n"


def test_a_cost_past_the_budget_names_the_flag_that_allows_it(monkeypatch):
    monkeypatch.setenv("ARC_PASSPHRASE", "x")
    arc("encrypt", "-o", "a", "--kdf-memory", "1T", status=2).says("--kdf-budget")
    sh("echo hi | arc encrypt -o a --kdf-memory 1M")
    arc("decrypt", "a", "--kdf-budget", 3, status=6).says("--kdf-budget")
    assert arc("decrypt", "a", "--kdf-budget", 4).text == "hi\n"


@pytest.mark.parametrize("size", [0, 1, 256 * KIB, MIB - 1, MIB, MIB + 1])
def test_sizes_at_the_boundaries_round_trip_and_fail_when_cut_or_extended(key, size):
    plain = random_bytes(size)
    sealed = arc("encrypt", "--chunk-size", "1M", "--threads", 3, stdin=plain).out
    assert arc("decrypt", "--threads", 1, stdin=sealed).out == plain
    assert arc("decrypt", stdin=sealed + bytes(700)).out == plain
    assert plain.startswith(arc("decrypt", stdin=sealed[:-1], status=5).out)
    arc("decrypt", "-o", "out", stdin=sealed + b"x", status=4)
    assert files_here() == ["key"]


def test_a_producer_that_succeeds_is_sealed(key):
    arc("encrypt", "-o", "a", "--from-command", "--", "printf", "%s|", "--force", "$HOME", "--")
    assert arc("decrypt", "a").text == "--force|$HOME|--|"


@pytest.mark.parametrize("ending", ["exit 3", "kill -9 $$"])
def test_a_producer_that_fails_leaves_no_valid_archive(key, data, ending):
    producer = ["--from-command", "--", "sh", "-c", f"cat data; echo oops >&2; {ending}"]
    arc("encrypt", "-o", "a", *producer, status=7).says("oops", "sh")
    assert files_here() == ["data", "key"]
    arc("decrypt", stdin=arc("encrypt", *producer, status=7).out, status=5)


def test_a_producer_that_is_missing_is_named(key):
    arc("encrypt", "-o", "a", "--from-command", "--", "no-such", status=7).says("no-such")
    assert files_here() == ["key"]


def test_a_producer_inherits_no_secret_and_no_changed_signal():
    Path("pw").write_text("x")
    producer = "--from-command -- bash -c 'env; trap -p; ls /dev/fd/7 2>&1; true'"
    for key_source in ("ARC_PASSPHRASE=x arc encrypt", "7<pw arc encrypt --passphrase-fd 7"):
        result = sh(f"{key_source} {CHEAP_KDF} {producer} | arc decrypt --passphrase-file pw")
        assert "ARC_PASSPHRASE" not in result.prints("PATH=", "No such file").text
        assert "trap --" not in result.text


@pytest.mark.parametrize(
    ("tool", "script", "name"),
    [
        ("age", "age -r $(arc keygen --identity -o id) </dev/null", "age"),
        ("age", "age -a -r $(arc keygen --identity -o id) </dev/null", "age"),
        (
            "gpg",
            "gpg --homedir . --no-autostart --batch --s2k-count 65536 --passphrase x -c",
            "gpg",
        ),
        ("openssl", "openssl enc -aes-256-ctr -pbkdf2 -pass pass:x </dev/null", "openssl enc"),
        ("sed", r"echo hi | arc encrypt | sed 's/$/\r/'", "CRLF"),
        ("iconv", "echo hi | arc encrypt | iconv -f latin1 -t utf-16", "UTF-16"),
    ],
)
def test_other_formats_and_mangled_archives_are_named(key, tool, script, name):
    need(tool)
    sh(script + " > file", status=None)
    for command in ("decrypt", "info", "verify"):
        result = arc(command, "file", status=None).says(name)
        assert result.status in ((4, 6) if tool in ("sed", "iconv") else (6,))


def test_a_directory_gets_a_hint(key):
    sh("arc encrypt -o a < .", status=1).says("tar")


@pytest.mark.parametrize("command", ["encrypt", "decrypt"])
def test_a_stalled_pipe_costs_no_cpu(key, data, command):
    if not os.path.exists("/proc/self/stat"):
        pytest.skip("needs /proc")
    stream = data if command == "encrypt" else arc("encrypt", "data").out
    with started("arc", command, "--threads", "4", "-o", "out") as process:

        def ticks():
            fields = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()
            return int(fields[11]) + int(fields[12])

        def idle_for_a_while():
            before = ticks()
            time.sleep(0.5)
            return ticks() == before

        process.stdin.write(stream[: 2 * MIB])
        process.stdin.flush()
        assert any(idle_for_a_while() for _ in range(10))
        process.communicate(stream[2 * MIB :])
        assert process.returncode == 0
