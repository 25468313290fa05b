"""Usage: declare.py HEADER MODULE

Turns arc.h into a module for cffi, so that importing the package parses no C.
"""

import re
import sys
from pathlib import Path

from cffi import FFI

header, module = sys.argv[1:]
text = re.sub(r"#ifdef __cplusplus.*?#endif", "", Path(header).read_text("utf-8"), flags=re.DOTALL)
builder = FFI()
builder.cdef(re.sub(r"^#.*", "", text, flags=re.MULTILINE))
builder.cdef("void arc_spell_for_python(void);")
builder.set_source("arcstream._ffi", None)
builder.emit_python_code(module)
