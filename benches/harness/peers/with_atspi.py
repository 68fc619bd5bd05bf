"""Taps labels in gnome-calculator by an AT-SPI walk, grim and a lasting virtual pointer. Prints the mean ms of a tap.

It runs in Debian's own Python, which has pyatspi.
"""

import json
import os
import socket
import struct
import subprocess
import sys
import time
from typing import Any

import pyatspi

DISPLAY, REGISTRY, CALLBACK, MANAGER, POINTER = range(1, 6)
LEFT_BUTTON = 0x110


class Pointer:
    def __init__(self) -> None:
        self.link = socket.socket(socket.AF_UNIX)
        self.link.connect("{XDG_RUNTIME_DIR}/{WAYLAND_DISPLAY}".format(**os.environ))
        self.send(DISPLAY, 1, REGISTRY)
        self.send(DISPLAY, 0, CALLBACK)
        interface, events = b"zwlr_virtual_pointer_manager_v1\0", b""
        while interface not in events:
            events += self.link.recv(1 << 16)
        (name,) = struct.unpack_from("I", events, events.index(interface) - 8)
        self.send(REGISTRY, 0, name, len(interface), *struct.unpack("8I", interface), 1, MANAGER)
        self.send(MANAGER, 0, 0, POINTER)

    def send(self, target: int, opcode: int, *words: int) -> None:
        self.link.sendall(struct.pack(f"IHH{len(words)}I", target, opcode, 8 + 4 * len(words), *words))

    def click(self, x: int, y: int, width: int, height: int) -> None:
        now = int(time.monotonic() * 1000) & 0xFFFFFFFF
        self.send(POINTER, 1, now, x, y, width, height)
        for state in (1, 0):
            self.send(POINTER, 2, now, LEFT_BUTTON, state)
            self.send(POINTER, 4)


def find(node: Any, role: int, name: str) -> Any:
    """Stops at the first match, so it would not notice a second."""
    if node.getRole() == role and node.name == name:
        return node
    return next((found for child in node if (found := find(child, role, name)) is not None), None)


def main(keys: str) -> None:
    pointer, desktop = Pointer(), pyatspi.Registry.getDesktop(0)
    with subprocess.Popen(["gnome-calculator"], stderr=subprocess.DEVNULL) as calculator:
        time.sleep(3)
        tree = json.loads(subprocess.check_output(["swaymsg", "-t", "get_tree"]))
        output = tree["nodes"][1]["rect"]
        window = tree["nodes"][1]["nodes"][0]["floating_nodes"][0]["rect"]
        began = time.perf_counter()
        for number, key in enumerate(keys):
            box = find(desktop, pyatspi.ROLE_LABEL, key).queryComponent().getExtents(pyatspi.WINDOW_COORDS)
            subprocess.run(["grim", "-g", "{x},{y} {width}x{height}".format(**window), f"{number}.png"], check=True)
            x, y = window["x"] + box.x + box.width // 2, window["y"] + box.y + box.height // 2
            pointer.click(x, y, output["width"], output["height"])
        ms = (time.perf_counter() - began) * 1000 / len(keys)
        time.sleep(0.5)
        shown = find(desktop, pyatspi.ROLE_TEXT, "GtkSourceView").queryText().getText(0, -1)
        calculator.terminate()
    print(json.dumps({"ms": ms, "shown": shown}))


if __name__ == "__main__":
    main(sys.argv[1])
