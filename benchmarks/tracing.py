"""Our tracer beside vtracer, on the same glyphs and one thread each.

    python benchmarks/tracing.py [--glyphs 200]

The glyphs are the package's model's, of test characters. FreeType draws each outline back.
"""

import argparse
import io
import time
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import numpy as np
import vtracer
from common import chars_of, drawn, iou
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.transformPen import TransformPen
from fontTools.svgLib.path import parse_path
from PIL import Image

import chirogan
from chirogan.glyphs.glyphset import SIZE, Ink
from chirogan.outlines import svg
from chirogan.outlines.tracing import trace

UNITS = 16  # to a pixel


def ours(ink: Ink) -> tuple[float, list[RecordingPen]]:
    start = time.perf_counter()
    outlines = list(trace(ink))
    seconds, pens = time.perf_counter() - start, [RecordingPen() for _ in ink]
    for outline, pen in zip(outlines, pens, strict=True):
        svg.draw(outline, pen)
    return seconds, pens


def peer(enlargement: int) -> Callable[[Ink], tuple[float, list[RecordingPen]]]:
    def run(ink: Ink) -> tuple[float, list[RecordingPen]]:
        seconds, pens = 0.0, [RecordingPen() for _ in ink]
        for glyph, pen in zip(ink, pens, strict=True):
            file, side = io.BytesIO(), SIZE * enlargement
            Image.fromarray(255 - glyph).resize((side, side)).save(file, "BMP")
            start = time.perf_counter()  # the enlargement is not held against it
            text = vtracer.convert_raw_image_to_svg(file.getvalue(), "bmp", colormode="binary")
            seconds += time.perf_counter() - start
            for element in ElementTree.fromstring(text):
                x, y = (
                    float(n) / enlargement
                    for n in element.attrib.pop("transform")[10:-1].split(",")
                )
                moved = TransformPen(pen, (1 / enlargement, 0, 0, 1 / enlargement, x, y))
                parse_path(element.get("d"), moved)
        return seconds, pens

    return run


def points(pen: RecordingPen) -> int:
    """As a font would store them: a contour's closing point counts once."""
    count, start = 0, None
    for operation, arguments in pen.value:
        count += len(arguments) - (operation != "moveTo" and arguments[-1:] == (start,))
        start = arguments[0] if operation == "moveTo" else start
    return count


def drawn_back(pens: list[RecordingPen]) -> Ink:
    shapes: dict[str, Any] = {}
    for number, recording in enumerate([RecordingPen(), *pens]):
        pen = T2CharStringPen(0, None)
        recording.replay(TransformPen(pen, (UNITS, 0, 0, -UNITS, 0, 0)))
        shapes[f"g{number}" if number else ".notdef"] = pen.getCharString()
    builder, file = FontBuilder(SIZE * UNITS, isTTF=False), io.BytesIO()
    builder.setupGlyphOrder(list(shapes))
    builder.setupCharacterMap({0x4E00 + n: f"g{n + 1}" for n in range(len(pens))})
    builder.setupCFF("Traced", {}, shapes, {})
    builder.setupHorizontalMetrics(dict.fromkeys(shapes, (0, 0)))
    builder.setupHorizontalHeader()
    builder.save(file)
    file.seek(0)
    return drawn(file, "".join(chr(0x4E00 + n) for n in range(len(pens))), SIZE, origin=(0, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--glyphs", type=int, default=200, help="of each style")
    parser.add_argument("--split", choices=["val", "test"], default="test")
    arguments = parser.parse_args()
    text = chars_of(arguments.split)
    model = chirogan.load()
    tracers = {"ours": ours, "vtracer": peer(1), "vtracer, 4x": peer(4)}
    print("| Style | Tracer | ms | IoU | Points |\n|---|---|---|---|---|")
    for style in ("song", "round", "brush"):
        ink = model.translate(text[: arguments.glyphs], style=style).ink
        for name, tracer in tracers.items():
            seconds, pens = tracer(ink)
            alike, count = iou(ink, drawn_back(pens)).mean(), np.mean([*map(points, pens)])
            each = 1000 * seconds / len(ink)
            print(f"| {style} | {name} | {each:.2f} | {alike:.3f} | {count:.0f} |")


if __name__ == "__main__":
    main()
