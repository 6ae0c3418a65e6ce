"""ENet with pruning beside scikit-image's and OpenCV's thinning, each on one thread.

    pip install ".[bench]" && python benchmarks/enet.py [FONT ...]

Fonts that are named, such as heavy ones, join the sample fonts in the table of end points.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from scipy import ndimage
from skimage import morphology

from chirogan import open_source, skeletonize
from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.fonts import SAMPLE_FONTS

THINNERS: dict[str, Callable[[Any], Any]] = {
    "ENet": skeletonize,
    "scikit-image": lambda glyphs: [morphology.skeletonize(glyph) for glyph in glyphs],
    "OpenCV": lambda glyphs: [cv2.ximgproc.thinning(g * np.uint8(255)) for g in glyphs],
}


def topology(image: Any) -> tuple[int, int]:
    """Components of ink, and regions of paper."""
    return ndimage.label(image, np.ones((3, 3)))[1], ndimage.label(~np.pad(image, 1))[1]


def end_points(skeletons: Any) -> float:
    """Pixels whose neighbours form one run. Counting neighbours would miss a blunt end."""
    padded = np.pad(skeletons, [(0, 0), (1, 1), (1, 1)])
    ring = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
    around = np.stack([np.roll(padded, offset, (1, 2)) for offset in ring])
    runs = (around & ~np.roll(around, 1, 0)).sum(0)
    return float((padded & (runs == 1) & (around.sum(0) <= 3)).sum() / len(skeletons))


def draw(source: str, text: str) -> Any:
    return open_source(source).glyphs(text).ink >= 128


def main() -> None:
    cv2.setNumThreads(1)
    everything = np.concatenate([draw(font, gb2312()[:6000]) for font in SAMPLE_FONTS])
    np.random.default_rng(0).shuffle(everything)
    print(f"| Glyphs | {' | '.join(f'{name}, s' for name in THINNERS)} | Faster peer / ENet |")
    print("|---" * 5 + "|")
    for count, repeats in ((1, 20), (1000, 5), (30_000, 2)):
        best = dict.fromkeys(THINNERS, float("inf"))
        for _ in range(repeats):
            for name, thin in THINNERS.items():
                start = time.perf_counter()
                thin(everything[:count])
                best[name] = min(best[name], time.perf_counter() - start)
        ours, *peers = best.values()
        times = " | ".join(f"{each:.3g}" for each in best.values())
        print(f"| {count:,} | {times} | {min(peers) / ours:.1f}x |", flush=True)

    print("\n| Font | Ends: unpruned | ENet | scikit-image | Ratio | Topology changed |")
    print("|---" * 6 + "|")
    for font in [*SAMPLE_FONTS, *sys.argv[1:]]:
        glyphs = draw(font, gb2312()[::5])
        ours = skeletonize(glyphs)
        rivals = skeletonize(glyphs, prune=False), ours, THINNERS["scikit-image"](glyphs)
        ends = [end_points(each) for each in rivals]
        changed = sum(topology(a) != topology(b) for a, b in zip(glyphs, ours, strict=True))
        cells = " | ".join(f"{each:.1f}" for each in ends)
        name = font.rpartition("/")[2]
        print(f"| {name} | {cells} | {ends[1] / ends[2]:.2f} | {changed} of {len(glyphs)} |")


if __name__ == "__main__":
    main()
