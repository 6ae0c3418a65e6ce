"""Which point of a stroke's edge answers to which of another's. The paper leaves this open.

Each contour is first turned round to the start that suits the guide best. Dynamic programming then
stretches it, so that the two edges head the same way at the same place.
"""

import numpy as np

from chirogan.outlines.contours import Floats, Indices, Points
from chirogan.outlines.curves import POINTS, at, unit

STRIDE = 4  # of the guide's points between two that are matched
STEPS = np.arange(1, 13)  # that the contour may take meanwhile
BAND = 32  # points by which it may run ahead or behind
RUN_IN = 8  # strides before the start and after the end, so that the two agree
PLACE, STRETCH = 0.7, 0.25  # the weights of these, against that of the heading
BATCH = 512


def normalised(contours: Points) -> Points:
    """Centred, and at a root mean square of 1 from the centre."""
    centred = contours - contours.mean(-1, keepdims=True)
    return centred / centred.std(-1, keepdims=True)


def _features(contours: Points) -> Points:
    heading = unit(np.roll(contours, -2, -1) - np.roll(contours, 2, -1))
    return np.stack([heading, PLACE * normalised(contours)])


def best_starts(contours: Points, guide: Points) -> Indices:
    spectra = np.fft.fft(_features(contours)) * np.fft.fft(_features(guide[None])).conj()
    return np.fft.ifft(spectra.sum(0)).real.argmax(1)


def match(contours: Points, guide: Points) -> Floats:
    """Shape (strokes, POINTS): for each of the guide's points, its place on each contour."""
    parts = (contours[start : start + BATCH] for start in range(0, len(contours), BATCH))
    offsets = np.concatenate([_offsets(part, guide) for part in parts])
    places = np.arange(POINTS) + at(offsets, np.arange(POINTS)[None] / STRIDE).real
    return np.minimum(np.maximum.accumulate(places, 1), places[:, :1] + POINTS - 0.2)


def _offsets(contours: Points, guide: Points) -> Floats:
    starts, width = best_starts(contours, guide), 2 * BAND + 1
    stations = np.arange(-RUN_IN * STRIDE, POINTS + RUN_IN * STRIDE, STRIDE)
    index = (np.arange(stations[0] - BAND, stations[-1] + BAND + 1)[:, None] + starts) % POINTS
    rows, aims = np.arange(len(contours)), _features(guide)[:, stations % POINTS]
    own = _features(contours)[:, rows, index]
    own = np.concatenate([own.real, own.imag], dtype=np.float32)
    squares, aims = (own * own).sum(0), np.concatenate([aims.real, aims.imag], dtype=np.float32)

    prices, margin = STRETCH * np.log(STEPS / STRIDE, dtype=np.float32) ** 2, int(STEPS[-1])
    totals = np.full((len(stations), width + 2 * margin, len(rows)), np.inf, np.float32)
    for number, aim in enumerate(aims.T):
        best = totals[number, margin:-margin]
        if not number:
            best[:] = 0
        for first, price in zip(margin + STRIDE - STEPS, prices, strict=True):
            np.minimum(best, totals[number - 1, first : first + width] + price, out=best)
        window = np.s_[number * STRIDE : number * STRIDE + width]
        best += squares[window] - 2 * np.einsum("f,fdn->dn", aim, own[:, window])

    path = [totals[-1].argmin(0)]
    for total in totals[-2::-1]:
        options = path[-1] + (STRIDE - STEPS)[:, None]
        path.append(options[(total[options, rows] + prices[:, None]).argmin(0), rows])
    offsets = np.array(path[::-1])[RUN_IN:-RUN_IN].T - (margin + BAND) + starts[:, None]
    return (np.roll(offsets, 1, 1) + 4 * offsets + np.roll(offsets, -1, 1)) / 6
