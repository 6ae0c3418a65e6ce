"""What a model does with text and sources, whatever runs its networks. It needs no torch."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray

from chirogan.components.samples import DETAIL, Sample, stroke_width
from chirogan.errors import ModelError, SourceError
from chirogan.glyphs.charsets import is_hanzi, kind_of
from chirogan.glyphs.fonts import SAMPLE_FONTS, SIGN_FONTS, Font, digest_of, sample_font
from chirogan.glyphs.glyphset import INK_THRESHOLD, GlyphSet, Ink, Order, Origin, Source, resized
from chirogan.glyphs.takes import FIRST, Take
from chirogan.limits import require_size
from chirogan.model_settings import ModelSettings
from chirogan.signs.typecase import Pen, Typecase
from chirogan.sources import DEFAULT_SOURCE, SourceLike, open_source
from chirogan.threads import side_by_side

if TYPE_CHECKING:
    from chirogan.components.composing import Composer
    from chirogan.components.drawing import StyleNetworks

HANDS = ("kai", "brush", "running")  # the sample styles that are not drawn with a ruler
PLAIN = "月本文在的和我是"  # characters whose strokes are as heavy as a letter's should be


class Translator(ABC):
    settings: ModelSettings
    samples: dict[str, list[Sample]]
    """For a style that draws with the user's own ink, the glyphs that give it."""
    _composers: "dict[str, Composer]"

    @property
    @abstractmethod
    def batch_size(self) -> int: ...

    @abstractmethod
    def draw_batch(
        self,
        ink: Ink,
        style: str,
        source_style: str | None,
        transform: bool,
        exact: bool,
        size: int,
    ) -> Ink:
        """ENet, TNet and RNet on glyphs that all have ink. A larger `size` is the result's."""

    @abstractmethod
    def networks_of(self, style: str) -> "StyleNetworks":
        """For composing with samples."""

    @abstractmethod
    def digest(self) -> str:
        """A hash of the networks' weights."""

    @abstractmethod
    def to_bytes(self) -> bytes:
        """Its model file."""

    @property
    def styles(self) -> list[str]:
        return self.settings.all_styles()

    def require(self, style: str) -> None:
        if style not in self.styles:
            raise ModelError(f"the model has no style {style!r}; it has {', '.join(self.styles)}")

    def is_sample(self, style: str) -> bool:
        """Whether the style was learned from the sample font of its name."""
        if style not in SAMPLE_FONTS:
            return False
        return self.settings.digests.get(style) in (
            None,
            digest_of(SAMPLE_FONTS[style].read_bytes()),
        )

    def is_freehand(self, style: str) -> bool:
        if style in self.samples:
            return not self.composer(style).corners.square
        return style in HANDS

    def translate(
        self,
        text: str | None = None,
        *,
        style: str,
        source: SourceLike = DEFAULT_SOURCE,
        size: int | None = None,
        components: bool = True,
        order: Order = "rows",
    ) -> GlyphSet:
        """Write each distinct character of `text` in `style`.

        Args:
            text: The characters. The default is all of a font's hanzi, or all the images.
            style: One of `self.styles`.
            source: Where the characters' shapes come from: a sample font's name, a font file, an
                image or a folder of images, in any style. What it lacks is listed in the result.
            size: The side of the result in pixels. The default is the model's own.
            components: Whether a style that has samples draws with them.
            order: For `columns`, punctuation takes its vertical forms.
        """
        parts = self.translate_parts(text, style, open_source(source), size, components, order)
        return GlyphSet.joined(list(parts))

    def translate_parts(
        self,
        text: str | None,
        style: str,
        source: Source,
        size: int | None,
        components: bool,
        order: Order = "rows",
    ) -> Iterator[GlyphSet]:
        """The same a few at a time, so that memory stays bounded."""
        self.require(style)
        written = self.written_signs(style) if components else {}
        case = self.typecase(style, written, sources=[source]) if isinstance(source, Font) else None

        def translated(part: GlyphSet) -> GlyphSet:
            made = self.translate_glyphs(
                part, style=style, source_style=source.name, size=size, components=components
            )
            for ink, char, done in zip(
                made.ink, part.chars, self._redraws(part, style), strict=True
            ):
                if case and (char in written or not done):
                    sign = case.ink(char, len(ink), vertical=order == "columns")
                    ink[:] = ink if sign is None else sign
            return made

        yield from (
            made for _, made in side_by_side(translated, source.parts(text, self.settings.size))
        )

    def translate_glyphs(
        self,
        glyphs: GlyphSet,
        *,
        style: str,
        source_style: str | None = None,
        size: int | None = None,
        components: bool = True,
        take: Take = FIRST,
    ) -> GlyphSet:
        """The same for glyphs that are drawn already.

        Signs stay as they are, unless the style was trained on their kind. The networks would try
        to make hanzi of them.
        """
        require_size(size)
        size = size or self.settings.size
        known = self._redraws(glyphs, style)
        origins: dict[str, Origin] = {}
        donors = {}
        ink = np.empty((len(glyphs), size, size), np.uint8)
        ink[~known] = resized(glyphs.ink[~known], size)
        if components and style in self.samples:
            from chirogan.components.drawing import draw  # OpenCV is slow to import

            origins = dict.fromkeys(filter(is_hanzi, glyphs.chars), "drawn")
            for place, own, origin, given in draw(
                glyphs, self.composer(style), self.networks_of(style), take
            ):
                ink[place], known[place] = resized(own[None], size)[0], False
                origins[glyphs.chars[place]], donors[glyphs.chars[place]] = origin, given
        left = glyphs.ink[known]
        for glyph, char in zip(left, compress(glyphs.chars, known), strict=True):
            glyph[:] = take.nudged(char, glyph)
        ink[known] = self.translate_images(left, style=style, source_style=source_style, size=size)
        return replace(glyphs, ink=ink, generated=True, origins=origins, donors=donors)

    def translate_images(
        self,
        ink: Ink,
        *,
        style: str,
        source_style: str | None = None,
        transform: bool = True,
        exact: bool = False,
        size: int | None = None,
    ) -> Ink:
        """Translate normalised glyphs, by the networks alone: bytes of shape (N, size, size).

        Only the moment baseline reads `source_style`. Without `transform`, RNet alone draws.
        Unless `exact`, RNet runs in bf16 on a CPU that has it, which is quicker.
        """
        self.require(style)
        own = self.settings.size
        if ink.dtype != np.uint8 or ink.shape[1:] != (own, own):
            raise SourceError(f"glyphs must be uint8 of shape (N, {own}, {own}), not {ink.shape}")
        size = size or own
        result = np.zeros((len(ink), size, size), np.uint8)
        inked = np.flatnonzero(ink.max(axis=(1, 2)) >= INK_THRESHOLD)
        for start in range(0, len(inked), self.batch_size):
            chosen = inked[start : start + self.batch_size]
            drawn = self.draw_batch(ink[chosen], style, source_style, transform, exact, size)
            result[chosen] = resized(drawn, size)
        return result

    def _redraws(self, glyphs: GlyphSet, style: str) -> NDArray[np.bool_]:
        self.require(style)
        known = np.array([kind_of(char) == "hanzi" for char in glyphs.chars], bool)
        if not known.all():
            kinds = {"hanzi", *map(kind_of, self.settings.trained_chars[style])}
            known[:] = [kind_of(char) in kinds for char in glyphs.chars]
        return known

    def keep_samples(self, style: str, samples: list[Sample], source: Source) -> None:
        """A font's notice goes wherever its ink does."""
        self.samples[style] = samples
        if notice := source.notice():
            self.settings.notices[style] = notice

    def composer(self, style: str) -> "Composer":
        from chirogan.components.composing import Composer

        hanzi = [each for each in self.samples[style] if is_hanzi(each.char)]
        composer = self._composers.get(style)
        if not composer or list(map(id, composer.samples)) != list(map(id, hanzi)):
            composer = self._composers[style] = Composer(hanzi)
        return composer

    def written_signs(self, style: str) -> dict[str, list[Ink]]:
        found = defaultdict(list)
        for sample in self.samples.get(style, []):
            if not is_hanzi(sample.char):
                found[sample.char].append(sample.ink)
        return dict(found)

    def typecase(
        self,
        style: str,
        written: Mapping[str, Sequence[Ink]],
        own: Font | None = None,
        sources: Sequence[Font] = (),
    ) -> Typecase:
        """The style's signs. `own` is a font in this very style."""
        fonts = [own.sign_tables] if own else []
        fonts += [TTFont(SIGN_FONTS[style])] if self.is_sample(style) else []
        return Typecase(lambda: self.pen(style), written, fonts, sources)

    def pen(self, style: str) -> Pen:
        size, composer = self.settings.size, self.composer(style) if style in self.samples else None
        if composer:
            width = np.mean(list(map(composer.width, PLAIN)))
        else:
            plain = self.translate_images(sample_font("kai").glyphs(PLAIN, size).ink, style=style)
            width = np.mean(list(map(stroke_width, plain)))

        def render(ink: Ink) -> Ink:
            glyph = resized(ink[None], size)
            return self.translate_images(glyph, style=style, transform=False, size=DETAIL)[0]

        return Pen(float(width), render, self.is_freehand(style))
