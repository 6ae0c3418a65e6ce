"""What the page's controls do. Each result ends with a sentence, which the page shows as text."""

import base64
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image

import chirogan
from chirogan import strokes, typesetting
from chirogan.errors import ChiroganError, SourceError
from chirogan.glyphs import sheets
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.model import Model
from chirogan.strokes import pictures

LONGEST = 200  # characters of a text
SHOWN = 10  # of them, step by step
STROKES = {
    "横 horizontal": ("一", 0),
    "竖 vertical": ("十", 1),
    "撇 left-falling": ("人", 0),
    "捺 right-falling": ("人", 1),
    "点 dot": ("永", 0),
}
TEXT, DRAWING, UPLOAD = "Text", "Drawing", "Upload"

type Picture = Image.Image | None


class Actions:
    def __init__(self, model: Model, composer: strokes.Composer, folder: Path) -> None:
        """`folder` takes the files that are made for download."""
        self.model, self.composer, self._folder = model, composer, folder

    def write(self, style: str, *given: Any) -> Iterator[tuple[Picture, Picture, str]]:
        """First the line in the chosen style, and then the steps of every style."""
        try:
            glyphs, text = self._source(*given)
            made = self.model.translate_glyphs(glyphs, style=style)
        except ChiroganError as error:
            yield None, None, _sentence(error)
            return
        line, said = (
            typesetting.set_text(made, typesetting.lay_out(made, text)),
            f"{made.summary()}.",
        )
        yield line, None, said
        first = GlyphSet(glyphs.chars[:SHOWN], glyphs.ink[:SHOWN])
        steps = {name: self.model.translate_steps(first, style=name) for name in self.model.styles}
        rows = [("source", first.ink), ("skeleton", steps[style][0])]
        for name, (_, transformed, result) in steps.items():
            rows += [(f"{name}: skeleton", transformed), (name, result)]
        yield line, sheets.captioned_rows(rows), said

    def download(self, kind: str, style: str, *given: Any) -> tuple[str | None, str]:
        """`kind` is `png`, `svg`, `text font` or `whole font`."""
        try:
            if kind == "whole font":
                path = self._new("ChiroGAN.ttf")
                return str(path), f"{chirogan.make_font(self.model, path, style=style).summary()}."
            glyphs, text = self._source(*given)
            if kind == "text font":
                if text is None:
                    raise SourceError("a font needs a typed text, since a picture has no label")
                path = self._new("ChiroGAN.ttf")
                report = chirogan.make_font(self.model, path, style=style, text=text)
                return str(path), f"{report.summary()}."
            path, made = self._new(f"text.{kind}"), self.model.translate_glyphs(glyphs, style=style)
            typesetting.save_text(made, path, text)
            return str(path), f"{made.summary()}."
        except ChiroganError as error:
            return None, _sentence(error)

    def restyle(self, stroke: str, text: str, *values: float) -> tuple[Picture, Picture, str]:
        """`values` are the named controls, and then b."""
        try:
            style, (char, number) = strokes.Style.of(values), STROKES[stroke]
            model = self.composer.model_of(char, number)
            (ink,) = pictures.each(pictures.beside(model.mean, strokes.styled(model, style)), 256)
            glyphs = _required(self.composer.glyphs(_limited(text), style, 256))
        except ChiroganError as error:
            return None, None, _sentence(error)
        line = typesetting.set_text(glyphs, typesetting.lay_out(glyphs, text))
        return sheets.to_picture(ink), line, f"{glyphs.summary()}."

    def keep(self, png: str) -> str | None:
        """The drawing as a file, from base 64."""
        if not png:
            return None
        (path := self._new("drawing.png")).write_bytes(base64.b64decode(png))
        return str(path)

    def _source(
        self, way: str, text: str, drawing: str | None, upload: str | None
    ) -> tuple[GlyphSet, str | None]:
        size = self.model.settings.size
        if way == TEXT:
            return _required(chirogan.open_source("sample:kai").glyphs(_limited(text), size)), text
        if not (path := drawing if way == DRAWING else upload):
            raise SourceError(f"there is no {way.lower()} yet")
        glyphs = _required(chirogan.open_source(path).glyphs(size=size))
        _limited(glyphs.chars)  # it may be a whole page
        return glyphs, None

    def _new(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder), name)


def _limited(text: str) -> str:
    if len(text) > LONGEST:
        raise SourceError(f"the page takes {LONGEST} characters; `chirogan translate` takes more")
    return text


def _required(glyphs: GlyphSet) -> GlyphSet:
    if not len(glyphs):
        raise SourceError(glyphs.why_empty())
    return glyphs


def _sentence(error: ChiroganError) -> str:
    text = str(error)
    return f"{text[0].upper()}{text[1:]}."
