"""An hour of runs in one process, and of calls to one MCP server, watched for anything that grows."""

import json
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from .. import rhai
from ..bench import Bench, BenchError
from ..flow import LAUNCH, PACKAGE, visit
from ..markdown import progress, table
from ..phones import PUSHED_FILES, Phone, adb_server, fresh_phone
from .fronts import server_process

SAMPLE_SECONDS = 5
SHORTEST_SCRIPT_SECONDS = 4
EVIDENCE = f"""start_log("shop", #{{process: "{PACKAGE}"}}); sample_memory("{PACKAGE}"); start_recording();
install("shop.apk"); reverse_port(8080);
"""
CHECKS = f'expect_no_leak("{PACKAGE}"); dump_heap("end", #{{app: "{PACKAGE}"}});\n'
CALLS: list[tuple[str, dict[str, object]]] = [
    ("start_recording", {}),
    ("tap", {"target": "Account"}),
    ("get_page_state", {"annotate_elements": True}),
    ("tap", {"target": "Orders"}),
    ("scroll_to_find", {"text": "Order 1015"}),
    ("screenshot", {}),
    ("go_back", {}),
    ("tap", {"target": "Home"}),
    ("fill", {"target": 'id("search")', "text": "lamp"}),
    ("verify", {"assertions": [{"type": "element_exists", "text": "Desk lamp"}]}),
    ("hide_keyboard", {}),
    ("battery", {}),
    ("search_logcat", {"pattern": "Showing"}),
    ("run_script", {"code": 'expect("Home");'}),
    ("stop_recording", {}),
]

type Sample = tuple[float, float, int, int]


def sample(pid: int) -> Sample:
    """Resident megabytes, those of them that no file backs, open files and threads."""
    process = Path(f"/proc/{pid}")
    resident, of_files = (int(pages) * 4096 / 1e6 for pages in (process / "statm").read_text().split()[1:3])
    return resident, resident - of_files, len(list((process / "fd").iterdir())), len(list((process / "task").iterdir()))


def row(name: str, done: str, samples: list[Sample], phone: Phone) -> list[str]:
    sixth = max(len(samples) // 6, 1)
    sixths = [samples[start : start + sixth] for start in range(0, sixth * 6, sixth)]
    medians = ([median(each[kind] for each in part) for part in sixths if part] for kind in range(4))
    columns = [" ".join(f"{round(value, 1):g}" for value in column) for column in medians]
    return [name, done, *columns, " ".join(phone.shell(f"ls {PUSHED_FILES}").split())]


def runs(bench: Bench, phone: Phone, seconds: float) -> list[str]:
    folder = bench.folder("soak")
    (folder / "shop.apk").write_text(PACKAGE)
    for number in range(int(seconds / SHORTEST_SCRIPT_SECONDS) + 1):
        file = folder / "tests" / f"{number:04}.rhai"
        rhai.write(file, [LAUNCH, *visit("Desk lamp", 1015)])
        file.write_text(EVIDENCE + file.read_text() + CHECKS)
    command = rhai.run_command(bench, "tests", [phone.serial], "--keep=failures")
    with bench.spawn(command, folder, subprocess.DEVNULL, subprocess.DEVNULL) as process:
        samples, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            time.sleep(SAMPLE_SECONDS)
            samples.append(sample(process.pid))
        process.send_signal(signal.SIGINT)
        process.wait(60)
    scripts = json.loads(next(folder.glob("reports/*/suite.json")).read_text())["scripts"]
    attempts = [attempt for script in scripts for attempt in script["attempts"]]
    if wrong := [attempt for attempt in attempts if attempt["status"] not in ("passed", "interrupted")]:
        raise BenchError(f"{len(wrong)} runs did not pass: {wrong[0]}")
    passed = sum(attempt["status"] == "passed" for attempt in attempts)
    return row("One `tapline run`", f"{passed:,} scripts", samples, phone)


def calls(bench: Bench, phone: Phone, seconds: float) -> list[str]:
    with server_process(bench, phone.serial) as (ask, pid):
        ask("tools/call", {"name": "phone_launch_app", "arguments": {"package": PACKAGE}})
        samples, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            for name, arguments in CALLS:
                ask("tools/call", {"name": f"phone_{name}", "arguments": arguments})
            samples.append(sample(pid))
        return row("One `tapline mcp`", f"{len(samples) * len(CALLS):,} calls", samples, phone)


def run(bench: Bench) -> None:
    progress("soak")
    seconds = bench.options.minutes * 60

    def soak(work: Callable[[Bench, Phone, float], list[str]]) -> list[str]:
        with adb_server(bench) as lab, fresh_phone(lab, "typical") as phone:
            try:
                return work(lab, phone, seconds)
            except BenchError as error:
                # The other half still has up to an hour to go.
                progress(str(error))
                raise

    with ThreadPoolExecutor() as pool:
        rows = list(pool.map(soak, (runs, calls)))
    table(
        "Soak",
        f"{bench.options.minutes} minutes on a typical phone each. The medians of each sixth of that time. "
        "The system may drop the program's own pages, which would hide growth, so data is given apart.",
        ["Process", "Did", "Resident MB", "Of that, data", "Open files", "Threads", "Left on the phone"],
        rows,
    )
