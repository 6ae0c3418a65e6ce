"""`chirogan glyphs`, `template`, `skeleton`, `translate` and `font`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import chirogan
from chirogan.cli.output import PICTURES, Output, announce, asked_text
from chirogan.errors import ChiroganError, SourceError
from chirogan.files import require_no_input, require_replaceable, require_suffix, write_output
from chirogan.glyphs.charsets import is_label
from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.glyphset import (
    IMAGE_SUFFIXES,
    PAGE_SUFFIXES,
    GlyphSet,
    Source,
    count_of,
    named,
)
from chirogan.limits import require_size
from chirogan.threads import side_by_side

if TYPE_CHECKING:
    from chirogan.model import Model
    from chirogan.translating import Translator


def glyphs(arguments: Namespace) -> None:
    if arguments.page:
        return _pages(arguments)
    if len(arguments.sources) > 1:
        raise ChiroganError("several files need --page; or name their folder")
    (name,) = arguments.sources
    output, source = Output(arguments, name), chirogan.open_source(name)

    def checked(part: GlyphSet) -> GlyphSet:
        doubt_labels(part, source)
        return part

    output.write(part for _, part in side_by_side(checked, source.parts(arguments.text)))


def _pages(arguments: Namespace) -> None:
    from chirogan.scans.pages.folder import PageFolder  # OpenCV and SciPy are slow to import

    if arguments.out.suffix.lower() in (*PICTURES, ".pdf", *IMAGE_SUFFIXES):
        raise ChiroganError(f"{arguments.out}: with --page, --out must be a folder")
    files = []
    for path in (Path(each).expanduser() for each in arguments.sources):
        if not path.exists():
            raise SourceError(f"{path}: no such file or folder")
        inside = (f for f in sorted(path.glob("[!.]*")) if f.suffix.lower() in PAGE_SUFFIXES)
        if path.is_dir() and not (pages := list(inside)):
            raise SourceError(f"{path}: holds no photo or PDF")
        files += pages if path.is_dir() else [path]
    found = PageFolder(arguments.out).cut(files, arguments.text, arguments.order)
    announce(arguments.out, found)
    if unread := sum(note.kind == "unreadable" for note in found.notes):
        raise SourceError(f"{count_of(unread, 'page')} could not be read; the others were cut")


def template(arguments: Namespace) -> None:
    from chirogan.scans.pages.template import write_template

    have = "".join(chirogan.open_source(each).glyphs().chars for each in arguments.without)
    pages = write_template(arguments.out, arguments.charset, arguments.count, arguments.paper, have)
    print(f"{arguments.out}: {len(''.join(pages))} boxes on {count_of(len(pages), 'page')}")


def skeleton(arguments: Namespace) -> None:
    Output(arguments, arguments.source).write(
        replace(
            part,
            ink=chirogan.skeletonize(part.ink, width=arguments.width) * np.uint8(255),
            generated=True,
        )
        for part in chirogan.open_source(arguments.source).parts(arguments.text)
    )


def translate(arguments: Namespace) -> None:
    output, source = Output(arguments, arguments.source), chirogan.open_source(arguments.source)
    require_size(arguments.size)
    like = arguments.like and chirogan.open_source(arguments.like)
    if like:
        require_no_input(arguments.out, [Path(like.name)])
    model, style = _style(arguments, like)
    size, components, order = arguments.size, arguments.components, output.order
    output.write(model.translate_parts(arguments.text, style, source, size, components, order))


def _style(
    arguments: Namespace, like: Source | None, earlier: "Model | None" = None
) -> "tuple[Translator, str]":
    """The model and the style that the options name, or that are learned from `like`."""
    file, device = arguments.save_model, arguments.device or "auto"
    if not like:
        if file:
            raise ChiroganError("--save-model is for a style that is learned with --like")
        if arguments.model is None and not arguments.device:
            from chirogan.packaged import PackagedModel

            return PackagedModel(), arguments.style
        return chirogan.load(arguments.model, device=device), arguments.style
    if file:
        require_suffix(file, (".safetensors",))
        require_replaceable(file)
    model = chirogan.like(like, base=arguments.model, device=device, earlier=earlier)
    if file:
        write_output(file, model.to_bytes())
    return model, model.styles[0]


def _earlier(draft: Path) -> "Model | None":
    from chirogan.fonts.draft import Draft
    from chirogan.model import from_bytes

    stored = Draft.read(draft).model
    return from_bytes(stored, draft) if stored else None


def font(arguments: Namespace) -> None:
    from chirogan.fonts.draft import draft_file
    from chirogan.fonts.making import require_possible
    from chirogan.fonts.proofs import report_file, sheet_file

    if not (arguments.style or arguments.like or arguments.complete):
        raise ChiroganError("name a --style, samples to be --like, or a font to --complete")
    learned = None if arguments.style else arguments.like or arguments.complete
    like, text = learned and chirogan.open_source(learned), asked_text(arguments)
    written = arguments.written
    if like:  # learning takes a while, so what can fail is tried first
        require_possible(
            arguments.out, [like, *arguments.sources], arguments.complete, arguments.name
        )
        is_hand = not like.generated and any(map(is_label, like.chars()))
        if is_hand and arguments.components and not arguments.complete:
            written = written or like
    model, style = _style(arguments, like, _earlier(draft_file(arguments.out)) if like else None)
    report = chirogan.make_font(
        model,
        arguments.out,
        style=style,
        sources=arguments.sources,
        text=text,
        written=written,
        complete=arguments.complete,
        name=arguments.name,
        force=arguments.force or bool(arguments.like),
        components=arguments.components,
        alternates=arguments.alternates,
        redraw=arguments.redraw,
    )
    print(f"{arguments.out}: {report.summary()}", *named(report.notes), sep="\n")
    if report.kept:
        print(
            f"{report.kept} were kept from {draft_file(arguments.out)}; delete it to start afresh"
        )
    if report.notes:
        print(f"All that was skipped or doubted is in {report_file(arguments.out)}")
    if report.to_write:
        print(f"More of it would be your own ink if you wrote {report.to_write[:20]}")
    if report.made:
        print(f"The most doubtful glyphs are in {sheet_file(arguments.out)}")
