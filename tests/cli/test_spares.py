"""Spare files: what they heal, and what they must never do."""

import os
import random
import shutil
import signal
from pathlib import Path

import pytest
from conftest import (
    ARC,
    KIB,
    MIB,
    arc,
    files_here,
    need,
    overwrite,
    random_bytes,
    run,
    sh,
    started,
    wait_until,
)
from object_store import running_store
from tars import files_in, member, need_built, tar_of

pytestmark = pytest.mark.usefixtures("key")

DATA = random_bytes(10 * MIB - 1000)
SPLIT = ("--split", "--chunk-size", "1M")


def stored(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).glob("a*") if path.is_file()}


def spares():
    return [name for name in files_here() if name.startswith("a-arc-spare.")]


def protected(*options, percent=20, data=DATA):
    arc("encrypt", "-o", "a", *options, stdin=data)
    arc("protect", "a", "--parity", percent)
    return stored()


def rewrite(name, change):
    Path(name).write_bytes(change(Path(name).read_bytes()))


def check_heals(whole, status):
    assert arc("decrypt", "a").says("spare files").out == DATA
    for offset in (0, 4 * MIB + 5, len(DATA) - 300 * KIB):
        part = arc("decrypt", "a", "--offset", offset, "--length", MIB)
        assert part.out == DATA[offset : offset + MIB]
    assert arc("decrypt", "a", "--salvage").says("spare files").out == DATA
    report = arc("verify", "a", "--json", status=status).json
    assert report["damage"] and all(damage["repairable"] for damage in report["damage"])
    arc("repair", "a").prints("repaired")
    assert stored() == whole
    arc("verify", "a")


STRETCH = 1800 * KIB
DAMAGE = {
    "burst": lambda a: a[: 4 * MIB] + random_bytes(STRETCH, 2) + a[4 * MIB + STRETCH :],
    "start overwritten": lambda a: bytes(STRETCH) + a[STRETCH:],
    "end overwritten": lambda a: a[:-STRETCH] + bytes(STRETCH),
    "start cut off": lambda a: a[STRETCH + 1 :],
    "end cut off": lambda a: a[:-STRETCH],
    "gap": lambda a: a[: 4 * MIB] + a[4 * MIB + STRETCH + 1 :],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("options", ["--parity 0", "--compress zstd --chunk-size 4M"])
def test_a_stretch(damage, options):
    whole = protected(*options.split())
    rewrite("a", DAMAGE[damage])
    status = arc("verify", "a", status=None).status
    assert status in (4, 5)
    check_heals(whole, status)


def test_the_stretch_that_verify_promises_heals_and_a_longer_one_does_not():
    whole = protected("--parity", 0, percent=5)
    promised = arc("verify", "a", "--json").json["spares"]["bytes_to_lose"]
    assert promised > 0.045 * len(DATA)
    overwrite("a", 3 * MIB + 1, bytes(promised))
    assert arc("verify", "a", "--json", status=4).json["spares"]["bytes_to_lose"] == 0
    check_heals(whole, 4)
    overwrite("a", 3 * MIB, bytes(promised + 100 * KIB))
    assert DATA.startswith(arc("decrypt", "a", status=4).out)
    assert "NOT repairable" in arc("verify", "a", status=4).text
    arc("repair", "a", status=4).prints("NOT repaired")


def test_scattered_sectors_heal_by_columns():
    whole = protected("--parity", 0, percent=5)
    # Twelve blocks of one stripe, against five spares.
    segment = int(whole[spares()[0]].split(b"segment-size: ")[1].split()[0])
    for number in range(12):
        overwrite(
            "a", (3 + 7 * number) * segment + number % 4 * 4 * KIB, random_bytes(4096, number)
        )
    check_heals(whole, 4)


@pytest.mark.parametrize("lost", [(0, 1, 2), (3, 8, 9), (9,)], ids=str)
@pytest.mark.parametrize("options", [(), ("--compress", "lz4", "--parity", 0)], ids=str)
def test_lost_files(lost, options):
    whole = protected(*SPLIT, *options, percent=30)
    arc("verify", "a").prints("3 spare files: any 3 files could still be lost")
    for number in lost:
        os.remove(f"a.{number:06}")
    assert arc("verify", "a", "--json", status=5).json["spares"]["files_to_lose"] == 3 - len(lost)
    check_heals(whole, 5)


@pytest.mark.parametrize("lost", range(5))
def test_a_set_dealt_over_five_disks_survives_any_one(lost):
    whole = protected(*SPLIT, percent=30)
    for number, name in enumerate(sorted(whole)):
        os.renames(name, f"disk{number % 5}/{name}")
    shutil.rmtree(f"disk{lost}")
    assert sh("arc decrypt disk*/*").out == DATA
    sh("arc repair disk*/* && arc verify disk*/* && mv disk*/* .")
    assert stored() == whole


def test_a_large_set_is_dealt_to_groups():
    sh(
        "head -c 200M /dev/zero | "
        "arc encrypt --split --chunk-size 1M --compress lz4 --parity 0 -o a"
    )
    assert arc("protect", "a", "--parity", 30, "--json").json["total"] == 63
    whole = stored()
    for name in sorted(whole)[::5]:
        os.remove(name)
    sh("arc decrypt a | cmp - <(head -c 200M /dev/zero)")
    arc("repair", "a")
    assert stored() == whole


def test_members_and_signatures_come_back_with_the_annex():
    need_built("list", "absent")
    need("ssh-keygen")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "id")
    files = {f"f{number}": random_bytes(MIB, number) for number in range(4)}
    tar = tar_of(*(member(name, contents) for name, contents in files.items()))
    protected(*SPLIT, "--index", "--sign", "id", percent=30, data=tar)
    sh("rm a.000001 a.000005")
    arc("list", "a", "--signers", "id.pub").prints("f3")
    arc("extract", "a", "-C", "out", "--signers", "id.pub").says("spare files")
    assert {os.path.basename(name): data for name, data in files_in("out").items()} == files


def test_spares_are_not_opened_for_a_sound_archive():
    protected(percent=2)
    for name in spares():
        Path(name).write_bytes(b"rubbish")
    assert arc("decrypt", "a").err == ""
    arc("verify", "a", status=4).prints("a-arc-spare.000001", "damaged")


def test_repair_is_no_success_while_no_spare_is_left_to_go_by():
    protected(data=DATA[:MIB])
    for name in spares():
        rewrite(name, lambda spare: bytes(len(spare)))
    for command in ("repair", "verify"):
        arc(command, "a", status=4).says("arc protect")
    arc("protect", "a", "--parity", 20)
    arc("verify", "a")


def test_damaged_and_lost_spares_are_named_and_rebuilt():
    whole = protected(*SPLIT, percent=50)
    os.remove(spares()[4])
    overwrite(spares()[0], 0, bytes(4096))
    overwrite(spares()[1], 300 * KIB, bytes(10))
    os.truncate(spares()[2], 500 * KIB)
    report = arc("verify", "a", "--json", status=4).json
    assert [damage["file"][-1] for damage in report["damage"]] == list("0124")
    assert report["spares"] == {"sound": 1, "total": 5, "files_to_lose": 3, "bytes_to_lose": None}
    sh("rm a.000002 a.000003 a.000004")
    check_heals(whole, 5)


def test_spares_elsewhere_are_named_with_the_archive():
    arc("encrypt", "-o", "a", stdin=DATA)
    os.mkdir("far")
    arc("protect", "a", "-o", "far")
    whole = stored()
    overwrite("a", MIB, bytes(900 * KIB))
    arc("decrypt", "a", status=4)
    os.rename("far/a-arc-spare.000003", "far/renamed")
    assert sh("arc decrypt a far/*").out == DATA
    arc("repair", "a", *Path("far").iterdir(), "-o", "copy")
    assert Path("copy").read_bytes() == whole["a"] != stored()["a"]
    arc("verify", "far/a-arc-spare.000000", status=2).says("is a spare file")
    arc("encrypt", "-f", "-o", "a", stdin=b"other")
    arc("protect", "a", "-o", "far", status=2).says("another archive", "--force")


def test_a_rekey_neither_spoils_spares_nor_is_undone():
    before = protected(*SPLIT)
    arc("keygen", "-o", "new")
    arc("rekey", "a", "--add-key-file", "new")
    arc("rekey", "a", "--key-file", "new", "--remove-slot", 0)
    whole = stored()
    assert whole != before and not any(b"slot:" in whole[name] for name in spares())
    arc("verify", "a", "--key-file", "new")
    sh("rm a.000000 a.000009")
    arc("decrypt", "a", status=3)
    arc("repair", "a")
    assert stored() == whole


def test_no_header_is_chosen_while_a_rekey_is_unfinished():
    before = protected(*SPLIT)
    arc("keygen", "-o", "new")
    arc("rekey", "a", "--add-key-file", "new")
    Path("a.000000").write_bytes(before["a.000000"])
    os.remove("a.000004")
    arc("repair", "a", status=4).prints("finish with 'arc rekey'")
    assert b"slot:" not in Path("a.000004").read_bytes()
    assert arc("decrypt", "a").out == DATA


@pytest.mark.parametrize("old", [(), SPLIT], ids=["file", "set"])
@pytest.mark.parametrize("new", [(), SPLIT], ids=["by file", "by set"])
def test_replacing_removes_spares_and_foreign_ones_are_named(old, new):
    before = protected(*old, data=DATA[: 3 * MIB])
    arc("encrypt", "-f", "-o", "a", *new, stdin=DATA[MIB : 3 * MIB])
    assert spares() == []
    Path("a-arc-spare.000000").write_bytes(before["a-arc-spare.000000"])
    assert arc("verify", "a", "--json").says("a-arc-spare.000000", "foreign").json["spares"] is None


def test_resuming_removes_spares_and_stale_ones_bring_nothing_back():
    before = protected(*SPLIT, percent=30)
    arc("encrypt", "--resume", "-o", "a", *SPLIT, stdin=DATA)
    assert stored() == before
    sh("rm a.000008 a.000009")
    other = DATA[: 8 * MIB] + random_bytes(2 * MIB - 1000, 5)
    arc("encrypt", "--resume", "-o", "a", *SPLIT, stdin=other)
    assert spares() == []
    for name in before.keys() - stored().keys():
        Path(name).write_bytes(before[name])
    arc("verify", "a").says("stale")
    os.remove("a.000009")
    left = stored()
    assert other.startswith(arc("decrypt", "a", status=5).says("stale").out)
    arc("repair", "a", status=5)
    assert stored() == left


def test_a_damaged_archive_keeps_the_spares_that_it_has():
    protected()
    overwrite("a", MIB, bytes(4096))
    before = stored()
    arc("protect", "a", status=4).says("arc repair")
    assert stored() == before


def test_protecting_again_gives_the_same_bytes_and_leaves_no_surplus():
    before = protected(percent=7)
    arc("protect", "a", "--parity", "7%", "--threads", 1)
    assert stored() == before
    arc("protect", "a", "--parity", 3)
    assert len(spares()) == 3


def test_an_interrupted_run_harms_nothing():
    sh("head -c 100M /dev/zero | arc encrypt --parity 0 -o a && arc protect a --parity 2")
    before = {name: Path(name).read_bytes() for name in spares()}
    with started(ARC, "protect", "a", "--parity", "30") as process:
        wait_until(lambda: len(os.listdir(f"/proc/{process.pid}/fd")) > 25)
        process.send_signal(signal.SIGKILL)
    assert {name: Path(name).read_bytes() for name in spares()} == before
    arc("verify", "a")


def test_what_cannot_have_spares():
    arc("encrypt", "-o", "a", stdin=b"small")
    arc("protect", "-", stdin=Path("a").read_bytes(), status=2)
    arc("protect", "a", "--parity", 0, status=2)
    arc("protect", "a", "-o", "absent", status=1)
    arc("protect", "key", status=6)
    assert spares() == []


def test_random_damage_gives_no_wrong_byte():
    whole = protected(percent=10, data=DATA[: 2 * MIB])
    choose = random.Random(7)
    for _ in range(10):
        for name, contents in whole.items():
            Path(name).write_bytes(contents)
        for name in ["a"] * 3 + choose.sample(spares(), 2):
            overwrite(name, choose.randrange(len(whole[name])), bytes(choose.randrange(90 * KIB)))
        result = arc("decrypt", "a", status=None)
        assert result.out == DATA[: 2 * MIB if result.status == 0 else len(result.out)]


def test_through_rclone(monkeypatch):
    remote = "rclone:store:backups/a"
    with running_store(monkeypatch, "new") as store:
        arc("encrypt", "-o", store.folder / "a", *SPLIT, stdin=DATA[: 3 * MIB])
        store.rescan()
        arc("protect", remote, "--parity", 60)
        whole = stored(store.folder)
        assert len(whole) == 5
        os.remove(store.folder / "a.000001")
        overwrite(store.folder / "a.000002", 100 * KIB, bytes(900 * KIB))
        store.rescan()
        assert arc("decrypt", remote).says("spare files").out == DATA[: 3 * MIB]
        arc("repair", remote)
        assert stored(store.folder) == whole
