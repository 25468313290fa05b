"""The user's file object, as the C library wants to use it."""

import errno
import io
import os
import threading
from typing import Any, Protocol


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


class FileObject:
    """It gets and gives bytes, never a view of the library's memory, which it might keep."""

    def __init__(self, file: Any, method: str) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("an archive is binary: open its file with 'b', or use .buffer")
        if not hasattr(file, method):
            raise TypeError(
                f"expected a path or a file that can {method}, not {type(file).__name__}"
            )
        self._file = file
        self._start = 0
        self._seeking = threading.Lock()

    def measure(self) -> int | None:
        """The size from the present position on, if it can seek."""
        file = self._file
        if not (file.seekable() if hasattr(file, "seekable") else hasattr(file, "seek")):
            return None
        self._start = file.tell()
        file.seek(0, os.SEEK_END)
        end: int = file.tell()
        file.seek(self._start)
        return max(end - self._start, 0)

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        if data is None:
            raise BlockingIOError(errno.EAGAIN, "the archive's file must not be non-blocking")
        if memoryview(data).nbytes > size:
            raise ValueError(f"read({size}) returned {len(data)} bytes")
        return bytes(data)

    def read_at(self, offset: int, size: int) -> bytes:
        # A real file's position is shared with forked children, so it is left out of this.
        raw = self._file.raw if type(self._file) is io.BufferedReader else self._file
        if type(raw) is io.FileIO:
            return os.pread(raw.fileno(), size, self._start + offset)
        with self._seeking:
            self._file.seek(self._start + offset)
            return self.read(size)

    def write(self, data: bytes) -> None:
        while data:
            count = self._file.write(data)
            if count is None and not isinstance(self._file, io.RawIOBase):
                return  # Many a file-like object takes all, and says nothing.
            if not count:
                raise BlockingIOError(errno.EAGAIN, "the archive's file takes no more")
            if not 0 < count <= len(data):
                raise ValueError(f"write() of {len(data)} bytes returned {count}")
            data = data[count:]

    def flush(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()
