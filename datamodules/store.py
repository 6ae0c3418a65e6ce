"""The training glyphs of all styles in a few tensors, and batches drawn from them in place."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Literal, NamedTuple, Self

import torch
from torch import Tensor

from chirogan.datamodules.cache import Extracted, pack_glyphs, unpack_glyphs
from chirogan.glyphs.charsets import can_pair
from chirogan.glyphs.glyphset import INK_THRESHOLD
from chirogan.networks.enet import skeletonize
from chirogan.networks.skeletons import Pixels

WOBBLE_GRID = 16
AT_ONCE = 64  # glyphs that are translated


class Batch(NamedTuple):
    """All that a step depends on, its random numbers included.

    A step is then a plain function of its batch. That is why a resumed run, a run on several
    ranks and a step replayed as a CUDA graph all compute the same update.
    """

    ink: Tensor
    """The glyphs x, as bytes."""
    points: Tensor
    """Their skeletons y."""
    source: Tensor
    """Their styles s."""
    target: Tensor
    """The styles t to translate them into."""
    partner: Tensor
    """The skeleton of the same character in style t, or y itself where `paired` is False."""
    partner_ink: Tensor
    """The glyph whose skeleton that is."""
    paired: Tensor
    mix: Tensor
    """Uniform in [0, 1): where the gradient penalty samples between real and fake."""
    swap: Tensor
    """Uniform in [0, 1): whether and where the history pool swaps."""
    wobble: Tensor
    """A random flow: of unit scale at most, and often near zero."""

    def every(self, stride: int, start: int) -> "Batch":
        return Batch(*(tensor[start::stride] for tensor in self))

    def chunks(self, count: int) -> list["Batch"]:
        return [Batch(*parts) for parts in zip(*(t.chunk(count) for t in self), strict=True)]


@dataclass
class Store:
    glyphs: Tensor
    coordinates: Tensor
    starts: Tensor
    counts: Tensor
    first: Tensor
    """For each style, the index of its first glyph."""
    sizes: Tensor
    partners: Tensor
    """Shape (glyphs, styles): the index of the same character in each style, or -1."""
    taught: Tensor
    """The styles that a run learns to draw. Any others are only sources."""
    longest: int

    @classmethod
    def gather(cls, styles: list[Extracted], chosen: list[list[int]], *, pairs: bool) -> Self:
        """Keep the `chosen` glyphs of each style. Without `pairs` no label is read."""
        sizes = torch.tensor([len(indices) for indices in chosen])
        first = sizes.cumsum(0) - sizes
        glyphs = styles[0].glyphs.new_empty(int(sizes.sum()), *styles[0].glyphs.shape[1:])
        coordinates, counts = [], []
        for style, indices, start in zip(styles, chosen, first.tolist(), strict=True):
            glyphs[start : start + len(indices)] = style.glyphs[indices]
            lists = style.skeletons.coordinates.split(style.skeletons.counts.tolist())
            coordinates += [lists[index] for index in indices]
            counts.append(style.skeletons.counts[indices])
        pixels = Pixels(torch.cat(coordinates), torch.cat(counts))

        partners = torch.full((len(glyphs), len(styles)), -1)
        if pairs:
            labels = [[s.chars[n] for n in kept] for s, kept in zip(styles, chosen, strict=True)]
            for column, start in enumerate(first.tolist()):
                place = {c: start + n for n, c in enumerate(labels[column]) if can_pair(c)}
                found = [place.get(char, -1) for chars in labels for char in chars]
                partners[:, column] = torch.tensor(found)
                own = torch.arange(start, start + len(labels[column]))
                partners[own, column] = own  # and not another image of the same character
        longest = int(pixels.counts.max())
        return cls(
            glyphs,
            pixels.coordinates,
            pixels.starts(),
            pixels.counts,
            first,
            sizes,
            partners,
            torch.arange(len(styles)),
            longest,
        )

    def with_translations(self, translate: Callable[[Tensor, Tensor], Tensor], most: int) -> Self:
        """A store in which each glyph's partners are its translations into up to `most` styles.

        `translate` takes points and styles, and gives glyphs as bytes.
        """
        count, styles, device = len(self.glyphs), len(self.sizes), self.glyphs.device
        own, copies = torch.repeat_interleave(self.sizes), min(most, styles - 1)
        parts = [(self.glyphs, self.coordinates, self.counts)]
        for copy, index in product(
            range(copies), torch.arange(count, device=device).split(AT_ONCE)
        ):
            target = (own[index] + 1 + (index + copy) % (styles - 1)) % styles
            ink = translate(self.points(index), target).to(device)
            is_blank = ink.amax((1, 2), keepdim=True) < INK_THRESHOLD
            ink = torch.where(is_blank, unpack_glyphs(self.glyphs[index]), ink)
            parts.append((pack_glyphs(ink), *Pixels.of(skeletonize(ink))))
        glyphs, coordinates, counts = map(torch.cat, zip(*parts, strict=True))
        rows, columns = (torch.arange(n, device=device) for n in (count, styles))
        return replace(
            self,
            glyphs=glyphs,
            coordinates=coordinates,
            starts=counts.cumsum(0) - counts,
            counts=counts,
            partners=rows[:, None] + count * (1 + (rows[:, None] + columns) % copies),
            longest=int(counts.max()),
        )

    def _tensors(self) -> dict[str, Tensor]:
        values = {spec.name: getattr(self, spec.name) for spec in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, Tensor)}

    @property
    def nbytes(self) -> int:
        return sum(tensor.nbytes for tensor in self._tensors().values())

    def to(self, device: torch.device) -> Self:
        moved = {name: tensor.to(device) for name, tensor in self._tensors().items()}
        return replace(self, **moved)  # type: ignore[arg-type]

    def pairing(self) -> Literal["none", "some", "all"]:
        """How many of the taught glyphs have their character in another style too."""
        styles = torch.repeat_interleave(self.sizes)
        found = (self.partners[torch.isin(styles, self.taught)] >= 0).sum(1)
        if found.max() <= 1:
            return "none"
        return "all" if found.min() == len(self.sizes) else "some"

    def spread(self, count: int) -> Tensor:
        """Shape (styles, count): indices spaced evenly through each style, which may repeat."""
        steps = torch.arange(count, device=self.sizes.device)
        return self.first[:, None] + steps * self.sizes[:, None] // count

    def points(self, index: Tensor, length: int = 0) -> Tensor:
        pixels = Pixels(self.coordinates, self.counts)
        return pixels.take(self.starts[index], self.counts[index], length or self.longest)

    def pick(self, style: Tensor, chance: Tensor) -> Tensor:
        return self.first[style] + (chance.double() * self.sizes[style]).long()

    def draw(self, count: int, seed: int, *, translating: bool = False) -> Batch:
        """A batch that depends on `seed` alone, in which the taught styles take equal turns.

        They are the source styles. But in `translating` into a few taught styles they are the
        targets, and their glyph is drawn first, so that even a small set gives a pair each time.
        """
        device, styles, turns = self.glyphs.device, len(self.sizes), len(self.taught)
        generator = torch.Generator(device).manual_seed(seed)
        pick, aim, mix, swap, shake = torch.rand(5, count, generator=generator, device=device)
        shape = (count, 2, WOBBLE_GRID, WOBBLE_GRID)
        wobble = torch.randn(shape, generator=generator, device=device)

        source = self.taught[(torch.arange(count, device=device) + seed % turns) % turns]
        target = (aim.double() * styles).long()
        if turns < styles:
            target = (source + 1 + (aim.double() * (styles - 1)).long()) % styles
        index = self.pick(source, pick)
        partner = self.partners[index, target]
        paired = partner >= 0
        if translating and turns < styles:
            index, partner = torch.where(paired, partner, self.pick(target, shake)), index
            source, target = target, source
        partner = torch.where(paired, partner, index)
        return Batch(
            ink=unpack_glyphs(self.glyphs[index]),
            points=self.points(index),
            source=source,
            target=target,
            partner=self.points(partner),
            partner_ink=unpack_glyphs(self.glyphs[partner]),
            paired=paired,
            mix=mix,
            swap=swap,
            wobble=wobble * shake[:, None, None, None] ** 2,
        )
