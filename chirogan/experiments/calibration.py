"""What a model takes from the training glyphs' statistics at the end. It needs no labels."""

from itertools import product

import torch
from torch import Tensor

from chirogan.datamodules.cache import unpack_glyphs
from chirogan.datamodules.store import Store
from chirogan.glyphs.glyphset import INK_THRESHOLD
from chirogan.model import Model
from chirogan.networks.moments import MomentTNet, moments
from chirogan.networks.skeletons import Skeletons

SAMPLES = 48  # glyphs for each direction
MOMENT_SAMPLES = 512  # for each style


def fit_moments(tnet: MomentTNet, store: Store, size: int) -> None:
    for style, index in enumerate(store.spread(MOMENT_SAMPLES)):
        tnet.averages[style] = moments(Skeletons.draw(store.points(index), size).image).mean(0)


def ink_area(store: Store, index: Tensor) -> float:
    """The mean count of ink pixels."""
    counts = (
        (unpack_glyphs(store.glyphs[part]) >= INK_THRESHOLD).sum() for part in index.split(256)
    )
    return sum(map(int, counts)) / len(index)


@torch.no_grad()
def calibrate_ink(model: Model, store: Store) -> None:
    """Set the weight of each style's strokes. This is our addition.

    TNet's skeletons are a little shorter or longer than a style's own, so RNet's strokes on them
    come out too light or too dark. One offset to RNet's logits for each style mends that.
    """
    areas = [
        ink_area(store, index) for index in store.spread(int(store.sizes.max().clamp_max(2048)))
    ]
    offsets = torch.full((len(areas), len(areas)), torch.nan)
    samples = store.spread(SAMPLES)
    for source, target in product(range(len(areas)), store.taught.tolist()):
        if source == target:
            continue
        index = samples[source]
        area = areas[target] * ink_area(store, index) / areas[source]
        # An added style's few characters are mostly simpler than the source's many.
        partners = store.partners[samples[target], source]
        if len(store.taught) < len(areas) and (partners >= 0).sum() >= SAMPLES // 2:
            index, area = partners[partners >= 0], ink_area(store, samples[target][partners >= 0])
        y = Skeletons.draw(store.points(index).to(model.device), model.settings.size)
        offsets[source, target] = model.offset_for(y._replace(style=source), target, area)
    # The median, since a cursive source has fewer strokes and would ask for heavy ones.
    model.ink_offset.copy_(offsets.nanquantile(0.5, dim=0).nan_to_num())
