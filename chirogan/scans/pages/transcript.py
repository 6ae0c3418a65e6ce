"""The characters of a page in reading order, and their labels: from a text, or from the OCR."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import is_hanzi, visible
from chirogan.glyphs.fonts import sample_font
from chirogan.glyphs.glyphset import Order
from chirogan.glyphs.ocr import recogniser
from chirogan.outlines.contours import Points

LONGEST = 100_000  # characters of a text
SURE = 0.9  # the OCR's probability
ALIKE = 0.6  # of `resemblance.likeness`
POSSIBLE = 1e-3  # from which it is said to agree with a text
# What an alignment pays. A match earns the powers of ten by which it passes POSSIBLE, and 1.
MISREAD, GAP, SIGN_GAP, OTHER_KIND = 0.6, 0.8, 0.1, 5


class Readings(NamedTuple):
    """For each glyph, the odds of each of the OCR's characters."""

    alone: NDArray[np.float32]
    in_line: NDArray[np.float32]
    is_sign: NDArray[np.bool_]
    """Whether it is punctuation, a letter or a digit, which only its line can tell."""

    def take(self, rows: list[int]) -> "Readings":
        return Readings(self.alone[rows], self.in_line[rows], self.is_sign[rows])

    def guesses(self) -> str:
        either = np.where(self.is_sign[:, None], self.in_line, self.alone + self.in_line)
        return "".join(recogniser().chars[best] for best in either.argmax(1))

    def plausible(self) -> NDArray[np.bool_]:
        """A stain or the edge of the paper reads as nothing, or as one of a few plain hanzi."""
        simple = np.array([char in "一二三丨丶十卜上" for char in self.guesses()], bool)
        in_line, alone = self.in_line.max(1), (self.alone * recogniser().hanzi).max(1)
        return ~self.is_sign & ((in_line > 0.6) | (~simple & (in_line + alone > 0.3)))

    def sure(self) -> NDArray[np.bool_]:
        """The line and the lone glyph agree, which a torn or a merged glyph seldom does."""
        rows, best = np.arange(len(self.alone)), (self.alone + self.in_line).argmax(1)
        alone, in_line = self.alone[rows, best], self.in_line[rows, best]
        agree = (alone + in_line > 1.1) & (np.minimum(alone, in_line) > 0.1)
        by_itself = (alone > SURE) & (self.in_line.max(1) < 0.5) & self.plausible()
        return np.where(
            self.is_sign,
            self.in_line.max(1) > np.where([each.isalnum() for each in self.guesses()], SURE, 0.45),
            (agree | by_itself) & recogniser().hanzi[best],
        )


class Labels(NamedTuple):
    chars: list[str]
    """One for each glyph, or the empty string."""
    doubted: list[int]
    """The glyphs that, by themselves, do not look like their labels."""
    places: list[int]
    """Those of the text's characters that were found."""
    score: float


def reading_order(centres: Points, extent: float, order: Order) -> list[list[int]]:
    """The glyphs of each line. A line is followed from glyph to glyph, so it may slope or bend."""
    points = (centres if order == "rows" else centres / 1j) / extent
    links = []
    for first, point in enumerate(points):
        steps = points - point
        ahead = np.flatnonzero((steps.real > 0) & (np.abs(steps.imag) < 0.5 + 0.06 * steps.real))
        costs = steps.real[ahead] + 3 * np.abs(steps.imag[ahead])
        links += [(costs[n], first, int(ahead[n])) for n in costs.argsort()[:3] if costs[n] < 7]
    after: dict[int, int] = {}
    followers = set()
    for _, first, second in sorted(links):
        if first not in after and second not in followers:
            after[first] = second
            followers.add(second)
    runs = [[first] for first in range(len(points)) if first not in followers]
    for run in runs:
        while run[-1] in after:
            run.append(after[run[-1]])
    lines: list[list[int]] = []
    for run in sorted(runs, key=lambda run: points[run].imag.mean()):
        if lines and points[run].imag.mean() - points[lines[-1]].imag.mean() < 0.5:
            lines[-1] = sorted(lines[-1] + run, key=lambda glyph: points[glyph].real)
        else:
            lines.append(run)
    return lines


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", visible(text))


def by_ocr(readings: Readings) -> Labels:
    sure = readings.sure()
    chars = [char if ok else "" for char, ok in zip(readings.guesses(), sure, strict=True)]
    return Labels(chars, [], [], float((sure & ~readings.is_sign).sum()))


def by_text(readings: Readings, text: str) -> Labels:
    """The glyphs come in reading order, and may show any stretch of the text."""
    alphabet, columns = np.unique(list(text), return_inverse=True)
    odds = np.stack([_odds_of(readings, char) for char in alphabet], axis=1)
    signs = np.array([not is_hanzi(char) for char in alphabet])
    gains = np.where(odds > POSSIBLE, 1 + np.log10(odds / POSSIBLE + 1e-9), -MISREAD)
    gains[(odds <= POSSIBLE) & (readings.is_sign[:, None] != signs)] = -OTHER_KIND
    gaps = (np.where(each, SIGN_GAP, GAP) for each in (readings.is_sign, signs[columns]))
    pairs, score = _aligned(gains, columns, *gaps)

    # On a page that the OCR cannot read, or with another page's text, some odds agree by chance.
    is_read = bool(pairs) and np.median([odds[g, columns[p]] for g, p in pairs]) > 0.3

    def agrees(glyph: int, place: int) -> bool:
        return bool(odds[glyph, columns[place]] > (POSSIBLE if is_read else SURE))

    found = {glyph: place for glyph, place in pairs if agrees(glyph, place)}
    # What was moved, or written in the margin, is known by the OCR alone.
    sure, guesses, taken = readings.sure(), readings.guesses(), set(found.values())
    first, last = min(taken, default=0), max(taken, default=len(text))
    for glyph in (n for n in np.flatnonzero(sure & ~readings.is_sign).tolist() if n not in found):
        free = [n for n in _places_of(guesses[glyph], text) if n not in taken]
        if free:
            found[glyph] = min(free, key=lambda n: max(first - n, n - last))
            taken.add(found[glyph])

    # A glyph that the OCR cannot read takes its label from between two that it can.
    certain = np.minimum(readings.alone, readings.in_line).max(1) > SURE
    known = np.array([char in recogniser().chars for char in alphabet])[columns]
    hanzi = [np.cumsum(~each).tolist() for each in (readings.is_sign, signs[columns])]
    posts = [(0, 0), *((hanzi[0][g], hanzi[1][p]) for g, p in pairs if agrees(g, p))]
    posts.append((hanzi[0][-1] + 1, hanzi[1][-1] + 1))
    doubted = []
    for glyph, place in pairs:
        if glyph not in found and place not in taken and not readings.is_sign[glyph]:
            here = hanzi[0][glyph], hanzi[1][place]
            sides = max(p for p in posts if p[0] < here[0]), min(p for p in posts if p[0] > here[0])
            in_step = [side[0] - side[1] == here[0] - here[1] for side in sides]
            if (
                all(in_step)
                and (is_read or hanzi[0][-1] == hanzi[1][-1])
                and not (certain[glyph] and known[place] and _differ(guesses[glyph], text[place]))
            ):
                found[glyph] = place
                doubted.append(glyph)
    for glyph, place in found.items():  # its line reads so, but what was cut out does not
        if known[place] and not signs[columns[place]] and glyph not in doubted:
            own = readings.alone[glyph, recogniser().chars.index(text[place])]
            doubted += [glyph] if own < POSSIBLE else []
    chars = [text[found[n]] if n in found else "" for n in range(len(odds))]
    for glyph in np.flatnonzero(
        sure & readings.is_sign
    ).tolist():  # a text often leaves its punctuation out
        if not chars[glyph] and not guesses[glyph].isalnum():
            chars[glyph] = guesses[glyph]
    return Labels(chars, doubted, sorted(found.values()), score)


def _differ(reading: str, char: str) -> bool:
    """The OCR can be sure of a look-alike, as of 段 for 殷. Other readings overrule a text."""
    first, second = sample_font("kai").glyphs(reading + char, 64).pick(reading + char)[:, None]
    return bool(resemblance.likeness(first, second)[0] < ALIKE)


def _places_of(char: str, text: str) -> list[int]:
    return [match.start() for match in re.finditer(re.escape(char), text)]


def _odds_of(readings: Readings, char: str) -> NDArray[np.float32]:
    """A full-width sign and its narrow form count alike."""
    forms = {
        recogniser().chars.find(each) for each in (char, unicodedata.normalize("NFKC", char)[0])
    }
    classes = list(forms - {-1})
    odds = readings.in_line[:, classes].max(1, initial=0)
    if is_hanzi(char):
        return np.maximum(odds, readings.alone[:, classes].max(1, initial=0) * ~readings.is_sign)
    return odds * readings.is_sign


def _aligned(
    gains: NDArray[np.floating],
    columns: NDArray[np.intp],
    extra: NDArray[np.floating],
    skipped: NDArray[np.floating],
) -> tuple[list[tuple[int, int]], float]:
    """As an edit distance does, but the text before and after the page costs next to nothing."""
    count, ramp = len(columns), np.cumulative_sum(skipped, include_initial=True)
    best, moves = -1e-6 * np.arange(count + 1), []
    for gain, cost in zip(gains, extra, strict=True):
        matched = np.append(-np.inf, best[:-1] + gain[columns])
        reached = np.maximum(matched, best - cost)
        best = np.maximum.accumulate(reached + ramp) - ramp
        moves.append(np.where(best > reached + 1e-9, 2, matched >= reached).astype(np.uint8))
    glyph, place, pairs = len(gains) - 1, int(best.argmax()), []
    while glyph >= 0:
        move = moves[glyph][place]
        if move == 1:
            pairs.append((glyph, place - 1))
        glyph, place = glyph - int(move < 2), place - int(move > 0)
    return pairs[::-1], float(best.max())
