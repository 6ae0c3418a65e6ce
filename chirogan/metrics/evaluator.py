"""Held-out glyphs and their examiners, which score whatever draws one style from another."""

from collections.abc import Callable, Iterable, Mapping
from itertools import permutations
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from chirogan.glyphs.glyphset import GlyphSet
from chirogan.metrics.measures import IN_TRAINING, MEASURES
from chirogan.metrics.per_glyph import Comparison, Examined, PerGlyph
from chirogan.metrics.scores import Direction, Scores
from chirogan.model import Model

if TYPE_CHECKING:
    from chirogan.metrics.judges.panel import Judges
    from chirogan.metrics.ocr import Reader

type Translator = Callable[[Direction, str], tuple[str, Examined] | None]
"""Gives those of the characters that it can draw and their glyphs; None if it lacks a style."""

ENOUGH = 20  # shared characters, below which a direction is also tried on the source's others


class Evaluator:
    def __init__(
        self,
        sets: Mapping[str, GlyphSet],
        judges: "Judges | str" = "the judges were not asked for",
        reader: "Reader | str" = "the OCR was not asked for",
        *,
        thorough: bool = False,
    ) -> None:
        """In place of an examiner, give the reason why it is absent.

        Without `thorough`, only the metrics of training are taken. The judges must have learned
        the styles in the order of `sets`.
        """
        self.sets, self.styles, self.thorough = sets, list(sets), thorough
        self.chars = "".join(dict.fromkeys("".join(glyphs.chars for glyphs in sets.values())))
        self.targets = self.styles
        """The styles that are asked for."""
        self.judges = None if isinstance(judges, str) else judges
        self.reader = None if isinstance(reader, str) else reader
        examiners = {"judges": judges, "reader": reader}
        self._absent = {name: why for name, why in examiners.items() if isinstance(why, str)}
        self._real: dict[str, Examined] = {}

    @property
    def translations(self) -> list[Direction]:
        return [each for each in permutations(self.styles, 2) if each[1] in self.targets]

    def examine(self, ink: Tensor) -> Examined:
        examined = Examined(ink)
        if not len(ink):
            return examined
        if self.judges:
            examined = examined._replace(**self.judges.predict(ink)._asdict())
        if self.reader:
            examined = examined._replace(reading=self.reader.read(ink))
        if self.thorough:
            from chirogan.metrics import flaws  # SciPy is slow to import

            examined = examined._replace(
                specks=torch.from_numpy(flaws.count_specks(ink.numpy())),
                gaps=torch.from_numpy(flaws.count_gaps(ink.numpy())),
            )
        return examined

    def real(self, style: str, chars: Iterable[str]) -> Examined:
        """Each style's own glyphs are examined only once."""
        glyphs = self.sets[style]
        if style not in self._real:
            self._real[style] = self.examine(torch.from_numpy(glyphs.ink))
        return self._real[style].take([glyphs.chars.index(char) for char in chars])

    def by(self, *models: Model) -> Translator:
        """The first model that has both styles draws. From a style to itself, RNet alone does.

        A source style that none of them has may go to any.
        """
        known = {style for model in models for style in model.styles}

        def write(direction: Direction, chars: str) -> tuple[str, Examined] | None:
            source, target = direction
            for model in models:
                if target in model.styles and (source in model.styles or source not in known):
                    ink = model.translate_images(
                        self.sets[source].pick(chars),
                        style=target,
                        source_style=source,
                        transform=source != target,
                        exact=True,  # so that a score does not depend on the CPU
                    )
                    return chars, self.examine(torch.from_numpy(ink))
            return None

        return write

    def redraws(self, model: Model) -> list[Direction]:
        """From each style to itself, if the model has an RNet to try so."""
        return [(style, style) for style in self.targets if model.uses_skeletons]

    def copying(self, direction: Direction, chars: str) -> tuple[str, Examined]:
        """The Translator that hands back the source."""
        return chars, self.real(direction[0], chars)

    def truth(self, direction: Direction, chars: str) -> tuple[str, Examined]:
        """The Translator that gives the real glyphs."""
        chars = "".join(char for char in chars if char in self.sets[direction[1]].chars)
        return chars, self.real(direction[1], chars)

    def scored_chars(self, direction: Direction) -> str:
        """The characters that a direction is scored on. Those with a true glyph come first."""
        source, target = (self.sets[style].chars for style in direction)
        shared = "".join(char for char in source if char in target)
        return shared if len(shared) >= ENOUGH else "".join(dict.fromkeys(shared + source))

    def score(
        self,
        translator: Translator,
        directions: Iterable[Direction] | None = None,
        *,
        limit: int | None = None,
        shard: slice | None = None,
        device: torch.device | None = None,
    ) -> Scores:
        """Score each direction, by default each translation, on its first `limit` scored_chars.

        On several ranks, each gives its `shard` and its `device`, and gets the total.
        """
        directions = self.translations if directions is None else list(directions)
        scores = Scores(directions, self.chars)
        for name, kind in (MEASURES if self.thorough else IN_TRAINING).items():
            if kind.needs in self._absent:
                scores.absent[name] = self._absent[kind.needs]
                continue
            make: Callable[..., PerGlyph] = kind
            metric = make(len(directions), len(self.chars), over_ranks=shard is not None)
            metric.to(device).update()  # torchmetrics wants an update of an empty shard too
            scores.metrics[name] = metric

        for number, direction in enumerate(directions):
            answer = translator(
                direction, self.scored_chars(direction)[:limit][shard or slice(None)]
            )
            if answer is None:
                continue
            (chars, drawn), (source, target) = answer, direction
            scores.drawn[direction] = GlyphSet(chars, drawn.ink.numpy())
            if not chars:
                continue
            comparison = Comparison(
                number,
                [self.chars.index(char) for char in chars],
                torch.tensor(list(map(ord, chars))),
                self.styles.index(target),
                self.real(source, chars),
                drawn,
                torch.from_numpy(self.sets[target].pick(chars)),
                self.judges,
                self.reader,
            )
            for metric in scores.metrics.values():
                metric.update(comparison)
        return scores
