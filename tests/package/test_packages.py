"""The packages that tools/package.sh makes, each unpacked outside the checkout."""

import os
import re

import pytest
from support import BUILD, check_c_example, check_main_job, check_one_file_back, run


@pytest.fixture
def deb():
    (package,) = (BUILD / "packages").glob("*.deb")
    return package


def test_deb_gives_way_to_the_unrelated_arc(deb):
    assert run("dpkg-deb", "--field", deb, "Package") == "arcstream\n"
    assert run("dpkg-deb", "--field", deb, "Conflicts") == "arc\n"


def test_deb_depends_on_every_library_that_it_loads(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path)
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", tmp_path / "usr/bin/arc"))
    depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", deb, "Depends"))
    provided = {os.path.basename(path) for path in run("dpkg", "--listfiles", *depends).split()}
    assert needed
    assert set(needed) <= provided | {path.name for path in tmp_path.rglob("libarc.so.*")}
    run("apt-get", "install", "--simulate", deb)


def test_deb_backs_up_and_restores(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    check_main_job(tmp_path / "root/usr/bin/arc", tmp_path)
    check_one_file_back(tmp_path / "root/usr/bin/arc", tmp_path)
    for path in (
        "man/man1/arc.1.gz",
        "man/man5/arc.5.gz",
        "zsh/vendor-completions/_arc",
        "doc/arcstream/copyright",
        "doc/arcstream/spec/format.md",
    ):
        assert (tmp_path / "root/usr/share" / path).is_file()


def test_deb_holds_the_c_interface(deb, tmp_path):
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    check_c_example(tmp_path / "root/usr", tmp_path)


def test_tarball_needs_nothing_else(tmp_path):
    (tarball,) = (BUILD / "packages").glob("*.tar.gz")
    run("tar", "xf", tarball, "-C", tmp_path)
    (folder,) = tmp_path.iterdir()
    description = run("readelf", "--program-headers", "--dynamic", folder / "arc")
    assert "INTERP" not in description and "NEEDED" not in description
    assert (folder / "spec/format.md").is_file()
    check_main_job(folder / "arc", tmp_path)
    check_one_file_back(folder / "arc", tmp_path)
