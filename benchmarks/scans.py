"""Folders of scans: how legible they are once cleaned, and what models make of their styles.

    python benchmarks/scans.py read FOLDER ...
    python benchmarks/scans.py labels FOLDER ...
    python benchmarks/scans.py write RUN ... [--sheet sheet.png]

`write` draws GB2312's test characters that no folder shows, from `kai`. The judges learn from the
first run's data, which needs labels.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from common import chars_of

import chirogan
from chirogan.configs import load_config
from chirogan.experiments.evaluation import open_evaluator
from chirogan.glyphs.charsets import is_hanzi, split_of
from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.sheets import captioned_rows
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.flaws import count_specks
from chirogan.metrics.ocr import Reader
from chirogan.metrics.scores import Scores


def read(folders: list[Path]) -> None:
    reader = Reader()
    for folder in folders:
        glyphs = chirogan.open_source(folder).glyphs()
        labels = torch.tensor(list(map(ord, glyphs.chars)))
        known = torch.isin(labels, reader.known)
        right = reader.read(torch.from_numpy(glyphs.ink)[known]) == labels[known]
        print(f"{folder.name}: {glyphs.summary()}; {right.float().mean():.1%} of {len(right)} read")
        clipped = {note.subject for note in glyphs.notes if note.kind == "clipped"}
        whole = right[torch.tensor([file not in clipped for file in glyphs.files])[known]]
        print(f"  {whole.float().mean():.1%} of the {len(whole)} that are not clipped")
        print(f"  {np.mean(count_specks(glyphs.ink) > 0):.1%} have a speck")


def labels(folders: list[Path]) -> None:
    """On validation and test characters, since the limits were chosen on the others."""
    for folder in folders:
        source = chirogan.open_source(folder)
        text = "".join(c for c in source.chars() if is_hanzi(c) and split_of(c) != "train")
        for name, glyphs in (("held out", source.glyphs(text)), ("all", source.glyphs())):
            slipped = GlyphSet(glyphs.chars[1:], glyphs.ink[:-1])
            wrong = [n for n, char in enumerate(slipped.chars) if char != glyphs.chars[n]]
            wrong = [n for n in wrong if is_hanzi(slipped.chars[n])]
            skipped = [note.subject for note in glyphs.notes if "characters;" in note.why]
            true = len(doubt_labels(glyphs)) / sum(map(is_hanzi, glyphs.chars))
            found = np.isin(wrong, doubt_labels(slipped)).mean()
            print(f"{folder.name}, {name}: of {len(glyphs)}, {true:.1%} are doubted,", end=" ")
            print(f"and {found:.1%} once shifted. Taken for several characters: {skipped}")


def show(label: str, scores: Scores) -> None:
    for direction in scores.directions:
        group = scores.over([direction])
        cells = [
            f"{name} {each['value']:.1%} of {each['glyphs']}"
            for name, each in group.items()
            if name in ("ser", "cer", "ocr_error", "specks") and "value" in each
        ]
        print(f"{label}, {direction[1]}: {', '.join(cells) or 'none held out'}")


def write(runs: list[Path], sheet: Path | None) -> None:
    config = load_config(str(runs[0] / "config.yaml"), "judges.glyphs=1000", "judges.pairs=2000")
    real = open_evaluator(config, "test", torch.device("cpu"))
    assert real.judges and real.reader
    hands = [style for style in real.styles if style != "kai"]
    directions = [("kai", style) for style in hands]
    show("real", real.score(real.truth, directions))

    wrote = "".join(chirogan.open_source(config.data.styles[style]).chars() for style in hands)
    text = "".join(char for char in chars_of("test") if char not in wrote)
    kai = chirogan.open_source("kai")
    sets = {style: kai.glyphs(text * (style == "kai")) for style in real.styles}
    evaluator = Evaluator(sets, real.judges, real.reader, thorough=True)
    show("kai itself", evaluator.score(evaluator.copying, directions[:1]))
    rows = {style: [(f"{style}: real", real.sets[style].ink[:12])] for style in hands}
    for path in runs:
        scores = evaluator.score(evaluator.by(chirogan.load(path)), directions)
        show(path.name, scores)
        for (_, style), glyphs in scores.drawn.items():
            rows[style].append((f"{style}: {path.name}", glyphs.ink[:12]))
    if sheet:
        captioned_rows([row for each in rows.values() for row in each if np.any(row[1])]).save(
            sheet
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["read", "labels", "write"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--sheet", type=Path)
    arguments = parser.parse_args()
    if arguments.job == "write":
        write(arguments.paths, arguments.sheet)
    else:
        {"read": read, "labels": labels}[arguments.job](arguments.paths)
