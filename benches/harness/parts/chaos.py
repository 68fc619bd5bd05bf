"""Runs that are killed, interrupted or cut off from their phone at a random moment."""

import json
import random
import shutil
import signal
import subprocess
import time
from collections import Counter

from .. import rhai
from ..bench import Bench, BenchError
from ..flow import PACKAGE
from ..markdown import progress, table
from ..phones import Phone, adb_server, fresh_phone

ROUNDS = 100
PASSWORD = "correct horse"
SCRIPT = f"""launch("{PACKAGE}", #{{fresh: true}});
fill("Email", "ada@example.com"); fill("Password", "{PASSWORD}"); tap("Sign in");
tap("Add".right_of("Notebook")); tap("Cart"); expect_text(id("total"), "$9.99");
tap("Account"); tap("Orders"); tap("Order 1003"); expect("On its way");
"""
LAST_PAGE = ".OrderActivity"
# A blow may come too early to be handled, or too late to matter.
EXIT_CODES = {"killed": {-9, 0}, "interrupted": {130, -2, 0}, "cut off": {5, 0}}
# What the folder may say after each exit code. None is no folder.
VERDICTS = {
    0: ("passed",),
    5: ("error", None),
    130: ("interrupted", None),
    -2: (None,),
    -9: ("running", "passed", None),
}


def attempt(bench: Bench, phone: Phone, blow: str, delay: float) -> int:
    folder = bench.folder("chaos")
    (folder / "a.rhai").write_text(SCRIPT)
    # Otherwise the last page could be that of the round before.
    phone.shell(f"am force-stop {PACKAGE}")
    command = rhai.run_command(bench, "a.rhai", [phone.serial], "--record")
    with bench.spawn(command, folder, subprocess.PIPE, subprocess.STDOUT) as process:
        time.sleep(delay)
        if blow == "cut off":
            bench.output(["adb", "disconnect", phone.serial])
        elif blow:
            process.send_signal(signal.SIGKILL if blow == "killed" else signal.SIGINT)
        said = process.communicate(timeout=60)[0].decode()
    bench.output(["adb", "connect", phone.serial])
    bench.output(["adb", "-s", phone.serial, "wait-for-device"])
    code, metas = process.returncode, list(folder.glob("reports/*/run_meta.json"))
    status = json.loads(metas[0].read_text())["status"] if metas else None
    faults = {
        "ended with the wrong code": code not in EXIT_CODES.get(blow, {0}),
        "panicked": "panicked" in said,
        "passed without getting to the end": status == "passed" and not phone.state().front.endswith(LAST_PAGE),
        f"has the verdict {status}": status not in VERDICTS.get(code, ()),
        "has no report": code >= 0 and not all(meta.with_name("report.html").exists() for meta in metas),
        "left the password": any(PASSWORD.encode() in file.read_bytes() for file in folder.glob("reports/*/**/*.*")),
    }
    for meta in metas:
        bench.output([bench.tapline, "report", meta.parent])
    if found := [fault for fault, holds in faults.items() if holds]:
        raise BenchError(f"A run that was {blow} after {delay:.3f} s {found[0]} ({code}):\n{said}")
    shutil.rmtree(folder)
    return code


def run(bench: Bench) -> None:
    progress("chaos")
    chance, codes = random.Random(1), {blow: Counter[int]() for blow in EXIT_CODES}
    with adb_server(bench) as lab, fresh_phone(lab, "instant") as phone:
        started = time.perf_counter()
        attempt(lab, phone, "", 0)
        length = time.perf_counter() - started
        for blow in list(EXIT_CODES) * ROUNDS * bench.options.repeat:
            codes[blow][attempt(lab, phone, blow, chance.uniform(0, length))] += 1
        attempt(lab, phone, "", 0)
    table(
        "Chaos",
        "No run panicked, hung, gave a wrong verdict or left its password, and every folder could be rendered.",
        ["Runs that were", "Exit codes, and how often"],
        [[blow, ", ".join(f"{code}: {times}" for code, times in seen.most_common())] for blow, seen in codes.items()],
    )
