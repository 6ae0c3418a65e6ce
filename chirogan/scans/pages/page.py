"""The pages of a photo or a PDF, each read as a filled template or as free writing."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PIL import Image

from chirogan.decoding import read_text
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.glyphset import Note, Order
from chirogan.scans.pages.filled import read_filled
from chirogan.scans.pages.found import Page
from chirogan.scans.pages.freehand import read_freehand
from chirogan.scans.pages.transcript import LONGEST, plain
from chirogan.scans.reading import read_picture

SIDE = 4100  # pixels of a page's side that are kept, at most: those of a 12-megapixel photo
DPI = 300  # of a PDF
MOST_PAGES = 500


def text_beside(path: Path) -> Path:
    return path.with_suffix(".txt")


def read_pages(
    path: Path, name: str, text: str | None = None, order: Order | None = None
) -> Iterator[tuple[str, Page | Note]]:
    """Each page under a suffix that tells it from the file's others, or why it cannot be read.

    Without `text`, that of `page.jpg` is in `page.txt`, if there is such a file.
    """
    try:
        if text is None:
            text = read_text(beside) if (beside := text_beside(path)).is_file() else ""
        if len(text) > LONGEST:
            raise SourceError(f"has a text of over {LONGEST:,} characters")
        for suffix, load in _pictures(path):
            try:
                picture = load()
                yield suffix, read_filled(picture) or read_freehand(picture, plain(text), order)
            except SourceError as error:
                yield suffix, Note("unreadable", name + suffix, str(error))
    except SourceError as error:
        yield "", Note("unreadable", name, str(error))


def _pictures(path: Path) -> Iterator[tuple[str, Callable[[], Image.Image]]]:
    if path.suffix.lower() != ".pdf":
        yield "", lambda: read_picture(path, SIDE)[0]
        return
    import pypdfium2 as pdfium

    def render(number: int) -> Image.Image:
        try:
            page = document[number]
            return page.render(min(DPI / 72, SIDE / max(page.get_size()))).to_pil().convert("RGB")
        except (pdfium.PdfiumError, ValueError) as error:
            raise SourceError(f"cannot be drawn ({error})") from error

    try:
        document = pdfium.PdfDocument(path)
    except (pdfium.PdfiumError, OSError) as error:
        raise SourceError(f"cannot be opened as a PDF ({error})") from error
    with document:
        if len(document) > MOST_PAGES:
            raise SourceError(f"has over {MOST_PAGES} pages")
        for number in range(len(document)):
            yield f"#{number + 1}" if len(document) > 1 else "", partial(render, number)


def notes_on(page: Page, name: str, files: list[str]) -> Iterator[Note]:
    """`files` names each of its glyphs."""
    for glyph, file in zip(page.glyphs, files, strict=True):
        if not glyph.label:
            yield Note("unsure", file, f"may be {glyph.guess}; label it in labels.csv")
        elif glyph.doubted:
            yield Note("doubted", file, f"does not look like {glyph.label}; it is used as labelled")
    for why in page.skipped:
        yield Note("skipped", name, why)


def missing(text: str, places: set[int]) -> str:
    """The hanzi of a text that no page showed."""
    return "".join(c for n, c in enumerate(plain(text)) if n not in places and is_hanzi(c))
