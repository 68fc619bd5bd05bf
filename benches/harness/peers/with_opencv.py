"""Template search with OpenCV on one thread, from colour pixels to the best place."""

from collections.abc import Sequence
from typing import Any

import cv2

type Picture = Any
type Found = tuple[float, tuple[int, int, int, int]]

ELEVEN_SCALES = [0.5 * 4 ** (step / 10) for step in range(11)]
SMALLEST_TOP = 10
PEAKS = 8
NOTHING: Found = (-1.0, (0, 0, 0, 0))


def scaled(template: Picture, scale: float) -> Picture:
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    return template if scale == 1 else cv2.resize(template, None, fx=scale, fy=scale, interpolation=method)


def best_in(screen: Picture, template: Picture, left: int = 0, top: int = 0) -> Found:
    height, width = template.shape
    if screen.shape[0] < height or screen.shape[1] < width:
        return NOTHING
    _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(screen, template, cv2.TM_CCOEFF_NORMED))
    return score, (left + x, top + y, left + x + width, top + y + height)


def plain(screen: Picture, template: Picture, scales: Sequence[float]) -> Found:
    screen, template = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in (screen, template))
    return max(best_in(screen, scaled(template, scale)) for scale in scales)


def on_a_pyramid(screen: Picture, template: Picture, scales: Sequence[float]) -> Found:
    screens, template = [cv2.cvtColor(screen, cv2.COLOR_BGR2GRAY)], cv2.cvtColor(template, cv2.COLOR_BGR2GRAY)
    best = NOTHING
    for scale in scales:
        templates = [scaled(template, scale)]
        while min(templates[-1].shape) >= 2 * SMALLEST_TOP:
            templates.append(cv2.pyrDown(templates[-1]))
        while len(screens) < len(templates):
            screens.append(cv2.pyrDown(screens[-1]))
        best = max(best, descend(screens, templates))
    return best


def descend(screens: Sequence[Picture], templates: Sequence[Picture]) -> Found:
    """Follows the highest peaks of the top level down, halving their number at each level."""
    top = len(templates) - 1
    scores, found = cv2.matchTemplate(screens[top], templates[top], cv2.TM_CCOEFF_NORMED), []
    for _ in range(PEAKS):
        _, score, _, (x, y) = cv2.minMaxLoc(scores)
        found.append((score, (x, y, x + templates[top].shape[1], y + templates[top].shape[0])))
        scores[max(y - 2, 0) : y + 3, max(x - 2, 0) : x + 3] = -1
    for level in reversed(range(top)):
        height, width = templates[level].shape
        corners = [(max(2 * box[0] - 2, 0), max(2 * box[1] - 2, 0)) for _, box in found]
        near = [(screens[level][y : y + height + 4, x : x + width + 4], x, y) for x, y in corners]
        found = sorted((best_in(part, templates[level], x, y) for part, x, y in near), reverse=True)
        found = found[: (len(found) + 1) // 2]
    return found[0]
