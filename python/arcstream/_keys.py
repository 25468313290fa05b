"""Keys."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, NoReturn

from ._errors import UsageError
from ._ffi import ffi
from ._library import c_text, call, lib, take_text

if TYPE_CHECKING:
    from _typeshed import StrOrBytesPath


class Key:
    """Something that locks or opens an archive: one key, or all the keys of one file.

    Its secrets lie in locked memory outside Python's heap, and are wiped when it goes.
    """

    _pointer: Any

    def __init__(self) -> None:
        raise TypeError("make a Key with Key.passphrase(), Key.from_file() or the like")

    @classmethod
    def passphrase(cls, text: str | bytes) -> Key:
        """It is normalised to NFC. Bytes must be UTF-8."""
        return cls._parse(lib.ARC_KEY_PASSPHRASE, text)

    @classmethod
    def recipient(cls, text: str | bytes) -> Key:
        """A public key, "age1..." or "ssh-ed25519 ...": it locks, and cannot open."""
        return cls._parse(lib.ARC_KEY_RECIPIENT, text)

    @classmethod
    def identity(cls, text: str | bytes) -> Key:
        """A secret key, "AGE-SECRET-KEY-..." or the text of an age or SSH key's file."""
        return cls._parse(lib.ARC_KEY_IDENTITY, text)

    @classmethod
    def symmetric(cls, text: str | bytes) -> Key:
        """The text of a file from `arc keygen`."""
        return cls._parse(lib.ARC_KEY_SYMMETRIC, text)

    @classmethod
    def from_file(
        cls,
        path: StrOrBytesPath,
        kind: Literal["passphrase", "symmetric", "recipient", "identity"] | None = None,
    ) -> Key:
        """The kind is found by the file's looks. A passphrase has none, so it must be named."""
        number = _kind_number(kind, None, "passphrase", "symmetric", "recipient", "identity")
        return cls._make(lib.arc_key_load, number, c_text(os.fsencode(path), "the path"))

    @classmethod
    def generate(cls, kind: Literal["symmetric", "identity", "post-quantum"] = "symmetric") -> Key:
        """A new key. Nothing that it locks can be opened later unless you `save` it."""
        number = _kind_number(kind, "symmetric", "identity", "post-quantum")
        return cls._make(lib.arc_key_generate, number)

    def save(self, path: StrOrBytesPath) -> None:
        """Writes a symmetric key or an identity to a new file, which only its owner can read."""
        call(lib.arc_key_save, self._pointer, c_text(os.fsencode(path), "the path"))

    @property
    def public_key(self) -> str:
        """Of a recipient or an identity. Several get a line each."""
        out = ffi.new("char**")
        call(lib.arc_key_public, self._pointer, out)
        return take_text(out)

    def __deepcopy__(self, _: object) -> Key:
        return self

    def __copy__(self) -> Key:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Key cannot be pickled: let a forked child inherit it, or load it there")

    @classmethod
    def _parse(cls, kind: int, text: str | bytes) -> Key:
        if not isinstance(text, str | bytes):
            raise TypeError(
                f"expected str or bytes, not {type(text).__name__}; see Key.from_file()"
            )
        encoded = text.encode(errors="surrogateescape") if isinstance(text, str) else text
        try:
            return cls._make(lib.arc_key_parse, kind, encoded, len(encoded))
        except UsageError as error:
            if "does not begin with" in str(error):
                error.hint = "give the key's text here, or the name of its file to Key.from_file()"
            raise

    @classmethod
    def _make(cls, function: Callable[..., int], *arguments: object) -> Key:
        out = ffi.new("arc_key**")
        call(function, out, *arguments)
        key = cls.__new__(cls)
        key._pointer = ffi.gc(out[0], lib.arc_key_free)
        return key


def _kind_number(kind: str | None, *allowed: str | None) -> int:
    if kind not in allowed:
        raise UsageError(f"the kind of key must be one of {allowed}, not {kind!r}")
    return int(getattr(lib, "ARC_KEY_" + (kind or "detect").upper().replace("-", "_")))
