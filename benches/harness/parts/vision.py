"""Template search, OCR and comparing screens, on real screenshots, against OpenCV and rapidocr."""

import json
import os
import random
import re
import subprocess
import time
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any
from xml.etree import ElementTree

import cv2
import rapidocr

from ..bench import Bench, BenchError
from ..markdown import progress, table
from ..peers import with_opencv
from ..peers.with_opencv import ELEVEN_SCALES, Picture

type Box = Sequence[float]
type Ask = Callable[..., Any]

REPOSITORY = Path(__file__).parents[3]
SIZES = (48, 96, 240)
# The peers are given the threshold of phone-pilot and Airtest.
THRESHOLD = 0.8
# The thresholds were chosen on the other half of the screens, with other crops.
HALF = 1


def screenshots() -> list[Path]:
    folder = Path(os.environ.get("TAPLINE_CAPTURES", "")) / "android-screens"
    if not folder.is_dir():
        raise BenchError("vision needs TAPLINE_CAPTURES, the folder of real screens")
    pictures = sorted(path for path in folder.iterdir() if path.suffix in (".png", ".jpg"))
    return [path for path in pictures if zlib.crc32(path.stem.encode()) % 2 == HALF]


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), (time.perf_counter() - started) * 1000


def holds(box: Box, other: Box) -> bool:
    """Whether a tap on the middle of `other` lands in `box`."""
    return box[0] <= (other[0] + other[2]) / 2 <= box[2] and box[1] <= (other[1] + other[3]) / 2 <= box[3]


def crops(screen: Picture, size: int, chance: random.Random) -> Iterator[tuple[int, int, int, int]]:
    """Random squares that have a corner in their middle, as what a tester would cut out has."""
    grey, found = cv2.cvtColor(screen, cv2.COLOR_BGR2GRAY), []
    corners = cv2.goodFeaturesToTrack(grey, 300, 0.05, 30)
    for x, y in [] if corners is None else corners.reshape(-1, 2).astype(int).tolist():
        left, top = x - size // 2 + chance.randint(-8, 8), y - size // 2 + chance.randint(-8, 8)
        if left >= 0 and top >= 120 and left + size <= grey.shape[1] and top + size <= grey.shape[0] - 130:
            found.append((left, top, left + size, top + size))
    yield from chance.sample(found, len(found))


def cut(screen: Picture, box: Sequence[int]) -> Picture:
    return screen[box[1] : box[3], box[0] : box[2]].copy()


def searches(bench: Bench, ask: Ask) -> None:
    cv2.setNumThreads(1)
    chance, file, rows = random.Random(HALF), bench.work / "template.png", []
    screens = [(path, screen) for path in screenshots() if (screen := cv2.imread(path)).shape[:2] == (2400, 1080)]
    for across, size in [(across, size) for across in (False, True) for size in SIZES]:
        times: list[list[float]] = [[], [], []]
        hits = [0, 0, 0]
        for path, screen in screens:
            for box in list(crops(screen, size, chance))[: 2 if across else 6]:
                scale = 2 ** chance.uniform(-1, 1) if across else 1
                # As if it had been cut out on a phone of another density.
                template = with_opencv.scaled(cut(screen, box), 1 / scale)
                cv2.imwrite(file, template)
                ours = ask(screen=path, template=file, scales=across)
                answers = [(ours["boxes"], ours["ms"])]
                for peer, tries in ((with_opencv.plain, 1 if across else 3), (with_opencv.on_a_pyramid, 3)):
                    work = partial(peer, screen, template, ELEVEN_SCALES if across else [1])
                    (score, place), ms = min((timed(work) for _ in range(tries)), key=lambda answer: answer[1])
                    answers.append(([place] if score >= THRESHOLD else [], ms))
                for tool, (places, ms) in enumerate(answers):
                    times[tool].append(ms)
                    hits[tool] += any(holds(box, place) or is_copy(screen, box, place) for place in places)
        ours_ms, plain_ms, pyramid_ms = map(mean, times)
        cells = [f"{ours_ms:.2f}", f"{plain_ms:.0f} ({plain_ms / ours_ms:.0f}x)"]
        cells += [f"{pyramid_ms:.1f} ({pyramid_ms / ours_ms:.1f}x)", f"{' / '.join(map(str, hits))} of {len(times[0])}"]
        rows.append([f"{size} px, {'any scale from 0.5 to 2' if across else 'one scale'}", *cells])
    note = f"Mean ms on {len(screens)} screens of 1080x2400, on one thread. Hits are in the order of the columns."
    table("Template search", note, ["Template", "tapline", "matchTemplate", "On a pyramid", "Hits"], rows)


def is_copy(screen: Picture, box: Sequence[int], place: Sequence[int]) -> bool:
    """A peer gives one place, and is not wrong if that is another copy of the same thing."""
    wanted, near = (
        cut(screen, box),
        cut(screen, [max(side + 6 * (at // 2 * 2 - 1), 0) for at, side in enumerate(place)]),
    )
    if near.shape[0] < wanted.shape[0] or near.shape[1] < wanted.shape[1]:
        return False
    return bool(cv2.matchTemplate(near, wanted, cv2.TM_SQDIFF).min() < 9 * wanted.size)


def strangers(bench: Bench, ask: Ask) -> None:
    chance, file, rows, paths = random.Random(HALF), bench.work / "template.png", [], screenshots()
    for size in SIZES:
        ours, theirs, times = 0, 0, []
        for source in paths:
            picture = cv2.imread(source)
            others = [path for path in paths if path.stem.split("-")[0] != source.stem.split("-")[0]]
            for box in list(crops(picture, size, chance))[:8]:
                cv2.imwrite(file, cut(picture, box))
                other = chance.choice(others)
                answer = ask(screen=other, template=file, scales=True)
                ours += bool(answer["boxes"])
                theirs += with_opencv.on_a_pyramid(cv2.imread(other), cut(picture, box), ELEVEN_SCALES)[0] >= THRESHOLD
                times.append(answer["ms"])
        rows.append([f"{size} px", str(len(times)), str(ours), str(theirs), f"{mean(times):.1f}"])
    note = "Crops of one app, looked for at every scale in another. Some, such as a letter, really are there."
    table("False matches", note, ["Template", "Crops", "tapline", "OpenCV on a pyramid", "tapline, ms"], rows)


def skeleton(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return re.sub(r"^[^\w$€£¥%\-+#@]+|[^\w$€£¥%\-+#@]+$|\s", "", folded)


def labels_of(path: Path) -> list[tuple[str, Box]]:
    """The short texts of the capture's own tree, whether or not they can be seen."""
    try:
        nodes = list(ElementTree.parse(path.with_suffix(".xml")).iter())
    except (ElementTree.ParseError, OSError):
        return []
    texts = [(node.get("text", ""), [int(it) for it in re.findall(r"-?\d+", node.get("bounds", ""))]) for node in nodes]
    short = [(text, box) for text, box in texts if 2 <= len(skeleton(text)) <= 30 and "\n" not in text]
    return [(text, box) for text, box in short if len(box) == 4 and box[1] < box[3]]


def reading(bench: Bench, ask: Ask) -> None:
    cv2.setNumThreads(-1)
    engine, chance, later = (
        rapidocr.RapidOCR(params={"Global.log_level": "error"}),
        random.Random(HALF),
        bench.work / "b.png",
    )
    times: list[list[float]] = []
    total, ours, theirs = 0, 0, 0
    for path in screenshots():
        labels, screen = labels_of(path), cv2.imread(path)
        if not labels:
            continue
        chance.shuffle(labels)
        ticked = cv2.rectangle(screen.copy(), (40, 10), (200, 60), (255, 255, 255), -1)
        cv2.imwrite(later, cv2.putText(ticked, "10:42", (48, 50), cv2.FONT_HERSHEY_SIMPLEX, 1.3, (0, 0, 0), 2))
        answer = ask(screen=path, later=later, labels=[text for text, _ in labels])
        result, ms = timed(partial(engine, screen))
        read = list(zip(result.txts or [], [] if result.boxes is None else result.boxes, strict=True))
        for (text, box), places in zip(labels, answer["boxes"], strict=True):
            total += 1
            mine = any(holds(box, place) for place in places)
            peer = any(skeleton(said) == skeleton(text) and holds(box, [*at[0], *at[2]]) for said, at in read)
            ours, theirs = ours + mine, theirs + peer
        times.append([answer["ms"], answer["again_ms"], ms])
    # The first screen warms both up.
    first, again, peer_ms = map(mean, zip(*times[1:], strict=True))
    table(
        "OCR",
        f"Mean ms to find one label on {len(times)} screens, on all cores. rapidocr reads each screen whole.",
        ["Measure", "tapline", "rapidocr"],
        [
            ["A new screen", f"{first:.0f}", f"{peer_ms:.0f} ({peer_ms / first:.1f}x)"],
            [
                "The same screen, with another time on its clock",
                f"{again:.0f}",
                f"{peer_ms:.0f} ({peer_ms / again:.0f}x)",
            ],
            [f"Recall of {total} labels", f"{ours / total:.1%}", f"{theirs / total:.1%}"],
        ],
    )


def comparing(_: Bench, ask: Ask) -> None:
    paths = [path for path in screenshots() if cv2.imread(path).shape[:2] == (2400, 1080)]
    rows = []
    for name, others in (("The same screen", paths), ("Another screen", paths[1:] + paths[:1])):
        times = [ask(screen=path, other=other)["ms"] for path, other in zip(paths, others, strict=True)]
        rows.append([name, f"{mean(times):.1f}", f"{max(times):.1f}"])
    table("Comparing screens", "1080x2400, with the changed regions.", ["With", "Mean, ms", "Slowest"], rows)


def run(bench: Bench) -> None:
    build = ["cargo", "bench", "--locked", "--bench", "vision", "--no-run", "--message-format=json"]
    messages = subprocess.run(build, cwd=REPOSITORY, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    program = next(
        it["executable"] for it in map(json.loads, messages) if it.get("target", {}).get("kind") == ["bench"]
    )
    bench = bench.with_variables(TAPLINE_MODELS=str(bench.work / "models"))
    bench.output([bench.tapline, "setup", "ocr", "--from", Path(rapidocr.__file__).parent / "models"])
    with bench.spawn([program], bench.work, subprocess.PIPE, subprocess.DEVNULL, subprocess.PIPE) as process:

        def ask(**case: object) -> Any:
            assert process.stdin and process.stdout
            process.stdin.write(json.dumps(case, default=str).encode() + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        for part in (searches, strangers, reading, comparing):
            progress(f"vision: {part.__name__}")
            part(bench, ask)
