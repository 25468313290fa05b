"""A real pseudo-terminal, with a program running in it."""

import contextlib
import fcntl
import os
import select
import subprocess
import termios

from conftest import wait_until


class Terminal:
    def __init__(self, *words, **streams):
        self.outside, self.inside = os.openpty()
        self.screen = b""
        self.seen = 0
        self.process = subprocess.Popen(
            words,
            **{**dict.fromkeys(("stdin", "stdout", "stderr"), self.inside), **streams},
            env={**os.environ, "TERM": "vt100"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(self.inside, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()
        os.close(self.outside)
        os.close(self.inside)

    @property
    def text(self):
        """All that has been shown so far."""
        while select.select([self.outside], [], [], 0)[0]:
            self.screen += os.read(self.outside, 65536)
        return self.screen.decode(errors="replace")

    @property
    def echoes(self):
        return bool(termios.tcgetattr(self.inside)[3] & termios.ECHO)

    def type(self, text):
        os.write(self.outside, text.encode())

    def expect(self, phrase):
        """Waits for `phrase`, after whatever was last expected."""
        with contextlib.suppress(AssertionError):  # the check below shows the screen
            wait_until(lambda: phrase in self.text[self.seen :] or self.process.poll() is not None)
        assert phrase in self.text[self.seen :]
        self.seen = self.text.index(phrase, self.seen) + len(phrase)

    def answer(self, question, line):
        self.expect(question)
        self.type(line + "\n")

    def answer_silently(self, line):
        """For programs that ask first, and only then turn the echo off."""
        wait_until(lambda: not self.echoes)
        self.type(line + "\n")

    def wait(self):
        """The program's status, once it has ended."""
        wait_until(lambda: self.text is not None and self.process.poll() is not None)
        return self.process.returncode
