"""ENet's fast path: the mask table applied as bitwise operations on packed images."""

from collections.abc import Callable

from chirogan.networks.enet.masks import MASKS, Mask, Offset, pass_limit
from chirogan.networks.enet.planes import Array, Planes


def apply_masks(x: Planes, masks: list[Mask]) -> None:
    """Apply each mask in turn, in place. One scratch array keeps the work in the cache."""
    both, either, invert = x.xp.bitwise_and, x.xp.bitwise_or, x.xp.bitwise_not
    scratch = x.xp.empty_like(x.bits)

    def fold(operation: Callable[..., Array], start: Array, offsets: list[Offset]) -> Array:
        for offset in offsets:
            start = operation(start, x[offset], out=scratch)
        return start

    for mask in masks:
        if mask.erodes:  # ink stays where some cell of the mask fails to match
            invert(fold(both, x[mask.ink[0]], mask.ink[1:]), out=scratch)
            both(x.bits, fold(either, scratch, mask.paper), out=x.bits)
        else:  # ink comes where all of them match
            invert(fold(either, x[mask.paper[0]], mask.paper[1:]), out=scratch)
            either(x.bits, fold(both, scratch, mask.ink), out=x.bits)


def thin(x: Planes) -> None:
    """Apply the twelve masks, in place, until nothing changes."""
    for _ in range(pass_limit(x.height, x.width)):
        before = x.bits | 0
        apply_masks(x, MASKS)
        if (before == x.bits).all():
            break
