"""Labels that may be wrong. A doubt is only shown: the glyph keeps its label, and is used.

The OCR is the witness. It misreads some true glyphs of every free hand, so one glyph is doubted
only on strong evidence, and on weaker evidence if its neighbours in the list are misread too, as
they are where a list has slipped by a line. The limits were chosen on the training characters of
one everyday hand and four calligraphers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from chirogan.errors import ModelError
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import code_point, is_hanzi
from chirogan.glyphs.glyphset import GlyphSet, Ink, Note, Source
from chirogan.glyphs.ocr import recogniser

DOUBTED = "doubted"
ALONE, AMID_OTHERS, OTHERS = 5, 1, 2.5  # of `Evidence.against`
UNLIKE = 1.7  # of `resemblance.unlikeness`, which a glyph that is doubted alone must reach too
NEIGHBOURS = 3  # on each side


class Evidence(NamedTuple):
    """For each glyph."""

    against: NDArray[np.float64]
    """In powers of ten by which the OCR prefers another hanzi to the label."""
    unlike: NDArray[Any]
    readings: dict[int, str]


def evidence(ink: Ink, chars: str) -> Evidence:
    """Raises ModelError without the OCR."""
    ocr, unlike = recogniser(), resemblance.unlikeness(ink, chars)
    against, readings = np.zeros(len(chars)), {}
    # A glyph that is nearer to its label in `kai` than to any other character needs no OCR.
    for asked in np.array_split(np.flatnonzero(unlike > 1), len(chars) // 256 + 1):
        for number, odds in zip(asked, ocr.odds(ink[asked]), strict=True):
            if (label := ocr.chars.find(chars[number])) >= 0:
                best = (odds * ocr.hanzi).argmax()
                against[number] = np.log10(odds[best] + 1e-20) - np.log10(odds[label] + 1e-20)
                readings[int(number)] = ocr.chars[best]
    return Evidence(against, unlike, readings)


def doubt_labels(glyphs: GlyphSet, source: Source | None = None) -> list[int]:
    """Add a note on each hanzi that does not look like its label, and return their places."""
    places = np.flatnonzero([is_hanzi(char) for char in glyphs.chars])
    if (source and source.is_sample) or not len(places):
        return []
    try:
        chars = "".join(glyphs.chars[place] for place in places)
        against, unlike, readings = evidence(glyphs.ink[places], chars)
    except ModelError as error:
        glyphs.notes.append(Note("unchecked", "the labels", str(error)))
        return []
    windows = sliding_window_view(np.pad(against, NEIGHBOURS, "reflect"), 2 * NEIGHBOURS + 1)
    slipped = (against > AMID_OTHERS) & (np.median(windows, 1) > OTHERS)
    doubted = np.flatnonzero(slipped | ((against > ALONE) & (unlike >= UNLIKE)))
    for number, place in zip(doubted, places[doubted], strict=True):
        char = glyphs.chars[place]
        name = glyphs.files[place] if glyphs.files else code_point(char)
        why = f"looks more like {readings[int(number)]} than {char}; it is used as labelled"
        glyphs.notes.append(Note(DOUBTED, name, why))
    return places[doubted].tolist()
