"""The DataModule: sources in; a stream of training batches and the held-out glyphs out."""

import hashlib
import logging
import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, KeysView
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, override

import torch
from lightning.pytorch import LightningDataModule
from platformdirs import user_cache_path

from chirogan.configs.schema import BaseStageConfig, DataConfig
from chirogan.datamodules.cache import Extracted, extract, identity, unpack_glyphs
from chirogan.datamodules.designs import Designs, fonts_in
from chirogan.datamodules.store import Batch, Store
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import Split, can_pair, gb2312, is_label, read_charset, split_of
from chirogan.glyphs.fonts import Font
from chirogan.glyphs.glyphset import GlyphSet, Note, Source, named
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.scores import Direction
from chirogan.sources import open_source

log = logging.getLogger(__name__)

FEW_IMAGES = 500  # a style with fewer cannot spare any
DEVICE_SHARE = 0.5  # of a GPU's free memory that the training set may take


@dataclass
class Stream:
    """An epoch of batches. Each is seeded by its step, so there is no position to save."""

    store: Store | Designs
    seed: str
    glyphs_per_step: int
    rank: int = 0
    ranks: int = 1
    translating: bool = False
    steps_taken: Callable[[], int] = int

    def batch(self, step: int) -> Batch:
        seed = int.from_bytes(hashlib.sha256(f"{self.seed}/{step}".encode()).digest()[:7])
        batch = self.store.draw(self.glyphs_per_step, seed, translating=self.translating)
        return batch.every(self.ranks, self.rank)

    def __len__(self) -> int:
        return math.ceil(len(self.store.glyphs) / self.glyphs_per_step)

    def __iter__(self) -> Iterator[Batch]:
        return (self.batch(self.steps_taken()) for _ in range(len(self)))


class GlyphDataModule(LightningDataModule):
    def __init__(self, config: DataConfig) -> None:
        """Open the sources, so that a bad one fails at once. `setup` does the work."""
        super().__init__()
        self.config = config
        self.styles = list(config.styles)
        self.cache_folder = Path(config.cache_dir or user_cache_path("chirogan")).expanduser()
        self.sources = [open_source(source) for source in config.styles.values()]
        if len({each.pairs_folder for each in self.sources} - {None}) > 1:
            raise SourceError("data.styles can take its pairs from only one folder")
        self._text = read_charset(config.charset) if config.charset else None
        self.fonts = fonts_in(Path(config.fonts).expanduser()) if config.fonts else []
        """Those that a base model learns from, each with its kind."""

    @override
    def setup(self, stage: str = "fit", *, report: bool = False) -> None:
        """Extract or read each style, and split it. A second call does nothing."""
        if hasattr(self, "store"):
            return
        config = self.config
        self._extracted: list[Extracted] = []
        self.trained_chars: dict[str, str] = {}
        self.counts: dict[str, dict[str, int]] = {}
        self.notes: dict[str, list[Note]] = {}
        self._whole: set[str] = set()
        self._chosen: list[list[int]] = []
        for number, (name, source) in enumerate(zip(self.styles, self.sources, strict=True)):
            style = extract(source, self._text_of(source), config.size, self.cache_folder)
            if not isinstance(source, Font) and len(style.chars) < FEW_IMAGES:
                self._whole.add(name)
            kept = [
                index
                for index, char in enumerate(style.chars)
                if self._split(name, char) == "train" and self._owns(number, char)
            ]
            self.counts[name] = {
                "glyphs": len(style.chars),
                "trained": len(kept),
                "held out": sum(self._split(name, char) != "train" for char in style.chars),
                "missing": len(style.missing),
                "blank": len(style.blank),
                "unlabelled": sum(not is_label(char) for char in style.chars),
                "doubted": 0,
            } | Counter(note.kind for note in style.notes)
            self.notes[name] = style.notes
            if not kept:
                hint = "see data.charset" if self._text else "; ".join(named(style.notes, 3))
                raise SourceError(f"{source.name}: has no glyph to train on; {hint}".rstrip("; "))
            if report:
                self._report(name)
            self._extracted.append(style)
            trained = dict.fromkeys(style.chars[index] for index in kept)
            self.trained_chars[name] = "".join(filter(is_label, trained))
            self._chosen.append(kept)
        self.store = Store.gather(self._extracted, self._chosen, pairs=config.pairs == "auto")
        self.cache_keys = [style.key for style in self._extracted]

    @cached_property
    def evaluator(self) -> Evaluator:
        """Of the validation characters."""
        why = "judges.in_training is off; run `chirogan evaluate`"
        return Evaluator(self.held_out("val"), absent={"judges": why})

    def identities(self) -> dict[str, str]:
        """For each style, a hash of all that decides which glyphs it has."""
        sources = zip(self.styles, self.sources, strict=True)
        found = {name: identity(s, self._text_of(s), self.config.size) for name, s in sources}
        fonts = "".join(kind + font.digest() for kind, font in self.fonts)
        return found | ({"data.fonts": hashlib.sha256(fonts.encode()).hexdigest()} if fonts else {})

    def designs(self, config: BaseStageConfig, seed: int, device: torch.device) -> Designs:
        size, folder = self.config.size, self.cache_folder
        fonts = [extract(f, self._text_of(f), size, folder, doubts=False) for _, f in self.fonts]
        return Designs.varied(fonts, [kind for kind, _ in self.fonts], config, seed, device)

    def digests(self) -> dict[str, str]:
        return {name: each.digest() for name, each in zip(self.styles, self.sources, strict=True)}

    def _text_of(self, source: Source) -> str:
        """By default a font also gives each character that some images show, to pair with them."""
        limit = self.config.max_glyphs
        if not isinstance(source, Font):
            chars = source.chars()
            asked = set(self._text or chars)
            return "".join(c for c in chars if c in asked or not is_label(c))[:limit]
        if self._text:
            return self._text[:limit]
        shown = "".join(self._text_of(s) for s in self.sources if not isinstance(s, Font))
        return "".join(dict.fromkeys([*gb2312()[:limit], *filter(is_label, shown)]))

    def _split(self, style: str, char: str) -> Split:
        return "train" if style in self._whole else split_of(char)

    def _owns(self, style: int, char: str) -> bool:
        owner = zlib.crc32(char.encode()) // 20 % len(self.styles)  # the remainder is the split
        return owner == style or not self.config.disjoint or not can_pair(char)

    def _report(self, name: str) -> None:
        parts = [", ".join(f"{n} {kind}" for kind, n in self.counts[name].items() if n)]
        if name in self._whole:
            parts.append(f"with under {FEW_IMAGES} images, none is held out")
        log.info("\n  ".join([f"{name}: {'; '.join(parts)}", *named(self.notes[name])]))

    def _of_split(self, split: Split) -> list[list[str]]:
        """Each style's characters, without a stand-in that two styles have by chance."""
        styles_with = Counter(char for style in self._extracted for char in set(style.chars))
        return [
            [
                char
                for char in dict.fromkeys(style.chars)
                if self._split(name, char) == split and (can_pair(char) or styles_with[char] == 1)
            ]
            for name, style in zip(self.styles, self._extracted, strict=True)
        ]

    def held_out(self, split: Split) -> dict[str, GlyphSet]:
        """Each style's glyphs of the validation or the test characters, one of each."""
        sets = map(Extracted.pick, self._extracted, self._of_split(split))
        return dict(zip(self.styles, sets, strict=True))

    def trained(self) -> dict[str, GlyphSet]:
        """Each style's training glyphs, all of them."""
        return {
            name: GlyphSet(
                "".join(style.chars[n] for n in kept), unpack_glyphs(style.glyphs[kept]).numpy()
            )
            for name, style, kept in zip(self.styles, self._extracted, self._chosen, strict=True)
        }

    def most_shared(self, count: int) -> list[GlyphSet]:
        """Up to `count` training characters of each style, first those that most styles have.

        They are for the judges, and so do not depend on `data.pairs` or `data.disjoint`.
        """
        lists = self._of_split("train")
        styles_with = Counter(char for chars in lists for char in chars)
        for chars in lists:
            chars.sort(key=lambda char: (-styles_with[char], zlib.crc32(char.encode())))
        return list(map(Extracted.pick, self._extracted, (chars[:count] for chars in lists)))

    def place(self, device: torch.device) -> None:
        """Move the training set to `device` if it fits. If not, each batch is copied there."""
        if device.type == "cuda" and self.store.glyphs.device != device:
            if self.store.nbytes <= DEVICE_SHARE * torch.cuda.mem_get_info(device)[0]:
                self.store = self.store.to(device)
            else:
                log.info("The training set is too large for the GPU, so it stays on the host.")

    def stream(self, stage: Any) -> Stream:
        """The batches of a stage's LightningModule, which depend on its name and its schedule."""
        seed, schedule = f"{stage.config.seed}/{stage.name}", stage.schedule
        glyphs, translating = schedule.batch_size * schedule.critic_steps, stage.name != "rnet"
        ranks = stage.global_rank, stage.ranks
        return Stream(stage.training_set(), seed, glyphs, *ranks, translating, lambda: stage.step)

    @override
    def train_dataloader(self) -> Stream:
        assert self.trainer is not None
        self.place(self.trainer.strategy.root_device)
        return self.stream(self.trainer.lightning_module)

    @override
    def val_dataloader(self) -> KeysView[Direction]:
        """Each direction. Lightning would take a list of them for a list of loaders."""
        return dict.fromkeys(product(self.styles, self.styles)).keys()
