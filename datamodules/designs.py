"""What a base model learns from: many fonts, and thousands of designs that are varied from them."""

from collections import Counter
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Self

import torch
from torch import Tensor

from chirogan.configs.schema import BaseStageConfig
from chirogan.datamodules.cache import Extracted, pack_glyphs, unpack_glyphs
from chirogan.datamodules.store import WOBBLE_GRID, Batch, Store
from chirogan.datamodules.variations import Variation
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import split_of
from chirogan.glyphs.fonts import SAMPLE_FONTS, Font, sample_font
from chirogan.glyphs.glyphset import FONT_SUFFIXES, INK_THRESHOLD
from chirogan.networks.enet import skeletonize
from chirogan.networks.skeletons import Pixels

SOURCES = {"kai": 0.7, "song": 0.15, "round": 0.15}
"""The sample fonts that are translated from, and how often."""
HANDS = ("pen", "kai", "brush", "running")  # the kinds that are most often varied as handwriting
PLAIN = 0.2  # the share of designs that are a font as it is
AT_ONCE = {"cpu": 128, "cuda": 3072}  # glyphs


def fonts_in(folder: Path) -> list[tuple[str, Font]]:
    """The sample fonts and then the folder's, each with its kind: the name of its subfolder."""
    files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in FONT_SUFFIXES)
    if not files:
        raise SourceError(f"{folder}: holds no fonts; scripts/fetch_base_fonts.py fetches ours")
    samples = dict.fromkeys([*SOURCES, *SAMPLE_FONTS])
    return [(n, sample_font(n)) for n in samples] + [(f.parent.name, Font(f)) for f in files]


@dataclass
class Designs:
    """It stands in for a `Store`. In a batch, each design has a column of glyphs."""

    glyphs: Tensor
    """Packed, one design after another."""
    skeletons: Pixels
    starts: Tensor
    longest: int
    sources: Tensor
    """For each glyph, the index in `fonts` of its character in a source font."""
    classes: Tensor
    """For each design, its font, or one more than the last if a pen has redrawn it."""
    fonts: Store
    group: int
    """The glyphs of one design in a batch."""

    @classmethod
    def varied(
        cls,
        fonts: list[Extracted],
        kinds: list[str],
        config: BaseStageConfig,
        seed: int,
        device: torch.device,
    ) -> Self:
        """Each kind of font gets an equal share of the designs."""
        known = set.intersection(*(set(font.chars) for font in fonts[: len(SOURCES)]))
        chosen = [
            [n for n, char in enumerate(font.chars) if char in known and split_of(char) == "train"]
            for font in fonts
        ]
        store = Store.gather(fonts, chosen, pairs=True).to(device)
        generator = torch.Generator(device).manual_seed(seed)

        def choices(weights: list[float], count: int) -> Tensor:
            return torch.tensor(weights, device=device).multinomial(
                count, True, generator=generator
            )

        counts = Counter(kinds)
        shares = [1 / counts[kind] if own else 0 for kind, own in zip(kinds, chosen, strict=True)]
        font = choices(shares, config.designs)
        chance = torch.rand(config.designs, config.glyphs + 4, generator=generator, device=device)
        index = store.pick(font[:, None], chance[:, 4:])
        handlike = torch.tensor([kind in HANDS for kind in kinds], device=device)[font]
        changed = chance[:, 0] > PLAIN
        by_hand = changed & (chance[:, 1] < torch.where(handlike, 0.8, 0.2))
        pen = by_hand & (chance[:, 2] < torch.where(handlike, 0.5, 0.9))

        parts = []
        for some in batched(range(config.designs), max(1, AT_ONCE[device.type] // config.glyphs)):
            own = slice(some[0], some[-1] + 1)
            plain = unpack_glyphs(store.glyphs[index[own]])
            variation = Variation(plain / 255, generator)
            pixels = store.points(index[own].flatten()).unflatten(0, (len(some), -1))
            variation.thicken(changed[own] & (chance[own, 3] < 0.4))
            variation.redraw_with_pen(pen[own], pixels.long())
            variation.reshape(changed[own], by_hand[own])
            variation.wear(by_hand[own])
            ink = (255 * variation.ink).round().byte()
            ink = torch.where(ink.amax((2, 3), keepdim=True) < INK_THRESHOLD, plain, ink)
            parts.append(
                (pack_glyphs(ink).flatten(0, 1), *Pixels.of(skeletonize(ink).flatten(0, 1)))
            )
        glyphs, *lists = map(torch.cat, zip(*parts, strict=True))
        skeletons = Pixels(*lists)
        sources = store.partners[index.flatten(), choices(list(SOURCES.values()), index.numel())]
        longest = int(max(skeletons.counts.max(), store.counts[sources].max()))
        classes = torch.where(pen, len(fonts), font)
        group = config.references + 1
        return cls(glyphs, skeletons, skeletons.starts(), longest, sources, classes, store, group)

    def draw(self, count: int, seed: int, *, translating: bool = False) -> Batch:
        """The glyph at place n has the design of the one at n + `count` / `group`."""
        device, each = self.glyphs.device, len(self.glyphs) // len(self.classes)
        generator = torch.Generator(device).manual_seed(seed)
        which, start, mix, swap, shake = torch.rand(5, count, generator=generator, device=device)
        wobble = torch.randn(count, 2, WOBBLE_GRID, WOBBLE_GRID, generator=generator, device=device)
        place, columns = torch.arange(count, device=device), count // self.group
        design = (which.double() * len(self.classes)).long()[place % columns]
        index = design * each + ((start * each).long()[place % columns] + place // columns) % each
        source, style = self.sources[index], self.classes[design]
        return Batch(
            ink=unpack_glyphs(self.glyphs[index]),
            points=self.skeletons.take(
                self.starts[index], self.skeletons.counts[index], self.longest
            ),
            source=style,
            target=style,
            partner=self.fonts.points(source, self.longest),
            partner_ink=unpack_glyphs(self.fonts.glyphs[source]),
            paired=source >= 0,
            mix=mix,
            swap=swap,
            wobble=wobble * shake[:, None, None, None] ** 2,
        )
