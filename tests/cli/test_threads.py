"""Limits on threads, and OpenMP settings that were meant for other programs."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from conftest import ARC, MIB, arc, need, random_bytes, run, started, wait_until

LINUX_CALLS = os.environ.get("ARC_POSIX_ONLY") != "1"
PINS = [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads(1)"}, {"OMP_PLACES": "cores"}]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become a user with no processes")
@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer needs a thread of its own")
@pytest.mark.parametrize("limit", [1, 2, 3, 6, 12])
def test_work_goes_on_with_the_threads_that_can_be_had(key, limit):
    need("prlimit")
    data = random_bytes(6 * MIB)
    with tempfile.TemporaryDirectory() as home:
        for path in (ARC, "key", *Path(ARC).parent.glob("libarc.so*")):
            os.chmod(shutil.copy(path, home), 0o755)
        os.chmod(home, 0o755)

        def limited(*words, stdin):
            command = ("prlimit", f"--nproc={limit}", "./arc", *words, "--threads", 8)
            env = {"ARC_KEY_FILE": "key", "LD_LIBRARY_PATH": home}
            return run(*command, stdin=stdin, cwd=home, env=env, user=50000 + os.getpid() % 9999)

        archive = limited("encrypt", "--compress", "zstd", stdin=data).out
        assert limited("decrypt", stdin=archive).out == data
        assert limited("verify", "--json", stdin=archive).json["authenticated"]


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer needs terabytes of space")
def test_a_limit_on_memory_never_makes_openmp_end_the_process(key, data):
    need("prlimit")
    finished = 0
    for megabytes in range(100, 400, 20):
        words = ("encrypt", "data", "--threads", 16, "-f", "-o", "a", "--json")
        error = run("prlimit", f"--as={megabytes * MIB}", ARC, *words, status=None).json["error"]
        assert error is None or "memory" in error["message"]
        finished += error is None
    assert finished > 0


@pytest.mark.skipif(not LINUX_CALLS, reason="POSIX has no affinity")
@pytest.mark.parametrize("pin", PINS, ids=str)
def test_openmp_settings_pin_no_command(key, pin):
    show = ("grep", "Cpus_allowed_list", "/proc/self/status")
    archive = arc("encrypt", "--from-command", "--", *show, env=pin).out
    assert arc("decrypt", stdin=archive).out == run(*show).out
    assert arc("decrypt", "--to-command", "--", *show, stdin=archive, env=pin).out == run(*show).out


@pytest.mark.skipif(not LINUX_CALLS, reason="POSIX has no affinity")
@pytest.mark.parametrize("pin", PINS, ids=str)
def test_openmp_settings_cost_no_thread_and_pin_none(key, data, pin):
    def affinities(env):
        with started(
            ARC, "encrypt", "--parity", "0", "-o", "a", env={**os.environ, **env}
        ) as process:
            process.stdin.write(data)  # more than a pipe holds, so the work has begun
            tasks = Path(f"/proc/{process.pid}/task")

            def found():
                return [os.sched_getaffinity(int(task.name)) for task in tasks.iterdir()]

            wait_until(lambda: all(each == os.sched_getaffinity(0) for each in found()))
            return found()

    assert affinities(pin) == affinities({})
