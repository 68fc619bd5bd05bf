"""Results go to standard output as Markdown, and progress to standard error."""

import sys
from collections.abc import Iterable, Sequence


def table(title: str, note: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    rule = ["---", *["---:"] * (len(header) - 1)]
    lines = "\n".join(f"| {' | '.join(cells)} |" for cells in [header, rule, *rows])
    print(f"## {title}\n\n{note}\n\n{lines}\n", flush=True)


def progress(text: str) -> None:
    print(f"... {text}", file=sys.stderr)
