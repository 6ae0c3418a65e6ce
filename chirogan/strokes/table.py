"""The package's copy of Make Me a Hanzi's data, at a fifth of its size.

A character is a row of SVG's verbs and a row of points: first its outlines, which are closed, and
then its medians. Each point is kept as its step from the one before, with the high bytes apart.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, override

import numpy as np

TABLE = Path(__file__).parents[1] / "data" / "strokes" / "outlines.npz"
POINTS = {"M": 1, "L": 1, "Q": 2, "C": 3, "Z": 0}
_BIAS = 128  # so that most steps fit the low byte


def write_table(entries: Mapping[str, Any], notice: str) -> None:
    verbs, points = [], []
    for entry in entries.values():
        lines = (" L ".join(f"{x} {y}" for x, y in line) for line in entry["medians"])
        path = " M ".join([" ".join(entry["strokes"]), *lines])
        verbs.append("".join(re.findall("[A-Z]", path)))
        points.append(np.array(re.findall(r"-?[\d.]+", path), float).round().reshape(-1, 2))
    steps = np.concatenate([np.diff(each, axis=0, prepend=0) for each in points]) + _BIAS
    high, low = np.divmod(steps.T.astype(int), 256)
    np.savez_compressed(
        TABLE,
        notice=notice,
        chars=list(map(ord, entries)),
        verbs=np.frombuffer(" ".join(verbs).encode(), np.uint8),
        counts=list(map(len, points)),
        low=low.astype(np.uint8, order="C"),
        high=high.astype(np.int8, order="C"),
    )


class Table(Mapping[str, Any]):
    """Each character's entry, as `hanzi-writer-data` has it."""

    def __init__(self) -> None:
        with np.load(TABLE) as table:
            self._rows = {chr(code): row for row, code in enumerate(table["chars"].tolist())}
            self._verbs = table["verbs"].tobytes().decode().split()
            self._starts = np.append(0, table["counts"].cumsum())
            self._steps = table["high"].astype(np.int16) * 256 + table["low"] - _BIAS

    @override
    def __len__(self) -> int:
        return len(self._rows)

    @override
    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    @override
    def __contains__(self, char: object) -> bool:
        return char in self._rows

    @override
    def __getitem__(self, char: str) -> dict[str, Any]:
        row = self._rows[char]
        steps = self._steps[:, self._starts[row] : self._starts[row + 1]]
        points = iter(steps.cumsum(1).T.tolist())

        def command(verb: str) -> str:
            return " ".join([verb, *(f"{x} {y}" for x, y in islice(points, POINTS[verb]))])

        *outlines, medians = self._verbs[row].split("Z")
        strokes = [" ".join(map(command, f"{verbs}Z")) for verbs in outlines]
        lines = [list(islice(points, len(verbs) + 1)) for verbs in medians.split("M")[1:]]
        return {"strokes": strokes, "medians": lines}
