"""The time and memory of one whole process."""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .bench import Bench, Command, failure

# A child's peak memory starts at its parent's, so a parent as large as Python would hide a small one.
GNU_TIME = Path(sys.prefix) / "bin" / "time"


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(bench: Bench, command: Command, folder: Path) -> Usage:
    """Runs a command in `folder`, and fails if it does."""
    usage, output = folder / "usage.txt", folder / "output.txt"
    timed: Command = [GNU_TIME, "--format=%U %S %M", f"--output={usage}", *command]
    with output.open("wb") as sink:
        started = time.perf_counter()
        with bench.spawn(timed, folder, sink, subprocess.STDOUT) as process:
            code = process.wait()
            seconds = time.perf_counter() - started
    if code != 0:
        raise failure(command, code, output.read_text(errors="replace"))
    user, system, kibibytes = map(float, usage.read_text().split())
    return Usage(seconds, user + system, kibibytes * 1024 / 1e6)


def median_usage(usages: Sequence[Usage]) -> Usage:
    return Usage(*map(median, zip(*usages, strict=True)))
