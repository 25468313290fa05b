"""The user's own commands: producers, consumers, and tar running arc as its filter."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import ARC, MIB, arc, files_here, flip_bit, run, sh, started, wait_until
from terminal import Terminal

LINUX_CALLS = os.environ.get("ARC_POSIX_ONLY") != "1"
SLEEPER = "sh -c 'echo $$ > {0}.new; mv {0}.new {0}; exec sleep 100'"
# It commits at the end of its input, as psql does.
COMMITTER = "cat > got; touch committed"


def producer(script):
    return ("--from-command", "--", "sh", "-c", script)


def consumer(script):
    return ("--to-command", "--", "sh", "-c", script)


def process_in(file):
    wait_until(Path(file).exists)
    return int(Path(file).read_text())


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.fixture
def archive(key, data):
    arc("encrypt", "--parity", 0, "data", "-o", "a")
    return Path("a").read_bytes()


def test_only_the_statuses_listed_are_accepted(key):
    accept = ("--accept-status", "1,24", "--accept-status", "9")
    for status in (1, 24, 9):
        result = arc("encrypt", "-q", *accept, *producer(f"echo data; exit {status}"))
        result.says(f"warning: sh exited with status {status}, which is accepted")
        assert arc("decrypt", stdin=result.out).text == "data\n"
    assert arc("encrypt", *accept, *producer("echo data")).err == ""
    for ending in ("exit 2", "kill -9 $$", "kill -HUP $$"):
        arc("encrypt", "-o", "a", *accept, *producer(f"echo data; {ending}"), status=7)
    assert files_here() == ["key"]


def test_tar_on_a_live_system(key, data):
    os.mkdir("live")
    os.rename("data", "live/log")
    change = "--checkpoint=10", "--checkpoint-action=exec=echo >> live/log"
    tar = ("--from-command", "--", "tar", "-c", *change, "live")
    arc("encrypt", "-o", "a", *tar, status=7).says("changed", "--accept-status")
    arc("encrypt", "-o", "a", "--accept-status", 1, *tar).says("which is accepted")
    assert sh("arc decrypt a | tar -xO live/log").out.startswith(data)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_stopping_arc_stops_the_whole_producer(key, stop):
    first, second, orphan = (SLEEPER.format(name) for name in ("first", "second", "orphan"))
    script = f"trap 'touch tidied; exit' TERM; ({orphan} &); {first} | {second} & wait"
    with started(ARC, "encrypt", "-o", "a", *producer(script)) as process:
        family = [process_in(name) for name in ("first", "second", "orphan")]
        process.send_signal(stop)
        assert process.wait() == -stop
        wait_until(lambda: not any(map(is_alive, family)) and Path("tidied").exists())


def test_a_failure_of_arc_stops_even_a_producer_that_ignores_it(key):
    script = f"trap '' TERM PIPE; {SLEEPER.format('stubborn')} & "
    script += "until [ -e stubborn ]; do sleep 0.01; done; head -c 9000000 /dev/zero; wait"
    limit = "ulimit -f 100; exec arc encrypt --threads 1 -o a"
    run("sh", "-c", f'{limit} "$@"', "sh", *producer(script), status=1)
    wait_until(lambda: not is_alive(process_in("stubborn")))


@pytest.mark.parametrize(("start", "status"), [("", 0), ("setsid", 0), ("setsid", 7)])
def test_a_service_that_the_producer_started_lives_on(key, start, status):
    script = f"({start} {SLEEPER.format('service')} > /dev/null 2>&1 &); echo data; "
    script += f"until [ -e service ]; do sleep 0.01; done; exit {status}"
    arc("encrypt", *producer(script), status=status)
    assert is_alive(process_in("service"))
    os.kill(process_in("service"), signal.SIGKILL)


def test_a_child_left_in_the_background_is_waited_for_aloud(key):
    os.mkfifo("late")
    with started(ARC, "encrypt", "-o", "a", *producer("echo early; cat late &")) as process:
        assert b"left a process in the background" in process.stderr.readline()
        Path("late").write_text("late\n")
        assert process.wait() == 0
    assert arc("decrypt", "a").text == "early\nlate\n"


def test_a_failed_producer_is_not_outwaited(key):
    script = f"{SLEEPER.format('left')} & until [ -e left ]; do sleep 0.01; done; exit 3"
    arc("encrypt", "-o", "a", *producer(script), status=7).says("status 3")
    wait_until(lambda: not is_alive(process_in("left")))


def test_both_can_prompt_on_the_terminal(key):
    ask = "printf 'Password: ' > /dev/tty; read word < /dev/tty"
    with Terminal(ARC, "encrypt", "-o", "a", *producer(f"({ask}; echo $word) | cat")) as terminal:
        terminal.answer("Password: ", "one")
        assert terminal.wait() == 0
    with Terminal(ARC, "decrypt", "a", *consumer(f"{ask}; echo $word | cat - > b; cat >> b")) as t:
        t.answer("Password: ", "two")
        assert t.wait() == 0
    assert Path("b").read_text() == "two\none\n"


@pytest.mark.skipif(not LINUX_CALLS, reason="POSIX cannot list a command's children")
def test_the_whole_producer_is_stopped_at_a_terminal_too(key):
    # The shell stays, so that no hang-up does arc's work for it.
    script = '"$@" & echo $! > new; mv new arc-id; sleep 100'
    pipeline = producer(SLEEPER.format("one") + " | cat")
    with Terminal("sh", "-c", script, "sh", ARC, "encrypt", "-o", "a", *pipeline) as terminal:
        sleeper = process_in("one")
        os.kill(process_in("arc-id"), signal.SIGTERM)
        wait_until(lambda: not is_alive(sleeper))
        assert terminal.process.poll() is None


def test_a_consumer_gets_all_or_a_range(archive, data):
    assert arc("decrypt", "a", "--to-command", "--", "cat").out == data
    assert arc("decrypt", "--to-command", "--", "cat", stdin=archive).out == data
    assert arc("decrypt", "a", "--offset", 5, "--length", 9, *consumer("cat")).out == data[5:14]
    assert arc("decrypt", "a", "--to-command", "--", "echo", "-o", "--", "$x").text == "-o -- $x\n"
    arc("decrypt", *consumer(COMMITTER), stdin=arc("encrypt").out)
    assert Path("committed").exists()


@pytest.mark.parametrize(
    "script",
    [
        COMMITTER,
        f"trap '' TERM HUP INT; cat | cat | ({COMMITTER})",
        f"exec 3<&0; ({COMMITTER}) <&3 &",
        pytest.param(
            f"cat | setsid sh -c '{COMMITTER}'",
            marks=pytest.mark.skipif(not LINUX_CALLS, reason="POSIX cannot list its children"),
        ),
    ],
)
@pytest.mark.parametrize("status", [4, 5])
def test_a_consumer_never_sees_a_false_end(archive, data, script, status):
    if status == 4:
        flip_bit("a", 2 * MIB)
    else:
        os.truncate("a", 2 * MIB)
    # This returns only once all who hold its standard error are gone.
    arc("decrypt", *consumer(script), stdin=Path("a").read_bytes(), status=status)
    assert not Path("committed").exists()
    assert not Path("got").exists() or data.startswith(Path("got").read_bytes())


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_consumer_sees_no_end_when_arc_is_killed(archive, stop):
    with started(ARC, "decrypt", *consumer(f"cat | ({COMMITTER})")) as process:
        process.stdin.write(archive[:-100])
        process.stdin.flush()
        wait_until(lambda: Path("got").exists() and os.path.getsize("got") > 0)
        process.send_signal(stop)
        process.stderr.read()
    assert not Path("committed").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to run a command as another user")
@pytest.mark.skipif(not LINUX_CALLS, reason="POSIX cannot list a command's children")
def test_a_consumer_that_cannot_be_killed_is_left_waiting(archive):
    other_user = "setpriv --reuid 65534 sh -c 'echo $$; wc -c; echo committed'"
    words = ("setpriv", "--bounding-set", "-kill", ARC, "decrypt", *consumer(f"cat | {other_user}"))
    with started(*words) as process:
        try:
            process.stdin.write(archive[:-100])
            process.stdin.flush()
            reader = int(process.stdout.readline())
            process.stdin.close()
            assert process.wait() == 5
            assert b"cannot stop all that sh started" in process.stderr.readline()
            assert is_alive(reader)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
        assert process.stdout.read() == b""


@pytest.mark.parametrize("script", ["exit 3", "cat > /dev/null; exit 3", "exec <&-; kill -9 $$"])
def test_a_consumer_that_fails_is_status_7(archive, script):
    arc("decrypt", "a", *consumer(script), status=7).says("error: sh ")


def test_a_consumer_is_not_started_in_vain(archive):
    arc("keygen", "-o", "other")
    arc("decrypt", "a", "--key-file", "other", *consumer("touch ran"), status=3)
    arc("decrypt", "a", "--to-command", "--", "no-such", status=7).says("no-such")
    assert not Path("ran").exists()


def test_a_consumer_may_stop_early_and_then_no_more_is_read(key):
    sh("head -c 9M /dev/zero | arc encrypt --parity 0 -o a")
    flip_bit("a", 8 * MIB)
    result = arc("decrypt", "a", "--to-command", "--", "head", "-c", 3)
    assert (result.out, result.err) == (bytes(3), "")


def test_statuses_are_known_though_arc_inherits_an_ignored_sigchld(archive):
    ignore = {"preexec_fn": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)}
    for status, script in ((0, "true"), (7, "false")):
        arc("encrypt", *producer(script), status=status, **ignore)
        arc("decrypt", "a", *consumer(script), status=status, **ignore)


def test_tar_runs_arc_as_its_filter(key, data):
    filtered = ("tar", "-I", "arc")
    run(*filtered, "-cf", "t.arc", "data")
    sh("arc decrypt t.arc | tar -t").prints("data")
    assert run(*filtered, "-xOf", "t.arc").out == data
    os.truncate("t.arc", MIB)
    assert run(*filtered, "-xOf", "t.arc", status=None).says("cut short").status != 0


def test_the_filter_asks_for_a_passphrase_or_says_that_it_cannot(data):
    arc(stdin=b"x", status=2).says("no key is given")
    Path("pw").write_text("secret")
    sh("tar -c data | arc encrypt --passphrase-file pw --kdf-memory 64K -o t.arc")
    with Terminal("tar", "-I", "arc", "-tf", "t.arc") as terminal:
        terminal.answer("Passphrase", "secret")
        assert terminal.wait() == 0
        terminal.expect("data")


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_with_a_terminal_arc_is_no_filter(key, stream):
    for words, phrase in (((), "no command is given"), (("-d",), "did you mean 'arc decrypt'?")):
        with Terminal(ARC, *words, **{stream: subprocess.DEVNULL}) as terminal:
            assert terminal.wait() == 2
            terminal.expect(phrase)
