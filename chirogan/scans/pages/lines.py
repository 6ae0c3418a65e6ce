"""Where the OCR finds lines of writing on a page, and where along them it reads characters."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.ocr import HEIGHT, recogniser, session

LIKELY = 0.3  # the detector's probability at the edge of a line's core
GROWTH = 1.5  # of a core's area over its perimeter: how far the line reaches beyond it
FAINT = 0.25  # the probability that some hanzi or sign stands at a place, at least

type Pixels = NDArray[np.uint8]


class Anchor(NamedTuple):
    """A place where one character seems to stand. Points are complex: x + iy."""

    centre: complex
    heading: complex
    """The unit step to the next character of its line."""
    line: int
    odds: NDArray[np.float32] | None = None
    """Of each of the OCR's characters, as it read the line."""

    @property
    def reading(self) -> str:
        return "" if self.odds is None else recogniser().chars[self.odds.argmax()]

    @property
    def sureness(self) -> float:
        return 0 if self.odds is None else float(self.odds.max())

    @property
    def is_sign(self) -> bool:
        """Punctuation, a letter or a digit."""
        return bool(self.reading) and not is_hanzi(self.reading)

    @property
    def breadth(self) -> float:
        return 0.45 if self.is_sign else 1


class Line(NamedTuple):
    middle: complex
    along: complex
    """From its start to its end."""
    height: float


def usual_height(lines: Sequence[Line]) -> float:
    """The median, by length. It is about a third more than a character's extent."""
    heights, lengths = np.transpose([(line.height, abs(line.along)) for line in lines])
    return float(np.quantile(heights, 0.5, weights=lengths, method="inverted_cdf"))


def tilt_of(lines: Sequence[Line]) -> complex:
    """The direction of the page's rows, within 45° of level, whichever way its lines run."""
    long = [each.along for each in lines if abs(each.along) > 2 * each.height]
    return complex(np.exp(0.25j * np.angle(sum(each**4 / abs(each) ** 3 for each in long) or 1)))


def find_anchors(page: Pixels, lines: Sequence[Line]) -> list[Anchor]:
    anchors = []
    for number, (middle, along, height) in enumerate(lines):
        heading = along / abs(along)
        odds = recogniser().along(_strip(page, middle, along, height))
        found = [Anchor(middle + along * (p - 0.5), heading, number, o) for p, o in _peaks(odds)]
        # A short line that reads badly is mostly a piece of a character of another line.
        anchors += [each for each in found if len(found) > 2 or each.sureness > 0.6]
    return anchors


def find_lines(page: Pixels, shrink: float) -> list[Line]:
    """They are sought in an RGB picture that is first made `shrink` times smaller."""
    width, height = (max(32, round(n / shrink / 32) * 32) for n in page.shape[1::-1])
    small = cv2.resize(page, (width, height), interpolation=cv2.INTER_AREA)
    x = small[None, ..., ::-1].transpose(0, 3, 1, 2) / np.float32(127.5) - 1
    chance = session("det").run(None, {"x": x})[0][0, 0]
    cores, _ = cv2.findContours(
        np.uint8(chance > LIKELY), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    lines = []
    for core in cores:
        points = np.float32((core + 0.5) * (page.shape[1] / width, page.shape[0] / height))
        centre, (a, b), degrees = cv2.minAreaRect(points)
        if min(a, b) < 3 * shrink:
            continue
        heading = np.exp(1j * np.radians(degrees))
        if b > a:
            a, b, heading = b, a, heading * 1j
        grown = GROWTH * a * b / (a + b)
        if a + grown < 1.5 * (b + grown):  # a lone character, which is read upright
            a, b, heading = a, a, 1
        elif heading.real + heading.imag < 0:  # rows run to the right, and columns down
            heading = -heading
        lines.append(Line(complex(*centre), complex(heading * (a + 2 * grown)), b + grown))
    return lines


def _strip(page: Pixels, middle: complex, along: complex, height: float) -> Pixels:
    """A column comes out lying on its side, which is how the recogniser learned them."""
    fine = max(1, round(height / HEIGHT))
    size = max(2, round(abs(along) / height * HEIGHT / 8)) * 8, HEIGHT
    u, v = along / size[0] / fine, 1j * along / abs(along) * height / HEIGHT / fine
    corner = middle - along / 2 - v * fine * HEIGHT / 2
    matrix = np.array([[u.real, v.real, corner.real], [u.imag, v.imag, corner.imag]])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    large = size[0] * fine, size[1] * fine
    strip = cv2.warpAffine(page, matrix, large, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(strip, size, interpolation=cv2.INTER_AREA), np.uint8)


def _peaks(odds: NDArray[np.float32]) -> list[tuple[float, NDArray[np.float32]]]:
    """Each character's place, as a share of the line. CTC repeats one over neighbouring steps."""
    total, best = odds.sum(1), odds.argmax(1)
    runs: list[list[int]] = []
    for step in np.flatnonzero(total > FAINT).tolist():
        last = runs[-1][-1] if runs else -2
        if step == last + 1 and (best[step] == best[last] or min(total[step], total[last]) < 0.6):
            runs[-1].append(step)
        else:
            runs.append([step])
    places = (np.average(run, weights=total[run]) for run in runs)
    return [((p + 0.5) / len(odds), odds[run].max(0)) for p, run in zip(places, runs, strict=True)]
