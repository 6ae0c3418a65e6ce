"""Pairs of real glyphs that show the same character, and pairs that do not."""

import random
from collections.abc import Sequence
from itertools import accumulate, combinations

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.glyphs.glyphset import GlyphSet, Ink

RIVALS = 3  # the nearest characters that count as a glyph's look-alikes


def look_alikes(ink: Ink, count: int = 1) -> Tensor:
    """For each of one style's glyphs, the `count` others that are nearest in their pixels."""
    small = torch.cat(
        [F.adaptive_avg_pool2d(part.float(), 32) for part in torch.from_numpy(ink).split(256)]
    )
    rows = F.normalize((small - small.mean(0)).flatten(1))
    return (rows @ rows.T).fill_diagonal_(-2).topk(min(count, len(ink) - 1)).indices


def matched(sets: Sequence[GlyphSet]) -> list[tuple[int, int]]:
    """Every pair of one character in two styles. The glyphs are numbered through all the sets."""
    places: dict[str, list[int]] = {}
    for number, char in enumerate("".join(glyphs.chars for glyphs in sets)):
        places.setdefault(char, []).append(number)
    return [pair for numbers in places.values() for pair in combinations(numbers, 2)]


def draw_pairs(sets: Sequence[GlyphSet], count: int) -> tuple[Tensor, Tensor]:
    """Up to `count` matched pairs and as many unmatched, each of shape (pairs, 2).

    An unmatched pair is a matched one with a glyph replaced: half the time by a look-alike in its
    style, and otherwise by any glyph of another character.
    """
    rng, chars = random.Random(0), "".join(glyphs.chars for glyphs in sets)
    starts = accumulate(map(len, sets), initial=0)
    rivals = [
        row
        for glyphs, start in zip(sets, starts, strict=False)
        for row in (look_alikes(glyphs.ink, RIVALS) + start).tolist()
    ]
    same = matched(sets)
    same = rng.sample(same, min(count, len(same)))
    different = []
    for number, pair in enumerate(same):
        kept, other = rng.sample(pair, 2)
        if number % 2 and rivals[other]:
            other = rng.choice(rivals[other])
        while chars[other] == chars[kept]:
            other = rng.randrange(len(chars))
        different.append((kept, other))
    return torch.tensor(same), torch.tensor(different)
