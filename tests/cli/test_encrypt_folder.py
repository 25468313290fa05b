"""arc encrypt with a folder, or with several paths."""

import io
import os
import random
import shutil
import socket
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from conftest import KIB, MIB, arc, mounted, need, random_bytes, run, sh, started
from tars import ODD_NAMES, UTF8, files_in, make_tree, need_built, snapshot
from test_like_tar import SEED, RandomTree, assert_alike, facts_of

pytestmark = pytest.mark.usefixtures("key")
AS_USER = "unshare --map-user=1000 --map-group=1000" if os.geteuid() == 0 else ""
GNU_TAR = ("tar", "--xattrs", "--acls", "--delay-directory-restore", "--warning=no-timestamp")


def tar_in(archive):
    return arc("decrypt", archive).out


def tar_for(*words):
    return arc("decrypt", stdin=arc("encrypt", *words).out).out


def names_in(tar):
    with tarfile.open(fileobj=io.BytesIO(tar)) as members:
        return members.getnames()


def contents_in(tar):
    with tarfile.open(fileobj=io.BytesIO(tar)) as members:
        return {m.name: members.extractfile(m).read() for m in members if m.isfile()}


def write_files(files):
    for name, contents in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(contents)
    return files


def many_files(count=600):
    chance = random.Random(1)
    sizes = [0, 1, 512, 8 * KIB, 8 * KIB + 1, 20 * KIB, 100 * KIB]
    return write_files(
        {f"d/{n % 7}/{n}": chance.randbytes(chance.choice(sizes)) for n in range(count)}
    )


def restored(program, tar, env=UTF8):
    shutil.rmtree("out", ignore_errors=True)
    os.mkdir("out")
    errors = run(*program, "-xpf", "-", "-C", "out", stdin=tar, env=env).err
    assert all("hdrcharset" in line for line in errors.splitlines())


@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("reader", ["tar", "bsdtar", "arc"])
def test_a_random_tree_is_restored_exactly(reader, number):
    need(reader, "setfacl")
    try:
        os.setxattr("key", "user.probe", b"x")
    except OSError:
        pytest.skip("needs a filesystem with extended attributes")
    os.mkdir("in")
    RandomTree("in/tree", random.Random(f"{SEED} {number}"), False, reader == "bsdtar")
    assert arc("encrypt", "tree", "-o", "../a", cwd="in").err == ""
    if reader == "arc":
        need_built("list", "absent")
        assert arc("extract", "a", "-C", "out").err == ""
        # The index from the walk says what one from a parser does.
        arc("encrypt", "--index", "-o", "parsed", stdin=tar_in("a"))
        assert arc("list", "a", "--json").out == arc("list", "parsed", "--json").out
        assert arc("extract", "a", "tree", "-C", "chosen").err == ""
        assert_alike(facts_of("chosen", attributes=True), facts_of("in", attributes=True))
    else:
        restored(GNU_TAR if reader == "tar" else ["bsdtar"], tar_in("a"))
    assert_alike(facts_of("out", attributes=True), facts_of("in", attributes=True))


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize("reader", ["tar", "bsdtar"])
def test_any_bytes_in_names_of_any_length(reader, locale):
    need(reader)
    for name in map(os.fsdecode, ODD_NAMES):
        for size in (0, 85, 90, 95, 120):
            path = Path("in/d", name + "x" * size, "y" * size + name)
            write_files({path: b"data"})
            os.link(path, path.with_name("\xff hard"))
            path.with_name("soft").symlink_to(path.name)
    restored(
        [reader], arc("decrypt", stdin=arc("encrypt", "d", cwd="in").out).out, {"LC_ALL": locale}
    )
    assert snapshot("out") == snapshot("in")


def test_a_file_of_more_than_8_gib():
    os.mkdir("d")
    with open("d/disk", "wb") as file:
        file.seek(9 << 30)
        file.write(b"end")
    arc("encrypt", "d", "-o", "a")
    restored(GNU_TAR, tar_in("a"))
    assert os.path.getsize("a") < MIB and os.path.getsize("out/d/disk") == (9 << 30) + 3
    assert run("tail", "-c", 4, "out/d/disk").out == b"\0end"


@pytest.mark.parametrize(
    "words",
    [
        ".",
        "./",
        "a/ f",
        "./a// ./f",
        "..",
        "../top/a a/../f",
        "$PWD/a //$PWD/f",
        "a/. link",
        ". --exclude b",
        ". --exclude '*.o' --exclude ./f",
        ". --exclude '*/f'",
        ". --exclude /a",
        "a f --exclude a/b --exclude f",
        "$PWD --exclude $PWD/a/b --exclude 'top/[e-g]'",
        "../top --exclude ../top/a",
    ],
)
def test_names_and_exclusions_are_tars(words):
    write_files({f"in/top/{name}": b"" for name in ("a/b/c", "a/f", "a/x.o", "ab/f", "f")})
    Path("in/top/link").symlink_to("f")
    excludes_first = sorted(words.split(" --"), key=lambda word: not word.startswith("exclude"))
    for_tar = " ".join("--" * word.startswith("exclude") + word for word in excludes_first)
    theirs = sh(f"cd in/top; tar c --sort=name {for_tar} | tar t").text
    assert sh(f"cd in/top; arc encrypt {words} | arc decrypt | tar t").text == theirs


def test_one_file_system():
    write_files({"d/f": b""})
    with mounted("d/other", "-t", "tmpfs", "-o", "size=1m", "x"):
        write_files({"d/other/g": b""})
        assert names_in(tar_for("d")) == ["d", "d/f", "d/other", "d/other/g"]
        assert names_in(tar_for("d", "--one-file-system")) == ["d", "d/f", "d/other"]
        assert "d/other/g" in names_in(tar_for("d", "d/other", "--one-file-system"))


def test_a_symlink_that_is_given():
    write_files({"d/f": b"", "g": b""})
    Path("link").symlink_to("d")
    assert names_in(tar_for("link")) == ["link", "link/f"]
    assert names_in(tar_for("link/", "g")) == ["link", "link/f", "g"]
    arc("encrypt", "link", "g", "-o", "a").says("link is stored as a symlink", "give link/")
    assert names_in(tar_in("a")) == ["link", "g"]


def test_paths_that_overlap_keep_their_links():
    write_files({"in/d/e/x": b"data"})
    os.link("in/d/e/x", "in/d/e/y")
    os.link("in/d/e/x", "in/z")
    restored(GNU_TAR, sh("cd in; arc encrypt d d/e z | arc decrypt").out)
    assert snapshot("out") == snapshot("in")


def test_wrong_usage_writes_nothing():
    write_files({"d/f": b"", "in/d/g": b"", "f": b""})
    arc("encrypt", "d", "absent", "-o", "a", status=1).says("absent: No such file", "with -o")
    arc("encrypt", "absent", "--exclude", "x", "-o", "a", status=1).says("absent: No such file")
    arc("encrypt", "--", "tar", "c", ".", status=1).says("add --from-command")
    arc("encrypt", "d", "-", "-o", "a", status=2).says("standard input")
    arc("encrypt", "f", "--exclude", "x", "-o", "a", status=2).says("needs a folder")
    arc("encrypt", "d", "--plan", "a", status=2).says("takes one file")
    arc("encrypt", "d", "../d", "-o", "../a", cwd="in", status=2).says("the same name")
    arc("encrypt", "d", "f", "-fo", "f", status=2).says("same file")
    assert not os.path.exists("a") and os.path.getsize("f") == 0


def test_the_same_tar_whatever_the_threads_and_the_open_files():
    files = many_files() | write_files({"d/" + "a/" * n + "z": b"%d" % n for n in range(100)})
    tar = tar_for("d", "--threads", 1)
    assert contents_in(tar) == files
    for options in ("--threads 7", "--compress lz4", "--parity 0 --mac gmac", "--chunk-size 1M"):
        assert tar_for("d", *options.split()) == tar
    assert sh("(ulimit -n 48; arc encrypt d --threads 3) | arc decrypt").out == tar


def test_it_works_with_signatures_sets_and_a_remote():
    need_built("list", "absent")
    need("ssh-keygen", "rclone")
    make_tree("in/d")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "id")
    for number, options in enumerate(["", "--split --chunk-size 1M --parity 10 --compress zstd"]):
        name = f"rclone::local:{Path.cwd()}/store/{number}"
        arc("encrypt", "d", "--sign", "../id", "-o", name, *options.split(), cwd="in")
        arc("extract", name, "d", "--signers", "id.pub", "-C", number)
        assert snapshot(str(number)) == snapshot("in")


@pytest.mark.parametrize("name", ["set", "d/3/set"])
def test_resume(name):
    files = many_files(300)
    words = ("encrypt", "d", "--split", "--chunk-size", "1M", "-o", name)
    arc(*words)
    tar = tar_in(name)
    assert contents_in(tar) == files

    def cut():
        for file in sorted(Path().glob(f"{name}.0*"))[4:]:
            file.unlink()

    cut()
    assert arc(*words, "--resume", "--json").json["kept_chunks"] == 4
    assert tar_in(name) == tar
    cut()
    Path("d/0/0").write_bytes(b"other")
    arc(*words, "--resume", status=2)


def test_it_never_stores_its_own_output():
    files = write_files({"d/f": random_bytes(2 * MIB), "d/z.261225": b"mine", "d/sub/z": b"too"})
    for options in ("", "-f", "-f --split --chunk-size 1M", "-f --split", "-f"):
        assert arc("encrypt", "d", "-q", "-o", "d/z", *options.split()).err == ""
        assert contents_in(tar_in("d/z")) == files
    Path("latest").symlink_to("d/z")
    for line in ("-fo latest", "> d/z", "-o /dev/fd/3 3> d/z"):
        sh(f"arc encrypt d {line}")
        assert contents_in(tar_in("d/z")) == files


def test_a_folder_with_no_files_replaces_no_backup():
    write_files({"d/sub/f": b"data"})
    for options in (["-o", "a"], ["-o", "set", "--split"]):
        arc("encrypt", "d", *options)
        refused = arc("encrypt", "d", "--exclude", "f", "-f", *options, status=2)
        refused.says("has no files", "mounted")
        assert contents_in(tar_in(options[1])) == {"d/sub/f": b"data"}
    os.remove("d/sub/f")
    for _ in range(2):
        arc("encrypt", "d", "-fo", "new")


def test_what_cannot_be_read_is_named_and_replaces_nothing():
    files = write_files({"d/a": b"1", "d/locked": b"2", "d/shut/f": b"3", "d/z": b"4"})
    arc("encrypt", "d", "-o", "old")
    arc("encrypt", "d", "-o", "set", "--split")
    os.chmod("d/locked", 0)
    os.chmod("d/shut", 0)
    result = sh(f"{AS_USER} arc encrypt d -o new", status=8)
    result.says("d/locked is left out", "d/shut is stored without", "2 files", "--accept-status 8")
    assert names_in(tar_in("new")) == ["d", "d/a", "d/shut", "d/z"]
    for name, options in (("old", ""), ("set", "--split")):
        sh(f"{AS_USER} arc encrypt d -fo {name} {options}", status=8).says("left as it was")
        assert contents_in(tar_in(name)) == files
        sh(f"{AS_USER} arc encrypt d -fo {name} {options} --accept-status 8").says("d/locked")
        assert tar_in(name) == tar_in("new")
    os.chmod("d/shut", 0o700)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("echo more >> d/big", "d/big changed while it was read"),
        ("printf x | dd of=d/big conv=notrunc", "d/big changed while it was read"),
        ("truncate -s 1M d/big", "d/big became shorter"),
        ("rm d/x", "d/x vanished"),
        ("rm -r d/y", "d/y vanished"),
        ("ln -sf ../secret/f d/x", "d/x was replaced"),
        ("rm -r d/y; ln -s ../secret d/y", "d/y was replaced"),
        ("rm d/x; mkfifo d/x", "d changed while it was read"),
        ("mv d/y/f d/moved", "d changed while it was read"),
    ],
)
def test_a_change_during_the_walk(change, words):
    # A full pipe stops arc in the big file, and few open files keep it from looking far ahead.
    write_files({"d/big": bytes(24 * MIB), "d/x": b"", "d/y/f": b"", "secret/f": b"secret"})
    rest = write_files({f"d/filler{n}": b"%d" % n for n in range(40)} | {"d/z": b"last"})
    line = "ulimit -n 64; exec arc encrypt d --threads 2 --parity 0"
    with started("sh", "-c", line, bufsize=0) as process:
        start = process.stdout.read(16 * KIB) + process.stdout.read(16 * KIB)
        sh(change)
        archive, errors = process.communicate()
    assert process.returncode == 8 and words in errors.decode()
    stored = contents_in(arc("decrypt", stdin=start + archive).out)
    assert rest.items() <= stored.items() and b"secret" not in stored.values()
    assert len(stored["d/big"]) == 24 * MIB


def test_a_bad_sector_costs_only_itself():
    pytest.importorskip("fusepy")
    contents = write_files({"image": random_bytes(MIB)})["image"]
    os.mkdir("fuse")
    server = Path(__file__).with_name("failing_disk.py")
    if run(sys.executable, server, "image", "fuse", 40 * KIB, status=None).status != 0:
        pytest.skip("needs the right to use FUSE")
    try:
        arc("encrypt", "fuse/disk", "image", "-o", "a", status=8).says("fuse/disk is stored with")
    finally:
        subprocess.run(["fusermount3", "-uz", "fuse"], check=True)
    holed = contents[: 40 * KIB] + bytes(4 * KIB) + contents[44 * KIB :]
    assert contents_in(tar_in("a")) == {"fuse/disk": holed, "image": contents}


def test_a_socket_is_no_failure():
    write_files({"d/f": b""})
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("d/socket")
    arc("encrypt", "d", "-o", "a").says("d/socket is a socket")
    assert names_in(tar_in("a")) == ["d", "d/f"]


def test_progress_shows_files_and_bytes():
    need_built("list", "absent")
    write_files({"d/f": bytes(MIB), "d/g": b""})
    arc("encrypt", "d", "-o", "a", "--progress").says("3 files, 1.0")
    arc("extract", "a", "-C", "out")
    assert files_in("out/d") == files_in("d")
