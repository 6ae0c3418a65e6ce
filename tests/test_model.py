import json

import numpy as np
import pytest
import safetensors.torch
import torch
from common import iou

import chirogan
from chirogan.experiments.calibration import calibrate_ink
from chirogan.lightning_modules.run import train
from chirogan.metrics.evaluator import Evaluator
from chirogan.networks.moments import MomentTNet, moments
from chirogan.networks.skeletons import Skeletons
from chirogan.packaged import PackagedModel


@pytest.fixture
def model(finished):
    return chirogan.load(finished)


def test_one_glyph_alone_gives_what_it_gives_in_a_batch(model):
    alone, among = (model.translate(text, style="song") for text in ("一", "鼎一😀"))
    assert (among.chars, among.missing) == ("鼎一", "😀")
    np.testing.assert_allclose(alone.ink[0].astype(int), among.ink[1], atol=1)


def test_blank_images_stay_blank_and_other_shapes_are_refused(model):
    ink = model.translate("永和", style="kai").ink
    ink[0] = 0
    assert model.translate_images(ink, style="song").any(axis=(1, 2)).tolist() == [False, True]
    assert len(model.translate("", style="song")) == 0
    with pytest.raises(chirogan.ChiroganError, match=r"\(N, 64, 64\)"):
        model.translate_images(ink[:, :32], style="song")


def test_damaged_foreign_and_newer_files_are_told_apart(finished, tmp_path):
    path = tmp_path / "model.safetensors"
    newer = safetensors.torch.save({}, {"chirogan": json.dumps({"format_version": 99})})
    for content, message in (
        ((finished / path.name).read_bytes()[:-100], "damaged"),
        (safetensors.torch.save({"w": torch.ones(1)}), "not a chirogan model"),
        (newer, "format 99"),
    ):
        path.write_bytes(content)
        with pytest.raises(chirogan.ChiroganError, match=message):
            chirogan.load(path)


def test_the_moment_baseline_reaches_the_targets_moments():
    ink = torch.from_numpy(chirogan.open_source("kai").glyphs("永").ink)
    goal = torch.tensor([[[60.0, 68.0], [24.0, 22.0]]])
    y = Skeletons.of(chirogan.skeletonize(ink))
    tnet = MomentTNet(2)
    tnet.averages = torch.cat([moments(y.image), goal])
    moved = tnet(y._replace(style=0), torch.tensor([1]))
    torch.testing.assert_close(moments(moved.skeletons.image), goal, atol=1, rtol=0)


def test_finishing_keeps_the_outline_and_narrows_its_edge(model):
    ramp = (torch.arange(16.0) - 7.25).expand(1, 1, 16, 16)
    for steepness in (0.05, 3):
        row = model.rnet.finish(steepness * ramp)[0, 0, 8]
        assert row.tolist() == pytest.approx([-1] * 7 + [-0.5] + [1] * 8, abs=1e-3)


def test_calibration_gives_each_style_its_ink(smoke, loaded):
    config = smoke("data.styles.brush=brush", "calibrate_ink=false", "rnet.steps=30")
    train(config)
    data, model = loaded(config), chirogan.load(config.run_dir)
    with torch.no_grad():
        model.rnet.decoder.head[-1].bias += 0.4  # far too heavy
    text = data.trained_chars["kai"]
    sets = {style: chirogan.open_source(style).glyphs(text, 64) for style in model.styles}

    def worst():
        evaluator = Evaluator(sets)
        named = evaluator.score(evaluator.by(model)).summary()
        return max(abs(named[f"translate/{style}"]["ink"]["value"] - 1) for style in sets)

    assert worst() > 0.15
    calibrate_ink(model, data.store)
    assert worst() < 0.05


def test_only_the_kinds_of_character_that_were_trained_on_are_redrawn(model):
    source = chirogan.open_source("kai").glyphs("永。A", 64)

    def changed():
        return (
            (model.translate_glyphs(source, style="song").ink != source.ink)
            .any(axis=(1, 2))
            .tolist()
        )

    assert changed() == [True, False, False]
    model.settings.trained_chars["song"] += "B"
    assert changed() == [True, False, True]


def test_finishing_clears_dither_and_crumbs_and_keeps_sure_corners_and_dots():
    logits = torch.full((1, 1, 64, 64), -4.0)
    logits[..., 10:20, 10:50] = logits[..., 40:45, 10:15] = 4
    sure = logits > 0
    logits[..., 30, 30] = 4
    checks = (torch.arange(16)[:, None] + torch.arange(16)) % 2
    logits[..., 40:56, 40:56] = 0.4 * checks - 0.3
    assert torch.equal(chirogan.load().rnet.finish(logits) > 0, sure)


def test_bf16_barely_changes_a_glyph():
    ink = torch.from_numpy(chirogan.open_source("kai").glyphs("永和").ink)
    made = [chirogan.load().steps(ink, "song", bf16=each).result >= 128 for each in (False, True)]
    assert (made[0] & made[1]).sum() / (made[0] | made[1]).sum() > 0.99


def test_the_packaged_graph_draws_what_the_packaged_model_does():
    """After a change to the weights or the layers, run `scripts/export_graph.py`."""
    model, graph = chirogan.load(), PackagedModel()
    assert (graph.weights, graph.settings) == (model.digest(), model.settings)
    for style, size in zip(model.styles, (64, 128, 128, 200, 300), strict=True):
        ours, theirs = (
            each.translate("永和九年岁", style=style, size=size).ink for each in (graph, model)
        )
        assert iou(ours, theirs).mean() > 0.88
        assert ours.sum() / theirs.sum() == pytest.approx(1, abs=0.03)
