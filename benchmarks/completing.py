"""Does completing leave a real font's own glyphs alone?

    python benchmarks/completing.py FONT ...

A few hanzi that each font lacks are added. FreeType then draws every character that it had, before
and after, at 1,024 px.
"""

import sys
import tempfile
import time
from pathlib import Path

import ots
from PIL import ImageFont

import chirogan
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.scans.folders import write_folder

RARE = "\U0002a6d0\U0002a6d1\U0002a6d2"


def check(name: str, folder: Path) -> None:
    base = chirogan.open_source(name)
    tables, start = base.tables(), time.perf_counter()
    out = folder / ("out.ttf" if "glyf" in tables else "out.otf")
    write_folder(GlyphSet(RARE, chirogan.open_source("kai").glyphs("永和九").ink), folder / "in")
    options = {"sources": folder / "in", "text": RARE, "complete": base, "force": True}
    made = chirogan.make_font(chirogan.load(), out, style="song", **options).made
    seconds, (file, _, face) = time.perf_counter() - start, name.partition("#")
    fonts = [
        ImageFont.truetype(path, 1024, index, layout_engine=ImageFont.Layout.BASIC)
        for path, index in ((file, int(face or 0)), (out, 0))
    ]

    def differs(char: str) -> bool:
        (a, a_offset), (b, b_offset) = (font.getmask2(char, "L") for font in fonts)
        before, after = (font.getlength(char) for font in fonts)
        if (a_offset, a.size, before) != (b_offset, b.size, after):
            return True
        return bool(a.size[0] * a.size[1] and a.chop_difference(b).getbbox())

    chars = [chr(code) for code in tables.getBestCmap() if chr(code) not in made]
    passed = not ots.sanitize(str(out), capture_output=True).returncode
    print(f"{name}: {len(made)} added in {seconds:.0f} s; sanitizer passed: {passed};", end=" ")
    print(f"{sum(map(differs, chars))} of {len(chars)} characters differ", flush=True)


if __name__ == "__main__":
    for each in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            check(each, Path(scratch))
