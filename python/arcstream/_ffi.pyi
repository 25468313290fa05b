# The module itself is made from arc.h when the package is installed.
from typing import Any

ffi: Any
