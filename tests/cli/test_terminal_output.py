"""Plaintext on a terminal."""

import pytest
from conftest import arc
from terminal import Terminal

pytestmark = pytest.mark.usefixtures("key")


@pytest.mark.parametrize("binary", [b"\0", b"\x1b[2J", "\x9b2J".encode()])
def test_binary_plaintext_goes_to_a_terminal_only_if_asked_for(binary):
    arc("encrypt", "-o", "a", stdin=b"visible" + binary)
    with Terminal("arc", "decrypt", "a") as terminal:
        assert terminal.wait() == 2
        assert "-o -" in terminal.text and "visible" not in terminal.text
    with Terminal("arc", "decrypt", "a", "-o", "-") as terminal:
        assert terminal.wait() == 0 and "visible" in terminal.text


def test_text_goes_to_a_terminal():
    arc("encrypt", "-o", "a", stdin="caf\u00e9\t\u00a9 \u20ac\r\n".encode())
    with Terminal("arc", "decrypt", "a") as terminal:
        assert terminal.wait() == 0 and "\u00a9 \u20ac" in terminal.text
