"""How the stroke model's tests compare what it draws."""

from itertools import combinations

import numpy as np
from scipy import ndimage

from chirogan.strokes import pictures


def iou(a, b):
    return np.minimum(a, b).sum() / np.maximum(a, b).sum()


def touching(polygons):
    masks = [pictures.fill([polygon], 256) >= 100 for polygon in polygons]
    grown = [ndimage.maximum_filter(mask, 3) for mask in masks]
    return [(grown[a] & masks[b]).any() for a, b in combinations(range(len(masks)), 2)]
