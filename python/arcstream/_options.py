"""Keyword arguments, and how they become the C library's options."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from ._errors import UsageError
from ._ffi import ffi
from ._keys import Key
from ._library import c_text, call, lib

Name = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Keys = Key | Iterable[Key]


class CommonOptions(TypedDict, total=False):
    threads: int | None
    kdf_budget: int | None


class ReadOptions(CommonOptions, total=False):
    expect: str
    header: Name | None
    signers: Name


class FormatOptions(CommonOptions, total=False):
    cipher: str | None
    mac: str | None
    compress: str | None
    parity: int | None
    chunk_size: int | None
    kdf: str | None
    iterations: int | None
    kdf_memory: int | None
    label: str | None
    sign: Name | None


class WriteOptions(FormatOptions, total=False):
    split: bool
    resume: bool
    expect: str
    write_only: bool


_NAMES = {"header", "signers", "sign"}
_TEXTS = {"expect", "cipher", "mac", "compress", "kdf", "label"}
# A variable that is None by mistake must not turn a check off.
_CHECKS = {"expect", "signers"}


def refuse_others(options: Mapping[str, object], allowed: Any, task: str) -> None:
    for name in options.keys() - allowed.__optional_keys__:
        raise TypeError(f"{name!r} is not an option for {task}")


def new_options(keys: Keys, options: Mapping[str, Any]) -> Any:
    out = ffi.new("arc_options**")
    call(lib.arc_options_new, out)
    pointer = ffi.gc(out[0], lib.arc_options_free)
    for key in keys if isinstance(keys, Iterable) and not isinstance(keys, str | bytes) else [keys]:
        if not isinstance(key, Key):
            raise TypeError(f"expected a Key, not {type(key).__name__}; see Key.passphrase()")
        call(lib.arc_options_add_key, pointer, key._pointer)
    for name, value in options.items():
        if value is not None or name in _CHECKS:
            _set_option(pointer, name, value)
    return pointer


def _set_option(pointer: Any, name: str, value: Any) -> None:
    option = getattr(lib, f"ARC_OPTION_{name.upper()}")
    if name in _NAMES and isinstance(value, str | bytes | os.PathLike):
        call(lib.arc_options_set_text, pointer, option, c_text(os.fsencode(value), name))
    elif name in _TEXTS and isinstance(value, str):
        call(lib.arc_options_set_text, pointer, option, c_text(value, name))
    elif name in _NAMES | _TEXTS or not hasattr(value, "__index__"):
        wanted = "a path" if name in _NAMES else "a str" if name in _TEXTS else "an int"
        raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")
    elif not 0 <= operator.index(value) < 2**64:
        raise UsageError(f"{name} is out of range: {value}")
    else:
        call(lib.arc_options_set_number, pointer, option, operator.index(value))
