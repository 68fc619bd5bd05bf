"""How soon tapline gets going, and how small a short run stays."""

import socket
import subprocess
import time
from statistics import median

from .. import rhai
from ..bench import Bench, BenchError
from ..flow import LAUNCH, Step, expect, open_order, tap
from ..markdown import progress, table
from ..measure import measure
from ..phones import LOOPBACK

# One start is over in milliseconds, and so is mostly noise.
STARTS = 21
PATIENCE_SECONDS = 10
TEN_STEPS = [
    *[LAUNCH, Step("fill", "email", "ada@example.com"), Step("fill", "password", "correct horse"), tap("Sign in")],
    *[tap("Account"), tap("Orders"), *open_order(1025), Step("screenshot", "order"), expect("On its way")],
]


def run(bench: Bench) -> None:
    progress("start")
    delays = [first_request(bench) * 1000 for _ in range(STARTS * bench.options.repeat)]
    runs = [short_run(bench) for _ in range(bench.options.repeat)]
    megabytes, report_kilobytes = map(median, zip(*runs, strict=True))
    table(
        "Start",
        "The run is on `--device demo`, so its memory includes the simulated phone.",
        ["Measure", "Value"],
        [
            [f"Process start to first adb request, median of {len(delays)}", f"{median(delays):.1f} ms"],
            ["The slowest of them", f"{max(delays):.1f} ms"],
            [f"Peak memory of a {len(TEN_STEPS)}-step run", f"{megabytes:.1f} MB"],
            ["Its report", f"{report_kilobytes:.0f} KB"],
        ],
    )


def first_request(bench: Bench) -> float:
    folder = bench.folder("start")
    rhai.write(folder / "flow.rhai", TEN_STEPS)
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        bench = bench.with_variables(ANDROID_ADB_SERVER_PORT=str(listener.getsockname()[1]))
        command = rhai.run_command(bench, "flow.rhai", ["stand-in"])
        started = time.perf_counter()
        with bench.spawn(command, folder, subprocess.DEVNULL, subprocess.DEVNULL) as process:
            try:
                with listener.accept()[0] as connection:
                    connection.settimeout(PATIENCE_SECONDS)
                    request = connection.recv(1)
                    seconds = time.perf_counter() - started
                    # Before hanging up, which tapline might answer by starting a real server.
                    process.kill()
            except TimeoutError:
                request = b""
    if not request:
        raise BenchError("tapline sent nothing to the stand-in for the adb server")
    return seconds


def short_run(bench: Bench) -> tuple[float, float]:
    folder = bench.folder("ten-steps")
    rhai.write(folder / "flow.rhai", TEN_STEPS)
    usage = measure(bench, rhai.run_command(bench, "flow.rhai", ["demo"]), folder)
    [run] = rhai.passed_runs(folder, 1)
    return usage.megabytes, (run.folder / "report.html").stat().st_size / 1e3
