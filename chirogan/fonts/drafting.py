"""A draft brought up to date: written glyphs traced, the others made, and signs lettered."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from chirogan import __version__, progress
from chirogan.components.samples import DETAIL, Sample
from chirogan.errors import ChiroganError
from chirogan.fonts.draft import Draft, Glyph
from chirogan.fonts.features import FORMS
from chirogan.fonts.packed import Packed
from chirogan.fonts.proofs import doubts_of
from chirogan.glyphs.charsets import code_point, commonest, is_hanzi, is_label
from chirogan.glyphs.doubts import doubt_labels
from chirogan.glyphs.fonts import Font
from chirogan.glyphs.glyphset import GlyphSet, Ink, Note, Origin, Source, resized
from chirogan.glyphs.takes import FIRST, Take
from chirogan.outlines.shapes import Frame, Shape
from chirogan.outlines.tracing import trace
from chirogan.signs.typecase import Typecase
from chirogan.threads import side_by_side
from chirogan.translating import Translator


def canvas_size(model: Translator, style: str, components: bool) -> int:
    return DETAIL if components and style in model.samples else model.settings.size


class Drafter:
    def __init__(
        self,
        draft: Draft,
        model: Translator,
        style: str,
        sources: Sequence[Source],
        own: Source | None = None,
        frame: Frame | None = None,
        components: bool = True,
    ) -> None:
        """Drop from `draft` whatever no longer holds. `own` has the user's written glyphs."""
        model.require(style)
        self.draft, self.model, self.style, self.sources, self.own = (
            draft,
            model,
            style,
            sources,
            own,
        )
        self.frame = frame or Frame.usual(canvas_size(model, style, components))
        self.samples: dict[str, list[Sample]] = defaultdict(list)
        for sample in model.samples.get(style, []) if components else []:
            self.samples[sample.char].append(sample)
        self.notes: dict[Note, None] = {}
        """On the files that gave no glyph."""
        self._components = components
        self._own_prints = (
            {c: f for c, f in own.fingerprints().items() if is_label(c)} if own else {}
        )
        in_style = {
            char: _hash(each[0].fingerprint or each[0].picture)
            for char, each in self.samples.items()
        }
        self.written = in_style | self._own_prints
        """The fingerprint of each character that the user wrote."""
        signs = sorted(item for item in self.written.items() if not is_hanzi(item[0]))
        self._signs_print = _hash(signs, isinstance(own, Font) and own.digest())

        digests = [source.digest() for source in sources]
        key = _hash(__version__, model.digest(), style, digests, self.frame, bool(self.samples))
        if key != draft.key:
            draft.key, draft.glyphs, draft.attempts = key, {}, {}
        served = self._served()
        changed = {char for char, old in draft.samples.items() if in_style.get(char) != old}
        draft.glyphs = {
            char: glyph
            for char, glyph in draft.glyphs.items()
            if self._is_current(char, glyph)
            and char not in served
            and changed.isdisjoint(glyph.donors)
        }
        draft.samples = in_style

    def _is_current(self, char: str, glyph: Glyph) -> bool:
        if not is_hanzi(char):
            return glyph.basis == self._signs_print
        return self.written.get(char) == (glyph.basis if glyph.origin == "written" else None)

    def _served(self) -> set[str]:
        """The made glyphs that a character which was not written before has a component for."""
        made = "".join(c for c, glyph in self.draft.glyphs.items() if glyph.doubt is not None)
        fresh: list[Sample] = []
        earlier: list[Sample] = []
        for char in filter(is_hanzi, self.samples):
            (earlier if char in self.draft.samples else fresh).extend(self.samples[char])
        if not made or not fresh:
            return set()
        from chirogan.components.collecting import served_by  # OpenCV is slow to import

        return set(served_by(fresh, earlier, made))

    def redraw(self, chars: str) -> None:
        """The next `fill` draws these hanzi in another way."""
        for char in dict.fromkeys(chars):
            refusal = f"{char} cannot be drawn again, since it is"
            if char in self.written:
                raise ChiroganError(f"{refusal} written; replace or remove its sample")
            if not is_hanzi(char):
                raise ChiroganError(f"{refusal} no hanzi; write it")
        for char in dict.fromkeys(chars):
            self.draft.attempts[char] = self.draft.attempts.get(char, 0) + 1
            self.draft.glyphs.pop(char, None)

    def fill(self, chars: str, *, alternates: bool) -> int:
        """Make those that the draft lacks, as far as any source has them. Return how many."""
        glyphs, rotating = self.draft.glyphs, set(commonest() if alternates else "")
        due = [
            c for c in chars if c not in glyphs or (c in rotating and len(glyphs[c].forms) < FORMS)
        ]
        done = 0
        for char, glyph in self._glyphs(due, rotating):
            glyphs[char], done = glyph, done + 1
            progress.report("drawing", done, len(due))
        return done

    def _glyphs(self, chars: list[str], rotating: set[str]) -> Iterator[tuple[str, Glyph]]:
        hanzi = dict.fromkeys(filter(is_hanzi, chars))
        for char, inks, notes, files in self._read("".join(hanzi), self.frame.size):
            if shapes := [self.frame.place(each) for each in trace(np.stack(inks)) if each]:
                del hanzi[char]
                forms = self._forms(char, shapes, len(shapes) > 1 or char in commonest())
                yield char, Glyph(forms, "written", self.written[char], notes=notes, files=files)
        for number, source in enumerate(self.sources):
            if not hanzi:
                break
            notes_on = _NotesOn(source)
            parts = source.parts("".join(hanzi), self.model.settings.size)
            for part, made in side_by_side(lambda p, s=source: self._made(p, s, rotating), parts):  # type: ignore[misc]
                by_char = notes_on(part, self.notes)
                for char, glyph in made.items():
                    del hanzi[char]
                    yield char, glyph._replace(basis=str(number), notes=by_char.get(char, ()))
        for char in (char for char in chars if not is_hanzi(char)):
            case, read = self._typecase
            if sign := case.sign(char):
                forms = self._forms(char, sign.forms, len(sign.forms) > 1)
                notes, files = read.get(char, ((), ()))
                yield char, Glyph(forms, sign.origin, self._signs_print, notes=notes, files=files)

    def _read(
        self, chars: str, size: int
    ) -> Iterator[tuple[str, list[Ink], tuple[Note, ...], tuple[str, ...]]]:
        """Each that is written, with its images, the notes on them, and their files."""
        if self.own and (own := "".join(filter(self._own_prints.get, chars))):
            notes_on = _NotesOn(self.own)
            for part in self.own.parts(own, size, every=True):
                doubted = set(doubt_labels(part, self.own))
                places: dict[str, list[int]] = defaultdict(list)
                for place in sorted(range(len(part)), key=doubted.__contains__):
                    chosen = places[char := part.chars[place]]
                    if not chosen or (len(chosen) < FORMS and place not in doubted):
                        chosen.append(place)
                    else:
                        part.notes.append(
                            Note("skipped", part.files[place], f"another image of {char} is used")
                        )
                by_char = notes_on(part, self.notes)
                for char, chosen in places.items():
                    files = tuple(part.files[place] for place in chosen if part.files)
                    yield char, list(part.ink[chosen]), by_char.get(char, ()), files
        for char in (c for c in chars if c in self.samples and c not in self._own_prints):
            first, *others = self.samples[char]
            sure = [each for each in others if len(each.medians) or not is_hanzi(char)]
            inks = [resized(each.ink[None], size)[0] for each in (first, *sure)[:FORMS]]
            yield char, inks, (), ()

    @cached_property
    def _typecase(self) -> tuple[Typecase, dict[str, tuple[tuple[Note, ...], tuple[str, ...]]]]:
        read = list(self._read("".join(c for c in self.written if not is_hanzi(c)), DETAIL))
        own = self.own if isinstance(self.own, Font) else None
        fonts = [source for source in self.sources if isinstance(source, Font)]
        case = self.model.typecase(self.style, {char: inks for char, inks, *_ in read}, own, fonts)
        return case, {char: (notes, files) for char, _, notes, files in read}

    def _made(self, part: GlyphSet, source: Source, rotating: set[str]) -> dict[str, Glyph]:
        takes = defaultdict(list)
        for place, char in enumerate(part.chars):
            for form in range(FORMS if char in rotating else 1):
                takes[Take(self.draft.attempts.get(char, 0), form)].append(place)
        glyphs: dict[str, Glyph] = {}
        for take, places in sorted(takes.items()):
            plain = GlyphSet("".join(part.chars[place] for place in places), part.ink[places])
            made = self.model.translate_glyphs(
                plain,
                style=self.style,
                source_style=source.name,
                size=self.frame.size,
                components=self._components,
                take=take,
            )
            doubts = doubts_of(plain.ink, resized(made.ink, self.model.settings.size))
            for char, outline, doubt in zip(made.chars, trace(made.ink), doubts, strict=True):
                if not outline:
                    continue
                packed = Packed.of(self._varied(char, self.frame.place(outline), take))
                origin: Origin = "composed" if made.donors.get(char) else "drawn"
                glyph = glyphs.get(char, Glyph([], origin, doubt=-1))
                if doubt > (glyph.doubt or 0):
                    glyph = glyph._replace(doubt=doubt, worst=len(glyph.forms))
                donors = glyph.donors + made.donors.get(char, "")
                glyphs[char] = glyph._replace(forms=[*glyph.forms, packed], donors=donors)
        return {
            c: g._replace(forms=(g.forms * FORMS)[:FORMS]) if c in rotating else g
            for c, g in glyphs.items()
        }

    def _forms(self, char: str, shapes: list[Shape], rotates: bool) -> list[Packed]:
        """What the user wrote, and then variations of it, for as many forms as it needs."""
        more = range(len(shapes), FORMS if rotates else 1)
        return list(
            map(Packed.of, [*shapes, *(self._varied(char, shapes[0], Take(form=n)) for n in more)])
        )

    def _varied(self, char: str, shape: Shape, take: Take) -> Shape:
        return shape if take == FIRST else shape.varied(char, take, freehand=self._freehand)

    @cached_property
    def _freehand(self) -> bool:
        return self.model.is_freehand(self.style)


class _NotesOn:
    """Sorts a part's notes by character, so that they stay with a glyph that is kept."""

    def __init__(self, source: Source) -> None:
        self._chars, self._general = source.file_chars(), set(source.notes)

    def __call__(self, part: GlyphSet, others: dict[Note, None]) -> dict[str, tuple[Note, ...]]:
        found: dict[str, tuple[Note, ...]] = defaultdict(tuple)
        for note in (each for each in part.notes if each not in self._general):
            char = self._chars.get(note.subject) or _named(note.subject, part.chars)
            if char and char in part.chars:
                found[char] += (note,)
            else:
                others[note] = None
        return found


def _named(subject: str, chars: Iterable[str]) -> str:
    """A note on a font's glyph has its code point for a subject."""
    return next((char for char in chars if code_point(char) == subject), "")


def _hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
