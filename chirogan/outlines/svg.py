"""Outlines as SVG, and on any of fontTools' pens."""

from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

import numpy as np
from fontTools.pens.svgPathPen import SVGPathPen

from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.sheets import Grid
from chirogan.outlines.fitting import Contour
from chirogan.outlines.tracing import trace


def draw(outline: Iterable[Contour], pen: Any) -> None:
    for points, on_curve in outline:
        start, *rest = zip(points.real.tolist(), points.imag.tolist(), strict=True)
        pen.moveTo(start)
        pending = []
        for point, is_on in zip(rest, on_curve[1:].tolist(), strict=True):
            pending.append(point)
            if is_on:
                (pen.qCurveTo if len(pending) > 1 else pen.lineTo)(*pending)
                pending = []
        if pending:
            pen.qCurveTo(*pending, start)
        pen.closePath()


def path_data(outline: Iterable[Contour]) -> str:
    pen = SVGPathPen(None, ntos=lambda number: f"{round(number, 2):g}")
    draw(outline, pen)
    return str(pen.getCommands())


def set_text(glyphs: GlyphSet, grid: Grid) -> bytes:
    """One path for each cell, titled with its character."""
    size, labels = glyphs.ink.shape[-1], glyphs.labels
    height, width = (str(size * cells) for cells in grid.shape)
    root = ElementTree.Element(
        "svg", xmlns="http://www.w3.org/2000/svg", width=width, height=height
    )
    root.set("viewBox", f"0 0 {width} {height}")
    paths = list(map(path_data, trace(glyphs.ink)))
    for (row, column), index in np.ndenumerate(grid):
        if index >= 0:
            shift = f"translate({column * size} {row * size})"
            path = ElementTree.SubElement(root, "path", d=paths[index], transform=shift)
            ElementTree.SubElement(path, "title").text = labels[index]
    document: bytes = ElementTree.tostring(root, "utf-8")
    return document
