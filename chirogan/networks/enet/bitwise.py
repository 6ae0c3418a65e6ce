"""ENet's fast path: the mask table applied as bitwise operations on packed images."""

from chirogan.networks.enet.masks import MASKS, Mask, pass_limit
from chirogan.networks.enet.planes import Planes


def apply_masks(x: Planes, masks: list[Mask]) -> None:
    """Apply each mask in turn, in place."""
    for mask in masks:
        all_ink = x[mask.ink[0]] & x[mask.ink[1]]
        for offset in mask.ink[2:]:
            all_ink &= x[offset]
        any_ink = x[mask.paper[0]]
        for offset in mask.paper[1:]:
            any_ink = any_ink | x[offset]
        if mask.erodes:
            x.bits &= any_ink | ~all_ink
        else:
            x.bits |= all_ink & ~any_ink


def thin(x: Planes) -> None:
    """Apply the twelve masks, in place, until nothing changes."""
    for _ in range(pass_limit(x.height, x.width)):
        before = x.bits | 0
        apply_masks(x, MASKS)
        if (before == x.bits).all():
            break
