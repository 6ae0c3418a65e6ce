"""Held-out glyphs, on which it scores whatever draws one style from another."""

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
    from chirogan.metrics.lpips import Lpips
    from chirogan.metrics.ocr import Reader

type Translator = Callable[[Direction, str], tuple[str, Examined] | None]
"""Gives those of the characters that it can draw and their glyphs; None if it lacks a style."""

ENOUGH = 20  # shared characters, below which a direction is also tried on the source's others


class Evaluator:
    def __init__(
        self,
        sets: Mapping[str, GlyphSet],
        judges: "Judges | None" = None,
        reader: "Reader | None" = None,
        lpips: "Lpips | None" = None,
        *,
        absent: Mapping[str, str] | None = None,
        thorough: bool = False,
    ) -> None:
        """`absent` may say why `judges`, `reader` or `lpips` is None.

        Without `thorough`, only the metrics of training are taken. The judges must have learned
        the styles in the order of `sets`.
        """
        self.sets, self.styles, self.thorough = sets, list(sets), thorough
        self.chars = "".join(dict.fromkeys("".join(glyphs.chars for glyphs in sets.values())))
        self.targets = self.styles
        """The styles that are asked for."""
        self.judges, self.reader, self.lpips = judges, reader, lpips
        self.left_out: dict[Direction, str] = {}
        """Characters that nothing is scored on, since one of the methods lacks them."""
        self._absent = absent or {}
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
        chars = shared if len(shared) >= ENOUGH else dict.fromkeys(shared + source)
        return "".join(char for char in chars if char not in self.left_out.get(direction, ""))

    def score(
        self, translator: Translator, directions: Iterable[Direction] | None = None
    ) -> Scores:
        """Score each direction, by default each translation."""
        scores = self.new_scores(self.translations if directions is None else list(directions))
        for direction in scores.directions:
            self.update(scores, translator, direction, self.scored_chars(direction))
        return scores

    def new_scores(
        self,
        directions: list[Direction],
        device: torch.device | None = None,
        *,
        over_ranks: bool = False,
    ) -> Scores:
        scores = Scores(directions, self.chars)
        for name, kind in (MEASURES if self.thorough else IN_TRAINING).items():
            if kind.needs and getattr(self, kind.needs) is None:
                scores.absent[name] = self._absent.get(kind.needs, "it was not asked for")
                continue
            make: Callable[..., PerGlyph] = kind
            metric = make(len(directions), len(self.chars), over_ranks=over_ranks)
            metric.to(device).update()  # torchmetrics wants an update of an empty shard too
            scores.metrics[name] = metric
        return scores

    def update(
        self, scores: Scores, translator: Translator, direction: Direction, chars: str
    ) -> None:
        """Add these characters of one direction to the scores."""
        if not (answer := translator(direction, chars)):
            return
        (chars, drawn), (source, target) = answer, direction
        scores.drawn[direction] = GlyphSet(chars, drawn.ink.numpy())
        if not chars:
            return
        comparison = Comparison(
            scores.directions.index(direction),
            [self.chars.index(char) for char in chars],
            torch.tensor(list(map(ord, chars))),
            self.styles.index(target),
            self.real(source, chars),
            drawn,
            torch.from_numpy(self.sets[target].pick(chars)),
            self.judges,
            self.reader,
            self.lpips,
        )
        for metric in scores.metrics.values():
            metric.update(comparison)
