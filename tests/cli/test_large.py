"""Streams and chunks past 4 GiB, where 32 bits run out."""

import pytest
from conftest import MIB, arc, overwrite, random_bytes, sh

GIB = 1024 * MIB


@pytest.mark.parametrize("options", ["--chunk-size 4G", "--chunk-size 5G --compress lz4"])
def test_a_stream_past_4_gib_comes_back(key, options):
    mark = random_bytes(2 * MIB)
    sh(f"truncate -s {4 * GIB + 3 * MIB + 1} sparse")
    overwrite("sparse", 4 * GIB - MIB, mark)
    if "lz4" not in options:
        sh(f"arc encrypt sparse {options} | arc decrypt | cmp - sparse")
        return
    sh(f"arc encrypt sparse {options} -o a.arc; arc decrypt a.arc | cmp - sparse")
    assert arc("decrypt", "a.arc", "--offset", 4 * GIB - MIB, "--length", "2M").out == mark
    assert arc("info", "a.arc", "--json").json["plaintext_size"] == 4 * GIB + 3 * MIB + 1
