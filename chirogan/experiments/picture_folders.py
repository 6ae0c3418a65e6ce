"""Glyphs exchanged with other code: a split written as folders, and its outputs read back."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch

from chirogan.configs.schema import DataConfig
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.errors import SourceError
from chirogan.files import MODEL_FILE, new_folder
from chirogan.glyphs.charsets import code_point
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES, Ink
from chirogan.metrics.evaluator import Evaluator, Translator
from chirogan.metrics.per_glyph import Examined
from chirogan.metrics.scores import Direction
from chirogan.scans.folders import save_glyph
from chirogan.scans.labels import label_in_name
from chirogan.scans.reading import as_ink, read_picture
from chirogan.scans.source import DETAIL


def export(config: DataConfig, out: Path) -> Counter[str]:
    """Write `SPLIT/STYLE/U+6C38.png`, and return how many each split has."""
    counts: Counter[str] = Counter()
    with new_folder(out) as folder:
        data = GlyphDataModule(config)
        data.setup(report=True)
        splits = {
            "train": data.trained(),
            "val": data.held_out("val"),
            "test": data.held_out("test"),
        }
        for split, sets in splits.items():
            for style, glyphs in sets.items():
                seen: Counter[str] = Counter()
                for char, ink in zip(glyphs.chars, glyphs.ink, strict=True):
                    seen[char] += 1
                    number = f"_{seen[char]}" if seen[char] > 1 else ""
                    save_glyph(ink, folder / split / style / f"{code_point(char)}{number}.png")
                counts[split] += len(glyphs)
    return counts


class PictureFolder:
    """A method's outputs, as `FOLDER/SOURCE/TARGET/U+6C38.png`. They are resized, never cleaned."""

    def __init__(self, path: Path) -> None:
        self.files: dict[Direction, dict[str, Path]] = {}
        self.unnamed: list[str] = []
        """Pictures whose names give no character."""
        for file in _pictures(path):
            source, target, _ = file.relative_to(path).parts
            found = self.files.setdefault((source, target), {})
            if not (char := label_in_name(Path(file.name))):
                self.unnamed.append(file.relative_to(path).as_posix())
            elif found.setdefault(char, file) != file:
                raise SourceError(f"{file}: shows the same character as {found[char].name}")
        self.files = {each: found for each, found in self.files.items() if each[0] != each[1]}

    @staticmethod
    def is_at(path: Path) -> bool:
        is_run = any((path / name).exists() for name in (MODEL_FILE, "checkpoints"))
        return not is_run and bool(_pictures(path))

    @property
    def styles(self) -> list[str]:
        return list(dict.fromkeys(style for direction in self.files for style in direction))

    def missing(self, evaluator: Evaluator) -> dict[Direction, str]:
        """For each direction that it has, the characters that it lacks."""
        return {
            direction: "".join(c for c in evaluator.scored_chars(direction) if c not in found)
            for direction, found in self.files.items()
        }

    def translator(self, evaluator: Evaluator, size: int) -> Translator:
        def read(direction: Direction, chars: str) -> tuple[str, Examined] | None:
            if direction not in self.files:
                return None
            ink = np.array([_read(self.files[direction][char], size) for char in chars], np.uint8)
            return chars, evaluator.examine(torch.from_numpy(ink.reshape(-1, size, size)))

        return read


def _pictures(folder: Path) -> list[Path]:
    files = sorted(folder.glob("[!._]*/[!.]*/[!.]*"))
    return [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]


def _read(file: Path, size: int) -> Ink:
    try:
        picture, _ = read_picture(file, DETAIL)
    except SourceError as error:
        raise SourceError(f"{file}: {error}") from error
    if picture.width != picture.height:
        raise SourceError(f"{file}: is not square")
    return np.asarray(as_ink(picture).resize((size, size)))
