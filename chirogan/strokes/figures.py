"""The paper's figures, redrawn from any strokes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from chirogan.errors import SourceError
from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.glyphs.sheets import caption_font, captioned_rows
from chirogan.outlines import curves
from chirogan.outlines.contours import Points
from chirogan.outlines.filling import fill
from chirogan.strokes import pictures
from chirogan.strokes.hanzi import HanziData
from chirogan.strokes.landmarks import COUNT, Landmarks, find_landmarks
from chirogan.strokes.model import ShapeModel, StrokeModel, plausible
from chirogan.strokes.sources import read_strokes

STEPS = np.linspace(-2, 2, 5)  # of b along a row, in standard deviations
FEW = 1.2  # the greatest length of b for a character. Four samples themselves lie at 1.5
CELL = 192
ZOOM = 4  # of a picture of landmarks
SHOWN = 12  # strokes in it


def landmarks(names: Sequence[str], found: Landmarks) -> Image.Image:
    """Fig. 3: the stroke in grey, the fitted outline, square landmarks and round control points."""
    contours = np.array([pictures.fitted(each) for each in found.contours[:SHOWN]])
    shapes, side = Landmarks(contours, found.places[:SHOWN]).shapes(), SIZE * ZOOM
    columns = min(3, len(shapes))
    sheet = Image.new("RGB", (columns * side, -(-len(shapes) // columns) * side), "white")
    for number, (name, contour, shape) in enumerate(zip(names, contours, shapes, strict=False)):
        cell = Image.fromarray(255 - fill([contour], side) // 6).convert("RGB")
        draw = ImageDraw.Draw(cell)
        for mark in range(0, SIZE, 16):  # the file's coordinates
            draw.text((mark * ZOOM, 0), f"|{mark}", "grey")
            draw.text((0, mark * ZOOM), f"_{mark}" if mark else "", "grey", anchor="ls")
        line = curves.flattened(shape) * ZOOM
        draw.line(np.append(line, line[0]).view(float).tolist(), "black")
        for index, (point, way) in enumerate(zip(shape * ZOOM, curves.normals(shape), strict=True)):
            box = point.real - 2, point.imag - 2, point.real + 2, point.imag + 2
            if index % 2:
                draw.ellipse(box, outline="blue")
            else:
                label = point + 13 * way
                draw.rectangle(box, "red")
                draw.text((label.real, label.imag), str(index // 2 + 1), "red", anchor="mm")
        draw.text((8, side - 24), name[-50:], "black", caption_font(16))
        sheet.paste(cell, (number % columns * side, number // columns * side))
    return sheet


def modes(contours: Points, count: int) -> Image.Image:
    """Figs. 4 to 7: some samples, and each of the first modes from -2 to 2 standard deviations."""
    shapes = find_landmarks(contours).shapes()
    samples = [pictures.fitted(each) for each in contours[:: -(-len(contours) // len(STEPS))]]
    rows = [("samples", np.array([fill([each], CELL) for each in samples]))]
    return captioned_rows(rows + _mode_rows(StrokeModel.fit(shapes), count))


def placement(contours: Points) -> Image.Image:
    """Fig. 9: one sample's first mode, with the landmarks as found and crowded at either end."""
    found = find_landmarks(contours[:1])
    share = np.arange(COUNT) / COUNT
    crowding = curves.POINTS * 0.14 * np.sin(2 * np.pi * share)
    even = found.places[0, 0] + curves.POINTS * share
    options = {"as found": found.places[0], "at the head": even - crowding}
    rows = []
    for name, places in (options | {"at the tail": even + crowding}).items():
        shapes = Landmarks(contours[:1], places[None]).shapes()
        shown = pictures.fitted(shapes[0])
        dots = shown[::2, None] + np.exp(2j * np.pi * np.arange(8) / 8) * 1.3
        faint = fill([curves.flattened(shown)], CELL) // 5
        marked = np.maximum(faint, fill(dots, CELL))
        ((_, ink),) = _mode_rows(StrokeModel.fit(shapes), 1)
        rows.append((name, np.concatenate([marked[None], ink])))
    return captioned_rows(rows)


def character(
    sources: Sequence[str], char: str, data: str | Path | None = None, seed: int = 0
) -> Image.Image:
    """Fig. 8: a character from each source, and new ones from the model of its strokes together.

    One b moves all the strokes, so they keep to one style and to each other.
    """
    numbers = range(1, len(HanziData(data)[char].medians) + 1)
    strokes = [read_strokes(sources, char, n, data=data).contours for n in numbers]
    if len(strokes[0]) < 2:
        raise SourceError(f"this figure needs at least two samples of {char}")
    samples = np.stack([find_landmarks(each).shapes() for each in strokes], 1)
    model = ShapeModel.fit(samples.reshape(len(samples), -1))
    mean = model.mean.reshape(samples.shape[1:])
    new = model.linear(plausible(model.sample(8, seed), FEW)).reshape(-1, *mean.shape)
    whole = np.array([curves.untangled(np.asarray(each), mean) for each in new])
    return captioned_rows([("samples", _characters(samples[:8])), ("new", _characters(whole))])


def _characters(characters: Points) -> Ink:
    return np.array([fill(pictures.fitted(curves.flattened(c)), CELL) for c in characters])


def _mode_rows(model: StrokeModel, count: int) -> list[tuple[str, Ink]]:
    settings = (STEPS[:, None, None] * np.eye(count)).swapaxes(0, 1).reshape(-1, count)
    ink = pictures.each(pictures.fitted(model.shapes(settings)), CELL)
    return [(f"b{n}: -2 to 2", row) for n, row in enumerate(np.split(ink, count), 1)]
