"""A project's style, its draft and its fonts, kept in memory between one request and the next."""

import threading
import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from chirogan import few_shot
from chirogan.components.collecting import share_served, worth_writing
from chirogan.components.samples import Sample
from chirogan.components.structure import structures
from chirogan.errors import ChiroganError
from chirogan.files import write_bytes
from chirogan.fonts import sfnt
from chirogan.fonts.completing import CompletedFont
from chirogan.fonts.draft import Draft, Glyph
from chirogan.fonts.drafting import Drafter, canvas_size
from chirogan.fonts.making import require_possible, wanted_chars, write_font
from chirogan.fonts.naming import Names
from chirogan.fonts.new import NewFont
from chirogan.fonts.packed import Packed
from chirogan.fonts.proofs import most_doubtful
from chirogan.glyphs.charsets import CHARSETS, is_hanzi, visible
from chirogan.glyphs.fonts import Font, sample_font
from chirogan.model import Model, from_bytes
from chirogan.outlines.shapes import UNITS, Shape
from chirogan.project_folder import DRAFT, FONTS, Project, Record
from chirogan.projects.intake import file_name
from chirogan.signs.deriving import VERTICAL


class Coverage(NamedTuple):
    written: int
    total: int
    served: float
    """The share of the set's characters for which some sample should give a component."""
    to_write: str


@lru_cache(8)
def coverage(chars: str, charset: str) -> Coverage:
    """What samples of these characters do for a set."""
    wanted, imagined = CHARSETS[charset](), [Sample.imagined(c) for c in chars if c in structures()]
    left = "".join(sorted(set(wanted) - set(chars)))
    served = (share_served(imagined, left) * len(left) + len(wanted) - len(left)) / len(wanted)
    return Coverage(len(wanted) - len(left), len(wanted), served, worth_writing(imagined, left))


class Workshop:
    """Only `preview`, `proof` and `is_current` may run beside another of its methods."""

    def __init__(self, project: Project) -> None:
        self.project, self._draft_file = project, project.path / DRAFT
        self._lock = FileLock(project.path / ".workshop.lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise ChiroganError(f"{project.path}: is open in another studio") from None
        self._draft = Draft.read(self._draft_file)
        self._model = from_bytes(self._draft.model, self._draft_file) if self._draft.model else None
        self._drafter: Drafter | None = None
        self._base: Font | None = None
        self._learned = ""
        self._sketch: tuple[str, Drafter] | None = None
        self._switching = threading.Lock()

    def close(self) -> None:
        self._lock.release()

    def is_current(self, record: Record) -> bool:
        """Whether the style has learned from the samples as they are now."""
        return self._learned == _state_of(record)

    def learn(self) -> Drafter:
        record = self.project.read()
        if self._drafter and self.is_current(record):
            return self._drafter
        model = few_shot.like(self.project.source(), device="auto", earlier=self._model)
        with self._switching:
            self._base, self._model = self.project.font(record), model
            self._drafter = self._drafter_of(model, self._draft, record)
            self._learned = _state_of(record)
        self._draft.model = model.to_bytes()
        self._save()
        return self._drafter

    def refresh(self) -> None:
        """Learn. If only a few samples have changed, the glyphs that they touch are drawn again."""
        key, chars = self._draft.key, "".join(self._draft.glyphs)
        if (drafter := self.learn()).draft.key == key and drafter.fill(chars, alternates=False):
            self._save()

    def preview(self, text: str) -> tuple[bytes, str]:
        """A font of just this text, and what it lacks. Before any learning it is a sketch."""
        chars = "".join(dict.fromkeys(visible(text) + " \u3000"))
        chars += "".join(VERTICAL[char] for char in chars if char in VERTICAL)
        with self._switching:
            drafter = self._drafter or self._sketched()
            tables = self._base.tables() if self._base else None
            theirs = {c: shape for c in chars if tables and (shape := Shape.copied(tables, c))}
            drafter.fill("".join(char for char in chars if char not in theirs), alternates=False)
            glyphs = {c: g.forms for c in chars if (g := drafter.draft.glyphs.get(c))}
        if tables:
            scale = UNITS / tables["head"].unitsPerEm
            glyphs = {c: [Packed.of(f[0].shape().scaled(scale))] for c, f in glyphs.items()}
            glyphs |= {char: [Packed.of(shape)] for char, shape in theirs.items()}
        font = NewFont(Names("Preview", "Preview"), glyphs, []).tables()
        return sfnt.file_of(font, Path("a.ttf")), "".join(c for c in chars if c not in glyphs)

    def draw_all(self, charset: str) -> None:
        """What is drawn is kept, also if the work is stopped."""
        drafter = self.learn()
        try:
            chars = wanted_chars(drafter, self._text(drafter, charset), self._base)[1]
            drafter.fill(chars, alternates=not self._base)
        finally:
            self._save()

    def proof(self) -> tuple[Mapping[str, Glyph], Drafter | None]:
        """The draft's glyphs: the made hanzi, from the most doubtful, and then the others."""
        glyphs = dict(self._draft.glyphs) if self._drafter else {}
        order = [*most_doubtful(glyphs), *sorted(glyphs, key=lambda char: not is_hanzi(char))]
        return {char: glyphs[char] for char in order if visible(char)}, self._drafter

    def redraw(self, char: str) -> None:
        drafter = self.learn()
        drafter.redraw(char)
        drafter.fill(char, alternates=not self._base)
        self._save()

    def make_font(self, names: list[str], charset: str, suffix: str) -> Path:
        """A completed font keeps its names and its kind of outlines."""
        drafter, record = self.learn(), self.project.read()
        stem = Names.of(self.project.path, names or self.project.path.name).english
        if self._base:
            stem = f"{Path(record.settings['font']).stem}-complete"
            own = CompletedFont(self._base, drafter.frame.size).suffix
            suffix = own if suffix in (".ttf", ".otf") else suffix
        path = self.project.path / FONTS / file_name(stem + suffix)
        given = None if self._base else names or [stem]
        target = require_possible(path, [], self._base, given, drafter.frame.size)
        try:
            report = write_font(drafter, path, target, self._text(drafter, charset))
        finally:
            self._save()
        with self.project.changing() as record:
            record.fonts.pop(path.name, None)
            record.fonts[path.name] = report.counts() | {"charset": charset, "made": time.time()}
        return path

    def _text(self, drafter: Drafter, charset: str) -> str:
        return CHARSETS[charset]() + "".join(drafter.written)

    def _drafter_of(self, model: Model, draft: Draft, record: Record) -> Drafter:
        size = canvas_size(model, few_shot.STYLE, components=True)
        frame = CompletedFont(self._base, size).frame if self._base else None
        samples = self.project.samples(record)
        return Drafter(draft, model, few_shot.STYLE, [sample_font("kai")], samples, frame)

    def _sketched(self) -> Drafter:
        """From the style as it was last learned, or else from a glance at the samples."""
        state = _state_of(record := self.project.read())
        if not self._sketch or self._sketch[0] != state:
            self._base = self.project.font(record)
            model = self._model or few_shot.sketch(self.project.source())
            self._sketch = state, self._drafter_of(model, Draft(), record)
        return self._sketch[1]

    def _save(self) -> None:
        write_bytes(self._draft_file, self._draft.to_bytes())


def _state_of(record: Record) -> str:
    return record.font + "".join(each.file + each.label for each in record.used())
