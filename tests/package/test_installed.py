"""What `cmake --install` puts in place, used from outside the checkout."""

import os
import re

import pytest
from support import (
    BUILD,
    C_MANUAL,
    check_backup_example,
    check_c_example,
    check_examples,
    check_main_job,
    documented,
    run,
    write_examples,
)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved, so that no path in it may be absolute."""
    folder = tmp_path_factory.mktemp("installation")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_command_backs_up_and_restores(prefix, tmp_path):
    check_main_job(prefix / "bin/arc", tmp_path)


@pytest.mark.parametrize(("section", "phrase"), [(1, "--from-command"), (5, "mac: hmac-sha256")])
def test_manual_page(prefix, section, phrase):
    page = run("man", "-M", prefix / "share/man", section, "arc", env={"MANWIDTH": "1000"})
    assert page.startswith(f"ARC({section})")
    assert phrase in page
    assert '"arc - ' in run("lexgrog", prefix / f"share/man/man{section}/arc.{section}")


@pytest.mark.parametrize(
    "path",
    [
        "bash-completion/completions/arc",
        "zsh/site-functions/_arc",
        "fish/vendor_completions.d/arc.fish",
    ],
)
def test_completions(prefix, path):
    assert "from-command" in (prefix / "share" / path).read_text()


def test_documented_examples_with_find_package(prefix, tmp_path):
    check_examples(prefix, tmp_path)


def test_documented_pkg_config_command(prefix, tmp_path):
    write_examples(tmp_path)
    (description,) = prefix.rglob("arc.pc")
    search_path = [str(description.parent), os.environ.get("PKG_CONFIG_PATH", "")]
    environment = os.environ | {
        "PKG_CONFIG_PATH": ":".join(search_path),
        "LD_LIBRARY_PATH": str(description.parents[1]),
    }
    command = documented("sh")[0].replace("c++ ", "$CXX $CXXFLAGS ", 1)
    run("sh", "-c", command, cwd=tmp_path, env=environment)
    check_backup_example(tmp_path / "backup", tmp_path, env=environment)


def test_documented_c_example(prefix, tmp_path):
    check_c_example(prefix, tmp_path)


def test_c_example_with_find_package(prefix, tmp_path):
    (tmp_path / "note.c").write_text(documented("c", C_MANUAL)[0])
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(note C)\nfind_package(arc 1 REQUIRED)\n"
        "add_executable(note note.c)\ntarget_link_libraries(note arc::c)\n"
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "b", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "b")
    assert run(tmp_path / "b/note", cwd=tmp_path) == "milk\n"


def test_c_library_exports_just_what_its_header_declares(prefix):
    (library,) = prefix.rglob("libarc-c.so")
    assert "[libarc-c.so.1]" in run("readelf", "--dynamic", library)
    header = (prefix / "include/arc/arc.h").read_text()
    declared = set(re.findall(r"^\w[\w *]* (arc_\w+)\(", header, re.MULTILINE))
    symbols = run("nm", "--dynamic", "--defined-only", "-j", library).split()
    symbols.remove("arc_spell_for_python@@ARC_PRIVATE")
    assert {name.split("@@")[0] for name in symbols if not name.startswith("ARC_")} == declared
    assert sum(name.endswith("@@ARC_1.1") and name.startswith("arc_") for name in symbols) == 27


def test_each_header_stands_alone(prefix):
    headers = sorted((prefix / "include/arc").iterdir())
    compiler = [os.environ["CXX"], "-std=c++20", "-fsyntax-only", "-xc++-header", "-w"]
    run(*compiler, f"-I{prefix}/include", *headers)
