"""A model's overlap with held-out glyphs, from each style to each other."""

from collections.abc import Iterable, Mapping
from itertools import product
from statistics import fmean
from typing import NamedTuple

import torch

from chirogan.glyphs.glyphset import GlyphSet
from chirogan.metrics.overlap import Overlap
from chirogan.model import Model

Direction = tuple[str, str]


class Score(NamedTuple):
    iou: float
    ink: float
    glyphs: int


def score(
    model: Model,
    sets: Mapping[str, GlyphSet],
    directions: Iterable[Direction] | None = None,
    *,
    limit: int | None = None,
    shard: slice | None = None,
) -> dict[Direction, Score]:
    """Score each direction on the first `limit` characters that its two styles share.

    From a style to itself, RNet redraws the glyph's own skeleton, without TNet. A direction with
    no shared character is absent. On several ranks, each gives its `shard` and gets the total.
    """
    scores = {}
    for source, target in product(sets, sets) if directions is None else directions:
        shared = [char for char in sets[source].chars if char in sets[target].chars][:limit]
        if not shared:
            continue
        metric = Overlap(over_ranks=shard is not None).to(model.device)
        own = shared[shard or slice(None)]
        inputs, truths = (
            torch.from_numpy(sets[style].pick(own)).to(model.device) for style in (source, target)
        )
        metric.update(truths[:0], truths[:0])  # torchmetrics wants an update of an empty shard too
        for start in range(0, len(inputs), model.batch_size):
            chosen = slice(start, start + model.batch_size)
            steps = model.steps(
                inputs[chosen], model.style_index(target), transform=source != target
            )
            metric.update(steps.result, truths[chosen])
        iou, ink, glyphs = map(float, metric.compute().values())
        scores[source, target] = Score(iou, ink, int(glyphs))
    return scores


def mean(scores: Iterable[Score]) -> Score:
    """Each direction counts alike."""
    ious, inks, counts = zip(*scores, strict=True)
    return Score(fmean(ious), fmean(inks), sum(counts))


def summary(scores: Mapping[Direction, Score]) -> dict[str, Score]:
    """Named scores: `redraw` and `translate` in all, then by style, then by direction."""
    groups: dict[str, list[Score]] = {}
    for (source, target), value in scores.items():
        names = ["redraw", f"redraw/{target}"]
        if source != target:
            names = ["translate", f"translate/{target}", f"translate/{source}/{target}"]
        for name in names:
            groups.setdefault(name, []).append(value)
    return {name: mean(groups[name]) for name in sorted(groups, key=lambda n: (n.count("/"), n))}
