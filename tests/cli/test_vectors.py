"""Every reader agrees with the frozen vectors, and the vectors cover the specification."""

import hashlib
import re
import sys
from pathlib import Path

import pytest
from conftest import ARC, KIB, arc, need, overwrite, run
from decoders import FOLDER, KEYS, ROOT, VECTORS, argon2_openssl, decode, key_words, named, recover
from second_decoder import decoded

sys.path.append(str(FOLDER))
import annex_recipes  # noqa: E402, F401 (it adds to the recipes)
import recipes  # noqa: E402

# Each entry pins so many rows of the manifest, with their keys. Append to it; never edit it.
FROZEN = [
    (341, "dfa5d8036252f581719ef95b16b37095bc98b602ecd58c325213cb8da4e51511"),
    (465, "e4f35d3826e41d45f4f4bca90820e0ef5b0da399ec3f96cf93eac3ce6a39f977"),
    (482, "11ed7492302b5e1825ac3a46f129389c91568269373da8d1db4a6ce6a5ebd98c"),
]

GOOD = [vector for vector in VECTORS if vector.status == 0]


def each(vectors):
    return pytest.mark.parametrize("vector", vectors, ids=lambda vector: vector.name)


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def check(vector, status, released):
    assert (status, len(released)) == (vector.status, vector.released_size)
    assert sha256(released) == vector.released_sha256


def digest_of_first(count):
    rows = (FOLDER / "manifest.tsv").read_bytes().splitlines()[1:]
    keys = (sha256(vector.key.read_bytes()).encode() for vector in VECTORS[:count])
    return sha256(b"\n".join(row + b"\t" + key for row, key in zip(rows, keys)))


def test_no_frozen_row_or_key_has_changed():
    for count, digest in FROZEN:
        assert digest_of_first(count) == digest
    entry = (len(VECTORS), digest_of_first(len(VECTORS)))
    assert entry in FROZEN, f"freeze the new vectors: append {entry} to FROZEN"


def test_no_archive_has_changed():
    assert [v.name for v in VECTORS if sha256(v.archive.read_bytes()) != v.archive_sha256] == []


def test_every_file_is_listed_once():
    assert sorted((FOLDER / "archives").iterdir()) == sorted(v.archive for v in VECTORS)
    assert set(KEYS.iterdir()) == {vector.key for vector in VECTORS}


def test_the_recipes_still_give_the_vectors():
    written = {vector.name: vector for vector in VECTORS if not vector.name.startswith("arc-")}
    assert sorted(recipe.name for recipe in recipes.VECTORS) == sorted(written)
    for recipe in recipes.VECTORS:
        if recipe.archive.codec == "none":  # What a compressor gives depends on its version.
            made = b"".join(recipe.archive.all_parts())
            assert sha256(made) == written[recipe.name].archive_sha256, recipe.name


def test_every_rule_has_a_vector_and_every_broken_vector_a_rule():
    rules = re.findall(
        r"^\| .* \| (\d) \| (.*) \|$",
        (ROOT / "spec" / "format.md").read_text().partition("## 9. Rules for readers")[2],
        re.MULTILINE,
    )
    covered = set()
    for status, names in rules:
        vectors = named(*re.findall("`(.*?)`", names))
        assert vectors, f"a rule names no vector: {names}"
        covered |= {vector for vector in vectors if vector.status == int(status)}
    assert covered == set(VECTORS) - set(GOOD)


@each(VECTORS)
def test_the_command_reads_a_file(vector):
    result = arc("decrypt", vector.archive, *key_words(vector.key), status=vector.status)
    check(vector, result.status, result.out)


@each(VECTORS)
def test_the_command_reads_a_pipe(vector):
    archive = vector.archive.read_bytes()
    result = arc("decrypt", *key_words(vector.key), stdin=archive, status=vector.status)
    check(vector, result.status, result.out)


@each(named("parity-[0-9]*", "parity-empty", "parity-planned", "zstd-parity", "lz4-parity"))
def test_the_command_mends_with_the_parity_of_another_writer(vector):
    archive = vector.archive.read_bytes()
    Path("a").write_bytes(archive)
    spare = int(re.search(rb" parity=(\d+)", archive)[1])
    overwrite("a", 4096, b"?" * spare * (256 + 104))
    result = arc("decrypt", "a", *key_words(vector.key))
    check(vector, result.status, result.out)


@each(named("limit-*", "cost-*", "*-absurd", "block-bomb-*"))
def test_refusing_takes_little_time_and_memory(vector):
    if re.search(rb"\A#!|__[atm]san_init", Path(ARC).read_bytes()):
        pytest.skip("sanitizers and emulators need more time and address space")
    capped = f'ulimit -t 1 && ulimit -v {512 * KIB} && exec "$@"'
    words = (ARC, "decrypt", vector.archive, *key_words(vector.key))
    run("bash", "-c", capped, "bash", *words, status=vector.status)


@each(VECTORS)
def test_the_second_decoder(vector):
    check(vector, *decoded(vector))


# The script may take a padded cut for damage, and lets zstd release part of a block.
INEXACT = named("cut-padded-[bi]*", "cut-in-block", "frame-ciphertext-zstd")
# It cannot normalise a passphrase (test_recover.py follows its advice), and the others take long.
NOT_FOR_THE_SCRIPT = named("passphrase-nfd", "*-258-frames", "key-age-64th")
FAULTS = named(
    *(
        "not-arc",
        "newer-format*",
        "format-*",
        "header-unknown-field",
        "wrong-key",
        "slot-x25519-zero",
        "wrong-key-age",
        "slot-age-*-secret",
    ),
    *("header-hmac-cipher", "frame-tag*", "frame-ciphertext*", "frames-swapped", "nonce-*"),
    *("link-other-attempt", "chunk-repeated", "chunk-missing", "chunk-short", "length-short"),
    *("cut-*", "trailing-*", "annex-too-soon*"),
    *("header-spelling-annex-[cfnp]*", "header-spelling-signature-no-word"),
)


@each([vector for vector in GOOD + FAULTS if vector not in INEXACT + NOT_FOR_THE_SCRIPT])
def test_the_shell_script(vector):
    need("openssl", "zstd", "lz4", "iconv")
    has_argon2 = re.search(rb"\nslot: 0 argon2id", vector.archive.read_bytes())
    env = argon2_openssl() if has_argon2 else None
    result = recover(vector.archive, vector.key, env=env, status=vector.status)
    check(vector, result.status, result.out)


@each(INEXACT)
def test_the_shell_script_fails_with_an_authentic_prefix(vector):
    need("openssl", "zstd")
    (recipe,) = (recipe for recipe in recipes.VECTORS if recipe.name == vector.name)
    result = recover(vector.archive, vector.key, status=None)
    assert result.status in (4, vector.status)
    assert recipe.archive.plaintext[:512].startswith(result.out)  # At most two frames are good.


@each(named("cost-pbkdf2-wraps", "cost-argon2id-wraps"))
def test_no_budget_lets_a_slot_past_the_limit_be_tried(vector):
    budget = 2**62
    arc("decrypt", vector.archive, *key_words(vector.key), "--kdf-budget", budget, status=6)
    decode(vector.archive, vector.key, "--budget", budget, status=6)
