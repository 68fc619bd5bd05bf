"""A private adb server, and simulated phones connected to it."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from . import rhai
from .bench import Bench, BenchError
from .flow import PACKAGE

PROFILES = ("instant", "typical")
LOOPBACK = "127.0.0.1"
PUSHED_FILES = "/data/local/tmp"

PREPARATION = f"""
launch("{PACKAGE}");
fill("Email", "ada@example.com");
fill("Password", "correct horse");
tap("Sign in");
tap("Add".right_of("Notebook"));
expect("Added");
stop_app("{PACKAGE}");
"""


class State(NamedTuple):
    own_seconds: float
    dumps: int
    front: str


@dataclass(frozen=True)
class Phone:
    bench: Bench
    serial: str

    def shell(self, line: str) -> str:
        return self.bench.output(["adb", "-s", self.serial, "shell", line])

    def state(self) -> State:
        fields = dict(line.split("=", 1) for line in self.shell("dumpsys demo").splitlines())
        return State(int(fields["own_ms"]) / 1000, int(fields["dumps"]), fields["front"])

    def stop_helper(self) -> None:
        self.shell("pkill -f tapline.helper.Main; true")

    def prepare(self) -> None:
        """Leaves the shop signed in, with one thing in its cart, and stopped."""
        folder = self.bench.folder("prepare")
        (folder / "prepare.rhai").write_text(PREPARATION)
        self.bench.output(rhai.run_command(self.bench, "prepare.rhai", [self.serial]), folder)
        # A helper left behind would give tapline a head start, and block the peers' dumps.
        self.stop_helper()
        for name in self.shell(f"ls {PUSHED_FILES}").split():
            self.shell(f"rm {PUSHED_FILES}/{name}")


@contextmanager
def adb_server(bench: Bench) -> Iterator[Bench]:
    """Gives a bench whose commands use the new server, which looks for no real phone or emulator."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    bench = bench.with_variables(ANDROID_ADB_SERVER_PORT=str(port), ADB_MDNS="0", ADB_EMU="0", ADB_USB="0")
    with bench.spawn(["adb", "nodaemon", "server"], bench.work, subprocess.DEVNULL, subprocess.DEVNULL) as server:
        # A client that came too early would start a server of its own, which nothing would stop.
        deadline = time.monotonic() + 20
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"The adb server did not start on port {port}")
            time.sleep(0.02)
        yield bench


def is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


@contextmanager
def fresh_phone(bench: Bench, profile: str) -> Iterator[Phone]:
    """`bench` comes from `adb_server`."""
    command = [str(bench.tapline), "demo", "serve", "--port", "0", "--profile", profile, "--json"]
    with bench.spawn(command, bench.work, subprocess.PIPE, subprocess.DEVNULL) as process:
        answer = json.loads((process.stdout and process.stdout.readline()) or "{}")
        if "address" not in answer:
            raise BenchError(f"The simulated phone did not start: {answer}")
        phone = Phone(bench, answer["address"])
        bench.output(["adb", "connect", phone.serial])
        bench.output(["adb", "-s", phone.serial, "wait-for-device"])
        phone.prepare()
        yield phone
        # Or the server would keep calling a port that the next phone may get.
        bench.output(["adb", "disconnect", phone.serial])
