"""Fetch the fonts that the base model learns from, and keep a seeded sample of each one's hanzi.

    python scripts/fetch_base_fonts.py FOLDER [--glyphs 3200]

`base_fonts.tsv` names each font's package. This needs `npm`, and Debian's `apt-get` and `dpkg-deb`.
It installs nothing, and skips the fonts that FOLDER has. The subsets are for training only: they
keep their fonts' names, which some of the licences do not allow in a copy that is passed on.
"""

import argparse
import csv
import logging
import random
import shutil
import subprocess
import tempfile
from itertools import groupby
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

from chirogan.glyphs.charsets import gb2312, split_of

FONTS = Path(__file__).with_name("base_fonts.tsv")
NEEDED = {"CFF ", "OS/2", "cmap", "glyf", "head", "hhea", "hmtx", "loca", "maxp", "name", "post"}
BYTES_A_GLYPH = 600  # a font with longer outlines gives fewer glyphs, so that no file is large


def unpack(registry: str, package: str, folder: Path) -> None:
    fetch = ["npm", "pack", "--silent"] if registry == "npm" else ["apt-get", "-qq", "download"]
    subprocess.run([*fetch, package], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    (archive,) = folder.iterdir()
    if registry == "npm":
        shutil.unpack_archive(archive, folder, filter="data")
    else:
        subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)


def keep_sample(file: Path, out: Path, most: int) -> None:
    font = TTFont(file, recalcBBoxes=False, recalcTimestamp=False)
    for tag in set(font.reader.keys()) - NEEDED:
        del font[tag]
    names = font.getBestCmap()
    chars = [char for char in gb2312() if ord(char) in names and split_of(char) == "train"]
    random.Random(out.stem).shuffle(chars)
    if "glyf" in font:
        starts, kept, room = font["loca"], [], most * BYTES_A_GLYPH
        for char in chars:
            number = font.getGlyphID(names[ord(char)])
            length = starts[number + 1] - starts[number]
            if length and (room > 0 or len(kept) < most // 3):
                kept.append(char)
                room -= length
        chars = kept
    cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=[]))
    cutter.populate(text="".join(chars[:most]))
    cutter.subset(font)
    font.flavor = "woff2"
    out.parent.mkdir(parents=True, exist_ok=True)
    font.save(out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--glyphs", type=int, default=3200)
    arguments = parser.parse_args()
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    listed = csv.DictReader(FONTS.read_text("utf-8").splitlines(), delimiter="\t")
    outs = {arguments.folder / row["kind"] / f"{row['name']}.woff2": row for row in listed}
    wanted = [out for out in outs if not out.exists()]
    for package, files in groupby(
        wanted, lambda out: (outs[out]["registry"], outs[out]["package"])
    ):
        with tempfile.TemporaryDirectory() as scratch:
            unpack(*package, Path(scratch))
            for out in files:
                keep_sample(next(Path(scratch).rglob(outs[out]["file"])), out, arguments.glyphs)
                print(out, flush=True)


if __name__ == "__main__":
    main()
