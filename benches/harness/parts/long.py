"""Whether memory and the report stay in bounds as a run grows."""

from statistics import median

from .. import rhai
from ..bench import Bench
from ..flow import LAUNCH, Step, tour
from ..markdown import progress, table
from ..measure import measure
from ..phones import adb_server, fresh_phone

FLOWS = {
    "Tour": tour(200),
    "Longer tour": tour(2000),
    # A tour meets the same screens again, whose pictures a report need hold only once.
    "No screen twice": [LAUNCH, *(Step("fill", "search", f"item {number}") for number in range(1, 2000))],
}
COLUMNS = {
    "Steps": ",.0f",
    "Pictures": ",.0f",
    "Run s": ".1f",
    "Run's peak MB": ".1f",
    "Report MB": ".2f",
    "`tapline report` s": ".2f",
    "Its peak MB": ".1f",
}


def run(bench: Bench) -> None:
    rows = []
    with adb_server(bench) as bench:
        for name, steps in FLOWS.items():
            samples = [play(bench, steps) for _ in range(bench.options.repeat)]
            rows.append([name, *map(format, map(median, zip(*samples, strict=True)), COLUMNS.values())])
    note = "A simulated phone on the instant profile, in a process of its own, so the memory is tapline's alone."
    table("Long runs", note, ["Flow", *COLUMNS], rows)


def play(bench: Bench, steps: list[Step]) -> tuple[float, ...]:
    progress(f"a run of {len(steps)} steps")
    folder = bench.folder(f"steps-{len(steps)}")
    rhai.write(folder / "flow.rhai", steps)
    with fresh_phone(bench, "instant") as phone:
        running = measure(bench, rhai.run_command(bench, "flow.rhai", [phone.serial]), folder)
    [run] = rhai.passed_runs(folder, 1)
    report = run.folder / "report.html"
    report.unlink()
    rendering = measure(bench, [bench.tapline, "report", run.folder], bench.folder("report"))
    size = report.stat().st_size / 1e6
    return run.steps, run.pictures, running.seconds, running.megabytes, size, rendering.seconds, rendering.megabytes
