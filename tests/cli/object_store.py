"""A real S3 server on loopback, and an rclone that knows it as the remote `store`."""

import contextlib
import os
import re
import shlex
import shutil
import socket
import socketserver
import subprocess
import threading
from http import HTTPStatus
from pathlib import Path

import pytest
from conftest import lacking, need, run, wait_until

ACCESS_KEY = "test-access-key"
SECRET_KEY = "test-secret-key"
REQUEST = re.compile(rb"[A-Z]{3,6} /\S* HTTP/1.1\r\n.*?\r\n\r\n", re.DOTALL)
REFUSAL = b"HTTP/1.1 %d %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
SYSTEM_RCLONE = "/usr/bin/rclone"
# For a fixture's `params`: the rclone on PATH, and the older one that Debian ships.
CLIENTS = ["new", "old"]


def rclone_of(client):
    need("rclone")
    if client == "new":
        return shutil.which("rclone")
    if not shutil.which(SYSTEM_RCLONE):
        lacking("the system's own rclone")
    if "--inplace" in run(SYSTEM_RCLONE, "help", "flags").text:
        pytest.skip("the system's own rclone is not an old one")
    return SYSTEM_RCLONE


def isolate_rclone(monkeypatch):
    """Keeps the user's remotes, credentials and proxies out of the test."""
    for name in list(os.environ):
        if name.startswith(("RCLONE_", "AWS_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("RCLONE_CONFIG", os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


class Relay(socketserver.ThreadingTCPServer):
    """Stands before the server, to count what it sends and to keep one port across restarts.

    It also stands in for a bucket's policy: `forbids` is asked about the head of each request.
    It answers with True for a 403, or with another status.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.server_port = None
        self.served = []
        self.forbids = lambda _head: False
        self.refused = []

    def finish_request(self, client, _address):
        if self.server_port is None:
            return
        address = ("127.0.0.1", self.server_port)
        with contextlib.suppress(OSError), socket.create_connection(address) as server:
            requests = threading.Thread(target=self.forward, args=(client, server, []))
            requests.start()
            self.forward(server, client, self.served)
            requests.join()

    def forward(self, source, target, counts):
        with contextlib.suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while piece := source.recv(1 << 20):
                if (head := REQUEST.match(piece)) and (answer := self.forbids(head[0].decode())):
                    self.refused.append(head[0].decode().partition(" HTTP/")[0])
                    status = HTTPStatus.FORBIDDEN if answer is True else HTTPStatus(answer)
                    source.sendall(REFUSAL % (status, status.phrase.encode()))
                    # Closing with the body unread would reset the connection, and hide the answer.
                    while source.recv(1 << 20):
                        pass
                    break
                counts.append(len(piece))
                target.sendall(piece)
        with contextlib.suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)


class Store:
    """The bucket `backups`, whose objects are the files in `folder`."""

    def __init__(self, home, relay):
        self.rclone = shutil.which("rclone")
        self.home = home
        self.relay = relay
        self.folder = home / "buckets" / "backups"
        self.folder.mkdir(parents=True)
        self.server = None

    def start(self):
        log = self.home / "server.log"
        command = [self.rclone, "serve", "s3", self.folder.parent, "--addr=127.0.0.1:0"]
        with log.open("w") as errors:
            self.server = subprocess.Popen(
                [*command, f"--auth-key={ACCESS_KEY},{SECRET_KEY}"], stderr=errors
            )

        def address():
            assert self.server.poll() is None, log.read_text()
            return re.search(r"http://127\.0\.0\.1:(\d+)/", log.read_text())

        wait_until(address)
        self.relay.server_port = int(address()[1])

    def stop(self):
        self.relay.server_port = None
        if self.server:
            self.server.kill()
            self.server.wait()

    def rescan(self):
        """Makes the server see what was done to `folder` behind its back."""
        self.stop()
        self.start()

    def objects(self):
        return sorted(os.listdir(self.folder))

    def calls(self):
        """The subcommand of each run of rclone since `start_counting`."""
        return (self.home / "calls").read_text().split()

    def bytes_served(self):
        return sum(self.relay.served)

    def start_counting(self):
        (self.home / "calls").write_text("")
        self.relay.served.clear()

    def set_up_client(self, monkeypatch, program):
        config = self.home / "rclone.conf"
        config.write_text(
            "[store]\ntype = s3\nprovider = Other\nregion = us-east-1\nenv_auth = false\n"
            f"endpoint = http://127.0.0.1:{self.relay.server_address[1]}\n"
            f"access_key_id = {ACCESS_KEY}\nsecret_access_key = {SECRET_KEY}\n"
        )
        counter = self.home / "rclone"
        counter.write_text(
            f'#!/bin/sh\necho "$1" >> {shlex.quote(str(self.home / "calls"))}\n'
            f'exec {shlex.quote(program)} "$@"\n'
        )
        counter.chmod(0o755)
        self.start_counting()
        monkeypatch.setenv("PATH", str(self.home), prepend=os.pathsep)
        monkeypatch.setenv("RCLONE_CONFIG", str(config))
        monkeypatch.setenv("RCLONE_RETRIES", "1")
        monkeypatch.setenv("RCLONE_LOW_LEVEL_RETRIES", "1")


@contextlib.contextmanager
def running_store(monkeypatch, client="new"):
    program = rclone_of(client)
    isolate_rclone(monkeypatch)
    if "--auth-key" not in run("rclone", "serve", "s3", "--help", status=None).text:
        lacking("rclone 1.65 or later, for `rclone serve s3`")
    with Relay() as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        store = Store(Path("store").absolute(), relay)
        try:
            store.set_up_client(monkeypatch, program)
            store.start()
            yield store
        finally:
            store.stop()
            relay.shutdown()
