"""One use of one archive: its storage, its options, and what its callbacks leave behind.

The library runs callbacks only on the calling thread. An exception in one cancels the call, and is
raised again when that has returned. Ctrl-C takes the same way, since Python runs its signal
handlers when the library asks whether to stop.
"""

import errno
import os
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._errors import ArcWarning, DamageWarning, Error, warn
from ._ffi import ffi
from ._library import Cancelled, Handle, c_text, call, lib, message_from
from ._options import Keys, Name, new_options
from ._storage import FileObject, Readable, Writable

Source = Name | Sequence[Name] | Readable
Target = Name | Writable

_raised: dict[int, BaseException] = {}
"""By thread: what a callback raised during the call that is under way."""


def _keep_exception(_: object, exception: BaseException, traceback: Any) -> None:
    _raised.setdefault(threading.get_ident(), exception.with_traceback(traceback))


def _callback(signature: str, function: Callable[..., int]) -> Any:
    return ffi.callback(signature, function, error=errno.ECANCELED, onerror=_keep_exception)


def _hand_over(data: bytes, buffer: Any, count: Any) -> int:
    ffi.memmove(buffer, data, len(data))
    count[0] = len(data)
    return 0


def _read(user: Any, buffer: Any, size: int, count: Any) -> int:
    return _hand_over(ffi.from_handle(user).read(size), buffer, count)


def _read_at(user: Any, offset: int, buffer: Any, size: int, count: Any) -> int:
    return _hand_over(ffi.from_handle(user).read_at(offset, size), buffer, count)


def _write(user: Any, data: Any, size: int) -> int:
    ffi.from_handle(user).write(ffi.buffer(data, size)[:])
    return 0


def _on_warning(user: Any, message: Any) -> None:
    ffi.from_handle(user).append(message_from(message))


_READ = _callback("int(void*, void*, size_t, size_t*)", _read)
_READ_AT = _callback("int(void*, uint64_t, void*, size_t, size_t*)", _read_at)
_WRITE = _callback("int(void*, const void*, size_t)", _write)
_SHOULD_STOP = _callback("int(void*)", lambda _: 0)
_ON_WARNING = ffi.callback("void(void*, const char*)", _on_warning, onerror=_keep_exception)


class Session:
    def __init__(
        self, place: Source | Target, keys: Keys, options: Mapping[str, object], writing: bool
    ) -> None:
        self.name: str | bytes | None = None
        self.file: FileObject | None = None
        self._category = ArcWarning if writing else DamageWarning
        self._warnings: deque[str] = deque()
        self._last_raised: BaseException | None = None
        self._kept: list[Any] = []

        self.options = new_options(keys, options)
        user = self._keep(ffi.new_handle(self._warnings))
        call(lib.arc_options_set_callbacks, self.options, _ON_WARNING, _SHOULD_STOP, user)
        self.storage = ffi.new("arc_storage*")
        self._describe(place, writing)

    def call(self, function: Callable[..., int], *arguments: object) -> None:
        try:
            call(function, *arguments)
        except Cancelled:
            if threading.get_ident() not in _raised and self._last_raised is not None:
                _raised[threading.get_ident()] = self._last_raised
            if threading.get_ident() not in _raised:
                raise
        except BaseException:
            self.settle()
            raise
        self.settle()

    def open(self, kind: str) -> Handle:
        """Opens the "reader" or the "writer"."""
        out = ffi.new(f"arc_{kind}**")
        free, kept = getattr(lib, f"arc_{kind}_free"), self._kept

        def free_with_callbacks(pointer: Any) -> None:
            free(pointer)
            kept.clear()

        try:
            self.call(getattr(lib, f"arc_{kind}_open"), out, self.storage, self.options)
        except BaseException:
            free(out[0])  # It is open if what was raised is a warning.
            raise
        self.options = None
        return Handle(out[0], free_with_callbacks)

    def settle(self) -> None:
        """Raises what a callback raised, and issues the warnings."""
        if _raised and (raised := _raised.pop(threading.get_ident(), None)) is not None:
            self._last_raised = raised
            raise raised
        while self._warnings:
            try:
                message = self._warnings.popleft()
            except IndexError:
                return  # Another thread was quicker.
            warn(message, self._category)

    def is_own(self, failure: BaseException) -> bool:
        """Whether it is the library's, and not from a file object that is itself an archive."""
        return isinstance(failure, Error) and failure is not self._last_raised

    def _keep(self, pointer: Any) -> Any:
        self._kept.append(pointer)
        return pointer

    def _c_name(self, name: Name) -> Any:
        return self._keep(ffi.new("char[]", c_text(os.fsencode(name), "the path")))

    def _describe(self, place: Source | Target, writing: bool) -> None:
        if isinstance(place, bytes) and b"\0" in place:
            raise TypeError("bytes stand for a path; put an archive's own in an io.BytesIO")
        if isinstance(place, str | bytes | os.PathLike):
            self.name = os.fspath(place)
            self.storage.name = self._c_name(place)
        elif isinstance(place, list | tuple) and not writing:
            names = [*map(self._c_name, place), ffi.NULL]
            self.storage.chunk_files = self._keep(ffi.new("char*[]", names))
        else:
            self.file = FileObject(place, "write" if writing else "read")
            self.storage.user = self._keep(ffi.new_handle(self.file))
            if writing:
                self.storage.write = _WRITE
            elif not (size := self.file.measure()):  # A tape claims to seek, and to be empty.
                self.storage.read = _READ
            else:
                self.storage.read_at, self.storage.size = _READ_AT, size
