"""The two files: landmarks, which a person may edit, and stroke models. Both are JSON."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from chirogan.errors import ModelError
from chirogan.files import write_output
from chirogan.outlines import curves
from chirogan.outlines.contours import Floats, Points
from chirogan.outlines.curves import POINTS
from chirogan.strokes.landmarks import LIMITS, Landmarks
from chirogan.strokes.model import StrokeModel
from chirogan.strokes.pictures import fitted

FORMAT_VERSION = 1
LANDMARKS, MODEL = "chirogan landmarks", "chirogan stroke model"


def save_landmarks(path: str | Path, names: Sequence[str], found: Landmarks) -> None:
    """With a line for each landmark, on the canvas of the picture that shows it."""
    entries = []
    for name, contour, places in zip(names, *found, strict=True):
        contour = fitted(contour)
        marks = _pairs(curves.at(contour[None], places[None])[0].round(3))
        lines = ",\n".join(f"    {json.dumps(mark)}" for mark in marks)
        entries.append(
            f'  {{"name": {json.dumps(name, ensure_ascii=False)}, "landmarks": [\n{lines}\n  ],\n'
            f'  "outline": {json.dumps(_pairs(contour.round(3)))}}}'
        )
    head = f'{{"kind": "{LANDMARKS}", "format_version": {FORMAT_VERSION}, "strokes": [\n'
    write_output(Path(path), (head + ",\n".join(entries) + "\n]}\n").encode(errors="replace"))


def load_landmarks(paths: Sequence[str | Path]) -> tuple[list[str], Landmarks]:
    """Each landmark goes to the nearest place on its outline, and the Béziers are fitted anew."""
    names: list[str] = []
    contours: list[Points] = []
    places: list[Floats] = []
    for path in paths:
        with _reading(path, LANDMARKS) as content:
            if not content["strokes"]:
                raise ValueError("it has no strokes")
            for entry in content["strokes"]:
                name, contour = str(entry["name"]), _points(entry["outline"])
                marks = _points(entry["landmarks"])
                low, high = LIMITS
                if len(contour) != POINTS or not low <= len(marks) <= high:
                    raise ValueError(
                        f"{name} needs its outline whole, and {low} to {high} landmarks"
                    )
                if places and len(marks) != len(places[0]):
                    raise ModelError(
                        f"{path}: {name} has {len(marks)} landmarks, but {names[0]} has "
                        f"{len(places[0])}; all strokes need the same"
                    )
                places.append(_places(contour, marks, f"{path}: in {name}"))
                names.append(name)
                contours.append(contour)
    return names, Landmarks(np.array(contours), np.array(places))


def _places(contour: Points, marks: Points, where: str) -> Floats:
    step = np.roll(contour, -1) - contour
    offsets = marks[:, None] - contour
    share = np.clip(curves.dot(offsets, step) / (np.abs(step) ** 2 + 1e-12), 0, 1)
    nearest = np.abs(offsets - share * step).argmin(1)
    places = nearest + share[np.arange(len(marks)), nearest]
    places = places[0] + (places - places[0]) % POINTS
    if len(late := np.flatnonzero(np.diff(places) < -0.05)):
        raise ModelError(
            f"{where}, landmark {late[0] + 2} comes before landmark {late[0] + 1}; "
            "they must run clockwise"
        )
    return np.maximum.accumulate(places)


def save_model(path: str | Path, model: StrokeModel) -> None:
    content = {"kind": MODEL, "format_version": FORMAT_VERSION, "mean": _pairs(model.mean)}
    content |= {"deviations": model.deviations.tolist(), "modes": _pairs(model.modes)}
    write_output(Path(path), json.dumps(content).encode())


def load_model(path: str | Path) -> StrokeModel:
    with _reading(path, MODEL) as content:
        mean, modes = _points(content["mean"]), np.array(list(map(_points, content["modes"])))
        deviations = np.array(content["deviations"], float)
        fits = deviations.ndim == 1 and modes.shape == (len(deviations), len(mean))
        if not fits or len(mean) not in range(8, 129, 2) or not (deviations > 0).all():
            raise ValueError("its parts do not fit together")
        return StrokeModel(mean, modes, deviations)


def _pairs(points: Points) -> Any:
    return np.stack([points.real, points.imag], -1).tolist()


def _points(pairs: Any) -> Points:
    if not all(len(pair) == 2 for pair in pairs) or not np.isfinite(np.array(pairs, float)).all():
        raise ValueError("a point is two numbers")
    return np.array(pairs, float) @ np.array([1, 1j])


@contextmanager
def _reading(path: str | Path, kind: str) -> Iterator[dict[str, Any]]:
    try:
        content = json.loads(Path(path).expanduser().read_bytes())
        if content["kind"] != kind:
            raise ValueError(f"its kind is {content['kind']!r}")
        if (version := content["format_version"]) != FORMAT_VERSION:
            raise ModelError(f"{path}: has format {version}, which needs a newer chirogan")
        yield content
    except (OSError, ValueError, TypeError, KeyError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ModelError(f"{path}: cannot be read as {kind} ({cause})") from error
