"""What one translator scored, for any group of directions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from chirogan.glyphs.glyphset import GlyphSet
from chirogan.metrics.per_glyph import Estimate, PerGlyph

type Direction = tuple[str, str]
type Summary = dict[str, dict[str, Estimate]]
"""For each group of directions, each metric's estimate."""


@dataclass
class Scores:
    directions: list[Direction]
    chars: str
    metrics: dict[str, PerGlyph] = field(default_factory=dict)
    absent: dict[str, str] = field(default_factory=dict)
    """The metrics whose examiner was absent, with the reason."""
    drawn: dict[Direction, GlyphSet] = field(default_factory=dict)

    def over(self, directions: Sequence[Direction]) -> dict[str, Estimate]:
        """A total over only some of the directions could not be set beside another translator's."""
        if lacking := [direction for direction in directions if direction not in self.drawn]:
            why = f"it does not translate {lacking[0][0]} into {lacking[0][1]}"
            return {name: {"absent": why} for name in (*self.metrics, *self.absent)}
        rows = [self.directions.index(direction) for direction in directions]
        estimates = {name: metric.estimate(rows) for name, metric in self.metrics.items()}
        return estimates | {name: {"absent": why} for name, why in self.absent.items()}

    def summary(self) -> Summary:
        """`redraw` and `translate` in all, then by target style, then by direction."""
        groups: dict[str, list[Direction]] = {}
        for source, target in self.directions:
            names = ["redraw", f"redraw/{target}"]
            if source != target:
                names = ["translate", f"translate/{target}", f"translate/{source}/{target}"]
            for name in names:
                groups.setdefault(name, []).append((source, target))
        ordered = sorted(groups, key=lambda name: (name.count("/"), name))
        return {name: self.over(groups[name]) for name in ordered}

    def of_glyph(self, direction: Direction, char: str) -> dict[str, float]:
        row, place = self.directions.index(direction), self.chars.index(char)
        sums = {name: metric.sums[row, place].tolist() for name, metric in self.metrics.items()}
        return {name: above / below for name, (above, below) in sums.items() if below}


def logged(summary: Summary, prefix: str = "val") -> dict[str, float]:
    """The values under the names that the logs and sweeps give them."""
    return {
        f"{prefix}_{metric}/{group}": estimate["value"]
        for group, estimates in summary.items()
        for metric, estimate in estimates.items()
        if "value" in estimate
    }
