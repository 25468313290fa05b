"""Random trees, in every format of GNU tar and bsdtar: arc must show and restore what they do."""

import errno
import os
import random
import stat
from pathlib import Path

import pytest
from conftest import KIB, arc, need, run
from tars import ODD_NAMES, UTF8, WAYS, need_built, need_mount, sealed, showing

# Set it to try other trees.
SEED = os.environ.get("ARC_TEST_SEED", "1")
IS_ROOT = os.geteuid() == 0
WRITERS = [
    *(f"tar {form}" for form in ("v7", "ustar", "oldgnu -S", "gnu", "gnu -S", "posix")),
    *(f"tar posix -S --xattrs --acls --sparse-version={n}" for n in ("0.0", "0.1", "1.0")),
    *(f"bsdtar {form}" for form in ("v7", "ustar", "gnutar", "pax", "paxr")),
]
# bsdtar composes accents when it restores, and fails to link to a name that is not UTF-8.
NAMES_FOR_BSDTAR = ["caf\xe9".encode(), *(name for name in ODD_NAMES if name.isascii())]
ATTRIBUTES = ("user.", "system.posix_acl_")


class RandomTree:
    """A plain one has only what the oldest formats can hold."""

    def __init__(self, top, chance, is_plain, for_bsdtar):
        self.chance, self.is_plain, self.for_bsdtar = chance, is_plain, for_bsdtar
        self.folders, self.files, self.paths = [top], [], [top]
        os.mkdir(top)
        makers = [self.folder, self.file, self.symlink, self.hard_link]
        makers += [] if is_plain else [self.holes, self.special]
        for number, make in enumerate([self.file, *makers, *chance.choices(makers, k=30)]):
            path = os.path.join(chance.choice(self.folders), self.name(number))
            make(path)
            self.paths.append(path)
        for path in reversed(self.paths):
            self.describe(path)

    def name(self, number):
        if self.is_plain:
            return f"n{number}"
        padding = b"x" * self.chance.choice([0, 0, self.chance.randrange(80, 120)])
        names = [b"plain", *(NAMES_FOR_BSDTAR if self.for_bsdtar else ODD_NAMES)]
        return os.fsdecode(self.chance.choice(names) + padding) + str(number)

    def folder(self, path):
        os.mkdir(path)
        if len(path) < (60 if self.is_plain else 600):
            self.folders.append(path)

    def file(self, path):
        size = self.chance.choice([0, 1, 511, 512, 513, self.chance.randrange(100 * KIB)])
        Path(path).write_bytes(self.chance.randbytes(size))
        self.files.append(path)

    def symlink(self, path):
        os.symlink(self.chance.choice([self.name(0), "/nowhere", "../" + self.name(1)]), path)

    def hard_link(self, path):
        os.link(self.chance.choice(self.files), path)

    def holes(self, path):
        with open(path, "wb") as file:
            for _ in range(self.chance.choice([0, 1, 4, 5, 26, 60])):
                file.seek(self.chance.randrange(4) * 4 * KIB, os.SEEK_CUR)
                file.write(self.chance.randbytes(self.chance.choice([1, 4096, 5000])))
            file.truncate(file.tell() + self.chance.choice([0, 100, 40 * KIB]))
        self.files.append(path)

    def special(self, path):
        kind = self.chance.choice([stat.S_IFIFO, *[stat.S_IFCHR, stat.S_IFBLK] * IS_ROOT])
        # Linux keeps major 60 for experiments, and nothing opens these.
        os.mknod(path, kind | 0o600, os.makedev(60, self.chance.randrange(2**19)))

    def describe(self, path):
        chance = self.chance
        ids = [0, 1, 60000] + ([] if self.is_plain else [2**21 - 1, 2**21, 2**31, 2**32 - 2])
        if IS_ROOT:
            os.chown(path, chance.choice(ids), chance.choice(ids), follow_symlinks=False)
        if not os.path.islink(path):
            os.chmod(path, chance.randrange(0o10000) if IS_ROOT else chance.choice([0o700, 0o750]))
            if not self.is_plain and (os.path.isdir(path) or os.path.isfile(path)):
                self.add_attributes(path)
        seconds = [1, 10**9] + ([] if self.is_plain else [0, -2, -(10**8), 2**33])
        time = chance.choice(seconds) * 10**9 + chance.choice([0, chance.randrange(10**9)])
        if self.for_bsdtar and time < 0:
            time -= time % 10**9  # It writes -1.25 as -2.75.
        os.utime(path, ns=(10**18, time), follow_symlinks=False)

    def add_attributes(self, path):
        chance = self.chance
        if chance.random() < 0.3:
            name = chance.choice(["user.a", "user.a=b", "user.100%", "user.%3D", "user.a b"])
            # bsdtar restores such names twice, once still escaped.
            name = "user.a" if self.for_bsdtar else name
            os.setxattr(path, name, chance.randbytes(chance.choice([1, 2, 3, 700])))
        if IS_ROOT and chance.random() < 0.15:
            default = ",d:g:60001:r-x" if os.path.isdir(path) else ""
            run("setfacl", "-m", f"u:1:rw,u:60001:r,g::-{default}", os.fsencode(path))


def data_ranges(path):
    with open(path, "rb", buffering=0) as file:
        ranges, end = [], 0
        try:
            while True:
                start = file.seek(end, os.SEEK_DATA)
                end = file.seek(start, os.SEEK_HOLE)
                ranges.append((start, end))
        except OSError as error:
            assert error.errno == errno.ENXIO
    return ranges


def facts_of(top, attributes=False):
    found, first_names = {}, {}
    for path in sorted(Path(top).rglob("*")):
        name, status = str(path.relative_to(top)), path.lstat()
        facts = found[name] = {
            "mode": stat.filemode(status.st_mode),
            "owner": (status.st_uid, status.st_gid),
            "mtime": status.st_mtime_ns,
            "device": status.st_rdev,
            "first name": first_names.setdefault(status.st_ino, name),
        }
        if path.is_symlink():
            facts["link"] = os.readlink(path)
            continue
        if path.is_file():
            facts |= {"contents": hash(path.read_bytes()), "data": data_ranges(path)}
        if attributes:
            keys = (key for key in os.listxattr(path) if key.startswith(ATTRIBUTES))
            facts["attributes"] = {key: os.getxattr(path, key) for key in keys}
    return found


def assert_alike(ours, theirs):
    assert ours.keys() == theirs.keys()
    pairs = ((name, key, ours[name][key], theirs[name][key]) for name in ours for key in ours[name])
    differences = [repr(pair) for pair in pairs if pair[2] != pair[3]]
    assert not differences, "\n".join(differences)


@pytest.fixture(params=WRITERS)
def tar(request, key):
    """A tar, and its writer's own restore of it in the folder `theirs`."""
    need_built("list", "absent")
    program, form, *options = request.param.split()
    need(program, "setfacl")
    try:
        os.setxattr("key", "user.probe", b"x")
    except OSError:
        pytest.skip("needs a filesystem with extended attributes")
    chance = random.Random(f"{SEED} {request.param}")
    RandomTree("tree", chance, form in ("v7", "ustar"), program == "bsdtar")

    def quietly(*words):
        # They warn of odd times, and of names that are not UTF-8 in such bytes.
        result = run("sh", "-c", '"$@" 2>&1', "-", program, *words, env=UTF8, status=None)
        assert result.status == 0, result.out

    quietly("-cf", "t.tar", f"--format={form}", *options, "tree")
    os.mkdir("theirs")
    gnu = ["--xattrs", "--acls", "--delay-directory-restore"] if program == "tar" else []
    quietly("-xf", "t.tar", "-C", "theirs", *gnu)
    return Path("t.tar").read_bytes()


def test_list_and_extract(tar):
    lines = run("tar", "tv", "--warning=none", stdin=tar, env=UTF8).out
    theirs = facts_of("theirs", attributes=True)
    for way in WAYS:
        on_archive = sealed(tar, way)
        assert on_archive("list", "--long").out == lines
        assert on_archive("extract", "-C", way, *["tree"] * (way == "index")).err == ""
        assert_alike(facts_of(way, attributes=True), theirs)


def test_mount(tar):
    need_mount()
    arc("encrypt", "--index", "-o", "a", stdin=tar)
    with showing("a"):
        assert_alike(facts_of("mnt"), facts_of("theirs"))
