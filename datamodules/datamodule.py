"""The DataModule: sources in; a stream of training batches and the held-out glyphs out."""

import hashlib
import logging
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import LightningDataModule
from platformdirs import user_cache_path

from chirogan.configs.schema import DataConfig
from chirogan.datamodules.cache import Extracted, extract
from chirogan.datamodules.store import Batch, Store
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import Split, gb2312, read_charset, split_of
from chirogan.glyphs.fonts import Font
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.glyphs.sources import open_source

log = logging.getLogger(__name__)

DEVICE_SHARE = 0.5  # of a GPU's free memory that the training set may take


@dataclass
class Stream:
    """The batches of some steps. Each is seeded by its step, so there is no position to save."""

    store: Store
    seed: str
    steps: range
    glyphs_per_step: int
    rank: int = 0
    ranks: int = 1

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Batch]:
        for step in self.steps:
            seed = int.from_bytes(hashlib.sha256(f"{self.seed}/{step}".encode()).digest()[:7])
            yield self.store.draw(self.glyphs_per_step, seed).every(self.ranks, self.rank)


class GlyphData(LightningDataModule):
    def __init__(self, config: DataConfig) -> None:
        """Open the sources, so that a bad one fails at once. `load` does the work."""
        super().__init__()
        self.config = config
        self.styles = list(config.styles)
        self.cache_folder = Path(config.cache_dir or user_cache_path("chirogan")).expanduser()
        self._sources = [open_source(source) for source in config.styles.values()]
        self._text = read_charset(config.charset) if config.charset else None

    def load(self, *, report: bool = True) -> None:
        """Extract or read each style, and split it."""
        config = self.config
        self._extracted: list[Extracted] = []
        self.trained_chars: dict[str, str] = {}
        self.counts: dict[str, dict[str, int]] = {}
        chosen = []
        for number, (name, source) in enumerate(zip(self.styles, self._sources, strict=True)):
            text = self._text or (gb2312() if isinstance(source, Font) else source.chars())
            style = extract(source, text[: config.max_glyphs], config.size, self.cache_folder)
            kept = [i for i, char in enumerate(style.chars) if self._trains(char, number)]
            counts = self.counts[name] = {
                "glyphs": len(style.chars),
                "trained": len(kept),
                "missing": len(style.missing),
                "blank": len(style.blank),
            }
            if report:
                log.info(f"{name}: {', '.join(f'{n} {kind}' for kind, n in counts.items())}")
            if not kept:
                raise SourceError(f"{source.name}: has no glyph to train on; see data.charset")
            self._extracted.append(style)
            self.trained_chars[name] = "".join(style.chars[index] for index in kept)
            chosen.append(kept)
        self.store = Store.gather(self._extracted, chosen, pairs=config.pairs == "auto")
        self.keys = {name: s.key for name, s in zip(self.styles, self._extracted, strict=True)}

    def _trains(self, char: str, style: int) -> bool:
        owner = zlib.crc32(char.encode()) // 20 % len(self.styles)  # the remainder is the split
        return split_of(char) == "train" and (owner == style or not self.config.disjoint)

    def held_out(self, split: Split) -> dict[str, GlyphSet]:
        """Each style's glyphs of the validation or the test characters."""
        return {
            name: style.pick(char for char in style.chars if split_of(char) == split)
            for name, style in zip(self.styles, self._extracted, strict=True)
        }

    def most_shared(self, count: int) -> list[GlyphSet]:
        """Up to `count` training characters of each style, first those that most styles have.

        They are for the judges, and so do not depend on `data.pairs` or `data.disjoint`.
        """
        styles_with = Counter("".join(style.chars for style in self._extracted))
        sets = []
        for style in self._extracted:
            chars = [char for char in style.chars if split_of(char) == "train"]
            chars.sort(key=lambda char: (-styles_with[char], zlib.crc32(char.encode())))
            sets.append(style.pick(chars[:count]))
        return sets

    def place(self, device: torch.device) -> None:
        """Move the training set to `device` if it fits. If not, each batch is copied there."""
        if device.type == "cuda" and self.store.glyphs.device != device:
            if self.store.nbytes <= DEVICE_SHARE * torch.cuda.mem_get_info(device)[0]:
                self.store = self.store.to(device)
            else:
                log.info("The training set is too large for the GPU, so it stays on the host.")

    def train_dataloader(self) -> Stream:
        assert self.trainer is not None
        stage: Any = self.trainer.lightning_module
        seed, steps, glyphs = stage.draws()
        return Stream(self.store, seed, steps, glyphs, stage.global_rank, self.trainer.world_size)
