"""Steps as tapline scripts, and what running them leaves behind."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .bench import Bench, BenchError, Command
from .flow import Step


class Run(NamedTuple):
    folder: Path
    file: str
    seconds: float
    steps: int
    pictures: int
    log_lines: int


def statement(step: Step) -> str:
    target, text = json.dumps(step.target), json.dumps(step.text)
    match step.action:
        # phone-pilot's way to launch stops the app first, so every tool does.
        case "launch":
            return f"restart_app({target})"
        case "fill":
            return f"fill(id({target}), {text})"
        case "scroll":
            return f"let found = scroll_to_find({target})"
        case "tap_found":
            return "found.tap()"
        case "back" | "hide_keyboard":
            return f"{step.action}()"
        case "tap" | "expect" | "screenshot":
            return f"{step.action}({target})"


def write(file: Path, steps: Iterable[Step], ending: str = ";") -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(f"{statement(step)}{ending}\n" for step in steps))


def run_command(bench: Bench, path: str, devices: Iterable[str], *flags: str) -> Command:
    return [bench.tapline, "run", path, *(f"--device={device}" for device in devices), *flags]


def passed_runs(project: Path, expected: int) -> list[Run]:
    """Fails unless this many scripts passed, each with its pictures and its log."""
    runs = []
    for file in sorted(project.glob("reports/**/run_meta.json")):
        meta = json.loads(file.read_text())
        counts = [meta["counts"][name] for name in ("steps", "pictures", "log_lines")]
        run = Run(file.parent, meta["file"], meta["duration_ms"] / 1000, *counts)
        if meta["status"] != "passed" or not run.pictures or not run.log_lines:
            raise BenchError(f"{run.file} did not pass with its evidence: {meta['status']}, {meta['counts']}")
        runs.append(run)
    if len(runs) != expected:
        raise BenchError(f"{len(runs)} scripts ran, of {expected}")
    return runs
