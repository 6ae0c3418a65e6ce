"""`chirogan glyphs`, `skeleton`, `translate` and `font`: a source in, and images or a font out."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np

import chirogan
from chirogan.cli.output import Output, asked_text
from chirogan.errors import ChiroganError, SourceError
from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.glyphset import SIZE, GlyphSet, named
from chirogan.scans.folders import PAGE


def glyphs(arguments: Namespace) -> None:
    output = Output(arguments, arguments.source)
    if arguments.page:
        return _page(arguments, output)
    source = chirogan.open_source(arguments.source)

    def checked(part: GlyphSet) -> GlyphSet:
        doubt_labels(part, source)
        return part

    output.write(map(checked, source.parts(arguments.text)))


def _page(arguments: Namespace, output: Output) -> None:
    from chirogan.scans import page, transcript  # SciPy is slow to import

    if not arguments.order:
        raise ChiroganError("--page needs --order rows, or --order columns (from the right)")
    if output.is_picture:
        raise ChiroganError(f"{arguments.out}: with --page, --out must be a folder")
    cut = page.cut_page(Path(arguments.source).expanduser(), arguments.order, SIZE)
    drawn = transcript.label_page(cut, arguments.text, arguments.order)
    doubt_labels(drawn)
    output.write([drawn], transcript.annotated(cut, drawn))
    for note in drawn.notes:
        if note.kind == transcript.MISCOUNT:
            raise SourceError(
                f"{arguments.source}: {note.why}. Nothing is labelled; see {arguments.out / PAGE}, "
                "and delete its folder before you try again"
            )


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
