"""`tapline check` on many scripts, and on one very long one."""

import json
from pathlib import Path

from .. import rhai
from ..bench import Bench, BenchError
from ..flow import LAUNCH, tour, visit
from ..markdown import progress, table
from ..measure import measure, median_usage

SCRIPTS = 200
LINES = 5000
# A check is short enough for one timing to be mostly noise.
TIMINGS = 5


def run(bench: Bench) -> None:
    progress("check")
    many, one = bench.folder("check-many"), bench.folder("check-one")
    for number in range(SCRIPTS):
        steps = [LAUNCH, *visit(f"Product {number}", 1001 + number)]
        rhai.write(many / "scripts" / f"visit_{number:03}.rhai", steps)
    rhai.write(one / "scripts" / "tour.rhai", tour(LINES), ending="")
    table(
        "Check",
        f"Whole-process times, each the median of {TIMINGS * bench.options.repeat}. No phone takes part.",
        ["Input", "Wall ms", "Peak MB"],
        [
            [f"{SCRIPTS} scripts of {len(steps)} lines", *figures(bench, many, SCRIPTS)],
            [f"One script of {LINES:,} lines with no semicolons", *figures(bench, one, 1)],
        ],
    )


def figures(bench: Bench, folder: Path, scripts: int) -> list[str]:
    command = [str(bench.tapline), "check", "scripts"]
    checked = json.loads(bench.output([*command, "--json"], folder))["scripts"]
    if checked != scripts:
        raise BenchError(f"{checked} scripts were checked, of {scripts}")
    usage = median_usage([measure(bench, command, folder) for _ in range(TIMINGS * bench.options.repeat)])
    return [f"{usage.seconds * 1000:.0f}", f"{usage.megabytes:.0f}"]
