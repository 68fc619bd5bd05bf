"""Every action's own time, and the common ones through each front as the screen grows."""

import json
import re
import time
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from statistics import median

from .. import rhai
from ..bench import Bench, BenchError
from ..markdown import progress, table
from .fronts import server, timed
from .web import serve

SLOWEST_LISTED = 12
ROWS = (30, 300, 3000)
TIMINGS = 5
REPOSITORY = Path(__file__).parents[3]
SIGN_IN = 'launch(#{fresh: true}); fill("Email", "ada@example.com"); fill("Password", "correct horse"); tap("Sign in");'
# They need a server, a build, OCR models or a baseline, or are there to wait.
LEFT_OUT = ("http_", "install(", "ocr(", "expect_screen", "wait(", "@res:", "image(")


def step_times(run_folder: Path) -> list[tuple[str, int]]:
    records = [json.loads(line) for line in (run_folder / "steps.jsonl").read_text().splitlines()]
    started = {it["step"]: it for it in records if it["event"] == "started" and not it.get("group")}
    ended = (it for it in records if it["event"] == "ended" and it["step"] in started)
    return [(started[it["step"]]["action"], it["ms"] - started[it["step"]]["ms"]) for it in ended]


def examples(bench: Bench) -> None:
    folder = bench.folder("examples")
    (folder / "tapline.toml").write_text('app = "com.example.shop"')
    (folder / ".env").write_text("SHOP_PASSWORD=correct horse")
    (folder / "data").mkdir()
    (folder / "data/users.csv").write_bytes((REPOSITORY / "scripts/data/users.csv").read_bytes())
    blocks = re.findall(r"```rhai\n(.*?)```", bench.output([bench.tapline, "reference"]), re.DOTALL)
    times: dict[str, list[int]] = {}
    for number, block in enumerate(block for block in blocks if not any(word in block for word in LEFT_OUT)):
        (folder / "a.rhai").write_text(f"{SIGN_IN}\n{block}")
        bench.output(rhai.run_command(bench, "a.rhai", ["demo"], f"--out=out{number}"), folder)
        for action, took in step_times(next(folder.glob(f"out{number}/a_*")))[4:]:
            times.setdefault(action, []).append(took)
    slowest = sorted(times.items(), key=lambda entry: -median(entry[1]))[:SLOWEST_LISTED]
    table(
        "Actions",
        f"The slowest of the {len(times)} actions in the reference's examples, on the instant phone.",
        ["Action", "Median ms"],
        [[f"`{action}`", f"{median(took):.0f}"] for action, took in slowest],
    )


def grid(rows: int) -> str:
    """Cards of three elements, side by side, each with a button of the same label."""

    def node(kind: str, text: str, left: int, top: int, width: int, inside: str = "") -> str:
        box = f"[{left},{top}][{left + width},{top + 60}]"
        states = f'package="a" enabled="true" clickable="{str(kind == "Button").lower()}"'
        return f'<node class="{kind}" text="{text}" {states} bounds="{box}">{inside}</node>'

    def card(number: int) -> str:
        left, top = number // 100 * 360, 100 + number % 100 * 60
        parts = node("TextView", f"Thing {number}", left, top, 200) + node("Button", "Buy", left + 220, top, 120)
        return node("LinearLayout", "", left, top, 350, parts)

    page = f'<node class="FrameLayout" package="a" enabled="true" bounds="[0,0][{rows // 100 * 360 + 1080},6400]">'
    return f"<hierarchy>{page}{''.join(map(card, range(rows)))}</node></hierarchy>"


def fronts(bench: Bench, rows: int) -> dict[str, float]:
    folder, target = bench.folder("grid"), f'"Buy".right_of("Thing {rows - 2}")'
    (folder / "grid.xml").write_text(grid(rows))
    (folder / "a.rhai").write_text(f"tap({target});")
    device, times = f"capture:{folder / 'grid.xml'}", {}
    (folder / "tapline.toml").write_text(f'device = "{device}"')

    def note(name: str, work: Callable[[], object]) -> None:
        times[name] = median(timed(work) for _ in range(TIMINGS))

    def command(*words: str) -> Callable[[], object]:
        return partial(bench.output, [bench.tapline, *words], folder)

    note("A script of one tap, with its report", command("run", "a.rhai"))
    note("`tapline tap`", command("tap", target))
    note("`tapline find-all`", command("find-all", "Buy"))
    note("`tapline ui`", command("ui"))
    with server(bench, device) as ask:
        for tool, arguments in (("phone_tap", {"target": target}), ("phone_get_page_state", {})):
            note(f"`{tool}`", partial(ask, "tools/call", {"name": tool, "arguments": arguments}))
    with serve(bench, folder) as site:
        step = {"device": device, "action": "tap", "values": {"target": target}}
        note("Web: a tap", partial(site.milliseconds, "api/step", step))
        started = time.perf_counter()
        lines = takewhile(lambda _: time.perf_counter() < started + 60, site.request(f"api/view?device={device}"))
        if not any(b"Thing 1" in line for line in lines):
            raise BenchError("The page got no elements")
        times["Web: the elements, with their targets"] = (time.perf_counter() - started) * 1000
    return times


def run(bench: Bench) -> None:
    progress("actions")
    examples(bench)
    columns = [fronts(bench, rows) for rows in ROWS]
    table(
        "Fronts, as the screen grows",
        "Median ms on a saved screen of cards that each have a Buy button.",
        ["Elements", *(f"{rows * 3:,}" for rows in ROWS)],
        [[name, *(f"{column[name]:.1f}" for column in columns)] for name in columns[0]],
    )
