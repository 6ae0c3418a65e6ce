"""Strokes from images, SVG paths, glyphs and the stroke data."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import svgelements

from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_label
from chirogan.glyphs.fonts import Font
from chirogan.glyphs.glyphset import SIZE, Ink, named
from chirogan.outlines.contours import Points, area, edges
from chirogan.outlines.curves import contours_of
from chirogan.outlines.svg import polygons
from chirogan.sources import open_source
from chirogan.strokes.cutting import DETAIL, cut
from chirogan.strokes.hanzi import HanziData
from chirogan.strokes.kinds import Kinds

log = logging.getLogger(__name__)

DATA = "hanzi"  # the name of the stroke data as a source
SPECK = 0.05  # of the largest blot's area: a smaller one is ignored


class Strokes(NamedTuple):
    names: list[str]
    contours: Points


def contour_of(ink: Ink) -> Points:
    """The one stroke in an image. Holes are filled, and specks ignored."""
    blots = sorted((curve for curve in edges(ink) if area(curve) > 0), key=area, reverse=True)
    if not blots:
        raise SourceError("shows no ink")
    if (count := sum(area(blot) > SPECK * area(blots[0]) for blot in blots)) > 1:
        raise SourceError(f"shows {count} separate blots, and a stroke is one")
    return contours_of([blots[0] * (SIZE / len(ink))])[0]


def read_strokes(
    sources: Iterable[str | Path],
    char: str | None = None,
    stroke: int | None = None,
    *,
    data: str | Path | None = None,
    labels: str | Path | None = None,
    whole_type: bool = False,
) -> Strokes:
    """Gather samples of one stroke.

    Args:
        sources: Fonts, images, folders of images, SVG files, or `hanzi` for the stroke data.
        char: The character to take from each. Without it, each image or SVG path is a stroke.
        stroke: Which of its strokes, from 1. Without it, the glyph is one stroke, as 一 is.
        data: Make Me a Hanzi's data, if not the package's.
        labels: A file that names the strokes' types.
        whole_type: From `hanzi`, take all strokes of that one's type.
    """
    if char is not None and len(char) != 1:
        raise SourceError(f"--char takes one character, not {char!r}")
    if stroke is not None and char is None:
        raise SourceError("--stroke needs --char")
    names = list(map(str, sources))
    if whole_type and DATA not in names:
        raise SourceError(f"--all needs the source `{DATA}`")
    found: dict[str, Points] = {}
    for source in names:
        if source == DATA:
            found |= _from_data(HanziData(data), char, stroke, labels, whole_type)
        elif source.lower().endswith(".svg"):
            found |= _from_svg(Path(source).expanduser())
        else:
            found |= _from_glyphs(source, char, stroke, data)
    return Strokes(list(found), np.array(list(found.values())))


def _index(data: HanziData, char: str, stroke: int | None) -> int:
    count = len(data[char].medians)
    if (stroke is None and count > 1) or (stroke is not None and not 1 <= stroke <= count):
        raise SourceError(f"{char} has {count} strokes; name one with --stroke, from 1")
    return (stroke or 1) - 1


def _from_data(
    data: HanziData, char: str | None, stroke: int | None, labels: str | Path | None, whole: bool
) -> dict[str, Points]:
    if char is None:
        raise SourceError(f"the source `{DATA}` needs --char")
    index = _index(data, char, stroke)
    if not whole:
        return {f"{DATA} {char} {index + 1}": data[char].contours[index]}
    kinds = Kinds(data, labels)
    kind = kinds.of(char, data[char])[index]
    return {f"{kind} {n}": contour for n, contour in enumerate(kinds.samples[kind], 1)}


def _from_svg(path: Path) -> dict[str, Points]:
    """Each filled shape is a stroke."""
    try:
        drawn = (
            e
            for e in svgelements.SVG.parse(str(path)).elements()
            if isinstance(e, svgelements.Shape)
        )
        shapes = [polygons(svgelements.Path(e).d()) for e in drawn if e.fill.value is not None]
    except Exception as error:  # the XML and the path readers share no base
        raise SourceError(f"{path}: cannot be read as SVG ({error})") from error
    if not any(shapes):
        raise SourceError(f"{path}: holds no filled path")
    found = {}
    for number, parts in enumerate(filter(None, shapes), 1):
        outer = max(parts, key=lambda part: np.ptp(part.real) * np.ptp(part.imag))
        low, high = (end(outer.view(float).reshape(-1, 2), axis=0) for end in (np.min, np.max))
        try:
            for centre in (part.view(float).reshape(-1, 2).mean(0) for part in parts):
                if (centre < low).any() or (centre > high).any():
                    raise SourceError("has separate parts, and a stroke is one")
            found[f"{path} {number}"] = contours_of([outer])[0]
        except SourceError as error:
            raise SourceError(f"{path}: path {number}: {error}") from error
    return found


def _from_glyphs(
    name: str, char: str | None, stroke: int | None, data: str | Path | None
) -> dict[str, Points]:
    source = open_source(name)
    known = source.chars()
    unlabelled = not any(map(is_label, known))  # `char` then says what they show
    if char is None and isinstance(source, Font):
        raise SourceError(f"{name}: a font needs --char, such as 一")
    glyphs = source.glyphs(None if unlabelled else char, DETAIL, every=True)
    for note in glyphs.notes:
        if note.kind in ("blank", "unreadable"):
            raise SourceError(f"{name}: {note.subject} {note.why}")
    for line in named([*source.notes, *glyphs.notes]):
        log.warning(f"{name}: {line}")
    if not len(glyphs):
        raise SourceError(f"{name}: has no glyph for {char}")
    hanzi = HanziData(data)
    index = _index(hanzi, char, stroke) if char and (stroke or char in hanzi) else 0

    found = {}
    for ink, file in zip(glyphs.ink, glyphs.files or glyphs.labels, strict=True):
        label = name if file == Path(name).name else f"{name} {file}"
        try:
            contour = cut(ink, hanzi[char])[index] if char and stroke else contour_of(ink)
            if contour is None:
                raise SourceError(f"has no ink where stroke {stroke} should be")
        except SourceError as error:
            raise SourceError(f"{label}: {error}") from error
        found[label] = contour
    return found
