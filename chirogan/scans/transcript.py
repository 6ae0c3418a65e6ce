"""A page's glyphs, labelled from the text that the user says it shows."""

from itertools import zip_longest

from PIL import Image, ImageDraw

from chirogan.glyphs import resemblance
from chirogan.glyphs.charsets import kind_of, stand_in, visible
from chirogan.glyphs.glyphset import GlyphSet, Note, Order
from chirogan.glyphs.sheets import caption_font
from chirogan.scans.page import Page

MISCOUNT = "miscount"


def label_page(page: Page, text: str | None, order: Order) -> GlyphSet:
    """If the counts differ, no glyph is labelled and a note says where they part."""
    places = [(m, n) for m, line in enumerate(page.lines, 1) for n in range(1, len(line) + 1)]
    unlabelled = "".join(stand_in(ink.tobytes()) for ink in page.ink)
    glyphs = GlyphSet(unlabelled, page.ink, files=[f"{m:02}-{n:02}.png" for m, n in places])
    if text is None:
        return glyphs
    written = ("".join(c for c in visible(each) if kind_of(c) != "P") for each in text.splitlines())
    lines, word = list(filter(None, written)), order.removesuffix("s")
    chars, found = "".join(lines), [len(line) for line in page.lines]
    # A text broken as the page is has to agree line by line, or two slips could cancel out.
    by_line = [
        f"{word} {number} has {there}, and its text {given}"
        for number, (there, given) in enumerate(zip_longest(found, map(len, lines)), 1)
        if len(lines) == len(found) > 1 and there != given
    ]
    if len(chars) == len(glyphs) and not by_line:
        glyphs.chars = chars
        return glyphs
    where = "; ".join(by_line)
    if chars and not where:
        slip = resemblance.first_slip(page.ink, chars)
        line, place = places[min(slip, len(places) - 1)]
        near = chars[min(slip, len(chars) - 1)]
        where = f"they seem to part at {word} {line}, character {place} ({near})"
    counts = f"has {len(glyphs)} characters, and the text {len(chars)}"
    glyphs.notes.append(Note(MISCOUNT, "the page", f"{counts}; {where}".removesuffix("; ")))
    return glyphs


def annotated(page: Page, glyphs: GlyphSet) -> Image.Image:
    """The page with a box around each glyph, and its name and label."""
    picture = page.picture.convert("RGB")
    boxes = [box for line in page.lines for box in line]
    height = max(11, round(max(bottom - top for _, top, _, bottom in boxes) / 7))
    draw, font = ImageDraw.Draw(picture), caption_font(height)
    for box, file, label in zip(boxes, glyphs.files, glyphs.labels, strict=True):
        draw.rectangle(box, outline="royalblue", width=max(1, height // 10))
        draw.text(box[:2], f"{file.removesuffix('.png')} {label}", "red", font, anchor="ld")
    return picture
