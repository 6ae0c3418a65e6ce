"""The stroke model's figures in docs/results.md.

    python benchmarks/strokes.py JOB DATA LABELS.json [--split test]

DATA is the whole of `hanzi-writer-data`, and LABELS names the strokes' types in Chinese. The jobs:
`align` (against morphops), `redraw`, `restore`, `spread`, `styles` and `font`.
"""

import argparse
import contextlib
import io
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from commands import run
from common import chars_of, iou, touching
from scipy import ndimage

import chirogan
from chirogan.glyphs.sheets import captioned_rows
from chirogan.outlines import curves
from chirogan.outlines.filling import fill
from chirogan.strokes import Composer, ShapeModel, Style, measure, pictures, restore
from chirogan.strokes.controls import DEVIATIONS
from chirogan.strokes.cutting import DETAIL, cut
from chirogan.strokes.hanzi import HanziData
from chirogan.strokes.kinds import read_labels
from chirogan.strokes.landmarks import find_landmarks
from chirogan.strokes.model import StrokeModel

TYPES = {
    "横": "horizontal",
    "竖": "vertical",
    "撇": "left-falling",
    "点": "dot",
    "捺": "right-falling",
}
PATIENCE = 30  # seconds for morphops


def by_type(arguments, chars):
    data, labels = HanziData(arguments.data), read_labels(arguments.labels)
    found = {name: [] for name in TYPES}
    for char in chars:
        contours = data[char].contours
        if len(labels.get(char, ())) == len(contours):
            for name, contour in zip(labels[char], contours, strict=True):
                found.get(name, []).append(contour)
    return {name: np.array(contours) for name, contours in found.items()}


def models_and_held_out(arguments):
    train, held = (
        by_type(arguments, c) for c in (chars_of("train")[::6], chars_of(arguments.split))
    )
    for name, english in TYPES.items():
        yield english, StrokeModel.fit(find_landmarks(train[name]).shapes()), held[name]


def overlap(contour, shape):
    both = pictures.fitted(np.concatenate([contour, curves.flattened(shape)]))
    return iou(*(fill([each], 256) for each in np.split(both, [len(contour)])))


def _morphops(shapes):
    import morphops

    with contextlib.redirect_stdout(io.StringIO()):
        morphops.gpa(np.stack([shapes.real, shapes.imag], 2), no_reflect=True)


def align(arguments):
    rng = np.random.default_rng(0)
    ring = np.exp(2j * np.pi * np.arange(18) / 18) * rng.uniform(0.5, 1, 18)
    _morphops(ring + 0.03 * rng.normal(size=(3, 36)).view(complex))  # its import
    for count in (100, 1000, 10_000):
        shapes = ring + 0.03 * rng.normal(size=(count, 36)).view(complex)
        shapes = shapes * rng.normal(size=(count, 2)).view(complex)
        start = time.perf_counter()
        ShapeModel.fit(shapes)
        ours, start = time.perf_counter() - start, time.perf_counter()
        peer = multiprocessing.get_context("fork").Process(target=_morphops, args=(shapes,))
        peer.start()
        peer.join(PATIENCE)
        theirs, state = time.perf_counter() - start, "stopped" if peer.is_alive() else "done"
        peer.kill()
        print(f"{count} shapes: ours with PCA {ours:.4f} s; morphops {state} at {theirs:.2f} s")


def redraw(arguments):
    for name, model, held in models_and_held_out(arguments):
        shapes = model.locate(held)
        own, by_modes = (
            np.mean(list(map(overlap, held, s))) for s in (shapes, model.nearest(shapes))
        )
        looped = curves.crossings(model.linear(model.sample(2000))).any(1).mean()
        print(f"{name}, {len(held)}: landmarks {own:.3f}, modes {by_modes:.3f}; {looped:.1%} loop")


def worn(ink, rng):
    """With about three tenths of the ink eaten away, in patches a stroke wide."""
    noise = ndimage.gaussian_filter(rng.normal(size=ink.shape), 5)
    return ink * (noise > np.quantile(noise[ink >= 128], 0.3))


def restoring(arguments):
    rng, rows = np.random.default_rng(0), []
    for name, model, held in models_and_held_out(arguments):
        whole = [fill([pictures.fitted(each)]) for each in held[:: len(held) // 40][:40]]
        damaged = [worn(ink, rng) for ink in whole]
        mended = pictures.each(np.array([restore(model, ink) for ink in damaged]))
        before, after = (np.mean(list(map(iou, whole, each))) for each in (damaged, mended))
        print(f"{name}: IoU {before:.3f} worn, {after:.3f} restored")
        rows.append((name, np.stack([whole, damaged, mended], 1)[:3].reshape(9, *whole[0].shape)))
    captioned_rows(rows).save(arguments.sheet)


def spread(arguments):
    """How much each measure of one stroke of one character varies over the sample fonts."""
    composer, variances = Composer(arguments.data, arguments.labels), []
    fonts = [chirogan.open_source(name) for name in ("kai", "song", "round", "brush")]
    for char in chars_of("train")[:3400:100]:
        character = composer.data[char]
        cuts = [cut(font.glyphs(char, DETAIL).ink[0], character) for font in fonts]
        for kind, *samples in zip(composer.kinds.of(char, character), *cuts, strict=True):
            if kind in TYPES and all(each is not None for each in samples):
                model = composer.model(kind)
                variances.append(measure(model, model.locate(np.array(samples))).var(0, ddof=1))
    for (name, unit), variance in zip(DEVIATIONS.items(), np.median(variances, 0), strict=True):
        print(f"{name}: {unit * variance**0.5:.3f}, the median of {len(variances)} strokes")


def styles(arguments):
    import torch

    from chirogan.metrics.ocr import Reader

    composer, reader, text = Composer(arguments.data), Reader(), chars_of(arguments.split)
    settings = {f"{n} {v:+}": Style(**{n: v}) for n in DEVIATIONS for v in (-2, 2)}
    settings |= {f"b{n + 1} {v:+}": Style(b=(0,) * n + (v,)) for n in range(3) for v in (-2, 2)}
    settings |= {f"seed {seed}": Style.drawn(seed) for seed in (1, 2)}

    def look(name, characters):
        ink = np.array([fill(each) for each in characters])
        right = reader.read(torch.from_numpy(ink)) == torch.tensor(list(map(ord, text)))
        rows.append((name, ink[:12]))
        pairs = np.concatenate([touching(each) for each in characters[:: arguments.every]])
        return ink, float(right.float().mean()), pairs

    rows = []
    plain, score, joins = look("the data", [composer.data[char].contours for char in text])
    print(f"the data: OCR {score:.1%} of {len(text)}; {joins.sum()} joins, {(~joins).sum()} gaps")
    for name, style in settings.items():
        ink, score, pairs = look(
            name, [curves.flattened(s) for _, s in composer.strokes(text, style)]
        )
        alike = iou(ink, plain).mean()
        print(
            f"{name}: OCR {score:.1%}, IoU with the data {alike:.2f}, "
            f"{(joins & ~pairs).sum()} joins broken, {(pairs & ~joins).sum()} gaps closed",
            flush=True,
        )
    captioned_rows(rows).save(arguments.sheet)


def font(arguments):
    import ots

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "Strokes.ttf")
        options = ["--data", arguments.data, "--charset=gb2312", "--seed=1", f"--out={out}"]
        seconds, megabytes = run(sys.executable, ["-m", "chirogan", "strokes", "compose", *options])
        sound = ots.sanitize(str(out), capture_output=True).returncode == 0
        drawn = chirogan.open_source(out).glyphs()
        print(f"{drawn.summary()}: {seconds:.0f} s, {megabytes:.0f} MB; sanitizer passes: {sound}")
        print(f"The file has {out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (align, redraw, spread, styles, font)}
    jobs["restore"] = restoring
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("data", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("labels")
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--every", type=int, default=3, help="check joins in every nth character")
    parser.add_argument("--sheet", default="sheet.png")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments)
