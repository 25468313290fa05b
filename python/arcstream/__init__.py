"""Encrypted archive streams, as Python files.

key = arcstream.Key.from_file("backup.key")
with arcstream.open("a.arc", "wb", keys=[key], compress="zstd", parity=5) as out:
    out.write(data)
with arcstream.open("a.arc", "rb", keys=[key]) as archive:
    archive.seek(10**9)
    archive.read(4096)
"""

from ._errors import (
    ArcWarning,
    CommandError,
    DamagedError,
    DamageWarning,
    Error,
    InputChangedError,
    NoKeyError,
    StorageError,
    TruncatedError,
    UnsealedWarning,
    UnsupportedError,
    UsageError,
)
from ._functions import decrypt, encrypt, info, open, verify
from ._keys import Key
from ._library import version as _version
from ._reader import Reader
from ._reports import Info, Receipt, Report
from ._writer import TextWriter, Writer

__version__ = _version()
__all__ = [
    "ArcWarning",
    "CommandError",
    "DamageWarning",
    "DamagedError",
    "Error",
    "Info",
    "InputChangedError",
    "Key",
    "NoKeyError",
    "Reader",
    "Receipt",
    "Report",
    "StorageError",
    "TextWriter",
    "TruncatedError",
    "UnsealedWarning",
    "UnsupportedError",
    "UsageError",
    "Writer",
    "decrypt",
    "encrypt",
    "info",
    "open",
    "verify",
]

# Tracebacks, pickles and warning filters then show the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
