"""Boots a guest once, in which init.sh runs, and looks at what it said and did to its drives."""

import json
import os
import random
import re
import shutil
import struct
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

FILES = Path(os.environ["ARC_GUEST_FILES"])
SIZE = 4 << 20
ONE_PARTITION = struct.pack("<4xB3xII48xH", 0x83, 2048, 2048, 0xAA55)
OLD = bytes(446) + ONE_PARTITION + random.Random(1).randbytes(SIZE - 512)
PLAIN = random.Random(2).randbytes(SIZE)
DRIVES = {
    "alone": ("nvme,serial=ALONE,drive=alone",),
    "neighbour": ("nvme,serial=SHARED,id=shared", "nvme-ns,bus=shared,nsid=1,drive=neighbour"),
    "second": (
        "nvme-ns,bus=shared,nsid=2,drive=second,logical_block_size=4096,physical_block_size=4096",
    ),
    "ata": ("ide-hd,drive=ata",),
    "virtio": ("virtio-blk-pci,drive=virtio",),
}
MODULES = ("dm-mod", "ata_piix", "sd_mod", "virtio_pci", "virtio_blk")
Step = namedtuple("Step", "status out err")


def unpacked(name):
    return next(path for path in FILES.rglob(name) if path.is_file())


def add_program(root, source, folder):
    shutil.copy(source, root / folder)
    folders = ":".join(map(str, FILES.rglob("x86_64-linux-gnu")))
    listing = subprocess.run(
        ["ldd", source],
        env={"LD_LIBRARY_PATH": folders, "PATH": os.defpath},
        capture_output=True,
        text=True,
    ).stdout
    for library in re.findall(r"(/\S+) \(0x", listing):
        shutil.copy(library, root / ("lib64" if "ld-linux" in library else "lib"))


def add_module(root, name):
    """Numbers the files so that each comes after those that it needs."""
    if any((root / "modules").glob(f"*-{name}.ko")):
        return
    source = unpacked(f"{name}.ko")
    for needed in re.search(rb"depends=([\w,-]*)\0", source.read_bytes())[1].decode().split(","):
        if needed:
            add_module(root, needed)
    shutil.copy(source, root / f"modules/{len(os.listdir(root / 'modules')):02}-{name}.ko")


def make_initramfs(root, output):
    for folder in ("bin", "programs", "lib", "lib64", "modules", "proc", "sys", "dev"):
        (root / folder).mkdir(parents=True)
    add_program(root, shutil.which("busybox"), "bin")
    (root / "bin/sh").symlink_to("busybox")
    real = [unpacked(f"sbin/{name}") for name in ("nvme", "hdparm", "dmsetup")]
    for source in (*real, "/sbin/blkdiscard", os.environ["ARC"]):
        add_program(root, source, "programs")
    for name in MODULES:
        add_module(root, name)
    shutil.copy(Path(__file__).with_name("init.sh"), root / "init")
    (root / "is-the-test-guest").touch()
    with open(output, "wb") as file:
        subprocess.run(
            "find . | cpio -o -H newc --quiet", shell=True, cwd=root, stdout=file, check=True
        )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("guest")


@pytest.fixture(scope="module")
def steps(folder):
    make_initramfs(folder / "root", folder / "initramfs")
    words = ["qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot", "-m", "256"]
    words += ["-kernel", unpacked("vmlinuz-*"), "-initrd", "initramfs"]
    words += ["-append", "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests"]
    words += ["-serial", "stdio", "-serial", "file:steps"]
    for name, devices in DRIVES.items():
        (folder / name).write_bytes(OLD if name == "alone" else PLAIN)
        words += ["-drive", f"file={name},id={name},format=raw,if=none,discard=unmap"]
        words += [word for device in devices for word in ("-device", device)]
    subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, check=True, timeout=900)
    lines = (line.split(",") for line in (folder / "steps").read_text().split())
    return {
        name: Step(int(status), bytes.fromhex(out), bytes.fromhex(err).decode())
        for name, status, out, err in lines
    }


def test_an_nvme_drive_is_formatted_and_found_empty(steps, folder):
    assert steps["alone"].status == 0, steps["alone"].err
    report = json.loads(steps["alone"].out)
    assert (report["model"], report["serial"]) == ("QEMU NVMe Ctrl", "ALONE") and report["firmware"]
    assert (report["method"], report["result"]) == ("nvme-format", "erased")
    assert report["bytes_read"] == SIZE and (folder / "alone").read_bytes() == bytes(SIZE)


def test_a_namespace_keeps_its_sector_size_and_spares_its_neighbour(steps, folder):
    assert steps["shared"].status == 0, steps["shared"].err
    assert "namespaces" in {
        caveat["topic"] for caveat in json.loads(steps["shared"].out)["caveats"]
    }
    assert (folder / "second").read_bytes() == bytes(SIZE) and int(steps["sector_size"].out) == 4096
    assert (folder / "neighbour").read_bytes() == PLAIN


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("partition", 2, "would reach all of the drive"),
        ("volume", 2, "would reach all of the drive"),
        ("claimed", 1, "in use"),
        ("no_nvme", 1, "nvme was not found"),
    ],
)
def test_refusals(steps, name, status, cause):
    assert steps[name].status == status and cause in steps[name].err
    assert steps["kept"].out == OLD[:512]


@pytest.mark.parametrize(
    ("name", "cause"), [("ata", "no SANITIZE"), ("virtio", "no secure discard")]
)
def test_a_drive_with_no_command_is_left_alone(steps, folder, name, cause):
    assert steps[name].status == 6 and cause in steps[name].err
    assert (folder / name).read_bytes() == PLAIN


def test_the_programs_take_the_words_of_commands_that_qemu_lacks(steps):
    assert "Invalid Command Opcode" in steps["nvme_sanitize"].err
    assert "SANITIZE feature set is not supported" in steps["ata_sanitize"].err
