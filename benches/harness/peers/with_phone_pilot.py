"""phone-pilot as its README sets it up, less the fixed waits that the README adds to each step."""

import sys
from typing import Any

from phone_pilot import script_api as api

from ..flow import FLOWS, PACKAGE, Step


def play(context: Any, steps: list[Step]) -> int:
    def find(text: str) -> Any:
        return api.find_text(context, text) or sys.exit(f"Could not find {text}")

    for step in steps:
        match step.action:
            case "launch":
                api.restart_app_pkg(context, step.target)
            case "tap":
                find(step.target).tap()
            case "fill":
                # In full, or "street" would find the caption "Street".
                find(f"{PACKAGE}:id/{step.target}").tap()
                api.type_text(context, step.text)
            case "back" | "hide_keyboard":
                api.keyevent(context, "BACK")
            case "scroll":
                found = api.scroll_to_find(context, step.target)
            case "tap_found":
                found.tap()
            case "expect":
                find(step.target)
            case "screenshot":
                api.screenshot(context, step.target)
    return 0


def main(serial: str, flow: str) -> None:
    context = api.ScriptContext(device_serial=serial, auto_screenshot=True)
    api.run_script(lambda: play(context, FLOWS[flow].steps), ctx=context)


if __name__ == "__main__":
    main(*sys.argv[1:])
