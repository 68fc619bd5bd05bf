"""The same flows with tapline and its peers, through a real adb server."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from .. import rhai
from ..bench import Bench, BenchError, Command
from ..flow import FLOWS, LAUNCH, PACKAGE, Flow, Step, tap
from ..markdown import progress, table
from ..measure import Usage, measure, median_usage
from ..phones import Phone, adb_server, fresh_phone

HELPER, STOCK = "tapline", "tapline --no-helper"
PEERS = {"phone-pilot": "with_phone_pilot", "adbutils loop": "with_adbutils"}
PEER_VARIABLES = {
    "PYTHONPATH": str(Path(__file__).parents[2]),
    # phone-pilot may send labels to an online translator, and installs missing packages by itself.
    "PHONE_PILOT_DISABLE_TRANSLATION": "1",
    "PIP_NO_INDEX": "1",
}


class Result(NamedTuple):
    usage: Usage
    own_seconds: float
    dumps: float


def run(bench: Bench) -> None:
    options = bench.options
    with adb_server(bench) as bench:
        for profile in options.profiles:
            for flow in options.flows:
                is_slow = (profile, flow) == ("typical", "long")
                peers = list(PEERS) if options.peers and (options.slow_peers or not is_slow) else []
                compare(bench, profile, flow, [HELPER, STOCK, *peers])
        count_dumps(bench)


def compare(bench: Bench, profile: str, flow: str, tools: Sequence[str]) -> None:
    samples: dict[str, list[Result]] = {tool: [] for tool in tools}
    # The tools take turns, so that a slow spell of the machine does not fall on one of them.
    for _ in range(bench.options.repeat):
        for tool in tools:
            progress(f"{flow} flow, {profile} profile, {tool}")
            samples[tool].append(play(bench, profile, flow, tool))
    results = {tool: median_result(samples[tool]) for tool in tools}
    bases = [results[HELPER].usage.seconds, results[STOCK].usage.seconds]
    table(
        f"The {flow} flow ({len(FLOWS[flow].steps)} steps), {profile} profile",
        "A simulated phone, through a real adb server. Its own time is its launches, transitions and gestures.",
        ["Tool", "Wall s", "÷ tapline", "÷ --no-helper", "Phone's own s", "Wall ÷ own", "Dumps", "CPU s", "Peak MB"],
        (
            [
                *[tool, f"{usage.seconds:.2f}", *(f"{usage.seconds / base:.2f}" for base in bases)],
                *[f"{own:.2f}", f"{usage.seconds / own:.2f}", f"{dumps:g}"],
                *[f"{usage.cpu_seconds:.2f}", f"{usage.megabytes:.0f}"],
            ]
            for tool, (usage, own, dumps) in results.items()
        ),
    )


def median_result(results: Sequence[Result]) -> Result:
    usages, own_seconds, dumps = zip(*results, strict=True)
    return Result(median_usage(usages), median(own_seconds), median(dumps))


def play(bench: Bench, profile: str, name: str, tool: str) -> Result:
    flow, folder = FLOWS[name], bench.folder(f"{name}-{profile}-{tool.replace(' --', '-').replace(' ', '-')}")
    with fresh_phone(bench, profile) as phone:
        if tool in PEERS:
            command = [sys.executable, "-m", f"harness.peers.{PEERS[tool]}", phone.serial, name]
            result = observe(bench.with_variables(**PEER_VARIABLES), phone, command, folder)
        else:
            result = play_script(phone, flow.steps, tool, folder)
        confirm(phone, flow, tool)
    return result


def play_script(phone: Phone, steps: Sequence[Step], tool: str, folder: Path) -> Result:
    rhai.write(folder / "flow.rhai", steps)
    command = rhai.run_command(phone.bench, "flow.rhai", [phone.serial], *tool.split()[1:])
    result = observe(phone.bench, phone, command, folder)
    rhai.passed_runs(folder, 1)
    if tool == HELPER and result.dumps:
        raise BenchError("tapline fell back to stock commands, so this is not the helper's time")
    return result


def observe(bench: Bench, phone: Phone, command: Command, folder: Path) -> Result:
    before = phone.state()
    usage = measure(bench, command, folder)
    after = phone.state()
    return Result(usage, after.own_seconds - before.own_seconds, after.dumps - before.dumps)


def confirm(phone: Phone, flow: Flow, tool: str) -> None:
    """Asks the phone, since a tool's own word that it passed proves little."""
    phone.stop_helper()
    front, screen = phone.state().front, phone.shell("uiautomator dump /dev/tty")
    if front != f"{PACKAGE}/{flow.last_activity}" or f'text="{flow.last_label}"' not in screen:
        raise BenchError(f'{tool} ended on {front}, and not at "{flow.last_label}"')
    placed, wanted = phone.shell("logcat -d").count(" is placed, "), flow.steps.count(tap("Pay"))
    if placed != wanted:
        raise BenchError(f"{tool} placed {placed} orders, of {wanted}")


def count_dumps(bench: Bench) -> None:
    progress("dumps for each tap")
    taps = [tap("Account"), tap("Orders"), tap("Order 1001"), tap("Back"), tap("Back"), tap("Home")]

    def dumps(rounds: int) -> float:
        with fresh_phone(bench, "instant") as phone:
            return play_script(phone, [LAUNCH, *taps * rounds], STOCK, bench.folder("dumps")).dumps

    few, many = dumps(1), dumps(3)
    table(
        "Stock dumps for each tap",
        "Two runs of taps alone on a simulated phone. Their difference leaves out what a run spends only once.",
        ["Tool", f"{len(taps)} taps", f"{3 * len(taps)} taps", "For each further tap"],
        [[STOCK, f"{few:g}", f"{many:g}", f"{(many - few) / (2 * len(taps)):.2f}"]],
    )
