"""How the stroke model's tests compare what it draws."""

import numpy as np


def iou(a, b):
    """Of the greys, over all the images together, so that an edge's shift within a pixel counts."""
    return np.minimum(a, b).sum() / np.maximum(a, b).sum()
