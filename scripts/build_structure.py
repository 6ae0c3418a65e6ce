"""Build the package's table of each character's strokes, from npm's `hanzi-writer-data`.

    python scripts/build_structure.py FOLDER

Each character's medians are registered to the sample font `kai`, and the runs of strokes
that come away cleanly there are listed.
"""

import json
import sys
from datetime import date
from pathlib import Path

import numpy as np

import chirogan
from chirogan.components import structure
from chirogan.components.matching import Matcher
from chirogan.components.partition import Partition, laid_on, misfit
from chirogan.components.placing import Placement
from chirogan.components.samples import Sample
from chirogan.components.structure import Structure
from chirogan.outlines import curves
from chirogan.outlines.registration import by_moments, points_of
from chirogan.strokes.hanzi import CREDIT, HanziData

TOUCHES = 2  # junctions that a run may share with the rest; fewer if either has few strokes
GOOD = 4.5  # a misfit
INTRUDING = 0.2  # of a run's own length


def coherent(medians: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Runs whose box holds little else, and frames: what is left of one such without another."""
    inside = np.ones((len(masks), *medians.shape), bool)
    for places in (medians.real, medians.imag):
        low = np.where(masks, places.min(1), np.inf).min(1)[:, None, None]
        high = np.where(masks, places.max(1), -np.inf).max(1)[:, None, None]
        inside &= (places > low + 2) & (places < high - 2)
    lengths = curves.distances(medians)[:, -1]
    intruding = (inside.mean(2) * ~masks) @ lengths
    compact = intruding < INTRUDING * (masks @ lengths)
    codes = masks @ (1 << np.arange(len(medians)))
    outer, inner = codes[compact][:, None], codes[compact & (masks.sum(1) > 1)]
    frames = (outer ^ inner)[outer & inner == inner]
    closed_last = masks[:, 0] & masks[:, -1] & ~masks.all(1)
    encloses = intruding > 0.6 * (~masks @ lengths)
    return np.where(closed_last, encloses, compact | np.isin(codes, frames))


def clean_runs(skeleton: np.ndarray, on_kai: np.ndarray) -> np.ndarray:
    runs = structure.all_runs(len(on_kai))
    runs = runs[coherent(on_kai, structure.masks_of(runs, len(on_kai)))]
    cuts = Partition(skeleton, on_kai).cuts(structure.masks_of(runs, len(on_kai)))
    smaller = np.minimum(runs[:, 1], len(on_kai) - runs[:, 1]).astype(int)
    apart = (
        (cuts.touches <= (smaller - 1).clip(0, TOUCHES))
        & ~cuts.crosses
        & (cuts.disputed <= 6)
        & (cuts.robbed < 0.4)
    )
    return runs[apart & (cuts.stray < 12) & (cuts.absent < 8)]


def first_pass(data: HanziData, skeletons: dict[str, np.ndarray]) -> dict[str, Structure]:
    table = {}
    for char, skeleton in skeletons.items():
        medians = np.array([curves.spaced(line, structure.POINTS) for line in data.medians(char)])
        table[char] = described(skeleton, medians, laid_on(skeleton, medians))
    return table


def described(skeleton: np.ndarray, medians: np.ndarray, on_kai: np.ndarray) -> Structure:
    on_kai = structure.unpacked(structure.packed(on_kai))
    return Structure(medians, on_kai, clean_runs(skeleton, on_kai))


def second_pass(skeletons: dict[str, np.ndarray]) -> dict[str, Structure]:
    """A character that fits badly starts again, with its components where good ones have theirs."""
    table, aims = structure.structures(), {char: points_of(s) for char, s in skeletons.items()}
    misfits = {char: misfit(own.on_kai, aims[char]) for char, own in table.items()}
    good = [Sample.imagined(char) for char in table if misfits[char] < GOOD]
    matcher, result = Matcher(good), {}
    for char, (medians, on_kai, _) in list(table.items()):
        if misfits[char] > GOOD:
            guess, runs = by_moments(medians, aims[char]), structure.all_runs(len(medians))
            table[char], placed = Structure(medians, guess, runs), np.zeros(len(medians), bool)
            (matches,) = matcher.matches(char)
            for match in sorted(matches, key=lambda each: each.cost - runs[each.run, 1]):
                run, donor = structure.masks_of(runs, len(medians))[match.run], good[match.sample]
                if run.sum() > 1 and not placed[run].any():
                    own = structure.masks_of(donor.runs, len(donor.medians))[match.donor]
                    placement = Placement.between(table[donor.char].medians[own], medians[run])
                    guess[run], placed[run] = placement(donor.medians[own]), True
            again = laid_on(skeletons[char], guess, guess)
            on_kai = min(on_kai, again, key=lambda each: misfit(each, aims[char]))
        result[char] = described(skeletons[char], medians, on_kai)
    return result


def write(table: dict[str, Structure], folder: Path) -> None:
    medians, on_kai, runs = zip(*table.values(), strict=True)
    version = json.loads((folder / "package.json").read_bytes())["version"]
    notice = (
        f"Made on {date.today()} from hanzi-writer-data {version}, by resampling its medians, "
        f"adding a copy that is bent to another font, and dropping all else. {CREDIT}"
    )
    np.savez_compressed(
        structure.TABLE,
        notice=notice,
        chars=list(map(ord, table)),
        stroke_counts=list(map(len, medians)),
        run_counts=list(map(len, runs)),
        medians=structure.packed(np.concatenate(medians)),
        on_kai=structure.packed(np.concatenate(on_kai)),
        runs=np.concatenate(runs),
    )


def skeletons_of(chars: str) -> dict[str, np.ndarray]:
    parts = chirogan.open_source("kai").parts(chars)
    return {c: s for p in parts for c, s in zip(p.chars, chirogan.skeletonize(p.ink), strict=True)}


if __name__ == "__main__":
    data = HanziData(folder := Path(sys.argv[1]))
    skeletons = skeletons_of(data.chars)
    write(first_pass(data, skeletons), folder)
    write(second_pass(skeletons), folder)
