"""The requests of the tabs that need no project: a model's styles, and the stroke model."""

import base64
import tempfile
import zlib
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from fastapi.responses import FileResponse

import chirogan
from chirogan import strokes, typesetting
from chirogan.fonts.naming import LONGEST as LONGEST_NAME
from chirogan.glyphs import sheets
from chirogan.glyphs.charsets import gb2312, is_label
from chirogan.glyphs.glyphset import PAGE_SUFFIXES, GlyphSet, Order
from chirogan.glyphs.ocr import recogniser
from chirogan.model import Model
from chirogan.outlines import curves
from chirogan.projects.intake import file_name
from chirogan.strokes import pictures
from chirogan.strokes.controls import DEVIATIONS, STYLE_MODES
from chirogan.strokes.model import PLAUSIBLE
from chirogan.studio.jobs import Job, Jobs
from chirogan.studio.messages import Message, Said, message_of

LONGEST = 200  # characters of a text
SHOWN = 10  # of them, step by step
LEGIBLE = 0.5  # the OCR's probability
STROKES = {
    "heng": ("一", 0),
    "shu": ("十", 1),
    "pie": ("人", 0),
    "na": ("人", 1),
    "dian": ("永", 0),
}
CONTROLS = [*DEVIATIONS, *(f"mode{number + 1}" for number in range(STYLE_MODES))]

type Line = Annotated[int, Query(ge=2, le=typesetting.LINE)]
type Values = Annotated[list[float], Query(min_length=len(CONTROLS), max_length=len(CONTROLS))]
type Picture = Annotated[bytes, Body(media_type="application/octet-stream")]


class Trying:
    def __init__(self, model: Model, data: str | None, folder: Path, jobs: Jobs) -> None:
        """`folder` takes uploads and fonts until the studio stops."""
        self._model, self._data, self._folder, self._jobs = model, data, folder, jobs
        self._fonts: list[Path] = []
        self._read = lru_cache(2)(self._glyphs_in)
        if data:
            self._composer  # noqa: B018, so that bad data stops the command
        self.router = APIRouter(prefix="/try")
        for route in (self.about, self.made):
            self.router.get(f"/{route.__name__}")(route)
        for work in (self.write, self.steps, self.font, self.restyle, self.stroke_font):
            self.router.post(f"/{work.__name__}")(work)

    @cached_property
    def _composer(self) -> strokes.Composer:
        return strokes.Composer(self._data)

    def about(self) -> dict[str, Any]:
        return {
            "styles": self._model.styles,
            "strokes": list(STROKES),
            "controls": CONTROLS,
            "plausible": PLAUSIBLE,
        }

    def write(
        self,
        style: str,
        line: Line,
        text: str | None = None,
        name: str = "",
        order: Order = "rows",
        kind: Literal[".png", ".svg"] = ".png",
        picture: Picture = b"",
    ) -> dict[str, Any]:
        """A text, or else the picture of this name."""
        if text is None:
            glyphs, messages = self._read(name, picture)
            made = self._model.translate_glyphs(glyphs, style=style)
        else:
            made = self._model.translate(_limited(text), style=style, order=order)
            messages = _lacking(made)
        file = typesetting.picture_of(made, typesetting.lay_out(made, text, order, line), kind)
        return {"picture": _encoded(file), "messages": messages}

    def steps(
        self, text: str | None = None, name: str = "", picture: Picture = b""
    ) -> dict[str, Any]:
        glyphs = (
            self._read(name, picture)[0]
            if text is None
            else chirogan.open_source("sample:kai").glyphs(
                _limited(text), self._model.settings.size
            )
        )
        if not len(first := GlyphSet(glyphs.chars[:SHOWN], glyphs.ink[:SHOWN])):
            return {"rows": []}
        steps = {
            style: self._model.translate_steps(first, style=style) for style in self._model.styles
        }
        rows = [("source", "", first.ink), ("skeleton", "", next(iter(steps.values()))[0])]
        for style, (_, transformed, result) in steps.items():
            rows += [("moved", style, transformed), ("result", style, result)]
        return {
            "rows": [
                (step, style, _encoded(sheets.png_of(sheets.contact_sheet(ink))))
                for step, style, ink in rows
            ]
        }

    def font(self, style: str, text: str | None = None) -> Job:
        """Of a text, or else of GB2312."""
        self._model.require(style)
        path = self._new_font(style.title(), text and _limited(text))

        def work() -> dict[str, Any]:
            chirogan.make_font(
                self._model, path, style=style, text=gb2312() if text is None else text
            )
            return self._offer(path)

        return self._jobs.start(
            {
                "key": "job_style_font" if text is None else "job_text_font",
                "style": style,
                "text": text,
            },
            work,
        )

    def restyle(self, stroke: str, text: str, values: Values, line: Line) -> dict[str, Any]:
        if stroke not in STROKES:
            raise Said("failed")
        style, model = strokes.Style.of(values), self._composer.model_of(*STROKES[stroke])
        (ink,) = pictures.each(pictures.beside(model.mean, strokes.styled(model, style)), 256)
        answer: dict[str, Any] = {"stroke": _encoded(sheets.png_of(sheets.to_picture(ink)))}
        shapes = dict(self._composer.strokes(_limited(text), style))
        glyphs = pictures.glyphs(shapes, self._composer.missing(text), 256)
        for kind in (".png", ".svg") if shapes else ():
            outlines = (curves.outline(2 * each) for each in shapes.values())
            grid = typesetting.lay_out(glyphs, text, "rows", line)
            answer[kind] = _encoded(typesetting.picture_of(glyphs, grid, kind, outlines))
        return answer | {
            "messages": [{"key": "lacks", "chars": glyphs.missing}] * bool(glyphs.missing)
        }

    def stroke_font(self, values: Values, text: str | None = None) -> Job:
        style, path = strokes.Style.of(values), self._new_font("Strokes", (values, text))

        def work() -> dict[str, Any]:
            strokes.make_font(
                self._composer, style, path, gb2312() if text is None else _limited(text)
            )
            return self._offer(path)

        return self._jobs.start({"key": "job_stroke_font", "name": path.stem}, work)

    def made(self, number: Annotated[int, Query(ge=0)]) -> Response:
        if number >= len(self._fonts):
            return Response(status_code=404)
        return FileResponse(self._fonts[number], filename=self._fonts[number].name)

    def _new_font(self, style: str, detail: object) -> Path:
        """Fonts that differ get names that differ, so that both can be installed."""
        name = f"ChiroGAN {style}"
        if detail or len(name) > LONGEST_NAME or file_name(name) != name:
            mark = zlib.crc32(ascii((style, detail)).encode())
            name = f"{file_name(name[: LONGEST_NAME - 9])} {mark:08X}"
        return self._folder / f"{name}.ttf"

    def _offer(self, path: Path) -> dict[str, Any]:
        self._fonts.append(path)
        return {"download": f"try/made?number={len(self._fonts) - 1}", "name": path.name}

    def _glyphs_in(self, name: str, picture: bytes) -> tuple[GlyphSet, list[Message]]:
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            path = Path(folder, file_name(name))
            path.write_bytes(picture)
            if path.suffix.lower() not in PAGE_SUFFIXES:
                raise Said("wrong_kind", file=name)
            glyphs = chirogan.open_source(path).glyphs(size=self._model.settings.size)
        if not len(glyphs):
            raise Said(
                **(message_of(glyphs.notes[0]) if glyphs.notes else {"key": "no_writing"})
                | {"file": name}
            )
        if len(glyphs) > 1:
            shown = GlyphSet(glyphs.chars[:LONGEST], glyphs.ink[:LONGEST])
            key = "page_read" if len(glyphs) <= LONGEST else "page_cut_short"
            unsure = sum(note.kind == "unsure" for note in glyphs.notes)
            left_out = [{"key": "page_unsure", "count": unsure}] * bool(unsure)
            return shown, [{"key": key, "count": len(glyphs), "most": LONGEST}, *left_out]
        guess, odds = recogniser().best(glyphs.ink[0])
        sure = is_label(glyphs.chars) or odds > LEGIBLE
        said = (
            {"key": "read_as", "chars": glyphs.labels[0] or guess} if sure else {"key": "not_read"}
        )
        return glyphs, [said, *map(message_of, glyphs.notes)]


def _limited(text: str) -> str:
    if len(text) > LONGEST:
        raise Said("too_long", most=LONGEST)
    return text


def _lacking(glyphs: GlyphSet) -> list[Message]:
    chars = glyphs.missing + glyphs.blank
    if not len(glyphs):
        raise Said("lacks", chars=chars) if chars else Said("type_something")
    return [{"key": "lacks", "chars": chars}] * bool(chars)


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()
