"""Data and results exchanged with other code: exported splits, pairs, pictures and seeds."""

import json
import re
import shutil
from functools import partial
from pathlib import Path
from statistics import mean, stdev

import numpy as np
import pytest
import safetensors.torch
import torch
import torchvision
from PIL import Image
from torchmetrics.image import LearnedPerceptualImagePatchSimilarity

import chirogan
from chirogan.cli import main
from chirogan.errors import ModelError
from chirogan.glyphs.charsets import code_point, gb2312, split_of
from chirogan.metrics.lpips import Lpips

DATA = [f"data.styles.{style}={style}" for style in ("kai", "song", "brush")]
DATA += ["data.size=64", "data.max_glyphs=100"]
VALIDATION = "".join(char for char in gb2312()[:100] if split_of(char) == "val")


@pytest.fixture(autouse=True)
def without_judges(tmp_path, monkeypatch):
    def refuse(*_):
        raise ModelError("no judges here")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("chirogan.experiments.evaluation.prepare_judges", refuse)


def evaluate(*arguments):
    main(["evaluate", *map(str, arguments), "--split=val", "--out=out"])
    return json.loads(Path("out/metrics.json").read_bytes())["rows"]


def test_an_export_holds_each_split_as_training_has_it(quiet, smoke, loaded):
    main(["export", *DATA, quiet[0], "unpaired", "--out=split"])
    data = loaded(smoke("unpaired"))
    for style in data.styles:
        assert sorted(chirogan.open_source(f"split/train/{style}").chars()) == sorted(
            data.trained_chars[style]
        )
        for split in ("val", "test"):
            truth = data.held_out(split)[style]
            read = chirogan.open_source(f"split/{split}/{style}").glyphs(truth.chars, 64)
            np.testing.assert_array_equal(read.ink, truth.ink)


def test_the_true_glyphs_score_perfectly_and_a_missing_one_is_named(quiet, capsys):
    glyphs = chirogan.open_source("song").glyphs(VALIDATION[1:], 64)
    Path("true/kai/song").mkdir(parents=True)
    for char, ink in zip(glyphs.chars, glyphs.ink, strict=True):
        Image.fromarray(255 - ink).save(f"true/kai/song/{code_point(char)}.png")
    real, copied, true = evaluate("true", *DATA, quiet[0])
    scores = true["scores"]["tasks"]
    assert [scores[name]["value"] for name in ("iou", "ssim", "l1")] == pytest.approx([1, 1, 0])
    assert copied["scores"]["tasks"]["ssim"]["value"] < 0.8
    assert "judges.lpips" in scores["lpips"]["absent"]
    assert true["missing"] == {"kai/song": VALIDATION[0]}
    assert {row["scores"]["tasks"]["l1"]["glyphs"] for row in (real, copied, true)} == {len(glyphs)}
    assert (
        f"lacks 1 in kai/song, which no row is scored on: {VALIDATION[0]}"
        in capsys.readouterr().out
    )

    shutil.copytree("true/kai", "true/gothic")
    with pytest.raises(SystemExit, match="has a folder gothic"):
        evaluate("true", *DATA, quiet[0])


def test_our_own_pictures_score_as_the_model_does(quiet, finished, monkeypatch):
    monkeypatch.setattr("chirogan.model.CPU_HAS_BF16", False)
    main(["export", *DATA, quiet[0], "--out=split"])
    main(
        ["translate", "split/val/kai", f"--model={finished}", "--style=song", "--out=ours/kai/song"]
    )
    *_, model, pictures = evaluate(finished, "ours")
    assert pictures["scores"]["tasks"] == model["scores"]["tasks"]
    assert 0 < model["scores"]["tasks"]["l1"]["value"] < model["scores"]["tasks"]["ssim"]["value"]


def test_lpips_from_a_file_is_that_of_torchmetrics(monkeypatch):
    torch.manual_seed(0)
    network = torchvision.models.alexnet()
    state = {k: v for k, v in network.state_dict().items() if k.startswith("features")}
    safetensors.torch.save_file(state, "alex.safetensors")
    ours = Lpips("alex.safetensors", torch.device("cpu"))
    monkeypatch.setattr(torchvision.models, "alexnet", lambda weights: network)
    monkeypatch.setattr(torch, "load", partial(torch.load, weights_only=False))
    a, b = torch.rand(2, 3, 1, 64, 64)
    b[0] = a[0]
    theirs = LearnedPerceptualImagePatchSimilarity(reduction="none", normalize=True)
    expected = theirs(a.repeat(1, 3, 1, 1), b.repeat(1, 3, 1, 1))
    torch.testing.assert_close(ours.distances(a, b), expected.flatten())
    assert expected[1] > 0


@pytest.mark.parametrize("sides", [("pairs/0_*#right", "pairs/0_*#left"), ("pairs#A", "pairs#B")])
def test_pairs_are_read_as_zi2zi_and_pix2pix_keep_them(smoke, loaded, monkeypatch, sides):
    monkeypatch.setattr("chirogan.datamodules.datamodule.FEW_IMAGES", 10)
    kai, song = (
        255 - chirogan.open_source(s).glyphs(gb2312()[:80], 64).ink for s in ("kai", "song")
    )
    for number, (a, b) in enumerate(zip(kai, song, strict=True)):
        files = {f"A/{number}.png": a, f"B/{number}.bmp": b}
        if "left" in sides[1]:
            files = {f"0_{number}.png": np.hstack([b, a]), f"1_{number}.png": np.hstack([a, a])}
        for name, pixels in files.items():
            Path("pairs", name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(Path("pairs", name))
    styles = f"data.styles.a={sides[0]}", f"data.styles.b={sides[1]}"
    data = loaded(smoke(*styles))
    assert data.store.pairing() == "all" and data.counts["a"]["glyphs"] == 80

    def places(ink, among):
        return [
            np.abs(255 - among.astype(int) - each).sum((1, 2)).argmin() for each in ink.astype(int)
        ]

    batch, held = data.store.draw(16, 0), data.held_out("val")
    rows = (batch.source == 0) & (batch.target == 1)
    assert (
        places(batch.ink[rows].numpy(), kai) == places(batch.partner_ink[rows].numpy(), song) != []
    )
    assert places(held["a"].ink, kai) == places(held["b"].pick(held["a"].chars), song) != []
    trained = loaded(smoke(*styles, "unpaired")).trained()
    assert not set(trained["a"].chars) & set(trained["b"].chars)


def test_several_seeds_are_one_command_with_means_and_spreads(quiet, capsys):
    main(["train", "smoke", *quiet, "stages=rnet", "run_dir=runs", "--seeds=3,4"])
    runs = (json.loads(Path(f"runs/seed-{n}/metrics.json").read_bytes()) for n in (3, 4))
    ious = [run["validation"]["translate"]["iou"]["value"] for run in runs]
    cell = f"{mean(ious):.3f} ± {stdev(ious):.3f}"
    assert ious[0] != ious[1] and f"| translate | 2 | {cell} |" in capsys.readouterr().out
    assert len(evaluate("runs")) == 4
    assert re.search(rf"\| runs \| 2 \| {cell} \|", Path("out/table.md").read_text("utf-8"))
