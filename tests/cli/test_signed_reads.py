"""With --signers, what another recipient has changed reaches no file and no successful read."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import (
    ARC,
    KIB,
    MIB,
    arc,
    files_here,
    flip_bit,
    need,
    overwrite,
    run,
    sh,
    started,
    wait_until,
)
from forgery import Forgery
from scratch_disks import image, loop_device

CHECK = ("--signers", "alice.pub")
FRAME = 256 * KIB
CHANGED = 5 * FRAME + 4
RELEASED = Path(__file__).parents[1] / "released" / "1.1"


@pytest.fixture(autouse=True)
def signed(key, data):
    need("ssh-keygen")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "alice", "-f", "alice")
    arc("encrypt", "data", "--sign", "alice", "--parity", 0, "--chunk-size", "1M", "-o", "a")
    Forgery("a", "key").flip_in_frame(5, 4).save("forged")


def piped(name):
    return {"stdin": Path(name).read_bytes()}


def test_a_file_gives_only_what_comes_before_the_change(data):
    assert arc("decrypt", "forged").out[CHANGED] != data[CHANGED]
    for how, start in (((), 0), (("--chunk", 1), MIB), (("--offset", CHANGED), CHANGED)):
        result = arc("decrypt", "forged", *CHECK, *how, status=4).says("not as alice signed it")
        assert result.out == data[start : 5 * FRAME] and "signed by" not in result.err
    assert arc("decrypt", "forged", *CHECK, "--chunk", 2).says("signed by").out == data[2 * MIB :]


def test_a_salvage_leaves_a_hole_for_it(data):
    result = arc("decrypt", "forged", *CHECK, "--salvage", status=4).says("not as alice signed")
    assert result.out == data[: 5 * FRAME] + bytes(FRAME) + data[6 * FRAME :]


def test_a_salvage_gives_the_signed_frames_around_damage(data):
    overwrite("a", 100 * KIB + FRAME, FRAME * b"?")
    result = arc("decrypt", "a", *CHECK, "--salvage", status=4)
    assert result.out == data[:FRAME] + bytes(2 * FRAME) + data[3 * FRAME :]


@pytest.mark.parametrize("offset", [0, 50, -20], ids=["summary", "tags", "signature"])
def test_a_change_to_the_annex_gives_nothing(offset):
    forgery = Forgery("a", "key")
    forgery.flip_in_frame(-1, offset % forgery.length_of_frame(-1)).save("forged")
    for how in ((), ("--length", 1), ("--salvage",)):
        assert not arc("decrypt", "forged", *CHECK, *how, status=4).out


@pytest.mark.parametrize("how", [(), ("--chunk", 1)])
def test_verify_names_nobody(how):
    for source, stdin in (("forged", {}), ("-", piped("forged"))):
        report = arc("verify", source, *CHECK, *how, "--json", status=4, **stdin).json
        assert report["signature"]["state"] == "unchecked"


@pytest.mark.parametrize("how", [(), ("--length", 10), ("--chunk", 2), ("--salvage",)])
def test_a_pipe_is_read_to_its_verdict_before_a_file_appears(how):
    arc("decrypt", *CHECK, *how, "-o", "out", status=4, **piped("forged"))
    assert "out" not in files_here()
    arc("decrypt", *CHECK, *how, "-o", "out", **piped("a")).says("signed by alice")
    assert Path("out").read_bytes() == arc("decrypt", "a", *how).out


def test_a_pipe_that_has_lost_a_frame_cannot_be_salvaged():
    overwrite("a", MIB // 2, b"noise")
    arc("decrypt", *CHECK, "--salvage", "-o", "out", status=4, **piped("a")).says("in a file")
    assert "out" not in files_here()


def test_a_redirected_file_loses_what_a_pipe_did_not_vouch_for(data):
    Path("out").write_text("earlier")
    sh("cat forged | arc decrypt --signers alice.pub >> out", status=4)
    assert Path("out").read_text() == "earlier"
    sh("cat a | arc decrypt --signers alice.pub > out")
    assert Path("out").read_bytes() == data


def test_a_file_is_not_overwritten_before_the_verdict():
    Path("out").write_text("earlier")
    sh("cat a | arc decrypt --signers alice.pub 1<> out", status=2).says("taken back")
    assert Path("out").read_text() == "earlier"


def test_a_signal_takes_back_what_was_not_vouched_for():
    with open("out", "wb") as out, started(ARC, "decrypt", *CHECK, stdout=out) as process:
        process.stdin.write(Path("a").read_bytes()[: 2 * MIB])
        process.stdin.flush()
        wait_until(lambda: os.path.getsize("out") >= MIB)
        process.terminate()
        process.wait()
    assert os.path.getsize("out") == 0


def test_a_device_is_not_written_before_the_verdict():
    with image(4) as file, loop_device(file) as device:
        arc("decrypt", *CHECK, "-fo", device, status=2, **piped("a")).says("taken back")
        assert not any(Path(device).read_bytes())


def test_a_consumer_never_sees_the_end_of_a_changed_archive():
    commits = ("--to-command", "--", "sh", "-c", "cat > /dev/null; echo committed")
    stops = ("--to-command", "--", "head", "-c", 1)
    assert arc("decrypt", "a", *CHECK, *commits).says("signed by").text == "committed\n"
    assert arc("decrypt", "forged", *CHECK, *commits, status=4).text == ""
    assert arc("decrypt", *CHECK, *commits, status=4, **piped("forged")).text == ""
    arc("decrypt", *CHECK, *stops, status=4, **piped("forged"))


def test_a_range_needs_only_its_chunk_and_the_annex(data):
    arc("encrypt", "data", "--sign", "alice", "--chunk-size", "1M", "--split", "-o", "set")
    os.remove("set.000001")
    assert arc("decrypt", "set", *CHECK, "--chunk", 2).out == data[2 * MIB :]
    os.remove("set.000003")
    assert not arc("decrypt", "set", *CHECK, "--chunk", 2, status=4).says("annex").out


def test_an_archive_that_does_not_list_its_tags_has_them_read_first():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    old = ("--key-file", "safe.key", "--signers", "signer.pub")
    assert arc("decrypt", "signed.arc", *old, "--length", 4).says("signed by").text == "1\n2\n"
    assert arc("decrypt", "signed-split.arc", *old, "--offset", 14 * 170_000).out.startswith(b"the")
    Forgery("signed.arc", "safe.key").flip_in_frame(0, 100).save("forged")
    assert not arc("decrypt", "forged", *old, "--length", 4, status=4).says("not as signer").out
    flip_bit("signed.arc", Forgery("signed.arc", "safe.key").tag_offset(0))
    assert arc("decrypt", "signed.arc", *old, "--salvage").text.endswith("1000\n")
    os.remove("signed-split.arc.000000")
    arc("decrypt", "signed-split.arc", *old, "--chunk", 1, status=5).says("cannot be checked")
