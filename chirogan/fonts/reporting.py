"""What a font's report says, and whose notices the font carries, from the draft that it came of."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from chirogan.errors import SourceError
from chirogan.fonts import licences
from chirogan.fonts.draft import Glyph
from chirogan.fonts.drafting import Drafter
from chirogan.fonts.proofs import FontReport
from chirogan.glyphs.charsets import is_hanzi, is_label, without
from chirogan.glyphs.fonts import Font, sample_font
from chirogan.glyphs.glyphset import Note, Notice, named


def report_of(
    drafter: Drafter, glyphs: Mapping[str, Glyph], wanted: str, chars: str, alternates: bool
) -> FontReport:
    own, report = drafter.own, FontReport(missing=without(wanted, "".join(glyphs)))
    for source in filter(None, (own, *drafter.sources)):
        report.notes += source.notes + source.unlabelled()
    report.notes += drafter.notes
    for char, glyph in glyphs.items():
        report.add(char, glyph, alternates=alternates)
    if own:
        labelled = "".join(filter(is_label, own.chars()))
        if (unused := without(labelled, chars)) and not isinstance(own, Font):
            report.notes.append(Note("skipped", unused, "written, but not among those to add"))
        if unused != labelled and not report.written:
            raise SourceError(f"{own.name}: gives no glyph; {'; '.join(named(report.notes, 3))}")
    if drafter.samples:
        from chirogan.components.collecting import worth_writing  # OpenCV is slow to import

        report.to_write = worth_writing(drafter.model.samples[drafter.style], report.made)
    return report


def uses_of(
    drafter: Drafter, glyphs: Mapping[str, Glyph], base: Font | None
) -> dict[Notice, list[str]]:
    """The fonts that have a part in these glyphs, each with its parts."""
    model, style = drafter.model, drafter.style
    shaped = Counter(int(glyph.basis) for glyph in glyphs.values() if glyph.doubt is not None)
    others = [] if base else [*drafter.sources, sample_font("kai")]
    signs = "".join(
        char for char, glyph in glyphs.items() if not is_hanzi(char) and glyph.origin != "written"
    )
    parts = [
        (base.notice() if base else None, "it is that font, completed"),
        (drafter.own.notice() if drafter.own else None, "it has that font's own glyphs"),
        (
            sample_font(style).notice()
            if model.is_sample(style)
            else model.settings.notices.get(style),
            "its style is that font's",
        ),
        *(
            (drafter.sources[n].notice(), f"that font gave the shapes of {c:,} hanzi")
            for n, c in sorted(shaped.items())
        ),
        *(
            (each.notice(), "its signs may follow that font's")
            for each in others
            if isinstance(each, Font) and any(c in each for c in signs)
        ),
    ]
    uses = defaultdict(list)
    for notice, why in dict.fromkeys(parts):
        if notice:
            uses[notice].append(why)
    return uses


def licences_of(
    drafter: Drafter, report: FontReport, uses: Mapping[Notice, list[str]]
) -> list[str]:
    model, style = drafter.model, drafter.style
    from_font = style in model.settings.notices or isinstance(drafter.own, Font)
    by_hand = bool(report.written + report.composed) and not from_font
    return licences.explained(
        uses, written=by_hand, learned=not (from_font or model.is_sample(style))
    )
