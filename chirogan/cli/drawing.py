"""`chirogan glyphs`, `skeleton`, `translate` and `font`: a source in, and images or a font out."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

import chirogan
from chirogan.errors import ChiroganError, SourceError
from chirogan.files import replacing, require_unused, write_bytes
from chirogan.glyphs import resemblance, sheets
from chirogan.glyphs.charsets import read_charset
from chirogan.glyphs.folders import PAGE, REPORT, SHEET_GLYPHS, write_folder
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES, SIZE, GlyphSet

_PICTURES = (".png", ".svg")
_FILES = (*IMAGE_SUFFIXES, ".pdf", ".ttf", ".otf", ".woff", ".woff2")


def glyphs(arguments: Namespace) -> None:
    _check_out(arguments)
    if arguments.page:
        return _page(arguments)
    source = chirogan.open_source(arguments.source)
    drawn = source.glyphs(arguments.text)
    if not source.is_sample:
        resemblance.doubt_labels(drawn)
    _write(drawn, arguments)


def _page(arguments: Namespace) -> None:
    from chirogan.glyphs.images import page, transcript  # SciPy is slow to import

    if not arguments.order:
        raise ChiroganError("--page needs --order rows, or --order columns (from the right)")
    if arguments.out.suffix.lower() in _PICTURES:
        raise ChiroganError(f"{arguments.out}: with --page, --out must be a folder")
    cut = page.cut_page(Path(arguments.source).expanduser(), arguments.order, SIZE)
    drawn = transcript.label_page(cut, arguments.text, arguments.order)
    resemblance.doubt_labels(drawn)
    _write(drawn, arguments, transcript.annotated(cut, drawn))
    for note in drawn.notes:
        if note.kind == transcript.MISCOUNT:
            raise SourceError(
                f"{arguments.source}: {note.why}. Nothing is labelled; see {arguments.out / PAGE}"
            )


def skeleton(arguments: Namespace) -> None:
    _check_out(arguments)
    drawn = chirogan.open_source(arguments.source).glyphs(arguments.text)
    lines = chirogan.skeletonize(drawn.ink, width=arguments.width)
    _write(replace(drawn, ink=lines * np.uint8(255)), arguments)


def translate(arguments: Namespace) -> None:
    _check_out(arguments)
    source = chirogan.open_source(arguments.source)
    model = chirogan.load(arguments.model, device="auto")
    _write(model.translate(arguments.text, style=arguments.style, source=source), arguments)


def font(arguments: Namespace) -> None:
    from chirogan.proofs import sheet_file

    text = arguments.text
    if arguments.charset:
        text = read_charset(arguments.charset) + (text or "")
    report = chirogan.make_font(
        chirogan.load(arguments.model, device="auto"),
        arguments.out,
        style=arguments.style,
        sources=arguments.sources,
        text=text,
        written=arguments.written,
        complete=arguments.complete,
        name=arguments.name,
        force=arguments.force,
    )
    print(f"{arguments.out}: {report.summary()}")
    if report.made:
        print(f"The most doubtful glyphs are in {sheet_file(arguments.out)}")


def _check_out(arguments: Namespace) -> None:
    """Before any work."""
    out, source = arguments.out, Path(arguments.source).expanduser()
    if out.suffix.lower() not in _PICTURES:
        if out.suffix.lower() in _FILES:
            raise ChiroganError(f"{out}: --out must be a folder, or a .png or .svg file")
        require_unused(out)
    elif out.exists() and source.exists() and out.resolve().is_relative_to(source.resolve()):
        raise ChiroganError(f"{out}: is part of the source; name a new file")
    elif (
        arguments.text is None
        and not source.is_dir()
        and source.suffix.lower() not in IMAGE_SUFFIXES
    ):
        raise ChiroganError(f"{out}: one picture needs --text; or name a folder")


def _write(drawn: GlyphSet, arguments: Namespace, page: Image.Image | None = None) -> None:
    out = arguments.out
    if not len(drawn):
        why = (f"{note.subject} {note.why}" for note in drawn.notes[:3])
        raise SourceError(
            f"{arguments.source}: nothing to draw: {'; '.join([drawn.summary(), *why])}"
        )
    if out.suffix.lower() not in _PICTURES:
        write_folder(drawn, out, page)
        print(f"{out}: {drawn.summary()}" + f"; see {out / REPORT}" * bool(drawn.notes))
        return
    if arguments.text is None and len(drawn) > SHEET_GLYPHS:
        raise ChiroganError(f"{out}: a picture of over {SHEET_GLYPHS} glyphs needs --text")
    grid = sheets.lay_out(drawn, arguments.text, arguments.order or "rows")
    if out.suffix.lower() == ".svg":
        from chirogan.outlines import svg

        write_bytes(out, svg.set_text(drawn, grid))
    else:
        with replacing(out) as file:
            sheets.set_text(drawn, grid).save(file, "PNG")
    print(f"{out}: {drawn.summary()}", *map(": ".join, drawn.notes), sep="\n")
