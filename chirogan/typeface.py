"""From a model to a font file: source glyph, translation, outline, font."""

import heapq
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from chirogan.errors import ChiroganError, ModelError, SourceError
from chirogan.files import replacing, write_bytes
from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import is_hanzi, punctuation, visible
from chirogan.glyphs.fonts import SAMPLE_FONTS, Font
from chirogan.glyphs.glyphset import GlyphSet, Ink, Source
from chirogan.glyphs.sheets import captioned_cells
from chirogan.glyphs.sources import DEFAULT_SOURCE, SourceLike, open_source
from chirogan.metrics.flaws import count_specks
from chirogan.model import Model
from chirogan.outlines import sfnt
from chirogan.outlines.completing import CompletedFont
from chirogan.outlines.tracing import trace
from chirogan.outlines.truetype import NewFont

CHUNK = 512
PROOFS = 120
SPECK_DOUBT = 0.1  # what a speck adds to a glyph's doubt, which is otherwise 1 less a cosine
LONGEST_NAME = 31  # that Windows shows


@dataclass
class FontReport:
    """The characters of a font that was written, by where each came from."""

    made: str = ""
    written: str = ""
    """The user's own."""
    borrowed: str = ""
    """Punctuation, letters and digits, taken from a source font."""
    missing: str = ""
    """Asked for, but not in the font."""
    doubts: dict[str, float] = field(default_factory=dict, repr=False)
    """For each glyph that was made, how unlike its source it is."""

    def summary(self) -> str:
        kinds = ("made", "written", "borrowed", "missing")
        counts = ", ".join(f"{len(chars)} {k}" for k in kinds if (chars := getattr(self, k)))
        return counts + f" ({self.missing[:12]}{'…' * (len(self.missing) > 12)})" * bool(
            self.missing
        )


def make_font(
    model: Model,
    out: str | os.PathLike[str],
    *,
    style: str,
    sources: Sequence[SourceLike] = (DEFAULT_SOURCE,),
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
        written: The user's own glyphs, which go in as they are wherever there is one.
        complete: A font to add the missing hanzi to, in place of making a new one.
        name: A new font's family name. The default is the stem of `out`.
        force: Complete a font although the style was not trained on it.
    """
    model.style_index(style)
    path, size = Path(out).expanduser(), model.settings.size
    opened = [open_source(source) for source in sources]
    own = None if written is None else open_source(written)
    base = None if complete is None else open_source(complete)
    _require_no_input(path, [*opened, own, base])
    if text is None:
        known = [source.chars() for source in (*opened, own) if source]
        text = "".join(filter(is_hanzi, "".join([*known, model.settings.trained_chars[style]])))
    wanted = "".join(dict.fromkeys(visible(text)))

    font: NewFont | CompletedFont
    if base is None:
        font = NewFont(_family(path, name), size)
    else:
        font = _completing(model, style, base, name, force)
        wanted = _without(wanted, "".join(drawn.chars for drawn in _chunks(base, wanted, size)))
    suffixes = (getattr(font, "suffix", ".ttf"), ".woff", ".woff2")
    if path.suffix.lower() not in suffixes:
        raise ChiroganError(f"{path}: this font's name has to end in one of {', '.join(suffixes)}")
    sfnt.require_room(len(wanted) + 1)

    report, used = FontReport(), []
    proofs: list[tuple[float, str, Ink]] = []
    remaining = "".join(filter(is_hanzi, wanted))
    for source in filter(None, (own, *opened)):
        for drawn in _chunks(source, remaining, size):
            ink = drawn.ink
            if source is not own:
                ink = model.translate_images(ink, style=style, source_style=source.name)
                proofs = heapq.nlargest(PROOFS, [*proofs, *_doubts(drawn, ink, report)])
            for char, outline in zip(drawn.chars, trace(ink), strict=True):
                if outline:
                    font.add(char, outline)
                    report.made += char * (source is not own)
                    report.written += char * (source is own)
                    used.append(source)
        remaining = _without(remaining, report.made + report.written)
    if not used:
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
    _write_proofs(path, proofs, report)
    return report


def proof_files(font: Path) -> tuple[Path, Path]:
    return font.with_name(f"{font.name}.proof.png"), font.with_name(f"{font.name}.report.txt")


def _require_no_input(path: Path, inputs: list[Source | None]) -> None:
    for source in inputs:
        if isinstance(source, Font) and path.exists() and path.samefile(source.path):
            raise ChiroganError(f"{path}: is one of the inputs; name a new file")


def _family(path: Path, name: str | None) -> str:
    family = " ".join((path.stem if name is None else name).split())
    if not 0 < len(family) <= LONGEST_NAME or not family.isprintable():
        raise ChiroganError(f"a font's name needs 1 to {LONGEST_NAME} characters; see --name")
    return family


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


def _chunks(source: Source, text: str, size: int) -> Iterator[GlyphSet]:
    return (source.glyphs(text[at : at + CHUNK], size) for at in range(0, len(text), CHUNK))


def _without(text: str, chars: str) -> str:
    gone = set(chars)
    return "".join(char for char in text if char not in gone)


def _doubts(source: GlyphSet, ink: Ink, report: FontReport) -> list[tuple[float, str, Ink]]:
    doubts = 1 - resemblance.likeness(source.ink, ink) + SPECK_DOUBT * count_specks(ink).clip(0, 3)
    report.doubts |= dict(zip(source.chars, doubts.tolist(), strict=True))
    return [
        (report.doubts[char], char, np.hstack(pair))
        for char, *pair in zip(source.chars, source.ink, ink, strict=True)
    ]


def _write_proofs(path: Path, proofs: list[tuple[float, str, Ink]], report: FontReport) -> None:
    sheet, text = proof_files(path)
    if proofs:
        with replacing(sheet) as file:
            captioned_cells([(char, pair) for _, char, pair in proofs]).save(file, "PNG")
    ranked = "".join(sorted(report.doubts, key=report.doubts.__getitem__, reverse=True))
    lines = [report.summary(), f"missing: {report.missing}", f"made, most doubtful first: {ranked}"]
    write_bytes(text, "\n".join([*lines, ""]).encode())
