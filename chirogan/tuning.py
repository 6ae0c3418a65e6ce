"""A base model's generators, fitted to a few glyphs by the losses that they were trained with.

The base model's critic stays as it is, so no step waits for one to learn. RNet gets each glyph's
own skeleton, since in so few steps a registered one only teaches it to hedge. Lightning is not
used, because its import alone takes seconds.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from chirogan import progress
from chirogan.glyphs.fonts import sample_font
from chirogan.glyphs.glyphset import INK_THRESHOLD, GlyphSet
from chirogan.losses import additions, guide
from chirogan.model import CPU_HAS_BF16, Model
from chirogan.networks.critic import Critic
from chirogan.networks.enet import skeletonize
from chirogan.networks.moments import moments
from chirogan.networks.skeletons import Pixels, Skeletons, shifted, to_signed

ENOUGH, GROWTH = 200, 0.65  # glyphs that get all the steps, and the power by which fewer get fewer
TNET = {"steps": 80, "batch": 8, "rate": 8e-4}
RNET = {"steps": 190, "batch": 4, "rate": 3e-3}
WEIGHTS = {"guide": 100, "bend": 0.003, "spread": 4, "match": 10}
STYLE_RATE = 4  # times the kernels' rate, for the weights that scale and shift them
SHIFT = 3  # pixels
CALIBRATED = 24  # glyphs


def tune(model: Model, critic: Critic, glyphs: GlyphSet) -> None:
    """`model` has one style, that of `glyphs`. The same glyphs give the same weights."""
    size, generator = model.settings.size, torch.Generator().manual_seed(0)
    kai = sample_font("kai").glyphs("".join(glyphs.labels), size).pick(glyphs.chars)
    ink, source_ink = (torch.from_numpy(each).to(model.device) for each in (glyphs.ink, kai))
    paired = source_ink.amax((1, 2)) > 0
    both = torch.cat([ink, torch.where(paired[:, None, None], source_ink, ink)])
    pixels = Pixels.of(skeletonize(both))
    starts, mismatch = pixels.starts(), guide.Mismatch().to(model.device)

    def points(index: Tensor, *, of_kai: bool = False) -> Tensor:
        index = index + len(ink) if of_kai else index
        return pixels.take(starts[index], pixels.counts[index], int(pixels.counts[index].max()))

    def layout_loss(index: Tensor) -> Tensor:
        """By the guide alone a free hand would shrink toward the mean of its glyphs."""
        y, goal = (Skeletons.draw(points(index, of_kai=each), size) for each in (True, False))
        moved, _, flow = model.tnet(y, torch.zeros_like(index))
        spreads = (moments(moved.image)[:, 1] + 1) / (moments(goal.image)[:, 1] + 1)
        return (
            WEIGHTS["guide"] * mismatch(guide.directions(y, flow), guide.directions(goal))
            + WEIGHTS["bend"] * guide.bending(flow)
            + WEIGHTS["spread"] * spreads.log().square().mean()
        )

    def stroke_loss(index: Tensor) -> Tensor:
        chance = torch.rand(len(index), 2, generator=generator).to(model.device)
        x, lines = shifted(to_signed(ink[index]), points(index), chance, SHIFT)
        logits = model.rnet.logits(Skeletons.draw(lines, size).image, torch.zeros_like(index))
        distance = additions.feature_distance(critic(logits.tanh()), critic(x))
        return additions.ink_entropy(logits, x) + WEIGHTS["match"] * distance

    every = torch.arange(len(ink), device=model.device)
    _descend("layout", model.tnet, layout_loss, every[paired], generator, **TNET)
    _descend("strokes", model.rnet, stroke_loss, every, generator, **RNET)
    some = every[:: len(ink) // (CALIBRATED + 1) + 1]
    area = float((ink[some] >= INK_THRESHOLD).sum() / len(some))
    model.ink_offset[0] = model.offset_for(Skeletons.draw(points(some, of_kai=True), size), 0, area)


@torch.enable_grad()
def _descend(
    phase: progress.Phase,
    network: nn.Module,
    loss: Callable[[Tensor], Tensor],
    among: Tensor,
    generator: torch.Generator,
    steps: float,
    batch: float,
    rate: float,
) -> None:
    """On batches of the glyphs that `among` lists, each taken equally often."""
    steps, batch = int(steps * min(1, len(among) / ENOUGH) ** GROWTH), min(int(batch), len(among))
    order = torch.randperm(max(steps * batch, len(among)), generator=generator)
    groups = (
        [p for p in network.parameters() if (p.ndim == 4) == kernel] for kernel in (True, False)
    )
    adam = torch.optim.Adam([{"params": each} for each in groups], betas=(0.8, 0.99), fused=True)
    for step in range(steps):
        progress.report(phase, step, steps)
        factor = min((step + 1) / 8, 1, 1.5 * (1 - step / steps))
        for group, gain in zip(adam.param_groups, (1, STYLE_RATE), strict=True):
            group["lr"] = rate * factor * gain
        with torch.autocast("cpu", torch.bfloat16, enabled=CPU_HAS_BF16):
            value = loss(among[order[step * batch :][:batch] % len(among)])
        value.backward()
        adam.step()
        adam.zero_grad()
