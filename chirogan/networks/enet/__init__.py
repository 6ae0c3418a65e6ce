"""ENet, the paper's skeleton extraction: thinning by twelve masks, then pruning and widening.

Nothing here imports torch, except `convolution`, the paper's own form of the thinning.
"""

import numpy as np

from chirogan.glyphs.glyphset import INK_THRESHOLD
from chirogan.networks.enet import bitwise, pruning
from chirogan.networks.enet.planes import Array, Planes, namespace

WIDTH = 4  # of the lines that the networks get, in pixels
_CPU_PIXELS = 64 * 128 * 128  # a batch whose working arrays stay in a core's cache
_GPU_PIXELS = 4096 * 128 * 128


def skeletonize(images: Array, *, width: int = 1, prune: bool = True) -> Array:
    """Return the skeletons of glyphs, as booleans of the same shape and on the same device.

    Args:
        images: A NumPy array or torch tensor of shape (..., height, width). Ink is high: True,
            128 or more for integers, 0.5 or more for floats.
        width: The width of the lines in pixels. The networks get 4.
        prune: Whether to remove spurs. Without it the result is the paper's ENet alone.
    """
    if images.ndim < 2 or width < 1:
        raise ValueError("skeletonize needs images of shape (..., height, width) and width >= 1")
    xp = namespace(images)
    on_host = str(images.device) == "cpu"
    if on_host and xp is not np:  # NumPy has less overhead for each operation
        return xp.from_numpy(skeletonize(images.detach().numpy(), width=width, prune=prune))

    result = xp.zeros(images.shape, dtype=xp.bool, device=images.device)
    if 0 in images.shape:
        return result
    glyphs, skeletons = (array.reshape(-1, *images.shape[-2:]) for array in (images, result))
    pixels = images.shape[-2] * images.shape[-1]
    batch = 8 * max(1, (_CPU_PIXELS if on_host else _GPU_PIXELS) // pixels // 8)
    for start in range(0, len(glyphs), batch):
        planes = Planes.pack(_binarize(glyphs[start : start + batch]))
        inside = pruning.depths(planes) if prune else []
        bitwise.thin(planes)
        if prune:
            pruning.prune(planes, inside)
        skeletons[start : start + batch] = planes.unpack()[: len(glyphs) - start]
    return widen(result, width)


def widen(skeletons: Array, width: int) -> Array:
    """Stamp a square of side `width` on each pixel, in place. An even one leans down and right."""
    for lines in (skeletons, skeletons.swapaxes(-1, -2)):
        for step in range(width - 1):
            if step % 2:
                lines[..., :-1] = lines[..., :-1] | lines[..., 1:]
            else:
                lines[..., 1:] = lines[..., 1:] | lines[..., :-1]
    return skeletons


def _binarize(images: Array) -> Array:
    if "bool" in str(images.dtype):
        return images
    return images >= (0.5 if "float" in str(images.dtype) else INK_THRESHOLD)
