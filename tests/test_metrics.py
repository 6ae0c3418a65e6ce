"""The metrics that need no judge, on values that can be checked by hand, and on planted faults."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torchmetrics.image.fid import FrechetInceptionDistance
from torchmetrics.image.kid import poly_mmd

import chirogan
from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.metrics import flaws
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.measures import FID, KID, StyleError
from chirogan.metrics.ocr import Reader
from chirogan.metrics.per_glyph import Comparison, Examined

TEXT = gb2312()[:3755:60]


def rows(*pixels):
    return np.array(pixels, np.uint8)[:, None]


def answering(evaluator, change):
    def write(direction, chars):
        return chars, evaluator.examine(
            torch.from_numpy(change(evaluator.sets[direction[1]].pick(chars)))
        )

    return write


def values(scores):
    return {name: each.get("value") for name, each in scores.summary()["translate"].items()}


def comparison(drawn, direction=0, judges=None):
    count = len(drawn.ink)
    return Comparison(direction, list(range(count)), None, 0, drawn, drawn, drawn.ink, judges)


def test_iou_is_a_mean_over_glyphs_and_ink_a_ratio_of_totals():
    truth = GlyphSet("九永和", rows([255, 255, 255, 0], [255, 0, 0, 0], [255, 0, 0, 0]))
    drawn = rows([128, 127, 0, 0], [255, 255, 255, 255], [0, 255, 255, 255], [255, 0, 0, 0])
    evaluator = Evaluator({"a": GlyphSet("永和九年", drawn), "b": truth})
    scores = evaluator.score(evaluator.copying).over([("a", "b")])
    assert scores["iou"]["value"] == pytest.approx((1 + 1 / 4 + 1 / 2) / 3)
    assert scores["ink"]["value"] == pytest.approx(8 / 5)
    assert scores["iou"]["glyphs"] == scores["ink"]["glyphs"] == 3


def test_a_total_weighs_directions_alike_and_what_cannot_be_computed_is_absent():
    full, half = [255, 255], [255, 0]
    sets = {
        "a": GlyphSet("永和九", rows(full, full, full)),
        "b": GlyphSet("永和", rows(full, full)),
        "c": GlyphSet("九", rows(half)),
        "d": GlyphSet("", np.zeros((0, 1, 2), np.uint8)),
    }
    evaluator = Evaluator(sets, absent={"judges": "no weights"})
    scores = evaluator.score(evaluator.copying)
    assert scores.over([("a", "b"), ("a", "c")])["iou"]["value"] == 0.75
    for direction in (("b", "c"), ("a", "d"), ("d", "a")):
        assert scores.over([direction])["iou"] == {
            "absent": "the two styles share no held-out character"
        }
    assert scores.summary()["translate"]["ser"] == {"absent": "no weights"}
    partly = evaluator.score(
        lambda d, chars: evaluator.copying(d, chars) if d[0] == "a" else None
    ).summary()
    assert partly["translate/a/b"]["iou"]["value"] == 1
    assert partly["translate"]["iou"] == {"absent": "it does not translate b into a"}


def test_intervals_resample_characters_and_not_glyphs():
    wrong = (torch.arange(400) < 80).long()
    metric = StyleError(directions=10, chars=400)
    for direction in range(10):
        metric.update(comparison(Examined(torch.empty(400, 1, 1), style=wrong), direction))
    one, ten = metric.estimate([0]), metric.estimate(range(10))
    margin = 1.96 * (0.2 * 0.8 / 400) ** 0.5
    assert [one["low"], one["value"], one["high"]] == pytest.approx(
        [0.2 - margin, 0.2, 0.2 + margin], abs=0.005
    )
    assert ten == pytest.approx(one | {"glyphs": 4000})  # the same errors ten times add nothing


@pytest.mark.parametrize("seed", range(3))
def test_kid_and_fid_are_those_of_torchmetrics(seed):
    generator = torch.Generator().manual_seed(seed)
    real, drawn = torch.randn(2, 50, 16, generator=generator, dtype=torch.float64)
    drawn += seed / 2
    metric = KID(directions=1, chars=50)
    examined = Examined(torch.empty(50, 1, 1), pooled=drawn)
    metric.update(comparison(examined, judges=SimpleNamespace(references=[real])))
    assert metric.estimate([0])["value"] == pytest.approx(float(poly_mmd(real, drawn)))

    ours, features = FID(directions=1, chars=50), torch.nn.Identity()
    ours.update(comparison(examined, judges=SimpleNamespace(references=[real])))
    features.num_features = 16
    theirs = FrechetInceptionDistance(features)
    theirs.update(real, real=True)
    theirs.update(drawn, real=False)
    assert ours.estimate([0]) == {"value": pytest.approx(float(theirs.compute())), "glyphs": 50}


@pytest.mark.parametrize("size", [64, 128, 256])
def test_a_cut_stroke_has_a_gap_and_a_true_dot_is_no_speck(size):
    ink = chirogan.open_source("round").glyphs("一丨二心", size).ink
    assert flaws.count_gaps(ink).tolist() == flaws.count_specks(ink).tolist() == [0] * 4
    cut = slice(size // 2, size // 2 + size // 32)
    ink[0, :, cut] = ink[1, cut] = ink[2, :, cut] = 0
    ink[3, 0, 0] = ink[3, -1, -1] = 255
    assert flaws.count_gaps(ink).tolist() == [1, 1, 2, 0]
    assert flaws.count_specks(ink).tolist() == [0, 0, 0, 2]


def test_planted_faults_are_flagged():
    sets = {style: chirogan.open_source(style).glyphs(TEXT) for style in ("kai", "round")}
    evaluator, task = Evaluator(sets, reader=Reader(), thorough=True), [("kai", "round")]
    rng = np.random.default_rng(0)

    def planted(change):
        return values(evaluator.score(answering(evaluator, change), task))

    real = values(evaluator.score(evaluator.truth, task))
    assert real["iou"] == 1
    assert max(real[name] for name in ("ocr_error", "specks", "blank")) < 0.05
    assert real["broken"] < 0.15
    assert planted(lambda ink: ink | (rng.random(ink.shape) < 0.001) * np.uint8(255))["specks"] == 1
    assert planted(lambda ink: ink * (np.arange(128) // 4 != 20))["broken"] > 0.5
    assert planted(lambda ink: np.roll(ink, 1, axis=0))["ocr_error"] == 1
    blank = planted(np.zeros_like)
    assert (blank["blank"], blank["iou"], blank["ink"]) == (1, 0, 0)
    assert blank["ocr_error"] > 0.95
