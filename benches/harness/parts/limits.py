"""Each stated limit, from just below and from above, under a cap on memory and time."""

import re
import struct
import subprocess
import time
import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..bench import Bench, BenchError
from ..markdown import progress, table
from ..measure import GNU_TIME

MEGABYTE = 1 << 20
MOST_MEMORY = 1024 * MEGABYTE
MOST_SECONDS = 60
REFUSAL = re.compile("^✗ .*( the limit|nested more deeply)", re.MULTILINE)
RUN = ["run", "a.rhai", "--device", "demo"]
ON_SCREEN = ["expect", "Item 1", "--device", "capture:a.xml"]

type Files = Mapping[str, str | bytes]


class Limit(NamedTuple):
    name: str
    below: int
    above: int
    files: Callable[[int], Files]
    command: list[str] = RUN


def script(text: str) -> Files:
    return {"a.rhai": text + "\nexpect_that(true);"}


def screen(inside: str) -> Files:
    root = '<node class="FrameLayout" package="a" enabled="true" bounds="[0,0][1080,2400]">'
    return {"a.xml": f"<hierarchy>{root}{inside}</node></hierarchy>"}


def node(number: int) -> str:
    left, top = number % 10 * 108, number // 10 % 100 * 24
    box = f"[{left},{top}][{left + 108},{top + 24}]"
    return f'<node text="Item {number}" class="Button" package="a" clickable="true" enabled="true" bounds="{box}">'


def png(side: int) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    squares = bytes(column // 400 % 2 * 200 for column in range(side + 400))
    rows = b"".join(b"\0" + squares[row // 400 % 2 * 400 :][:side] for row in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")


def imports(depth: int) -> Files:
    chain = {f"lib/m{level}.rhai": f'import "lib/m{level + 1}" as m;' for level in range(1, depth)}
    return {**chain, f"lib/m{depth}.rhai": "", **script('import "lib/m1" as m;')}


def rows(cells: int) -> Files:
    return {"t.csv": "a,b\n" + "one,two\n" * (cells // 2), **script('print(rows("t.csv").len());')}


LIMITS = [
    Limit("Lines of a script", 59_000, 61_000, lambda n: script('print("a")\n' * n), ["check", "a.rhai"]),
    Limit("Bytes of a script", 2_000_000, 200_000_000, lambda n: script(f'let a = "{"x" * n}";'), ["check", "a.rhai"]),
    Limit("Steps", 99_000, 10**9, lambda n: script(f"for n in 0..{n} {{ expect_that(true); }}")),
    Limit("Operations", 1_000_000, 10**12, lambda n: script(f"for n in 0..{n} {{ let a = n; }}")),
    Limit("Nested calls", 60, 10**6, lambda n: script(f"fn f(n) {{ if n > 0 {{ f(n - 1) }} }} f({n});")),
    Limit("Nested brackets", 100, 500_000, lambda n: script(f"let a = {'(' * n}1{')' * n};")),
    Limit("Nested imports", 30, 200, imports),
    Limit("Doublings of a text", 23, 60, lambda n: script(f'let a = "x"; for n in 0..{n} {{ a += a; }}')),
    Limit("Doublings of a list", 19, 60, lambda n: script(f"let a = [1]; for n in 0..{n} {{ a += a; }}")),
    Limit("Printed lines", 70_000, 10**9, lambda n: script(f"for n in 0..{n} {{ print(n); }}")),
    Limit("Cells of a table", 490_000, 2_000_000, rows),
    Limit("Bytes of `.env`", 1_000_000, 50_000_000, lambda n: {".env": "A=" + "x" * n, **script('secret("A");')}),
    Limit("Elements", 49_000, 200_000, lambda n: screen("".join(node(i) + "</node>" for i in range(n))), ON_SCREEN),
    Limit("Levels", 490, 100_000, lambda n: screen("".join(map(node, range(n))) + "</node>" * n), ON_SCREEN),
    Limit("A picture's side", 6300, 15_000, lambda n: {"a.png": png(n)}, ["res", "add", "a.png"]),
]


def attempt(bench: Bench, limit: Limit, size: int, passes: bool) -> str:
    folder = bench.folder("limit")
    for name, content in limit.files(size).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    capped = ["prlimit", f"--data={MOST_MEMORY}", "timeout", "--signal=KILL", str(MOST_SECONDS), str(bench.tapline)]
    command = [str(GNU_TIME), "--quiet", "--format=%M", "--output=usage", *capped, *limit.command]
    started = time.perf_counter()
    with bench.spawn(command, folder, subprocess.PIPE, subprocess.STDOUT) as process:
        said = process.communicate()[0].decode(errors="replace")
    seconds, code = time.perf_counter() - started, process.returncode
    is_refused = code in (1, 64) and REFUSAL.search(said)
    if not (code == 0 if passes else is_refused) or "panicked" in said:
        raise BenchError(f"{limit.name}, at {size:,}, ended with {code} after {seconds:.1f} s:\n{said[-600:]}")
    return f"{size:,}: {seconds:.2f} s, {int((folder / 'usage').read_text()) / 1000:.0f} MB"


def run(bench: Bench) -> None:
    progress("limits")
    table(
        "Limits",
        f"Under a cap of {MOST_MEMORY // MEGABYTE} MB and {MOST_SECONDS} s.",
        ["Limit", "Works at", "Is refused at"],
        [[it.name, attempt(bench, it, it.below, True), attempt(bench, it, it.above, False)] for it in LIMITS],
    )
