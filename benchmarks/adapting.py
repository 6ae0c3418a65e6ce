"""Learn a style from some of a source's glyphs, and hold what it writes against the rest.

    python benchmarks/adapting.py SOURCE FOLDER [--samples 16 200] [--split test] [--against MODEL]

SOURCE is a font or a folder of labelled scans. FOLDER gets each set of samples as images, from
which another MODEL of the style `mine` can be trained, and each model and its sheet. Excess KID is
KID less that of the real glyphs of the same characters, both against other real glyphs.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from common import iou
from samples import Split
from torchmetrics.image.kid import poly_kernel

import chirogan
from chirogan.components.samples import DETAIL, stroke_width
from chirogan.glyphs.glyphset import INK_THRESHOLD, SIZE, GlyphSet, Ink, Source
from chirogan.glyphs.sheets import captioned_rows
from chirogan.metrics.judges.trunk import Trunk
from chirogan.metrics.ocr import Reader
from chirogan.scans.folders import write_folder

SHOWN = 14


def kid(a: torch.Tensor, b: torch.Tensor) -> float:
    among = (poly_kernel(x, x).fill_diagonal_(0).sum() / len(x) / (len(x) - 1) for x in (a, b))
    return 1000 * float(sum(among) - 2 * poly_kernel(a, b).mean())


def measures(ink: Ink) -> np.ndarray:
    """The mean area, stroke width and side of the box."""
    solid = ink >= INK_THRESHOLD
    sides = [np.ptp(np.flatnonzero(glyph.any(axis))) for glyph in solid for axis in (0, 1)]
    return np.array([solid.mean(), np.mean(list(map(stroke_width, ink))), np.mean(sides)])


class Scorer:
    """Above the usual size, KID sees a crop of that size from each glyph."""

    def __init__(self, source: Source, split: Split, size: int) -> None:
        self.truth, self._trunk = source.glyphs(split.held, size), Trunk()
        self._reader, self.rows = Reader(split.held), []
        self._others = self._features(source.glyphs(split.others, size).ink)
        self._floor = kid(self._features(self.truth.ink), self._others)
        print("| | Seconds | IoU | Ink % | Width % | Size % | OCR error % | Excess KID |")
        print(f"| {len(self.truth)} real | | | | | | {self._misread(self.truth.ink):.1f} | |")
        self._show("real", self.truth.ink)

    def _features(self, ink: Ink) -> torch.Tensor:
        corners = np.random.default_rng(0).integers(ink.shape[-1] - SIZE + 1, size=(len(ink), 2))
        crops = [g[y : y + SIZE, x : x + SIZE] for g, (y, x) in zip(ink, corners, strict=True)]
        return self._trunk(torch.from_numpy(np.stack(crops))).pooled.double()

    def _misread(self, ink: Ink) -> float:
        codes = np.array(list(map(ord, self.truth.chars)))
        wrong = self._reader.read(torch.from_numpy(ink)).numpy() != codes
        return 100 * wrong[np.isin(codes, self._reader.known)].mean()

    def _show(self, name: str, ink: Ink) -> None:
        self.rows.append((name, ink[:: len(ink) // SHOWN][:SHOWN]))

    def score(self, name: str, made: GlyphSet, seconds: str = "") -> None:
        ink, truth = made.pick(self.truth.chars), self.truth.ink
        shares = " | ".join(f"{each:.0f}" for each in 100 * measures(ink) / measures(truth))
        excess = kid(self._features(ink), self._others) - self._floor
        cells = f"{iou(ink, truth).mean():.3f} | {shares} | {self._misread(ink):.1f} | {excess:.0f}"
        print(f"| {name} | {seconds} | {cells} |", flush=True)
        self._show(name, ink)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--samples", type=int, nargs="*", default=[16, 200])
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--against", type=Path)
    parser.add_argument("--size", type=int, default=SIZE)
    arguments = parser.parse_args()
    source, folder, size = chirogan.open_source(arguments.source), arguments.folder, arguments.size
    scorer = Scorer(source, Split.of(source, max(arguments.samples), arguments.split), size)
    text = scorer.truth.chars
    if arguments.against:
        other = chirogan.load(arguments.against)
        scorer.score("against", other.translate(text, style="mine", size=size, components=False))
    for count in arguments.samples:
        if not (samples := folder / str(count)).exists():
            chars = Split.of(source, count, arguments.split).samples
            write_folder(source.parts(chars, DETAIL, every=True), samples)
        start = time.perf_counter()
        model = chirogan.like(samples)
        seconds = f"{time.perf_counter() - start:.0f}"
        model.save(folder / f"{count}.safetensors")
        for name, components in (("networks", False), ("components", True)):
            made = model.translate(text, style="mine", size=size, components=components)
            scorer.score(f"{count}, {name}", made, seconds)
    captioned_rows(scorer.rows).save(folder / "sheet.png")


if __name__ == "__main__":
    main()
