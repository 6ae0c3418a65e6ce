"""`chirogan glyphs`, `template`, `skeleton`, `translate` and `font`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

import chirogan
from chirogan.cli.output import PICTURES, Output, announce, asked_text
from chirogan.errors import ChiroganError, SourceError
from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.glyphset import IMAGE_SUFFIXES, PAGE_SUFFIXES, GlyphSet, count_of, named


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

    output.write(map(checked, source.parts(arguments.text)))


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
    model = chirogan.load(arguments.model, device="auto")
    output.write(
        model.translate_glyphs(part, style=arguments.style, source_style=source.name)
        for part in source.parts(arguments.text, model.settings.size)
    )


def font(arguments: Namespace) -> None:
    from chirogan.fonts.proofs import report_file, sheet_file

    report = chirogan.make_font(
        chirogan.load(arguments.model, device="auto"),
        arguments.out,
        style=arguments.style,
        sources=arguments.sources,
        text=asked_text(arguments),
        written=arguments.written,
        complete=arguments.complete,
        name=arguments.name,
        force=arguments.force,
    )
    print(f"{arguments.out}: {report.summary()}", *named(report.notes), sep="\n")
    if report.notes:
        print(f"All that was skipped or doubted is in {report_file(arguments.out)}")
    if report.made:
        print(f"The most doubtful glyphs are in {sheet_file(arguments.out)}")
