"""Removal of spurs: the short branches that thinning leaves at flat stroke ends and serifs.

A spur tells of the stroke's outline, not of the character, so it would leak the source's style.
A branch is a spur if it ends within the ink around its fork: no farther from the fork than the
stroke's half-width there, plus `SLACK`. The limit thus grows with the weight of the font.
"""

from chirogan.networks.enet.bitwise import apply_masks
from chirogan.networks.enet.masks import AROUND, Mask
from chirogan.networks.enet.planes import Array, Planes

SLACK = 1  # pixel
DEEPEST = 7  # half-widths above this many pixels count as this many
# The first pixel of a spur touches three others, so it counts as part of the fork and is left.
_STUMPS = [Mask(stump, turns) for turns in range(4) for stump in ("... .#. ##*", "... .#. .##")]


def depths(glyphs: Planes) -> list[Array]:
    """Entry r holds the pixels that lie more than r + 1 pixels inside the ink."""
    inner, row = glyphs.blank(), glyphs.blank()
    inner.bits |= glyphs.bits
    levels = []
    for _ in range(DEEPEST - 1):
        glyphs.xp.bitwise_and(inner[0, -1], inner[0, 1], out=row.bits)
        row.bits &= inner.bits
        inner.bits &= row[-1, 0]
        inner.bits &= row[1, 0]
        inner.bits &= row.bits
        levels.append(inner.bits | 0)
    return levels


def prune(skeletons: Planes, inside: list[Array]) -> None:
    """Remove the spurs, in place. `inside` is the `depths` of the glyphs before thinning."""
    tips, forks = _tips_and_forks(skeletons)
    row = skeletons.blank()

    # Walk out from the forks. Those that lie deepest in the ink start first, and get farthest.
    near = skeletons.blank()
    for level in reversed(inside):
        near.bits |= forks & level
        _spread(near, skeletons.bits, row)
    near.bits |= forks
    for _ in range(SLACK):
        _spread(near, skeletons.bits, row)

    # Walk back from the tips that were reached. Such a path hangs by one end, so taking it
    # away changes no component and no hole.
    paths = near.bits & ~forks
    near.bits &= tips
    for _ in range(len(inside) + SLACK - 1):
        _spread(near, paths, row)
    skeletons.bits &= ~near.bits
    apply_masks(skeletons, _STUMPS)


def _tips_and_forks(x: Planes) -> tuple[Array, Array]:
    """The pixels with one neighbour, and those with three or more."""
    first, second, *rest = (x[offset] for offset in AROUND)
    one, two = first | second, first & second
    three = x.xp.zeros_like(two)
    for neighbour in rest:
        three |= two & neighbour
        two |= one & neighbour
        one |= neighbour
    return x.bits & one & ~two, x.bits & three


def _spread(x: Planes, within: Array, row: Planes) -> None:
    """Grow `x` by one pixel inside `within`. `row` is scratch space."""
    x.xp.bitwise_or(x[0, -1], x[0, 1], out=row.bits)
    row.bits |= x.bits
    x.xp.bitwise_or(row[-1, 0], row[1, 0], out=x.bits)
    x.bits |= row.bits
    x.bits &= within
