"""All of one style's signs, each made when it is first asked for."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from fontTools.ttLib import TTFont

from chirogan.glyphs.fonts import Font, sample_font
from chirogan.glyphs.glyphset import Ink, Origin
from chirogan.outlines.shapes import Frame, Shape
from chirogan.signs import deriving


class Pen(NamedTuple):
    """How a style draws a line."""

    width: float
    render: Callable[[Ink], Ink]
    freehand: bool


class Sign(NamedTuple):
    forms: list[Shape]
    """More than one if the user wrote it more than once."""
    origin: Origin


class Typecase:
    def __init__(
        self,
        pen: Callable[[], Pen],
        written: Mapping[str, Sequence[Ink]],
        fonts: Sequence[TTFont] = (),
        sources: Sequence[Font] = (),
    ) -> None:
        """
        Args:
            written: The user's own, which come first.
            fonts: Those in this very style, whose curves are copied.
            sources: Those that show how any other sign goes, before `kai` does.
        """
        self._pen, self._written, self._fonts = cache(pen), written, fonts
        self._sources = [*sources, sample_font("kai")]
        self.sign = cache(self._sign)

    def ink(self, char: str, size: int, *, vertical: bool = False) -> Ink | None:
        """In the cell of a hanzi, in a row or in a column."""
        char = deriving.VERTICAL.get(char, char) if vertical else char
        sign = self.sign(char)
        return Frame.usual(size).ink(deriving.in_cell(char, sign.forms[0])) if sign else None

    def _sign(self, char: str) -> Sign | None:
        if char == "\xa0":
            return self.sign(" ")
        if char in deriving.HORIZONTAL and char not in self._written:
            upright = deriving.HORIZONTAL[char]
            sign = self.sign(upright)
            return sign and Sign([deriving.vertical(upright, sign.forms[0])], _built(sign))
        return (
            self._by_the_user(char)
            or self._copied(char)
            or self._derived(char)
            or self._drawn(char)
        )

    def _pattern(self, char: str) -> Shape | None:
        shapes = (Shape.copied(each.sign_tables, char) for each in self._sources)
        return next(filter(None, shapes), None)

    def _by_the_user(self, char: str) -> Sign | None:
        if char in self._written:
            return self._fitted(char, self._written[char], "written")
        if other := next((c for c in deriving.STAND_INS.get(char, "") if c in self._written), None):
            return self._fitted(char, self._written[other], "composed")
        return (
            self._derived(char) if unicodedata.normalize("NFD", char)[0] in self._written else None
        )

    def _copied(self, char: str) -> Sign | None:
        shape = next(filter(None, (Shape.copied(font, char) for font in self._fonts)), None)
        return Sign([shape], "borrowed") if shape else None

    def _fitted(self, char: str, inks: Sequence[Ink], origin: Origin) -> Sign | None:
        from chirogan.signs import lettering  # OpenCV is slow to import

        if pattern := self._pattern(char):
            forms = [lettering.written(ink, pattern, self._pen().width) for ink in inks]
        else:
            forms = list(map(lettering.as_it_is, inks))
        return Sign(list(filter(None, forms)), origin) if any(forms) else None

    def _derived(self, char: str) -> Sign | None:
        if parts := deriving.parts_of(char):
            letter, accent = map(self.sign, parts)
            if letter and accent:
                shape = deriving.accented(char, letter.forms[0], accent.forms[0])
                return Sign([shape], _built(letter))
        narrow = unicodedata.normalize("NFKC", char)
        if (
            "！" <= char <= "｝"
            and (sign := self.sign(narrow))
            and (pattern := self._pattern(char))
        ):
            return Sign([sign.forms[0].centred(pattern.middle().real)], _built(sign))
        return None

    def _drawn(self, char: str) -> Sign | None:
        if not (pattern := self._pattern(char)):
            return None
        if not pattern.outline:
            return Sign([pattern], "borrowed")
        from chirogan.signs import lettering

        pen = self._pen()
        if not (shape := lettering.drawn(char, pattern, pen.width, pen.render)):
            return Sign([pattern], "borrowed")
        return Sign([lettering.by_hand(char, shape) if pen.freehand else shape], "drawn")


def _built(sign: Sign) -> Origin:
    """The origin of what is made from it."""
    return "composed" if sign.origin == "written" else sign.origin
