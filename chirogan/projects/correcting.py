"""What the user puts right in a project's samples. Nothing is deleted, so all can be undone."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import ImageOps

from chirogan.components.samples import DETAIL
from chirogan.errors import ChiroganError, SourceError
from chirogan.glyphs.charsets import is_label
from chirogan.glyphs.glyphset import Ink
from chirogan.glyphs.ocr import recogniser
from chirogan.project_folder import Project, Record, Sample
from chirogan.projects.intake import keep_glyph, shows_several
from chirogan.scans.cutouts import cut_out
from chirogan.scans.ink import rim
from chirogan.scans.labels import as_label
from chirogan.scans.reading import read_picture
from chirogan.scans.scale import Scale
from chirogan.scans.source import DETAIL as KEPT

SMALLEST = 6  # pixels of a box's side


def relabel(project: Project, key: str, label: str) -> None:
    """The user has looked at it, so it is no longer in doubt."""
    with project.changing() as record:
        sample = _sample(record, key)
        sample.label, sample.doubted = _one(label), False


def drop(project: Project, key: str, dropped: bool = True) -> None:
    with project.changing() as record:
        _sample(record, key).dropped = dropped


def drop_page(project: Project, page: str, dropped: bool = True) -> None:
    with project.changing() as record:
        for sample in (each for each in record.samples.values() if each.page == page):
            sample.dropped = dropped


def rebox(project: Project, page: str, box: Sequence[int], key: str = "") -> str:
    """Cut the sample `key` anew from this box of its page, or else add one. Return its key."""
    boxes = [each.box for each in project.read().samples.values() if each.page == page]
    picture = read_picture(project.file(page), 10**5)[0]
    left, top, right, bottom = np.clip(box, 0, picture.size * 2).tolist()
    if min(right - left, bottom - top) < SMALLEST:
        raise SourceError("the box shows no ink")
    crop = picture.crop((left, top, right, bottom))
    around = np.asarray(
        picture.crop(
            np.clip([left - 3, top - 3, right + 3, bottom + 3], 0, picture.size * 2).tolist()
        )
    )
    paper = tuple(np.median(rim(around), axis=0).astype(int).tolist())
    if not (cutout := cut_out(ImageOps.expand(crop, max(crop.size) // 4, paper))):
        raise SourceError("the box shows no ink")
    usual = float(np.median([max(b[2] - b[0], b[3] - b[1]) for b in boxes])) if boxes else None
    ink = Scale(usual).place(cutout, 1, DETAIL)
    file, guess = keep_glyph(project, ink), recogniser().best(ink)[0]
    with project.changing() as record:
        if not key:
            record.samples[key := file[:12]] = Sample(file, "", doubted=True, page=page)
        sample = _sample(record, key)
        sample.file, sample.guess, sample.box = file, guess, [left, top, right, bottom]
    return key


def replace(project: Project, char: str, image: bytes) -> None:
    """This picture of one character takes the place of whatever the font has for it."""
    char, file = _one(char), keep_glyph(project, _glyph_in(image))
    with project.changing() as record:
        for sample in (each for each in record.samples.values() if each.label == char):
            sample.dropped = True
        record.samples[file[:12]] = Sample(file, char)


def _glyph_in(image: bytes) -> Ink:
    if not (cutout := cut_out(read_picture(io.BytesIO(image), KEPT)[0])):
        raise SourceError("shows no ink")
    if shows_several(cutout):
        raise SourceError("shows many characters")
    return Scale().place(cutout, 1, DETAIL)


def _one(label: str) -> str:
    if len(char := as_label(label)) != 1 or not is_label(char):
        raise ChiroganError("a label is one character")
    return char


def _sample(record: Record, key: str) -> Sample:
    if key not in record.samples:
        raise ChiroganError(f"the project has no sample {key}")
    return record.samples[key]
