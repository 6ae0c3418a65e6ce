"""`chirogan strokes`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import chirogan
from chirogan import strokes as api
from chirogan.cli.output import PICTURES, Output, asked_text
from chirogan.cli.stroke_options import CONTROLS
from chirogan.errors import ChiroganError, SourceError
from chirogan.files import require_no_input, require_replaceable, require_suffix, write_output
from chirogan.glyphs import sheets
from chirogan.glyphs.glyphset import SIZE, count_of
from chirogan.outlines import curves, svg
from chirogan.outlines.contours import Points
from chirogan.strokes import figures, fonts, pictures
from chirogan.strokes.cutting import DETAIL
from chirogan.strokes.sources import DATA, Strokes

FONTS = ["sample:kai", "sample:song", "sample:round", "sample:brush"]
MOST = 400  # strokes in a picture
COLUMNS = 5


def strokes(arguments: Namespace) -> None:
    if getattr(arguments, "seed", None) and arguments.seed < 0:
        raise ChiroganError("--seed must not be negative")
    jobs = (landmarks, fit, sample, compose, restore, figure)
    {job.__name__: job for job in jobs}[arguments.job](arguments)


def landmarks(arguments: Namespace) -> None:
    out = _out(arguments, ".json")
    picture = out.with_name(f"{out.stem}.landmarks.png")
    require_replaceable(picture)
    names, found = _landmarks(arguments)
    sheets.save_picture(figures.landmarks(names, found), picture)
    api.save_landmarks(out, names, found)
    print(f"{out}: {found.places.shape[1]} landmarks on each of {len(names)}; see {picture}")


def fit(arguments: Namespace) -> None:
    out = _out(arguments, ".json")
    names, found = _landmarks(arguments)
    model = api.StrokeModel.fit(found.shapes(), arguments.modes)
    api.save_model(out, model)
    shares = ", ".join(f"{each:.0%}" for each in model.deviations**2 / sum(model.deviations**2))
    print(f"{out}: {len(model.modes)} modes from {len(names)} samples, with variances of {shares}")
    if len(names) <= arguments.modes:
        print(f"So few give {len(names) - 1} of them. The rest are smooth bends and swellings.")


def sample(arguments: Namespace) -> None:
    out, model = _out(arguments, *PICTURES), api.load_model(arguments.model)
    style, count = _style(arguments, api.Style()), arguments.count
    if count is not None and (style.b or not 1 <= count <= MOST):
        raise ChiroganError(f"--count must be from 1 to {MOST}, and cannot go with --b")
    count = count or 10 * (not _settings(arguments))
    shapes = api.styled(model, style, model.sample(count, arguments.seed) if count else None)
    _write_strokes(pictures.beside(model.mean, shapes), out)


def restore(arguments: Namespace) -> None:
    out, model = _out(arguments, *PICTURES), api.load_model(arguments.model)
    glyphs = chirogan.open_source(arguments.image).glyphs(size=DETAIL)
    if len(glyphs) != 1:
        raise SourceError(f"{arguments.image}: must show one stroke, and has {glyphs.summary()}")
    _write_strokes(api.restore(model, glyphs.ink[0])[None], out)


def compose(arguments: Namespace) -> None:
    arguments.text = asked_text(arguments)
    out, text = arguments.out, arguments.text
    is_font = out.suffix.lower() in fonts.SUFFIXES
    require_no_input(out, [arguments.like, arguments.data, arguments.labels])
    output = None if is_font else Output(arguments, arguments.data or "the stroke data")
    start = api.Style() if arguments.seed is None else api.Style.drawn(arguments.seed)
    style = _style(arguments, start)
    composer = api.Composer(arguments.data, arguments.labels, arguments.like)
    if not output:
        print(f"{out}: {api.make_font(composer, style, out, text, arguments.name).summary()}")
    else:
        chars = composer.data.chars if text is None else text
        shapes = dict(composer.strokes(chars, style))
        glyphs = pictures.glyphs(shapes, composer.missing(chars))
        output.write([glyphs], outlines=map(curves.outline, shapes.values()))
    if arguments.seed is not None:
        named = (f"--{name} {getattr(style, name):.2f}" for name in CONTROLS)
        print("The style is", *named, "--b", *(f"{each:.2f}" for each in style.b))


def figure(arguments: Namespace) -> None:
    out, name = _out(arguments, ".png"), arguments.name
    if name == "yong":
        sources, char = arguments.sources or FONTS, arguments.char or "永"
        sheet = figures.character(sources, char, arguments.data, arguments.seed)
    else:
        if not arguments.sources:
            arguments.sources = [*FONTS, DATA] if name == "modes" else ["sample:brush"]
            arguments.char, arguments.all = arguments.char or "一", name == "modes"
        contours = _read(arguments).contours
        if name == "placement":
            sheet = figures.placement(contours)
        else:
            sheet = figures.modes(contours if name == "modes" else contours[:1], 3)
    sheets.save_picture(sheet, out)
    print(out)


def _out(arguments: Namespace, *suffixes: str) -> Path:
    out: Path = arguments.out
    given = vars(arguments)
    require_suffix(out, suffixes)
    require_no_input(out, [*given.get("sources", ()), given.get("image")])
    require_replaceable(out)
    return out


def _read(arguments: Namespace) -> Strokes:
    options = {"data": arguments.data, "labels": arguments.labels, "whole_type": arguments.all}
    return api.read_strokes(arguments.sources, arguments.char, arguments.stroke, **options)


def _landmarks(arguments: Namespace) -> tuple[list[str], api.Landmarks]:
    files = [source for source in arguments.sources if source.lower().endswith(".json")]
    if files == arguments.sources:
        return api.load_landmarks(files)
    if files:
        raise SourceError(f"{files[0]}: landmark files cannot be mixed with other sources")
    names, contours = _read(arguments)
    return names, api.find_landmarks(contours, arguments.count, arguments.threshold)


def _settings(arguments: Namespace) -> dict[str, Any]:
    values = vars(arguments) | {"b": arguments.b and tuple(arguments.b)}
    return {name: values[name] for name in (*CONTROLS, "b") if values[name] is not None}


def _style(arguments: Namespace, start: api.Style) -> api.Style:
    return replace(start, **_settings(arguments))


def _write_strokes(shapes: Points, out: Path) -> None:
    if out.suffix.lower() == ".png":
        sheets.save_picture(sheets.contact_sheet(pictures.each(shapes, DETAIL), COLUMNS), out)
    else:
        columns, count = min(COLUMNS, len(shapes)), len(shapes)
        grid = np.pad(np.arange(count), (0, -count % columns), constant_values=-1)
        outlines, labels = map(curves.outline, shapes[:, None]), [""] * count
        write_output(out, svg.set_text(outlines, labels, grid.reshape(-1, columns), SIZE))
    print(f"{out}: {count_of(len(shapes), 'stroke')}")
