"""Finding and tapping in the real gnome-calculator on a headless sway."""

import json
import shutil
import tempfile
from pathlib import Path

from ..bench import Bench, BenchError
from ..markdown import progress, table

HARNESS = Path(__file__).parents[1]
SESSION = HARNESS.parents[1] / "tests/outside/drivers/desktop.sh"
KEYS = "1234567890" * 5


def run(bench: Bench) -> None:
    progress("desktop")
    rows = []
    for scale in (1, 2):
        # Not in the work folder, which the session's user may be unable to reach.
        with tempfile.TemporaryDirectory() as home:
            ours, theirs = measure(bench, Path(home), scale)
        rows.append([str(scale), f"{ours:.1f}", f"{theirs:.1f} ({theirs / ours:.1f}x)"])
    note = f"Mean ms of {len(KEYS)} taps, each with a picture of the window. Nothing here is simulated."
    table("Desktop", note, ["Scale", "tapline", "pyatspi, grim and a virtual pointer"], rows)


def measure(bench: Bench, home: Path, scale: int) -> tuple[float, float]:
    output = f"output HEADLESS-1 mode {1600 * scale}x{1000 * scale} scale {scale}"
    (home / "sway.conf").write_text(f'xwayland disable\n{output}\nfor_window [app_id=".*"] floating enable\n')
    (home / "tapline.toml").write_text('[programs]\ncalculator = "gnome-calculator"\n')
    taps = "".join(f'tap("{key}");\n' for key in KEYS)
    (home / "test.rhai").write_text(f'launch("calculator");\nwait(3);\n{taps}expect("{KEYS}");\n')
    shutil.copy(bench.tapline, home / "tapline")
    shutil.copy(HARNESS / "peers/with_atspi.py", home)
    both = f"./tapline run test.rhai --device desktop && python3 with_atspi.py {KEYS}"
    peer = json.loads(bench.output([SESSION, home, "sh", "-c", both]).splitlines()[-1])
    if peer["shown"] != KEYS:
        raise BenchError(f"the peer entered {peer['shown']}")
    events = [json.loads(line) for line in next(home.glob("reports/*/steps.jsonl")).read_text().splitlines()]
    first, last = (next(it["ms"] for it in events if it.get("action") == action) for action in ("tap", "expect"))
    return (last - first) / len(KEYS), peer["ms"]
