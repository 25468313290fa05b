"""age-plugin-token: a plugin for age that plays a hardware key. It protects nothing.

It speaks C2SP's age-plugin protocol. Each run adds a line to a log beside it. TOKEN=pin has it
ask for the PIN 1234, and TOKEN=unplugged has it fail.
"""

import base64
import hashlib
import os
import sys

ALPHABET = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"


def bech32(prefix: str, data: str) -> str:
    check = 1
    values = [ord(c) >> 5 for c in prefix] + [0] + [ord(c) & 31 for c in prefix]
    for value in values + [ALPHABET.index(c) for c in data] + [0] * 6:
        top, check = check >> 25, (check & 0x1FFFFFF) << 5 ^ value
        for bit, term in enumerate((0x3B6A57B2, 0x26508E6D, 0x1EA119FA, 0x3D4233DD, 0x2A1462B3)):
            check ^= term * (top >> bit & 1)
    return f"{prefix}1{data}" + "".join(ALPHABET[(check ^ 1) >> 5 * i & 31] for i in range(6))[::-1]


def key_pair(serial: int) -> tuple[str, str]:
    """The recipient and the identity."""
    data = ALPHABET[serial] * 8
    return bech32("age1token", data), bech32("age-plugin-token-", data).upper()


def receive() -> tuple[list[str], bytes]:
    words, body = input().split()[1:], ""
    while len(line := input()) == 64:
        body += line
    return words, base64.b64decode(body + line + "==")


def send(command: str, body: bytes = b"") -> bytes:
    print(f"-> {command}\n{base64.b64encode(body).decode().rstrip('=')}", flush=True)
    return b"" if command == "done" else receive()[1]


def masked(file_key: bytes, serial: str) -> bytes:
    return bytes(a ^ b for a, b in zip(file_key, hashlib.sha256(serial.encode()).digest()))


def unwrap(wrapped: bytes, serial: str) -> None:
    mode = os.environ.get("TOKEN")
    if mode == "unplugged":
        send("error internal", b"no token is plugged in")
    elif mode == "pin" and send("request-secret", b"PIN of the token:") != b"1234":
        send("error internal", b"wrong PIN")
    else:
        send("msg", b"touch the token")
        send("file-key 0", masked(wrapped, serial))


def main() -> None:
    with open(sys.argv[0] + ".log", "a") as log:
        print(sys.argv[1], *(name for name in os.environ if name.startswith("ARC_")), file=log)
    serial = ""
    requests = list(iter(receive, (["done"], b"")))
    for words, body in requests:
        if words[0] in ("add-recipient", "add-identity"):
            serial = words[1].lower()[-14:-6]
        elif words[0] == "wrap-file-key":
            send(f"recipient-stanza 0 token {serial}", masked(body, serial))
        elif words == ["recipient-stanza", "0", "token", serial]:
            unwrap(body, serial)
    send("done")


if __name__ == "__main__":
    main()
