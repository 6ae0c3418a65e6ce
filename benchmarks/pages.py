"""Pages cut into glyphs: real ones with their texts, and templates in simulated photographs.

    python benchmarks/pages.py real PAGE ... [--sheet sheet.png] [--spoil]
    python benchmarks/pages.py templates SOURCE [--count 20] [--sheet sheet.png]

`real` needs `page.txt` beside `page.jpg`, and reads each with that text and without. A label that
the OCR gave alone is right if the text gave the glyph in that place the same. Whether a glyph is
cleanly cut shows only on the sheet. `--spoil` first turns, shades and shrinks each page.
"""

import argparse
import io
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from PIL import Image, ImageDraw, ImageFilter

import chirogan
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.glyphset import SIZE, Ink, Note
from chirogan.glyphs.sheets import caption_font
from chirogan.scans.pages import template
from chirogan.scans.pages.found import Found
from chirogan.scans.pages.page import read_pages

DOTS = 12  # to a millimetre


def filled(pdf: Path, page: int, inks: dict[int, Ink], seed: int = 0) -> Image.Image:
    """With a glyph in each of these boxes, a little off its middle."""
    with pypdfium2.PdfDocument(pdf) as document:
        sheet = document[page].render(DOTS * 25.4 / 72).to_pil().convert("RGB")
    frame = (complex(*sheet.size) - complex(template.WIDTH, template.HEIGHT) * DOTS) / 2
    chance = random.Random(seed)
    pen = chance.choice([(20, 20, 25), (30, 40, 150), (90, 90, 90)])
    for number, ink in inks.items():
        side = round(template.BOX * DOTS * chance.uniform(0.8, 1))
        off = complex(chance.uniform(-1, 1), chance.uniform(-1, 1)) + template.BOX / 2 * (1 + 1j)
        at = frame + (template.corner_of(number) + off) * DOTS - side / 2 * (1 + 1j)
        sheet.paste(
            pen, (round(at.real), round(at.imag)), Image.fromarray(ink).resize((side, side))
        )
    return sheet


def photographed(sheet: Image.Image, seed: int, side: int = 4000) -> Image.Image:
    """Printed at 90%, folded, lying any way up on a desk, slanted, shaded, blurred and packed."""
    rng, (width, height) = np.random.default_rng(seed), sheet.size
    paper = Image.new("RGB", sheet.size, "white")
    paper.paste(sheet.resize((int(0.9 * width), int(0.9 * height))), (width // 20, height // 20))
    y, x = np.indices((height, width), np.float32)
    fold = np.abs(y / height - np.float32(rng.uniform(0.35, 0.65)))
    lift = fold * np.float32(rng.uniform(-3, 3) * DOTS)
    pixels = cv2.remap(
        np.asarray(paper), x + lift, y + lift, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    pixels = (pixels * (1 - 0.25 * np.exp(-fold * 600))[..., None]).astype(np.uint8)

    corners = np.array([0, width, complex(width, height), 1j * height])
    seen = corners - corners.mean() + rng.uniform(-0.05, 0.05, (4, 2)) @ (width, 1j * width)
    seen *= np.exp(2j * np.pi * rng.random())
    shape = np.array([side, side * 3 // 4])[:: 1 if np.ptp(seen.real) > np.ptp(seen.imag) else -1]
    seen *= 0.48 * min(shape / (np.abs(seen.real).max(), np.abs(seen.imag).max()))
    ends = (
        each.view(float).reshape(4, 2).astype(np.float32)
        for each in (corners, seen + complex(*shape) / 2)
    )
    photo = cv2.warpPerspective(
        pixels, cv2.getPerspectiveTransform(*ends), shape, borderValue=(120, 85, 55)
    )
    return shaded(Image.fromarray(photo).filter(ImageFilter.GaussianBlur(side / 3000)), seed)


def shaded(picture: Image.Image, seed: int) -> Image.Image:
    """Under a warm lamp, with a hand's shadow across it, and saved as a JPEG."""
    rng = np.random.default_rng(seed)
    y, x = np.indices(picture.size[::-1], np.float32) / max(picture.size)
    a, b = rng.normal(size=2).tolist()
    light = 0.75 + 0.17 * np.tanh(30 * (a * (x - 0.4) + b * (y - 0.4)))
    grain = 3 * rng.standard_normal(light.shape, np.float32)
    pixels = picture * np.float32([1, 0.95, 0.85]) * light[..., None] + grain[..., None]
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
        file := io.BytesIO(), "JPEG", quality=75
    )
    return Image.open(file)


def glyphs_of(path: Path, text: str) -> tuple[list[Found], float]:
    start = time.perf_counter()
    ((_, page),) = read_pages(path, path.name, text)
    if isinstance(page, Note):
        print(page)
    return [] if isinstance(page, Note) else page.glyphs, time.perf_counter() - start


def real(paths: list[Path], spoil: bool, scratch: Path) -> list[Found]:
    print("| Page | Hanzi | Labelled with the text | Right without | Wrong without | s |")
    shown, total = [], Counter()
    for seed, path in enumerate(paths):
        text = path.with_suffix(".txt").read_text("utf-8")
        if spoil:
            picture = Image.open(path).convert("RGB")
            picture.thumbnail((1600, 1600))
            turn = random.Random(seed).uniform(-12, 12) + 90 * seed
            picture = picture.rotate(turn, Image.Resampling.BICUBIC, True, fillcolor=(120, 85, 55))
            shaded(picture, seed).save(path := scratch / f"{path.stem}.png")
        (told, seconds), (alone, _) = glyphs_of(path, text), glyphs_of(path, "")
        truth = [each for each in told if each.label and is_hanzi(each.label)]
        counts = Counter(hanzi=sum(map(is_hanzi, text)), told=len(truth), right=0, wrong=0)
        for glyph in (each for each in alone if each.label and is_hanzi(each.label)):
            near = (
                t
                for t in truth
                if np.abs(np.subtract(t.box, glyph.box)).max() < (t.box[2] - t.box[0]) / 2 + 9
            )
            counts["right" if glyph.label in (t.label for t in near) else "wrong"] += 1
        print(
            f"| {path.stem} |",
            " | ".join(map(str, counts.values())),
            f"| {seconds:.1f} |",
            flush=True,
        )
        total.update(counts)
        shown += truth
    print(dict(total))
    return shown


def templates(source: str, count: int, scratch: Path) -> list[Found]:
    """A box is right if it has its label and looks like what was put into it."""
    opened, wrong, total = chirogan.open_source(source), [], Counter()
    pages = template.write_template(scratch / "a.pdf", count=110 * count)[:count]
    for seed, chars in enumerate(pages):
        glyphs = opened.glyphs(chars, 192)
        inks = {chars.index(char): ink for char, ink in zip(glyphs.chars, glyphs.ink, strict=True)}
        photographed(filled(scratch / "a.pdf", seed, inks, seed), seed).save(
            scratch / "a.jpg", quality="keep"
        )
        found, seconds = glyphs_of(scratch / "a.jpg", "")
        cut = np.array([Image.fromarray(each.ink).resize((SIZE, SIZE)) for each in found])
        put = opened.glyphs(chars).pick([each.label for each in found])
        alike = resemblance.likeness(cut, put) if found else np.empty(0)
        wrong += [each for each, likeness in zip(found, alike, strict=True) if likeness < 0.9]
        own = resemblance.describe(cut) @ resemblance.describe(put).T
        counts = {"boxes": len(inks), "right": int((alike >= 0.9).sum())}
        counts["more like another box"] = int((own.argmax(1) != range(len(own))).sum())
        print(f"{counts}, {seconds:.1f} s", flush=True)
        total.update(counts)
    print(dict(total))
    return wrong + found


def sheet_of(glyphs: list[Found], columns: int = 26, side: int = 76) -> Image.Image:
    sheet = Image.new("RGB", (columns * side, -(-len(glyphs) // columns) * side), "white")
    for number, glyph in enumerate(glyphs):
        x, y = number % columns * side, number // columns * side
        sheet.paste(Image.fromarray(255 - glyph.ink).resize((side - 6,) * 2), (x + 6, y + 6))
        ImageDraw.Draw(sheet).text(
            (x, y), glyph.label, "red" if glyph.doubted else "blue", caption_font(16)
        )
    return sheet


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["real", "templates"])
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--spoil", action="store_true")
    parser.add_argument("--sheet", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.job == "real":
            listed = real(list(map(Path, arguments.paths)), arguments.spoil, Path(folder))
        else:
            listed = templates(arguments.paths[0], arguments.count, Path(folder))
    if arguments.sheet:
        sheet_of(listed).save(arguments.sheet)
