"""A style's samples at work beside its networks: TNet says where, and RNet draws what is left."""

from collections.abc import Callable, Iterator
from itertools import batched, repeat
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from chirogan.components.composing import Composer, Plan
from chirogan.components.partition import Partition
from chirogan.components.squaring import squared
from chirogan.components.structure import Mask, structures
from chirogan.components.weighting import weighted
from chirogan.glyphs.fonts import sample_font
from chirogan.glyphs.glyphset import SIZE, GlyphSet, Ink, Origin
from chirogan.glyphs.takes import Take
from chirogan.networks.enet import skeletonize
from chirogan.networks.skeletons import displace
from chirogan.networks.tnet import Transformed
from chirogan.outlines.contours import Points


class StyleNetworks(NamedTuple):
    """Those of one style, for one batch at a time."""

    transform: Callable[[Tensor], Transformed]
    """From ENet's skeletons."""
    render: Callable[[Tensor], NDArray[np.float32]]
    """From skeletons' points to RNet's logits."""
    batch_size: int


class Layout(NamedTuple):
    skeletons: Mask
    """Of the glyphs in `kai`."""
    points: Tensor
    """Theirs, after TNet."""
    medians: list[Points]
    """Each character's, after TNet."""


def lay_out(source: GlyphSet, networks: StyleNetworks) -> Layout:
    """For glyphs of `kai` whose structure is known."""
    thin = skeletonize(source.ink)
    skeletons, _, flow = networks.transform(torch.from_numpy(thin))
    assert flow is not None and skeletons.points is not None
    medians = [structures()[char].on_kai for char in source.chars]
    longest = max(each.size for each in medians)
    points = torch.tensor(np.array([np.resize(each, longest) for each in medians]) - (0.5 + 0.5j))
    moved = displace(torch.view_as_real(points).float(), flow.cpu(), SIZE).double().contiguous()
    rows = zip(torch.view_as_complex(moved).numpy() + (0.5 + 0.5j), medians, strict=True)
    return Layout(thin, skeletons.points, [row[: own.size].reshape(own.shape) for row, own in rows])


def draw(
    source: GlyphSet, composer: Composer, networks: StyleNetworks, take: Take
) -> Iterator[tuple[int, Ink, Origin, str]]:
    """For each that the user wrote or that has a structure: its place, glyph, origin and donors."""
    places = []
    for place, (char, known) in enumerate(zip(source.chars, _is_kai(source), strict=True)):
        if char in composer.written:
            yield place, composer.written[char].ink, "written", char
        elif known:
            places.append(place)
    matches = iter(composer.matcher.matches("".join(source.chars[place] for place in places), take))
    for some in map(list, batched(places, networks.batch_size)):
        glyphs = GlyphSet("".join(source.chars[place] for place in some), source.ink[some])
        layout = _framed(glyphs.chars, lay_out(glyphs, networks), composer, take)
        plans = list(map(composer.plan, glyphs.chars, layout.medians, matches))
        ink = np.stack(list(map(composer.ink_of, glyphs.chars, plans)))
        if left := _left_to_rnet(glyphs.chars, layout, plans):
            for number, logits in zip(
                left, networks.render(torch.stack([*left.values()])), strict=True
            ):
                width = composer.width(glyphs.chars[number])
                rest = weighted(logits, left[number].cpu().numpy(), width)
                if composer.corners.square:
                    rest = squared(rest, width, composer.corners.plumb)
                np.maximum(ink[number], rest, out=ink[number])
        for place, own, plan in zip(some, ink, plans, strict=True):
            donors = "".join(composer.samples[part.sample].char for part in plan.parts)
            yield place, own, "composed" if donors else "drawn", donors


def _is_kai(source: GlyphSet) -> Mask:
    """The strokes' places are known in the sample font `kai`, and in no other source."""
    known = "".join(char for char in source.chars if char in structures())
    kai = sample_font("kai").glyphs(known).pick(source.chars)
    return (kai == source.ink).all((1, 2)) & kai.any((1, 2))


def _framed(chars: str, layout: Layout, composer: Composer, take: Take) -> Layout:
    frames = list(map(composer.framing, chars, layout.medians, repeat(take)))
    stretch, shift = (
        torch.view_as_real(torch.tensor(frames, dtype=torch.complex64))
        .to(layout.points)[:, :, None]
        .unbind(1)
    )
    medians = [frame(own) for frame, own in zip(frames, layout.medians, strict=True)]
    return Layout(layout.skeletons, (layout.points + 0.5) * stretch + shift - 0.5, medians)


def _left_to_rnet(chars: str, layout: Layout, plans: list[Plan]) -> dict[int, Tensor]:
    """The points of the strokes that have no donor, for each glyph that has any."""
    left, points = {}, layout.points
    for number, (char, plan) in enumerate(zip(chars, plans, strict=True)):
        if not plan.parts:
            left[number] = points[number]
        elif plan.rest.any():
            partition = Partition(layout.skeletons[number], structures()[char].on_kai)
            if len(kept := np.flatnonzero(partition.pixels_of(plan.rest[None])[0])):
                left[number] = points[number, torch.from_numpy(np.resize(kept, points.shape[1]))]
    return left
