"""Many short scripts, shared among several phones."""

from collections.abc import Sequence
from contextlib import ExitStack
from statistics import mean, median

from .. import rhai
from ..bench import Bench
from ..flow import LAUNCH, expect, tap
from ..markdown import progress, table
from ..measure import Usage, measure, median_usage
from ..phones import adb_server, fresh_phone

SCRIPTS = 200
PHONES = 8
KINDS = [
    [LAUNCH, tap("Cart"), expect("Your cart")],
    [LAUNCH, tap("Videos"), expect("Video 1")],
    [LAUNCH, tap("Account"), tap("Settings"), expect("Newsletter")],
    [LAUNCH, tap("Account"), tap("Orders"), tap("Order 1003"), expect("On its way")],
]
# Holds the kinds in the same shares as the whole suite.
SAMPLE = 4 * len(KINDS)


def run(bench: Bench) -> None:
    alone, together, usages = [], [], []
    with adb_server(bench) as bench:
        for _ in range(bench.options.repeat):
            alone.append(mean_seconds(play(bench, SAMPLE, 1)[1]))
            usage, runs = play(bench, SCRIPTS, PHONES)
            usages.append(usage)
            together.append(mean_seconds(runs))
    usage, ideal = median_usage(usages), median(alone) * SCRIPTS / PHONES
    table(
        f"{SCRIPTS} scripts on {PHONES} phones",
        "Simulated phones on the typical profile, through a real adb server. They share the cores with tapline.",
        ["Measure", "Value"],
        [
            [f"A script on one phone alone, mean of {SAMPLE}", f"{median(alone):.2f} s"],
            ["A script in the suite, mean", f"{median(together):.2f} s"],
            ["Ideal share", f"{ideal:.1f} s"],
            ["Wall time", f"{usage.seconds:.1f} s"],
            ["Wall ÷ ideal", f"{usage.seconds / ideal:.2f}"],
            ["tapline's CPU time", f"{usage.cpu_seconds:.1f} s"],
            ["tapline's peak memory", f"{usage.megabytes:.0f} MB"],
        ],
    )


def mean_seconds(runs: Sequence[rhai.Run]) -> float:
    return mean(run.seconds for run in runs)


def play(bench: Bench, scripts: int, phones: int) -> tuple[Usage, list[rhai.Run]]:
    progress(f"suite of {scripts} on {phones}")
    folder = bench.folder(f"suite-{scripts}")
    for number in range(scripts):
        rhai.write(folder / "scripts" / f"script_{number:03}.rhai", KINDS[number % len(KINDS)])
    with ExitStack() as stack:
        serials = [stack.enter_context(fresh_phone(bench, "typical")).serial for _ in range(phones)]
        usage = measure(bench, rhai.run_command(bench, "scripts", serials), folder)
    return usage, rhai.passed_runs(folder, scripts)
