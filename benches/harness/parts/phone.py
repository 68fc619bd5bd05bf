"""Searching a long log, and what an idle `tapline watch` costs."""

import json
import subprocess
import time
from pathlib import Path

from .. import rhai
from ..bench import Bench, BenchError
from ..markdown import progress, table
from ..measure import measure
from ..phones import adb_server, fresh_phone

LINES = 1_000_000
IDLE_SECONDS = 45
SEARCHES = {"A text that is absent": "timed out", "A text on every 500th line": "request 77 "}
PATTERN = r"status=5[0-9]+ in [0-9]+ ms"
# A search gives the last thousand.
FOUND = [0, 1000, 0]

FLOOD = f"""
let lines = "";
for n in 0..500 {{ lines += `request ${{n}} to /orders/${{n * 7919}}: status=200 in ${{n % 90}} ms` + "\\n"; }}
for batch in 0..{LINES // 500} {{ shell(["log", lines]); }}
print(search_log("warm up"));
"""


def run(bench: Bench) -> None:
    progress("phone")
    table(
        "Log search",
        f"One `search_log` step over {LINES:,} lines, and grep on the same file.",
        ["Search", "tapline ms", "grep ms"],
        searches(bench),
    )
    table("Watch", f"One phone, idle for {IDLE_SECONDS} s.", ["Share of a core"], [[f"{idle_share(bench):.2%}"]])


def searches(bench: Bench) -> list[list[str]]:
    folder = bench.folder("log")
    calls = [f'search_log("{text}")' for text in SEARCHES.values()] + [f"search_log(matching(`{PATTERN}`))"]
    (folder / "log.rhai").write_text(FLOOD + f"expect_equal([{', '.join(calls)}].map(|it| it.len()), {FOUND});")
    bench.output(rhai.run_command(bench, "log.rhai", ["demo"]), folder)
    log = next(folder.glob("reports/*/logcat/logcat.txt"))
    if log.read_bytes().count(b"\n") < LINES:
        raise BenchError("The log is shorter than it should be")
    records = map(json.loads, (log.parent.parent / "steps.jsonl").read_text().splitlines())
    times = [record["ms"] for record in records if record["event"] in ("started", "ended")][-2 * len(calls) - 2 : -2]
    greps = [["-iF", text] for text in SEARCHES.values()] + [["-E", PATTERN]]
    return [
        [name, str(end - start), f"{grep_seconds(bench, words, log) * 1000:.0f}"]
        for name, start, end, words in zip([*SEARCHES, "A pattern"], times[::2], times[1::2], greps, strict=True)
    ]


def grep_seconds(bench: Bench, words: list[str], log: Path) -> float:
    # grep exits 1 when it finds nothing.
    return measure(bench, ["sh", "-c", 'grep "$@" || [ $? = 1 ]', "sh", *words, log], bench.folder("grep")).seconds


def idle_share(bench: Bench) -> float:
    with (
        adb_server(bench) as bench,
        fresh_phone(bench, "typical"),
        bench.spawn([bench.tapline, "watch"], bench.work, subprocess.PIPE, subprocess.DEVNULL) as watch,
    ):
        if not watch.stdout or b"device_online" not in watch.stdout.readline():
            raise BenchError("The phone was not announced")
        before = busy_seconds(watch.pid)
        time.sleep(IDLE_SECONDS)
        return (busy_seconds(watch.pid) - before) / IDLE_SECONDS


def busy_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9
