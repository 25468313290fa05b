"""What is sealed, raised and warned of when something goes wrong."""

import errno
import gc
import io
import os
import pickle
import warnings
from pathlib import Path

import arcstream
import pytest
from conftest import FRAME, MIB, Pipe, arc, flip_bit, run_script


@pytest.mark.parametrize("options", [{}, {"split": True, "chunk_size": MIB}])
@pytest.mark.parametrize(("mode", "piece"), [("wb", b"x"), ("wt", "x")])
def test_an_exception_inside_with_leaves_things_as_they_were(key, mode, piece, options):
    def fail():
        with (
            pytest.raises(KeyError),
            arcstream.open("a", mode, keys=key, threads=1, **options) as out,
        ):
            out.write(piece * 5 * MIB)
            raise KeyError
        assert out.closed and out.receipt is None

    fail()
    assert os.listdir() == []
    with arcstream.open("a", "wb", keys=key, **options) as out:
        out.write(b"old")
    names = os.listdir()
    fail()
    assert os.listdir() == names
    assert arc("decrypt", "a") == b"old"


def test_a_wrapper_cannot_seal_past_an_exception(key):
    with (
        pytest.raises(KeyError),
        arcstream.open("a.arc", "wb", keys=key) as out,
        io.TextIOWrapper(out) as text,
    ):
        text.write("half")
        raise KeyError
    assert os.listdir() == []

    with arcstream.open("a.arc", "wb", keys=key) as out:
        try:
            out.write(b"whole")
            raise StopIteration
        except StopIteration:
            out.close()
    assert arc("decrypt", "a.arc") == b"whole"


def test_resume_keeps_its_chunks_and_goes_on(key, data):
    options = {"keys": key, "split": True, "resume": True, "chunk_size": MIB, "threads": 1}
    with pytest.raises(KeyError), arcstream.open("a", "wb", **options) as out:
        out.write(2 * data)
        raise KeyError
    kept = len(os.listdir())
    with arcstream.open("a", "wb", **options) as out:
        out.write(2 * data)
    assert out.receipt["kept_chunks"] == kept > 0
    assert arc("decrypt", "a") == 2 * data


def test_what_went_to_a_file_object_reads_as_cut_short(key, data):
    file = io.BytesIO()
    with pytest.raises(KeyError), arcstream.open(file, "wb", keys=key, threads=1) as out:
        out.write(2 * data)
        raise KeyError
    with pytest.raises(arcstream.TruncatedError):
        arcstream.decrypt(file.getvalue(), key)


@pytest.mark.parametrize("in_cycle", [False, True])
@pytest.mark.parametrize("kind", ["binary", "text", "wrapped"])
def test_a_dropped_writer_warns_and_leaves_nothing(key, kind, in_cycle):
    with pytest.warns(arcstream.UnsealedWarning, match="a.arc") as caught:
        out = arcstream.open("a.arc", "wt" if kind == "text" else "wb", keys=key)
        out = io.TextIOWrapper(out) if kind == "wrapped" else out
        out.write(b"half" if kind == "binary" else "half")
        out.cycle = out if in_cycle else None
        del out
        gc.collect()
    assert len(caught) == 1
    assert os.listdir() == []


def test_files_left_open_at_exit(archive):
    _, err = run_script("""
        out = arcstream.open("b.arc", "wt", keys=key)
        out.write("half" * 10**6)
        reader = arcstream.open(open("a.arc", "rb"), keys=key)
        reader.read(1)
    """)
    assert "UnsealedWarning" in err and "Traceback" not in err
    assert os.listdir() == ["a.arc"]


class Breaking(io.BytesIO):
    """Raises `problem`, once, when it is used past its first MiB."""

    problem = None

    def _check(self, size):
        if self.problem and self.tell() + size > MIB:
            problem, self.problem = self.problem, None
            raise problem

    def read(self, size):
        self._check(size)
        return super().read(size)

    def write(self, data):
        self._check(len(data))
        return super().write(data)


@pytest.mark.parametrize(
    "problem", [KeyError(1), OSError(errno.EIO, "mine"), SystemExit(3), arcstream.DamagedError("x")]
)
def test_a_file_objects_exception_comes_through_as_it_is(key, data, problem):
    file = Breaking()
    file.problem = problem
    out = arcstream.open(file, "wb", keys=key, threads=1, parity=0)
    with pytest.raises(type(problem)) as caught:
        out.write(2 * data)
    assert caught.value is problem
    # The file works again, but a part of the plaintext is lost.
    with pytest.raises(type(problem)):
        out.close()
    assert out.closed and out.receipt is None

    file = Breaking(arcstream.encrypt(data, key))
    with arcstream.open(file, keys=key) as archive:
        file.problem = problem
        with pytest.raises(type(problem)) as caught:
            archive.read()
        assert caught.value is problem
        with pytest.raises((type(problem), arcstream.UsageError)):
            archive.read(1)
        archive.seek(0)
        assert archive.read() == data
    file.seek(0)
    file.problem = problem
    with pytest.raises(type(problem)) as caught:
        arcstream.verify(file)
    assert caught.value is problem


def test_each_status_has_its_class(key, archive):
    stored = archive.read_bytes()
    Path("cut").write_bytes(stored[:MIB])
    Path("text").write_text("no archive\n" * 1000)
    Path("damaged").write_bytes(stored)
    flip_bit("damaged", MIB)
    for name, keys, status, kinds in [
        ("absent", key, 1, (arcstream.StorageError, FileNotFoundError)),
        ([], key, 2, (arcstream.UsageError, ValueError)),
        (archive, arcstream.Key.generate(), 3, (arcstream.NoKeyError,)),
        ("damaged", key, 4, (arcstream.DamagedError,)),
        ("cut", key, 5, (arcstream.TruncatedError,)),
        ("text", key, 6, (arcstream.UnsupportedError,)),
    ]:
        with pytest.raises(arcstream.Error) as caught, arcstream.open(name, keys=keys) as reader:
            reader.read()
        # multiprocessing sends exceptions this way.
        for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
            assert error.status == status
            assert all(isinstance(error, kind) for kind in kinds)
            assert str(error) == str(caught.value)
            assert "::" not in str(error) and "ARC_" not in str(error)
            assert getattr(error, "errno", None) == (errno.ENOENT if status == 1 else None)
            assert not isinstance(error, EOFError)
    assert arcstream.CommandError.status == 7
    assert arcstream.InputChangedError.status == 8


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("empty", [b"", bytes(10240)], ids=["nothing", "a tar with no members"])
def test_an_empty_archive_does_not_replace_data(key, split, empty):
    with arcstream.open("kept", "wb", keys=key, split=not split) as out:
        out.write(b"precious")
    out = arcstream.open("kept", "wb", keys=key, split=split)
    out.write(empty)
    with pytest.raises(arcstream.UsageError, match="does not replace"):
        out.close()
    with arcstream.open("kept", keys=key) as archive:
        assert archive.read() == b"precious"


@pytest.mark.parametrize("can_seek", [True, False])
def test_all_before_the_damage_is_delivered_and_nothing_after(key, archive, data, can_seek):
    flip_bit(archive, 5 * FRAME + FRAME // 2)
    delivered = bytearray()
    with arcstream.open(archive if can_seek else Pipe(archive.read_bytes()), keys=key) as reader:
        for _ in range(2):
            with pytest.raises(arcstream.DamagedError) as caught:
                while piece := reader.read1(100_000):
                    delivered += piece
            assert caught.value.position == 5 * FRAME
        assert delivered == data[: 5 * FRAME]
        if can_seek:
            reader.seek(5 * FRAME - 10)
            assert reader.read(10) == data[5 * FRAME - 10 : 5 * FRAME]
            reader.seek(6 * FRAME)
            assert reader.read() == data[6 * FRAME :]


def test_healed_damage_is_a_warning(key, data):
    Path("a.arc").write_bytes(arcstream.encrypt(data, key, parity=5))
    flip_bit("a.arc", MIB)
    with arcstream.open("a.arc", keys=key) as archive:
        with pytest.warns(arcstream.DamageWarning, match="healed") as caught:
            assert archive.read() == data
        assert caught[0].filename == __file__
        with pytest.warns(arcstream.DamageWarning):
            assert archive.read_at(MIB - 9000, 9) == data[MIB - 9000 : MIB - 8991]
    with warnings.catch_warnings(), pytest.raises(arcstream.DamageWarning):
        warnings.simplefilter("error")
        arcstream.decrypt(Path("a.arc").read_bytes(), key)


@pytest.mark.parametrize("name", ["Destination::overwrite", "ARC_OPTION_SPLIT", "arc_info()"])
def test_a_name_never_passes_for_an_option(key, name):
    Path(name).touch()
    with pytest.raises(FileExistsError) as caught:
        arcstream.open(name, "xb", keys=key)
    assert str(caught.value) == f'{name} already exists (add mode="w" to replace it)'
