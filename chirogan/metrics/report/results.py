"""The figures of an evaluation, as the plain data that `metrics.json` holds."""

from typing import NotRequired, TypedDict

import torch

from chirogan.metrics.evaluator import Evaluator, Translator
from chirogan.metrics.judges.pairs import look_alikes
from chirogan.metrics.per_glyph import Estimate, Examined
from chirogan.metrics.scores import Direction, Scores, Summary

FORMAT_VERSION = 1


class Row(TypedDict):
    name: str
    about: str
    converged: NotRequired[bool]
    """Whether the interval of its IoU lies above the IoU of copying."""
    seed_of: NotRequired[str]
    """The folder of seeds that it is one of."""
    missing: NotRequired[dict[str, str]]
    """For each direction, the characters that a folder of pictures lacks."""
    scores: Summary


class Results(TypedDict):
    format_version: int
    split: str
    styles: list[str]
    tasks: list[str]
    notes: list[str]
    """The sizes and the sample counts of the metrics, and what was left out."""
    judges: Summary
    """Their own error on real glyphs: `style`, `matched`, `unmatched` and `look_alike`."""
    rows: list[Row]
    """The real glyphs, the copied source, and then each model."""


def begin(evaluator: Evaluator, split: str, tasks: list[str]) -> Results:
    """All that does not depend on a model."""
    real, copied = (
        _summary(evaluator.score(translator), tasks)
        for translator in (evaluator.truth, evaluator.copying)
    )
    lpips, evaluator.lpips = evaluator.lpips, None  # it is slow, and of no use on wrong answers
    other, alike = (
        _summary(evaluator.score(mistaking(evaluator, hard)), tasks) for hard in (False, True)
    )
    evaluator.lpips = lpips
    judges = {
        group: {
            "style": real[group]["ser"],
            "matched": real[group]["cer"],
            "unmatched": _complement(other[group]["cer"]),
            "look_alike": _complement(alike[group]["cer"]),
        }
        for group in real
    }
    rows: list[Row] = [
        {"name": "Real glyphs", "about": "", "scores": real},
        {"name": "Copy the source", "about": "", "scores": copied},
    ]
    return {
        "format_version": FORMAT_VERSION,
        "split": split,
        "styles": evaluator.styles,
        "tasks": tasks,
        "notes": [],
        "judges": judges,
        "rows": rows,
    }


def row_of(results: Results, name: str, about: str, scores: Scores) -> Row:
    row: Row = {"name": name, "about": about, "scores": _summary(scores, results["tasks"])}
    own, copied = (each["scores"][total(results)]["iou"] for each in (row, results["rows"][1]))
    if "value" in own and "value" in copied:
        row["converged"] = own["low"] > copied["value"]
    return row


def total(results: Results) -> str:
    """The group of directions that a table's total is over."""
    return "tasks" if results["tasks"] else "translate"


def mistaking(evaluator: Evaluator, hard: bool) -> Translator:
    """Answers with a real glyph of another character: any, or the one that looks most alike."""

    def write(direction: Direction, chars: str) -> tuple[str, Examined]:
        glyphs = evaluator.sets[direction[1]]
        count = len(glyphs)
        if count < 2:
            return evaluator.truth(direction, "")
        shift = torch.randint(1, count, (count,), generator=torch.Generator().manual_seed(0))
        rivals = look_alikes(glyphs.ink)[:, 0] if hard else (torch.arange(count) + shift) % count
        wrong = dict(zip(glyphs.chars, (glyphs.chars[rival] for rival in rivals), strict=True))
        chars = "".join(char for char in chars if char in wrong)
        return chars, evaluator.real(direction[1], map(wrong.__getitem__, chars))

    return write


def _summary(scores: Scores, tasks: list[str]) -> Summary:
    directions = [each for each in scores.directions if "/".join(each) in tasks]
    return ({"tasks": scores.over(directions)} if tasks else {}) | scores.summary()


def _complement(share: Estimate) -> Estimate:
    if "absent" in share:
        return share
    return share | {"value": 1 - share["value"], "low": 1 - share["high"], "high": 1 - share["low"]}
