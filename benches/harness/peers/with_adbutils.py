"""The least that stock commands allow: dump, parse, tap. No sleeps, no reading back, and no evidence."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import adbutils

from ..flow import FLOWS, Step

LOOKS = 20
# At `input swipe`'s own 300 ms, this stroke and its fling move most of a page and skip no row.
SWIPE = "input swipe 540 1680 540 720"


def look(device: Any, target: str) -> tuple[int, int] | None:
    # One call, where adbutils' own dump_hierarchy writes a file and pulls it.
    dump: str = device.shell("uiautomator dump /dev/tty")
    xml, end, _ = dump.rpartition("</hierarchy>")
    for node in ElementTree.fromstring(xml + end).iter("node") if end else ():
        if target in (node.get("text"), node.get("content-desc"), node.get("resource-id", "").rpartition("/")[2]):
            left, top, right, bottom = map(int, re.findall(r"-?\d+", node.attrib["bounds"]))
            return (left + right) // 2, (top + bottom) // 2
    return None


def find(device: Any, target: str, on_miss: Callable[[], object] = lambda: None) -> tuple[int, int]:
    for _ in range(LOOKS):
        if point := look(device, target):
            return point
        on_miss()
    sys.exit(f"Could not find {target}")


def play(device: Any, steps: list[Step]) -> None:
    for step in steps:
        match step.action:
            case "launch":
                device.app_stop(step.target)
                device.app_start(step.target)
            case "tap":
                device.click(*find(device, step.target))
            case "fill":
                device.click(*find(device, step.target))
                device.send_keys(step.text.replace(" ", "%s"))
            case "back" | "hide_keyboard":
                device.keyevent("BACK")
            case "scroll":
                found = find(device, step.target, lambda: device.shell(SWIPE))
            case "tap_found":
                device.click(*found)
            case "expect":
                find(device, step.target)
            case "screenshot":
                Path(f"{step.target}.png").write_bytes(device.shell("screencap -p", encoding=None, rstrip=False))


def main(serial: str, flow: str) -> None:
    play(adbutils.adb.device(serial), FLOWS[flow].steps)


if __name__ == "__main__":
    main(*sys.argv[1:])
