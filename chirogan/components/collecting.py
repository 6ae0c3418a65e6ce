"""A source's labelled glyphs made into samples, and the characters that would add most to them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import batched

import numpy as np

from chirogan import progress
from chirogan.components.cutting import cut
from chirogan.components.drawing import StyleNetworks, lay_out
from chirogan.components.matching import Match, Matcher
from chirogan.components.samples import DETAIL, Sample
from chirogan.components.structure import Mask, Points, masks_of, structures
from chirogan.errors import ModelError
from chirogan.glyphs.charsets import evenly, gb2312, is_hanzi, kind_of
from chirogan.glyphs.doubts import evidence
from chirogan.glyphs.fonts import sample_font
from chirogan.glyphs.glyphset import SIZE, GlyphSet, Source, resized

MOST = 3400  # characters, which take some minutes to cut
AT_ONCE = 32  # characters
MISREAD = 1  # power of ten by which the OCR prefers another character
SURVEYED, SUGGESTED = 400, 50  # characters that a suggestion looks at, and that it names


def collect(
    source: Source, chars: str, networks: StyleNetworks, earlier: Sequence[Sample] = ()
) -> list[Sample]:
    """The hanzi among `chars`, and the source's written signs. One of `earlier` is not cut again.

    A glyph that the OCR misreads gives no donor. What a model drew is nobody's hand, and gives no
    samples.
    """
    hanzi = "" if source.generated else evenly("".join(filter(is_hanzi, chars)), MOST)
    signs = "".join(char for char in source.chars() if hanzi and kind_of(char) != "hanzi")
    prints = source.fingerprints()
    samples = [each for each in earlier if each.fingerprint == prints.get(each.char)]
    kept = {each.char for each in samples}
    due = [char for char in hanzi + signs if char not in kept]
    for number, some in enumerate(batched(due, AT_ONCE)):
        progress.report("cutting", number * AT_ONCE, len(due))
        glyphs = source.glyphs("".join(some), DETAIL, every=True)
        doubted = _misread(glyphs)
        known = "".join(dict.fromkeys(char for char in glyphs.chars if char in structures()))
        guesses: dict[str, Points] = {}
        for part in map("".join, batched(known, networks.batch_size)):
            layout = lay_out(sample_font("kai").glyphs(part), networks)
            guesses |= dict(zip(part, layout.medians, strict=True))
        for place in sorted(range(len(glyphs)), key=doubted.__contains__):
            char, ink = glyphs.chars[place], glyphs.ink[place]
            sure = char in guesses and place not in doubted
            sample = cut(char, ink, guesses[char]) if sure else Sample.uncut(char, ink)
            samples.append(sample._replace(fingerprint=prints[char]))
    order = {char: place for place, char in enumerate(hanzi + signs)}
    samples = sorted((s for s in samples if s.char in order), key=lambda s: order[s.char])
    return samples if any(is_hanzi(each.char) for each in samples) else []


def _misread(glyphs: GlyphSet) -> list[int]:
    """A wrong label or a variant form would pass into every character that took from it."""
    with suppress(ModelError):  # a machine for training may lack the OCR
        if len(glyphs):
            against = evidence(resized(glyphs.ink, SIZE), glyphs.chars).against
            return np.flatnonzero(against > MISREAD).tolist()
    return []


def _wanting(char: str, matches: list[Match]) -> Mask:
    """Which of its strokes lie in no run of three or more that has a donor."""
    structure = structures()[char]
    masks = masks_of(structure.runs[[match.run for match in matches]], len(structure.medians))
    return ~masks[masks.sum(1) > 2].any(0)


def served_by(fresh: Sequence[Sample], others: Sequence[Sample], chars: str) -> str:
    """The characters for which `fresh` has a run of three strokes or more that `others` lacks."""
    known = "".join(char for char in chars if char in structures())
    offers = {
        c: found for c, found in zip(known, Matcher(fresh).matches(known), strict=True) if found
    }
    served = {char: ~_wanting(char, found) for char, found in offers.items()}
    text = "".join(char for char, strokes in served.items() if strokes.any())
    found = zip(text, Matcher(others).matches(text), strict=True)
    return "".join(char for char, old in found if (served[char] & _wanting(char, old)).sum() > 2)


def share_served(samples: Sequence[Sample], chars: str) -> float:
    """The share of the characters for which the samples have a run of three strokes or more."""
    surveyed = evenly(chars, SURVEYED)
    text = "".join(char for char in surveyed if char in structures())
    found = zip(text, Matcher(samples).matches(text), strict=True)
    return sum(not _wanting(char, matches).all() for char, matches in found) / max(1, len(surveyed))


def worth_writing(samples: Sequence[Sample], made: str) -> str:
    """Simple, common characters whose runs would serve most of what has no donor in `made`."""
    known = "".join(char for char in made if char in structures())
    text = evenly(known, SURVEYED)
    simple = (char for char in gb2312()[:3755:3] if 4 < len(structures()[char].medians) < 12)
    written = {each.char for each in samples}
    imagined = [Sample.imagined(char) for char in simple if char not in written]
    offers: dict[str, set[tuple[str, int]]] = defaultdict(set)
    found = (Matcher(each).matches(text) for each in (samples, imagined))
    for char, real, possible in zip(text, *found, strict=True):
        wanting = _wanting(char, real)
        masks = masks_of(structures()[char].runs, len(wanting))
        for match in (each for each in possible if masks[each.run].sum() > 2):
            strokes = np.flatnonzero(masks[match.run] & wanting).tolist()
            offers[imagined[match.sample].char] |= {(char, stroke) for stroke in strokes}
    chosen = ""
    while len(chosen) < SUGGESTED and any(offers.values()):
        chosen += max(offers, key=lambda char: len(offers[char]))
        offers = {char: own - offers[chosen[-1]] for char, own in offers.items()}
    return chosen
