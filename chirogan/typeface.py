"""From a model to a font file: source glyph, translation, outline, font."""

import os
import shlex
from pathlib import Path

from chirogan.errors import ChiroganError, ModelError, SourceError
from chirogan.files import require_suffix
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import is_hanzi, punctuation, visible
from chirogan.glyphs.fonts import SAMPLE_FONTS, Font
from chirogan.glyphs.glyphset import Ink, Source
from chirogan.glyphs.sources import DEFAULT_SOURCE, SourceLike, open_source
from chirogan.model import Model
from chirogan.outlines import sfnt
from chirogan.outlines.completing import CompletedFont
from chirogan.outlines.tracing import trace
from chirogan.outlines.truetype import NewFont, family_name
from chirogan.proofs import FontReport, Proofs, require_replaceable


def make_font(
    model: Model,
    out: str | os.PathLike[str],
    *,
    style: str,
    sources: SourceLike | list[SourceLike] = DEFAULT_SOURCE,
    text: str | None = None,
    written: SourceLike | None = None,
    complete: SourceLike | None = None,
    name: str | None = None,
    force: bool = False,
) -> FontReport:
    """Write a font in `style`, and beside it a proof sheet and a report.

    Args:
        out: A `.ttf`, `.woff` or `.woff2` file; `.otf` in place of `.ttf` to complete a CFF font.
        sources: Where each character's shape comes from: the first that has it.
        text: The characters. The default is all the sources' hanzi and all that the style has.
        written: The user's own glyphs, which go in as they are unless their label is doubted.
        complete: A font to add the missing hanzi to, in place of making a new one.
        name: A new font's family name. The default is the stem of `out`.
        force: Complete a font although the style was not trained on it.
    """
    path, size = Path(out).expanduser(), model.settings.size
    opened = [
        open_source(source) for source in (sources if isinstance(sources, list) else [sources])
    ]
    own = None if written is None else open_source(written)
    base = None if complete is None else open_source(complete)
    require_replaceable(path, [*opened, own, base])
    font: NewFont | CompletedFont
    if base is None:
        font = NewFont(family_name(path, name), size)
    else:
        font = _completing(model, style, base, name, force)
    model.require(style)
    require_suffix(path, (font.suffix, ".woff", ".woff2"))

    if text is None:
        known = [source.chars() for source in (*opened, own) if source]
        text = "".join(filter(is_hanzi, "".join([*known, model.settings.trained_chars[style]])))
    wanted = "".join(dict.fromkeys(visible(text)))
    if base:
        wanted = _without(wanted, "".join(part.chars for part in base.parts(wanted, size)))
    sfnt.require_room(len(wanted) + 1)

    report, proofs, used = FontReport(), Proofs(), [own]
    hanzi = "".join(filter(is_hanzi, wanted))
    for drawn in own.parts(hanzi, size, every=True) if own else ():
        doubted = set(resemblance.doubt_labels(drawn))
        first = {c: n for n, c in reversed(list(enumerate(drawn.chars))) if n not in doubted}
        report.written += _add(font, "".join(first), drawn.ink[list(first.values())])
        report.doubted += _without("".join(dict.fromkeys(drawn.chars)), "".join(first))
    for source in opened:
        for drawn in source.parts(_without(hanzi, report.written + report.made), size):
            ink = model.translate_images(drawn.ink, style=style, source_style=source.name)
            report.made += _add(font, drawn.chars, ink)
            proofs.add(drawn, ink)
            used += [source] * len(drawn)
    if not report.made + report.written:
        cause = "it lacks none that the sources have" if base else "the sources have none asked for"
        raise SourceError(f"{base.name if base else path}: no hanzi to add, since {cause}")

    if isinstance(font, NewFont):
        others = "".join(char for char in wanted + punctuation() if not is_hanzi(char))
        for source in (*opened, open_source(DEFAULT_SOURCE)):
            if isinstance(source, Font) and (taken := font.borrow(dict.fromkeys(others), source)):
                report.borrowed, others = report.borrowed + taken, _without(others, taken)
                used.append(source)
    report.missing = _without(wanted, report.made + report.written + report.borrowed)

    tables = font.finish()
    used += [open_source(style)] if style in SAMPLE_FONTS else []
    sfnt.add_notices(tables, (each for each in dict.fromkeys(used) if isinstance(each, Font)))
    sfnt.save(tables, path)
    proofs.write(path, report)
    return report


def _completing(
    model: Model, style: str, base: Source, name: str | None, force: bool
) -> CompletedFont:
    if not isinstance(base, Font):
        raise SourceError(f"{base.name}: only a font can be completed")
    if name is not None:
        raise ChiroganError("a completed font keeps its names, so leave out --name")
    font = CompletedFont(base, model.settings.size)
    if not force and model.settings.digests.get(style) != base.digest():
        command = shlex.join(["chirogan", "train", f"data.styles.mine={base.name}"])
        raise ModelError(
            f"{base.name}: the style {style} was not trained on this font, so its glyphs would not "
            f"match. Run `{command} run_dir=runs/mine` and use --model runs/mine --style mine; "
            "or insist with --force"
        )
    return font


def _add(font: NewFont | CompletedFont, chars: str, ink: Ink) -> str:
    """Return the characters that had ink."""
    outlines = {char: each for char, each in zip(chars, trace(ink), strict=True) if each}
    for char, outline in outlines.items():
        font.add(char, outline)
    return "".join(outlines)


def _without(text: str, chars: str) -> str:
    gone = set(chars)
    return "".join(char for char in text if char not in gone)
