"""Outlines to and from SVG, and on any of fontTools' pens."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree import ElementTree

import numpy as np
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.svgLib.path import parse_path

from chirogan.glyphs.sheets import Grid
from chirogan.outlines.contours import Contour, Outline, Points

type Pair = tuple[float, float]

_T = np.arange(8) / 8
_CUBIC = np.array([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3])


class _PolygonPen:
    """A pen for fontTools' SVG reader, which turns each subpath into a polygon."""

    def __init__(self) -> None:
        self._paths: list[list[complex]] = []  # each a chain of cubics

    def moveTo(self, point: Pair) -> None:
        self._paths.append([complex(*point)])

    def lineTo(self, point: Pair) -> None:
        start, end = self._paths[-1][-1], complex(*point)
        self._paths[-1] += (2 * start + end) / 3, (start + 2 * end) / 3, end

    def qCurveTo(self, control: Pair, point: Pair) -> None:
        start, pull, end = self._paths[-1][-1], 2 * complex(*control), complex(*point)
        self._paths[-1] += (start + pull) / 3, (pull + end) / 3, end

    def curveTo(self, first: Pair, second: Pair, point: Pair) -> None:
        self._paths[-1] += complex(*first), complex(*second), complex(*point)

    def closePath(self) -> None:
        """A polygon is closed anyway."""

    endPath = closePath

    def polygons(self) -> list[Points]:
        chains = (np.array(path) for path in self._paths if len(path) > 1)
        return [
            np.append(np.column_stack([each[:-1].reshape(-1, 3), each[3::3]]) @ _CUBIC, each[-1])
            for each in chains
        ]


def polygons(path: str) -> list[Points]:
    """The subpaths of a path's `d`."""
    pen = _PolygonPen()
    parse_path(path, pen)
    return pen.polygons()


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


def set_text(outlines: Iterable[Outline], labels: Sequence[str], grid: Grid, size: int) -> bytes:
    """One path for each cell, titled with its label."""
    height, width = (str(size * cells) for cells in grid.shape)
    root = ElementTree.Element(
        "svg", xmlns="http://www.w3.org/2000/svg", width=width, height=height
    )
    root.set("viewBox", f"0 0 {width} {height}")
    paths = list(map(path_data, outlines))
    for (row, column), index in np.ndenumerate(grid):
        if index >= 0:
            shift = f"translate({column * size} {row * size})"
            path = ElementTree.SubElement(root, "path", d=paths[index], transform=shift)
            ElementTree.SubElement(path, "title").text = labels[int(index)]
    document: bytes = ElementTree.tostring(root, "utf-8")
    return document
