"""The results as tables of text, which both the Markdown file and the page show."""

import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean, stdev
from typing import NamedTuple

from chirogan.metrics.per_glyph import Estimate
from chirogan.metrics.report.results import Results, Row, total

TITLES = {
    "iou": "IoU",
    "ink": "Ink %",
    "ser": "SER %",
    "cer": "CER %",
    "ocr_error": "OCR error %",
    "l1": "L1",
    "ssim": "SSIM",
    "lpips": "LPIPS",
    "fid": "FID",
    "kid": "KID ×1000",
    "specks": "Specks %",
    "broken": "Broken %",
    "blank": "Blank %",
}
JUDGE_TITLES = {
    "style": "Wrong style %",
    "matched": "Matched pairs refused %",
    "unmatched": "Unmatched pairs accepted %",
    "look_alike": "Predictions-alikes accepted %",
}
_SCALES = dict.fromkeys(("iou", "l1", "ssim", "lpips"), (1, ".3f"))
_SCALES |= {"ink": (100, ".0f"), "fid": (1, ".1f"), "kid": (1000, ".0f")}


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    notes: list[str]

    def markdown(self) -> str:
        header, *rows = ([literal(cell) for cell in row] for row in (self.header, *self.rows))
        lines = (f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
        parts = [f"### {literal(self.title)}", "\n".join(lines), *map(literal, self.notes)]
        return "\n\n".join(parts) + "\n"


class _Cells:
    """Formats estimates, and numbers the reasons for those that are absent."""

    def __init__(self) -> None:
        self._reasons: dict[str, int] = {}

    def __call__(self, group: Mapping[str, Estimate], metric: str, interval: bool = False) -> str:
        estimate, (scale, spec) = group[metric], _SCALES.get(metric, (100, ".1f"))
        if "absent" in estimate:
            return f"n/a ({self._reasons.setdefault(estimate['absent'], len(self._reasons) + 1)})"
        bounds = estimate["value"], estimate.get("low", 0), estimate.get("high", 0)
        value, low, high = (format(scale * each, f"z{spec}") for each in bounds)
        return f"{value} ({low} to {high})" if interval and "low" in estimate else value

    def notes(self) -> list[str]:
        return [f"({number}) Absent: {why}." for why, number in self._reasons.items()]


def tables(results: Results) -> list[Table]:
    groups = dict.fromkeys([total(results), "translate"])
    totals = [
        _with_intervals(
            f"In total, over {_name(group)}",
            ((_label(row), row["scores"][group]) for row in results["rows"]),
        )
        for group in groups
    ]
    own_error = _with_intervals(
        "The judges' own error, on real held-out glyphs",
        ((_name(name), group) for name, group in results["judges"].items() if name.count("/") < 2),
        JUDGE_TITLES,
    )
    totals[0].notes.extend(results["notes"])
    seeds: dict[str, list[Mapping[str, Estimate]]] = {}
    for row in results["rows"]:
        if "seed_of" in row:
            seeds.setdefault(row["seed_of"], []).append(row["scores"][total(results)])
    spreads = [over_seeds(f"Over {_name(total(results))}", seeds)] if seeds else []
    return [table_one(results), *totals, *spreads, own_error]


def over_seeds(title: str, groups: Mapping[str, Sequence[Mapping[str, Estimate]]]) -> Table:
    """For each row's runs, the mean and the standard deviation of each metric."""

    def cell(runs: Sequence[Mapping[str, Estimate]], metric: str) -> str:
        scale, spec = _SCALES.get(metric, (100, ".1f"))
        values = [scale * run[metric]["value"] for run in runs if "value" in run[metric]]
        if len(values) < max(2, len(runs)):
            return "n/a"
        return f"{mean(values):z{spec}} ± {stdev(values):{spec}}"

    metrics = [m for m in TITLES if any("value" in runs[0].get(m, {}) for runs in groups.values())]
    rows = [[n, str(len(runs)), *(cell(runs, m) for m in metrics)] for n, runs in groups.items()]
    header = ["", "Seeds", *(TITLES[metric] for metric in metrics)]
    return Table(f"{title}: mean ± standard deviation of the seeds", header, rows, [])


def table_one(results: Results) -> Table:
    """As the paper's Table 1. Where no tasks are named, each target style gets a column."""
    into = [group for group in results["judges"] if group.count("/") == 1]
    groups = [*([f"translate/{task}" for task in results["tasks"]] or into), total(results)]
    names = [*map(_name, groups[:-1]), "total"]
    titles = [f"{kind} {name}" for kind in ("SER %", "CER %", "IoU (ink %)") for name in names]
    cell, rows = _Cells(), []
    for row in results["rows"]:
        scores = [row["scores"][group] for group in groups]
        rates = [cell(each, metric) for metric in ("ser", "cer") for each in scores]
        overlaps = [
            cell(each, "iou") + (f" ({cell(each, 'ink')})" if "value" in each["ink"] else "")
            for each in scores
        ]
        accuracy = cell(row["scores"]["translate"], "style_accuracy")
        rows.append([_label(row), *rates, *overlaps, accuracy])
    title = f"Style error, content error and IoU, on the {results['split']} characters"
    return Table(title, ["Method", *titles, "MS ACC %"], rows, cell.notes())


def by_direction(row: Row) -> Table:
    groups = ((_name(name), group) for name, group in row["scores"].items() if name.count("/") > 1)
    return _with_intervals(f"{row['name']}, in each direction", groups)


def _with_intervals(
    title: str,
    groups: Iterable[tuple[str, Mapping[str, Estimate]]],
    titles: Mapping[str, str] = TITLES,
) -> Table:
    cell, rows = _Cells(), []
    for name, group in groups:
        count = max(group[metric].get("glyphs", 0) for metric in titles)
        rows.append([name, str(count), *(cell(group, metric, True) for metric in titles)])
    return Table(title, ["", "Glyphs", *titles.values()], rows, cell.notes())


def _label(row: Row) -> str:
    remarks = [row["about"], "" if row.get("converged", True) else "not converged"]
    return "; ".join([row["name"], *filter(None, remarks)])


def _name(group: str) -> str:
    _, *styles = group.split("/")
    if not styles:
        return "the tasks" if group == "tasks" else "all directions"
    return f"into {styles[0]}" if len(styles) == 1 else "→".join(styles)


def literal(text: str) -> str:
    """Markdown that shows `text` as it is, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&~#$]", r"\\\g<0>", " ".join(text.split()))
