"""Files wait in a project's inbox until they are read, so a restart loses none."""

import io
import ntpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from chirogan import progress
from chirogan.components.samples import DETAIL
from chirogan.errors import SourceError
from chirogan.files import write_bytes
from chirogan.fonts.completing import CompletedFont
from chirogan.glyphs.charsets import is_label
from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.fonts import Font
from chirogan.glyphs.glyphset import FONT_SUFFIXES, PAGE_SUFFIXES, Ink, Note
from chirogan.glyphs.marks import GLYPH
from chirogan.glyphs.ocr import recogniser
from chirogan.glyphs.sheets import png_of, to_picture
from chirogan.project_folder import INBOX, Project, Sample, stored_name
from chirogan.scans.cutouts import Cutout, cut_out
from chirogan.scans.labels import LABELS, label_in_name
from chirogan.scans.pages.found import Page
from chirogan.scans.pages.page import read_pages
from chirogan.scans.reading import is_pdf, may_be_page, read_picture
from chirogan.scans.several import count_characters
from chirogan.scans.source import DETAIL as SIDE
from chirogan.scans.source import FEWEST, Images

SURE = 0.9  # the OCR's probability at which its reading of a lone character is the label
LONGEST = 60  # characters of a file's name that are kept


def file_name(name: str) -> str:
    """One that every system takes, and that names nothing in another folder."""
    plain = re.sub(r'[\x00-\x1f\ud800-\udfff<>:"/\\|?*]', "_", name).strip(" .")
    stem, dot, suffix = plain.rpartition(".")
    plain = stem[:LONGEST] + dot + suffix[:LONGEST]
    return f"_{plain}" if not plain or ntpath.isreserved(plain) else plain


def receive(project: Project, name: str, data: bytes) -> None:
    """A `.txt` file is the text of the page of its name, and `labels.csv` labels single images."""
    path = project.path / INBOX / file_name(name)
    if (
        path.suffix.lower() not in (*PAGE_SUFFIXES, *FONT_SUFFIXES, ".txt")
        and name.lower() != LABELS
    ):
        raise SourceError(f"{name}: is not a photo, a PDF or a font")
    options = (path.with_stem(f"{path.stem}_{n}") if n > 1 else path for n in count(1))
    with project.locked():
        write_bytes(next(p for p in options if not p.exists() or p.read_bytes() == data), data)


def waiting(project: Project) -> list[Path]:
    kinds = (*PAGE_SUFFIXES, *FONT_SUFFIXES)
    return sorted(p for p in project.path.glob(f"{INBOX}/[!.]*") if p.suffix.lower() in kinds)


def read_inbox(project: Project) -> tuple[int, list[Note]]:
    """Return the count of new samples, and what there is to say about any file."""
    record = project.read()
    before, originals, notes, singles = len(record.samples), record.originals, [], []
    for done, file in enumerate(files := waiting(project)):
        progress.report("reading", done, len(files))
        if stored_name(file.read_bytes(), file.suffix) in originals:
            notes.append(Note("skipped", file.name, "was added before"))
        elif file.suffix.lower() in FONT_SUFFIXES:
            notes += _take_font(project, file)
        elif (said := _take_pages(project, file)) is None:
            singles.append(file)
            continue
        else:
            notes += said
            originals = project.read().originals
        file.with_suffix(".txt").unlink(missing_ok=True)
        file.unlink()
    if singles:
        notes += _take_singles(project, singles)
    return len(project.read().samples) - before, notes


def keep_glyph(project: Project, ink: Ink) -> str:
    return project.store(png_of(to_picture(ink), GLYPH), ".png")


def _take_font(project: Project, file: Path) -> list[Note]:
    try:
        CompletedFont(Font(file), DETAIL)
    except SourceError as error:
        return [Note("unreadable", file.name, str(error).removeprefix(f"{file}: "))]
    name = project.store(file.read_bytes(), file.suffix)
    with project.changing() as record:
        record.font, record.settings["font"] = name, file.name
    return []


def _take_pages(project: Project, file: Path) -> list[Note] | None:
    """None if it shows a single character."""
    if not (fewest := _fewest_on(file)):
        return None
    notes, taken = [], False
    for number, (suffix, page) in enumerate(read_pages(file, file.name)):
        if not is_pdf(file) and not _is_writing(page, fewest):
            return None
        if isinstance(page, Note):
            notes.append(page)
            continue
        notes += (Note("skipped", file.name + suffix, why) for why in page.skipped)
        page.picture.save(buffer := io.BytesIO(), "JPEG", quality=92)
        picture, taken = project.store(buffer.getvalue(), ".jpg"), True
        samples = {
            f"{picture[:8]}-{glyph.name}": Sample(
                keep_glyph(project, glyph.ink),
                glyph.label,
                glyph.guess,
                bool(glyph.doubted or not glyph.label),
                page=picture,
                box=list(glyph.box),
            )
            for glyph in page.glyphs
        }
        with project.changing() as record:
            if picture not in record.pages:  # or a run that was stopped has read it
                record.pages[picture] = file.name + suffix
                record.samples |= samples
        if suffix:
            progress.report("reading", number + 1, number + 2)
    if taken:
        original = project.store(file.read_bytes(), file.suffix)
        with project.changing() as record:
            record.originals[original] = file.name
    return notes


def _fewest_on(file: Path) -> int:
    """The labelled glyphs that would make it a page, or 0 if it cannot be one."""
    if label_in_name(Path(file.name)) and not is_pdf(file):
        return 0
    if may_be_page(file):
        return FEWEST
    with suppress(SourceError):  # reading it as a single character will say why
        return 2 * shows_several(cut_out(read_picture(file, SIDE)[0]))
    return 0


def shows_several(cutout: Cutout | None) -> bool:
    return bool(cutout and (cutout.is_page or count_characters(cutout) > 1))


def _is_writing(page: Page | Note, fewest: int) -> bool:
    """A single character on a speckled ground has as many blots as a page."""
    if isinstance(page, Note):
        return "template" in page.why
    return bool(page.skipped) or sum(bool(each.label) for each in page.glyphs) >= fewest


def _take_singles(project: Project, files: list[Path]) -> list[Note]:
    """They are read together, so that they keep their relative sizes."""
    source = Images(project.path / INBOX, pages=False)
    due = set(files)  # more may have come since
    source.files = [file for file in source.files if file in due]
    if source.generated:
        notes = [Note("skipped", file.name, "was generated by chirogan") for file in files]
    else:
        notes, samples = [], {}
        for sample in _singles(project, source, notes):
            samples[sample.file[:12]] = sample
            progress.report("reading", len(samples), len(source.files))
        with project.changing() as record:
            record.samples |= {key: s for key, s in samples.items() if key not in record.samples}
    for file in (*files, project.path / INBOX / LABELS):
        file.unlink(missing_ok=True)
    return [
        note for note in notes if note.kind != "doubted" and note.why != "is not named as an image"
    ]


def _singles(project: Project, source: Images, notes: list[Note]) -> Iterator[Sample]:
    ocr = recogniser()
    for part in source.parts(None, DETAIL):
        doubt_labels(part, source)
        doubted = {note.subject for note in part.notes if note.kind == "doubted"}
        notes += part.notes
        for char, file, ink in zip(part.chars, part.files, part.ink, strict=True):
            sample = Sample(keep_glyph(project, ink), char, doubted=file in doubted)
            if not is_label(char):
                sample.guess, odds = ocr.best(ink)
                sample.label, sample.doubted = sample.guess * (odds > SURE), odds <= SURE
            project.store((project.path / INBOX / file).read_bytes(), Path(file).suffix)
            yield sample
