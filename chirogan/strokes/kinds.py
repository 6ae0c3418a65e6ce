"""The types of stroke: by name where a labels file has one, and otherwise by the median's shape."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from chirogan.errors import SourceError
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Points
from chirogan.strokes.hanzi import Character, HanziData

LESSONS = 700  # characters that the types and their models are learned from, at most
CLUSTERS = 36  # at most, where no labels name the types
MEMBERS = 25  # strokes for each of those
PIECES = 12  # of a median


def read_labels(path: str | Path) -> dict[str, list[str]]:
    """A JSON object that gives each character the names of its strokes, in their order."""
    try:
        labels = json.loads(Path(path).expanduser().read_bytes())
        if not all(isinstance(names, list) for names in labels.values()):
            raise ValueError("each character needs a list")
        return {char: list(map(str, names)) for char, names in labels.items()}
    except (OSError, ValueError, AttributeError, RecursionError) as error:
        raise SourceError(f'{path}: not labels such as {{"十": ["横", "竖"]}} ({error})') from error


def _headings(median: Points) -> Floats:
    points, length = curves.spaced(median, PIECES + 1), curves.distances(median)[-1]
    return np.append(curves.unit(np.diff(points)).view(float), np.log(length + 1))


class Kinds:
    """Learned from a fixed sample of the data, so that they do not depend on the text."""

    def __init__(self, data: HanziData, labels: str | Path | None = None) -> None:
        self._labels = read_labels(labels) if labels else {}
        chars = data.chars[:: -(-len(data.chars) // LESSONS)]
        lessons = {char: data[char] for char in chars}
        features = np.array([_headings(m) for each in lessons.values() for m in each.medians])
        names = np.array([n for char, each in lessons.items() for n in self._named(char, each)])
        if labels and not any(names):
            raise SourceError(f"{labels}: names the strokes of none of the data's characters")
        if not labels:
            count = np.clip(len(features) // MEMBERS, 1, CLUSTERS)
            clusters = kmeans2(features, count, minit="++", seed=0)[1]
            names = np.array([f"shape {number + 1}" for number in clusters])
        self.names = [str(name) for name, _ in Counter(names).most_common() if name]
        self._centres = np.array([features[names == name].mean(0) for name in self.names])
        names = np.where(names == "", self._nearest(features), names)
        contours = np.concatenate([each.contours for each in lessons.values()])
        self.samples = {name: contours[names == name] for name in self.names}
        """The contours of each type."""

    def of(self, char: str, character: Character) -> list[str]:
        """Each stroke's type."""
        names = self._named(char, character)
        if all(name in self.samples for name in names):
            return names
        nearest = self._nearest(np.array(list(map(_headings, character.medians))))
        return [a if a in self.samples else b for a, b in zip(names, nearest, strict=True)]

    def _named(self, char: str, character: Character) -> list[str]:
        names, count = self._labels.get(char, []), len(character.medians)
        return names if len(names) == count else [""] * count

    def _nearest(self, features: Floats) -> list[str]:
        return [self.names[number] for number in vq(features, self._centres)[0]]
