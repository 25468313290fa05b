"""list and extract, with an index, without one, and from a pipe."""

import json
import os
import random
import resource
import tarfile
from pathlib import Path

import pytest
from conftest import (
    KIB,
    MIB,
    arc,
    files_here,
    mounted,
    need,
    random_bytes,
    run,
    sh,
)
from tars import (
    FRAME,
    ODD_NAMES,
    UTF8,
    WAYS,
    files_in,
    folder,
    hard_link,
    make_tree,
    member,
    need_built,
    numbered_files,
    places_in,
    ruin_frame,
    sealed,
    snapshot,
    symlink,
    tar_of,
)


@pytest.fixture(autouse=True)
def built(key):
    need_built("list", "absent")


def written_by(writer):
    program, form, *options = writer.split()
    make_tree("tree", plain=form in ("v7", "ustar"))
    if program != "python":
        need(program)
        # bsdtar warns, in bytes that are not UTF-8, of such a name.
        return sh(f"{program} -cf - --format={form} {' '.join(options)} tree 2>log", env=UTF8).out
    with tarfile.open("t.tar", "w", format=getattr(tarfile, f"{form.upper()}_FORMAT")) as tar:
        tar.add("tree")
    return Path("t.tar").read_bytes()


@pytest.mark.parametrize(
    "writer",
    [
        *(f"tar {form}" for form in ("v7", "ustar", "oldgnu -S", "gnu -S", "posix")),
        *(f"tar {form} --listed-incremental=state" for form in ("gnu", "posix")),
        *(f"tar posix -S --sparse-version={version}" for version in ("0.0", "0.1", "1.0")),
        *(f"bsdtar {form}" for form in ("v7", "ustar", "gnutar", "pax", "paxr")),
        *(f"python {form}" for form in ("ustar", "gnu", "pax")),
    ],
)
def test_every_format_lists_and_extracts_as_tar_does(writer):
    tar = written_by(writer)
    os.mkdir("expected")
    run("tar", "x", "--delay-directory-restore", "-C", "expected", stdin=tar, env=UTF8)
    names, lines = (run("tar", verb, stdin=tar, env=UTF8).out for verb in ("t", "tv"))
    for way in WAYS:
        on_archive = sealed(tar, way, "--compress", "lz4")
        assert on_archive("list", env=UTF8).out == names
        assert on_archive("list", "--long").out == lines
        patterns = ["tree"] if way == "index" else []
        assert on_archive("extract", "-C", way, *patterns, env=UTF8).err == ""
        assert snapshot(way) == snapshot("expected")
        if "-S" in writer:
            assert os.stat(f"{way}/tree/holes").st_blocks * 512 < MIB
            assert on_archive("extract", "-O", "*/holes").out == Path("tree/holes").read_bytes()


def test_a_long_listing_has_tars_columns_and_letters():
    tar = tar_of(
        member("null", kind=tarfile.CHRTYPE, devmajor=1, devminor=3, mode=0o2666),
        member("wide", b"x" * 1234, uname="a-rather-long-name", gname="and-a-group", mtime=-86400),
        member("disk", kind=tarfile.BLKTYPE, devmajor=259, devminor=12, uid=2**31, mode=0o4600),
        folder("tmp", mode=0o1777, mtime=2**33),
    )
    zone = {"TZ": "XXX-5:30"}
    assert sealed(tar)("list", "-l", env=zone).out == run("tar", "tv", stdin=tar, env=zone).out


def test_json_has_an_object_for_each_member_and_exact_names():
    tar = tar_of(member("a", b"abc", mtime=5.25, uname="ann"), symlink("caf\udce9\x1b", "a"))
    printed = sealed(tar)("list", "--json").text
    first, second = map(json.loads, printed.splitlines())
    assert tar[first["data_offset"] :][: first["size"]] == b"abc"
    assert first | {"name": "a", "name_hex": None, "type": "file", "mode": 0o644} == first
    assert first | {"user": "ann", "mtime": 5, "mtime_nanoseconds": 250_000_000} == first
    assert bytes.fromhex(second["name_hex"]) == b"caf\xe9\x1b"
    assert (second["type"], second["link"], second["offset"]) == ("symlink", "a", first["end"])
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["a"], "./a/ ./a/b.txt ./a/c/d.txt"),
        (["/a/c/"], "./a/c/d.txt"),
        (["*.txt"], "./a/b.txt ./a/c/d.txt ab.txt"),
        (["a/?"], "./a/c/d.txt"),
        (["x[1]", "./x[1]"], "/x[1]"),
        (["ab.txt", "a/b.txt"], "./a/b.txt ab.txt"),
        (["."], "./a/ ./a/b.txt ./a/c/d.txt ab.txt /x[1]"),
    ],
)
def test_patterns(patterns, names):
    files = map(member, ["./a/b.txt", "./a/c/d.txt", "ab.txt", "/x[1]"])
    assert sealed(tar_of(folder("./a"), *files))("list", *patterns).text.split() == names.split()


def test_a_name_can_be_pasted_from_a_listing():
    on_archive = sealed(tar_of(*(member(os.fsdecode(name), name) for name in ODD_NAMES)))
    for line, name in zip(on_archive("list").out.splitlines(), ODD_NAMES, strict=True):
        assert on_archive("extract", "--stdout", "--", line).out == name


def test_a_pattern_that_matches_nothing_is_an_error_and_the_rest_is_done():
    on_archive = sealed(tar_of(member("a/b", b"b")))
    assert on_archive("list", "b", "a", status=2).says("no member matches 'b'").text == "a/b\n"
    on_archive("extract", "-C", "out", "a/b", "a/bc", status=2).says("'a/bc'")
    assert files_in("out") == {"a/b": b"b"}
    assert on_archive("list", "x", "y", status=2).err.count("matches 'x' or 'y'") == 1
    on_archive("extract", "", status=2).says("empty")


@pytest.mark.parametrize("way", WAYS)
def test_the_last_of_a_repeated_name_stays_and_links_keep_theirs(way):
    on_archive = sealed(
        tar_of(
            member("f", b"first"),
            hard_link("early", "f"),
            hard_link("f", "./f"),
            symlink("f", "elsewhere"),
            member("f", b"last"),
            hard_link("late", "f"),
            hard_link("later", "late"),
        ),
        way,
    )
    on_archive("extract", "-C", "all")
    assert files_in("all") == {"f": b"last", "early": b"first", "late": b"last", "later": b"last"}
    assert os.stat("all/f").st_nlink == 3
    if way == "pipe":
        on_archive("extract", "-C", "out", "early", status=2).says("hard link to f")
        assert files_in("out") == {}
        return
    Path("out").mkdir()
    Path("out/f").write_bytes(b"a stranger")
    on_archive("extract", "-C", "out", "early", "late*")
    assert files_in("out") == files_in("all") | {"f": b"a stranger"}
    assert os.path.samefile("out/late", "out/later")
    assert on_archive("extract", "--stdout", "later").out == b"last"


def test_extended_attributes_come_back():
    Path("probe").touch()
    try:
        os.setxattr("probe", "user.note", b"x")
    except OSError:
        pytest.skip("needs a filesystem with extended attributes")
    noted = {"SCHILY.xattr.user.note": "kept"}
    members = [folder("d", pax_headers=noted), member("d/f", b"f", mode=0o400, pax_headers=noted)]
    sealed(tar_of(*members))("extract", "-C", "out")
    assert os.getxattr("out/d", "user.note") == os.getxattr("out/d/f", "user.note") == b"kept"


def test_root_gets_acls_and_devices():
    if os.geteuid() != 0:
        pytest.skip("needs root")
    acl = {"SCHILY.acl.access": "user::rw-,user:4321:r--,group::r--,mask::r--,other::---"}
    null = member("null", kind=tarfile.CHRTYPE, devmajor=1, devminor=3)
    with mounted("out", "-t", "tmpfs", "-o", "size=1m", "x"):
        sealed(tar_of(member("f", pax_headers=acl), null))("extract", "-C", "out")
        assert (4321).to_bytes(4, "little") in os.getxattr("out/f", "system.posix_acl_access")
        assert os.stat("out/null").st_rdev == os.makedev(1, 3)


def test_a_full_disk_leaves_no_part_of_a_member():
    on_archive = sealed(tar_of(member("a", b"a"), member("big", bytes(2 * MIB))))
    with mounted("out", "-t", "tmpfs", "-o", "size=1m", "x"):
        on_archive("extract", "-C", "out", status=1).says("No space left")
        assert os.listdir("out") == ["a"]


def test_a_file_that_is_too_large_for_the_target_costs_no_other():
    big = member("d/big", bytes(2 * MIB))
    on_archive = sealed(tar_of(folder("d", mtime=1000), big, member("d/after", b"after")))

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

    result = on_archive("extract", "-C", "out", status=1, preexec_fn=limit_file_size)
    result.says("d/big is not restored", "1 member was not restored")
    assert os.listdir("out/d") == ["after"] and os.stat("out/d").st_mtime == 1000


@pytest.mark.parametrize("way", WAYS)
def test_pax_names_keep_what_iconv_or_libarchive_would_drop(way):
    tagged = "a\U000e0067b"
    tar = tar_of(
        member("s", kind=tarfile.SYMTYPE, pax_headers={"linkpath": "\u65e5"}),
        member("ab", b"plain"),
        member(tagged, b"tagged"),
        hard_link("h", tagged),
        symlink("t", tagged),
        member("\u672c/", mode=0o755),
        member("\u672c/f", b"inside"),
    )
    sealed(tar, way)("extract", "-C", "out")
    assert (os.readlink("out/s"), os.readlink("out/t")) == ("\u65e5", tagged)
    contents = [Path("out", name).read_bytes() for name in ("ab", tagged, "h", "\u672c/f")]
    assert contents == [b"plain", b"tagged", b"tagged", b"inside"]


def test_a_hard_link_may_be_named_in_pax_alone():
    link = member("h", kind=tarfile.LNKTYPE, pax_headers={"linkpath": "\u65e5"})
    sealed(tar_of(member("\u65e5", b"contents"), link))("extract", "-C", "out", "h")
    assert Path("out/h").read_bytes() == b"contents"


def test_with_no_operand_the_archive_is_standard_input():
    stored = arc("encrypt", stdin=tar_of(member("f", b"contents"))).out
    assert arc("list", stdin=stored).text == "f\n"
    assert arc("extract", "-O", stdin=stored).out == b"contents"


def test_a_late_folder_gets_its_mode_less_the_umask_for_any_user():
    tar = tar_of(
        member("private/a"), folder("private", mode=0o700), member("b/c"), folder("b", mode=0o777)
    )
    sealed(tar)
    as_user = "unshare --map-user=1000 --map-group=1000" if os.geteuid() == 0 else ""
    if sh(f"{as_user} true", status=None).status != 0:
        pytest.skip("needs the right to make a user namespace")
    sh(f"umask 022; {as_user} arc extract a -C out")
    assert [os.stat(f"out/{name}").st_mode & 0o777 for name in ("private", "b")] == [0o700, 0o755]


def test_a_folder_gets_its_time_wherever_it_comes_in_the_tar():
    tar = tar_of(member("d/a"), folder("d", mtime=1000, mode=0o700), member("d/b"))
    for _ in range(2):
        sealed(tar)("extract", "-C", "out", "--force")
        assert (os.stat("out/d").st_mtime, os.stat("out/d").st_mode & 0o777) == (1000, 0o700)


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_no_member_reaches_outside(force):
    outside = Path("outside").absolute()
    (outside / "sub").mkdir(parents=True)
    (outside / "victim").write_bytes(b"safe")
    Path("out").mkdir()
    Path("out/planted").symlink_to(outside)
    Path("out/leaf").symlink_to(outside / "victim")
    before = snapshot(outside), outside.stat().st_mode
    tar = tar_of(
        member("../outside/climbed"),
        member("in/../../outside/climbed"),
        member(f"{outside}/victim", b"rooted"),
        member("planted/through"),
        folder("planted/sub", mode=0o700),
        member("leaf", b"over a link"),
        symlink("own", outside),
        member("own/through"),
        hard_link("hard", outside / "absent"),
        hard_link("hard", "../outside/victim"),
        hard_link("harder", "own/victim"),
        folder("swap", mode=0o700),
        symlink("swap", outside),
        member("swap/through"),
        symlink("back", outside),
        folder("back", mode=0o700),
        member("back/fine", b"fine"),
    )
    refused = sealed(tar)("extract", "-C", "out", *force, status=6)
    refused.says("has '..' in it", "own is a symlink", "planted is a symlink", "swap is a symlink")
    assert (snapshot(outside), outside.stat().st_mode) == before
    assert Path(f"out{outside}/victim").read_bytes() == b"rooted"
    assert Path("out/back/fine").read_bytes() == b"fine"
    assert not os.path.lexists("out/hard") and not os.path.lexists("out/harder")


def test_nothing_is_replaced_without_force_and_the_archive_never():
    members = [folder("d"), member("d/f", b"new"), member("s", b"new"), member("g", b"g")]
    on_archive = sealed(tar_of(*members, member("a", b"a part of itself")))
    os.mkdir("d", 0o700)
    Path("d/f").write_bytes(b"old")
    os.symlink("nowhere", "s")
    on_archive("extract", status=2).says("d/f is not restored", "3 members", "add --force")
    assert (Path("d/f").read_bytes(), os.readlink("s")) == (b"old", "nowhere")
    assert (Path("g").read_bytes(), os.stat("d").st_mode & 0o777) == (b"g", 0o700)
    on_archive("extract", "--force", status=2).says("replace the archive", "1 member was")
    assert Path("d/f").read_bytes() == Path("s").read_bytes() == b"new"
    assert files_here() == ["a", "d", "g", "key", "s"]


@pytest.mark.parametrize("patterns", [[], ["d"]])
@pytest.mark.parametrize("way", WAYS)
def test_damage_costs_only_the_members_that_it_touches(way, patterns):
    files, tar = numbered_files()
    arc("encrypt", "--parity", 0, "-o", "a", *(["--index"] if way == "index" else []), stdin=tar)
    ruin_frame("a", 5)
    places = places_in(tar)
    end = len(tar) if way == "pipe" else 6 * FRAME
    lost = [name for name in files if places[name][1] > 5 * FRAME and places[name][0] < end]
    Path("out/d").mkdir(parents=True)
    Path("out", lost[0]).write_bytes(b"old")
    source = ["-" if way == "pipe" else "a", *patterns]
    stdin = Path("a").read_bytes()
    result = arc("extract", *source, "-fC", "out", stdin=stdin, status=4)
    assert files_in("out") == {lost[0]: b"old"} | {n: files[n] for n in files if n not in lost}
    result.says(*(f"lost: {name}" for name in (lost if way == "index" else lost[:1])))
    printed = arc("extract", *source, "--stdout", stdin=stdin, status=4).out
    assert len(printed) > 4 * FRAME and b"".join(files.values()).startswith(printed)


@pytest.mark.parametrize("way", ["index", "hop"])
def test_a_missing_chunk_or_a_cut_costs_only_its_members(way):
    files, tar = numbered_files()
    on_archive = sealed(tar, way, "--split", "--chunk-size", "1M")
    places = places_in(tar)
    os.remove("a.000001")
    on_archive("extract", "-C", "gap", status=5).says("lost: d/10")
    kept = [name for name in files if places[name][1] <= MIB or places[name][0] >= 2 * MIB]
    assert files_in("gap") == {name: files[name] for name in kept}
    for name in sorted(Path().glob("a.*"))[2:]:
        name.unlink()
    on_archive("extract", "-C", "cut", status=5)
    assert files_in("cut") == {name: files[name] for name in kept if places[name][1] <= 3 * MIB}


def test_a_tar_inside_does_not_pass_for_the_outer_one_after_damage():
    inner = tar_of(member("pad", bytes(2 * FRAME)), member("config", b"inner"))
    tar = tar_of(member("config", bytes(FRAME)), member("inner.tar", inner), member("last", b"z"))
    on_archive = sealed(tar, "hop", "--parity", 0)
    ruin_frame("a", 1)
    assert on_archive("list", status=4).says("names are too").text.split() == ["config", "last"]


@pytest.mark.parametrize("way", WAYS)
def test_what_is_no_plain_tar_is_named(way):
    for contents in (b"", b"text", random_bytes(9000), bytes(1024) + b"ext4", bytes(2 * MIB)):
        sealed(contents, way)("list", status=6).says("does not hold a tar")
    packed = run("gzip", stdin=tar_of(member("f"))).out
    sealed(packed, way)("extract", status=6).says("gzip -d | tar x")
    os.remove("a")  # An empty tar replaces no archive.
    assert sealed(tar_of(), way)("list").text == ""


@pytest.mark.parametrize("way", WAYS)
def test_a_faulty_tar_gives_what_it_has(way):
    tar = tar_of(member("a", b"a"), member("b", b"b" * 2000), member("c", b"c"))
    for faulty, status, phrase, names in [
        (tar[:2000], 5, "cut short", "a"),
        (tar[:1100], 5, "cut short", "a"),
        (tar[:1024], 0, "no end mark", "a"),
        (tar[:1024] + b"?" * 512 + tar[1536:], 4, "goes wrong at offset 1024", "a c"),
        (tar + b"a signature" * 100, 0, "other data follows", "a b c"),
        (tar + run("gzip", stdin=tar).out, 6, "output follows the tar's end", "a b c"),
        (tar[:1024] + bytes(512) + tar[1536:], 4, "goes on after an end mark", "a c"),
        (tar + tar_of(member("d"))[:300], 5, "cut short", "a b c"),
    ]:
        if way == "index" and (status == 5 or phrase == "no end mark"):
            continue  # --index refuses these.
        on_archive = sealed(faulty, way)
        listed = on_archive("list", status=status).says(phrase)
        assert ("partial" in listed.err) == (way == "index" and "goes wrong" in phrase)
        out = f"out-{hash(faulty)}"
        on_archive("extract", "-C", out, status=status).says(phrase)
        assert sorted(files_in(out)) == names.split()


@pytest.mark.parametrize("way", WAYS)
def test_names_past_the_limits_are_refused_alone(way):
    longest = "n/" * 32767 + "n"
    on_archive = sealed(tar_of(member(longest), member(longest + "n"), member("z", b"z")), way)
    assert on_archive("list", status=6).says("65535 bytes").text.split() == [longest, "z"]
    on_archive("extract", "-C", "out", status=6).says("4095 bytes")
    assert os.listdir("out") == ["z"]


def test_few_descriptors_cost_no_member():
    files, tar = numbered_files(100, KIB)
    sealed(tar)
    sh("ulimit -n 24; arc extract a -C out --threads 2")
    assert files_in("out") == files


@pytest.mark.parametrize("seed", range(12))
def test_a_second_thread_changes_no_outcome(seed):
    chance = random.Random(seed)

    def name():
        parts = chance.choices(["a", "b", "c", "d", "e", "x" * 300], [9, 9, 9, 9, 9, 1], k=3)
        return "/".join(parts[: chance.choice([1, 2, 2, 3, 3, 3, 3])])

    makers = [
        lambda: member(name(), chance.randbytes(chance.choice([0, 9, 5000, 400 * KIB]))),
        lambda: folder(name()),
        lambda: symlink(name(), "a"),
        lambda: hard_link(name(), name()),
    ]
    tar = tar_of(*(make() for make in chance.choices(makers, [12, 3, 1, 2], k=150)))
    on_archive = sealed(tar)
    outcomes = []
    for threads in (1, 2):
        result = on_archive("extract", "-C", f"out{threads}", "--threads", threads, status=None)
        tree = snapshot(f"out{threads}")
        # A folder that the tar does not hold has the time of the run.
        tree = {path: facts[0] if facts[0][0] == "d" else facts for path, facts in tree.items()}
        refused = sorted(line.partition(" is not restored")[0] for line in result.err.splitlines())
        outcomes.append((result.status, refused, tree))
    assert outcomes[0] == outcomes[1] and len(outcomes[0][2]) > 10
