"""Signs that are made of other signs."""

import unicodedata

from chirogan.glyphs.charsets import punctuation
from chirogan.outlines.shapes import MIDDLE, UNITS, Shape

MARKS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "ˋˊˆ˜ˉ¨˚ˇ¸", strict=True)
)
"""For each combining accent, the character that shows it alone."""
ACCENT, GAP = 270 + 135j, 55  # the size of an accent at most, and its distance from its letter
CORNER = 760 + 650j  # where a comma stands in a column

_IN_CORNER, _AT_RIGHT = "，、。", "：；！？"
_UPRIGHT = _IN_CORNER + _AT_RIGHT + "〖〗…—～（）｛｝〔〕【】《》〈〉「」『』［］"
_FORMS = "︐︑︒︓︔︕︖︗︘︙︱︴︵︶︷︸︹︺︻︼︽︾︿﹀﹁﹂﹃﹄﹇﹈"
HORIZONTAL = dict(zip(_FORMS, _UPRIGHT, strict=True))
"""For each vertical form, the sign that it is made of."""
VERTICAL = dict(zip(_UPRIGHT + "‘’“”", _FORMS + "﹁﹂﹃﹄", strict=True))
"""What stands for a sign in a column, after GB/T 15834."""


def _stand_ins() -> dict[str, str]:
    wide = {c: unicodedata.normalize("NFKC", c) for c in punctuation() if "！" <= c <= "｝"}
    alike = {"‘": "'", "’": "',", "“": '"', "”": '"', "·": ".", "‧": "·.", "—": "-", "–": "-—"}
    others = {"〇": "O0o", "～": "~", "~": "～", "￥": "¥", "'": "’", '"': "”"}
    return wide | {narrow: each for each, narrow in wide.items()} | alike | others


STAND_INS = _stand_ins()
"""For a sign that the user did not write, those of theirs that can serve as it, best first."""


def parts_of(char: str) -> tuple[str, str] | None:
    """The letter and the topmost accent of an accented letter."""
    *rest, mark = list(unicodedata.normalize("NFD", char))
    letter = unicodedata.normalize("NFC", "".join(rest))
    return (letter, MARKS[mark]) if len(letter) == 1 and mark in MARKS else None


def accented(char: str, letter: Shape, accent: Shape) -> Shape:
    base, *marks = list(unicodedata.normalize("NFD", char))
    low, high = letter.box()
    if base == "i":  # its dot gives way
        level = low.imag + 0.65 * (high - low).imag
        body = [each for each in letter.outline if each.points.imag.min() < level]
        letter = letter._replace(outline=body)
        low, high = letter.box()
    start, end = accent.box()
    scale = min(1, ACCENT.real / (end - start).real, ACCENT.imag / (end - start).imag)
    accent = accent.mapped(lambda points: (points - (start + end) / 2) * scale)
    half, x = (end - start).imag * scale / 2, letter.middle().real
    y = low.imag - half + 15 if marks[-1] == "\u0327" else high.imag + GAP / len(marks) + half
    return letter._replace(outline=letter.outline + accent.shifted(complex(x, y)).outline)


def vertical(char: str, shape: Shape) -> Shape:
    """`char` and `shape` are those of the horizontal sign."""
    if char in _IN_CORNER:
        return shape.shifted(CORNER - shape.middle())._replace(advance=UNITS)
    if char in _AT_RIGHT:
        return shape.centred(CORNER.real)
    wide = shape if shape.advance == UNITS else in_cell(char, shape)
    turned = wide.mapped(lambda points: (points - MIDDLE) * -1j + MIDDLE)
    return turned if char in "「」『』" else turned.centred()


def in_cell(char: str, shape: Shape) -> Shape:
    """A narrow sign in a full em: beside the word that it opens or closes, or in the middle."""
    category, spare = unicodedata.category(char), UNITS - shape.advance
    share = (
        1
        if category in ("Ps", "Pi")
        else 0
        if category in ("Pe", "Pf") or char in ",.;:!?"
        else 0.5
    )
    return shape.shifted(share * spare)._replace(advance=UNITS)
