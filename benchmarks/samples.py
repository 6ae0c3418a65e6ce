"""Which of a style's glyphs serve as samples, which are written, and which KID compares with."""

import random
from collections import Counter
from dataclasses import dataclass

from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.glyphs.fonts import Font, sample_font
from chirogan.glyphs.glyphset import Source
from chirogan.scans.pages.template import most_useful

ENOUGH = 300


@dataclass
class Split:
    samples: str
    held: str
    """Characters of the asked split, and for a small set also some unused ones."""
    others: str
    """Those of the real glyphs that KID is measured against."""

    @classmethod
    def of(cls, source: Source, count: int, split: str) -> "Split":
        """Samples are training characters: the template's first, or a calligrapher's at random."""
        whole = len(source.chars()) > 3000
        known = set(gb2312() if whole else sample_font("kai").chars())
        chars = [char for char in source.chars() if char in known]
        if isinstance(source, Font):  # some may be blank
            chars = list(source.glyphs("".join(chars), 32).chars)
        pool = [char for char in chars if split_of(char) == "train"]
        random.Random(0).shuffle(pool)
        if whole:
            rank = {char: n for n, char in enumerate(most_useful("gb2312", 1000))}
            pool.sort(key=lambda char: rank.get(char, len(rank)))
        images = Counter(pool if whole else source.glyphs("".join(pool), every=True).chars)
        samples = ""
        while pool and sum(images[char] for char in samples) < count:
            samples += pool.pop(0)
        random.Random(1).shuffle(pool)
        held = [char for char in chars if split_of(char) == split]
        others = [char for char in chars if split_of(char) not in (split, "train")]
        halves = (pool[::2], pool[1::2]) if split == "val" else (pool[1::2], pool[::2])
        for chosen, spare in zip((held, others), halves, strict=True):
            chosen += spare[: max(0, ENOUGH - len(chosen))]
        return cls(samples, "".join(held), "".join(others))
