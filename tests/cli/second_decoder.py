"""spec/decode.py in this process, since starting Python for each vector would take minutes."""

import io
import sys

from decoders import ROOT

sys.path.append(str(ROOT / "spec"))
import decode  # noqa: E402


def unlocked(vector):
    return decode.Archive([str(vector.archive)], decode.parse_keys(vector.key.read_bytes()))


def decoded(vector, **options):
    """The status, and what was released."""
    output = io.BytesIO()
    try:
        decode.decode(unlocked(vector), output, **options)
    except decode.Refusal as refusal:
        return refusal.status, output.getvalue()
    return 0, output.getvalue()


def index_of(vector):
    archive = unlocked(vector)
    size = sum(map(len, archive.contents(in_annex=False)))
    return b"".join(r.contents for r in decode.read_annex(archive, size) if r.type == b"indx")
