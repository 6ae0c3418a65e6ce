import csv
import json
import os
import random
import shutil
import signal

import numpy as np
import pytest
import torch
from PIL import Image

import chirogan
from chirogan.callbacks.validation import ValidationSchedule
from chirogan.configs import load_config
from chirogan.errors import ChiroganError, RunError
from chirogan.experiments.run_folder import locked
from chirogan.glyphs.charsets import gb2312, split_of
from chirogan.lightning_modules.run import train
from chirogan.losses import additions
from chirogan.model import Model
from chirogan.scans.folders import write_folder
from chirogan.training import checkpoint

STAGES = load_config("smoke").stages


def weights(folder):
    return chirogan.load(folder).state_dict()


def assert_same(a, b):
    torch.testing.assert_close(weights(a), weights(b), rtol=0, atol=0)


@pytest.fixture
def at_step(monkeypatch):
    """Does something once, after a step of a stage."""

    def arrange(name, step, action):
        original = ValidationSchedule.on_step

        def on_step(self, stage):
            original(self, stage)
            if (stage.name, stage.step) == (name, step):
                monkeypatch.setattr(ValidationSchedule, "on_step", original)
                action()

        monkeypatch.setattr(ValidationSchedule, "on_step", on_step)

    return arrange


def stop():
    os.kill(os.getpid(), signal.SIGTERM)


def test_a_run_folder_holds_everything(finished):
    assert load_config(str(finished / "config.yaml")).rnet.steps == 6
    assert sorted(p.stem for p in finished.glob("checkpoints/*")) == sorted(STAGES)
    assert Image.open(finished / "samples.png").height == 64 * (8 + 5)
    scores = json.loads((finished / "metrics.json").read_text("utf-8"))["validation"]
    held_out = sum(split_of(char) == "val" for char in gb2312()[:100])
    assert scores["translate/kai/song"]["iou"]["glyphs"] == held_out
    assert 0 < scores["translate"]["iou"]["value"] < scores["redraw"]["iou"]["value"] < 1

    with (finished / "logs/version_0/metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    steps = {key: [int(row["step"]) for row in rows if row[key]] for key in rows[0]}
    assert steps["G_R/ink"] == [2, 4, 6]
    assert steps["D_R/wasserstein"] == [2, 4, 6, 14, 16, 18]
    assert steps["val_iou/translate"] == [12, 18, 24, 24]


def test_a_saved_model_translates_exactly_as_the_live_one(smoke, monkeypatch):
    live, save = [], Model.save
    monkeypatch.setattr(Model, "save", lambda self, path: live.append(self) or save(self, path))
    config = smoke()
    train(config)
    saved = chirogan.load(config.run_dir)
    assert saved.settings == live[0].settings
    assert set(map(split_of, saved.settings.trained_chars["song"])) == {"train"}
    for style in saved.styles:
        ours, theirs = (
            m.translate("永和九年", style=style, source="round") for m in (saved, live[0])
        )
        assert ours.ink.any()
        np.testing.assert_array_equal(ours.ink, theirs.ink)


def test_unpaired_training_ignores_labels_and_paired_training_does_not(smoke, tmp_path):
    for font in ("kai", "song"):
        write_folder(chirogan.open_source(font).glyphs(gb2312()[:60], 64), tmp_path / font)

    def run(pairs, name):
        styles = [f"data.styles.{font}={tmp_path / font}" for font in ("kai", "song")]
        stages = "stages=rnet,tnet,back,joint,restyle,polish", "back.steps=2", "restyle.steps=2"
        train(smoke(*styles, *stages, f"data.pairs={pairs}", name=name))
        return tmp_path / name

    never, auto = run("never", "never"), run("auto", "auto")
    labels = tmp_path / "song/labels.csv"
    text = labels.read_text("utf-8")
    chars = [char for char in gb2312()[:60] if split_of(char) == "train"]
    shuffled = random.Random(0).sample(chars, len(chars))
    labels.write_text(text.translate(dict(zip(map(ord, chars), shuffled, strict=True))), "utf-8")
    assert_same(never, run("never", "never-shuffled"))
    with pytest.raises(AssertionError):
        assert_same(auto, run("auto", "auto-shuffled"))


def test_stages_run_singly_give_the_model_of_one_run(smoke, finished, tmp_path):
    train(smoke("stages=rnet", name="a"))
    train(smoke("stages=tnet", f"start_from={tmp_path / 'a'}", name="b"))
    train(
        smoke("stages=joint,polish", f"start_from={tmp_path / 'b/checkpoints/tnet.ckpt'}", name="c")
    )
    assert_same(tmp_path / "c", finished)


@pytest.mark.parametrize(
    ("argument", "message"),
    [("networks.rnet.blocks=3", "G_R does not fit"), ("data.styles.round=round", "has the styles")],
)
def test_a_checkpoint_that_does_not_fit_is_refused(smoke, finished, argument, message):
    with pytest.raises(RunError, match=message):
        train(smoke("stages=joint", f"start_from={finished}", argument))


def test_an_earlier_stage_serves_another_tnet(smoke, finished):
    config = smoke("stages=tnet", f"start_from={finished}", "networks.tnet.widths=[4,4]")
    train(config)
    torch.testing.assert_close(
        chirogan.load(config.run_dir).rnet.state_dict(),
        torch.load(finished / "checkpoints/rnet.ckpt")["networks"]["G_R"],
    )


def test_a_stopped_run_resumes_bit_for_bit(smoke, finished, at_step):
    config, handler = smoke(), signal.getsignal(signal.SIGINT)
    for name, step in (("rnet", 2), ("rnet", 6), ("tnet", 3), ("joint", 1), ("polish", 3)):
        at_step(name, step, stop)
        with pytest.raises(RunError, match=f"stopped at {name}"):
            train(config)
    train(config)
    assert_same(config.run_dir, finished)
    assert signal.getsignal(signal.SIGINT) is handler


def test_resuming_says_what_differs(smoke, at_step, tmp_path):
    write_folder(chirogan.open_source("song").glyphs(gb2312()[:20]), tmp_path / "mine")
    mine = f"data.styles.mine={tmp_path / 'mine'}"
    at_step("rnet", 1, stop)
    with pytest.raises(RunError, match="stopped"):
        train(smoke(mine))
    with pytest.raises(RunError, match=r"tnet\.steps was 6 and is now 7"):
        train(smoke(mine, "tnet.steps=7"))
    shutil.copy(*sorted((tmp_path / "mine").glob("U*"))[:2])
    with pytest.raises(RunError, match="the glyphs of mine changed"):
        train(smoke(mine))


def test_a_finished_run_is_never_overwritten(smoke, finished):
    def stamps():
        return {p: p.stat().st_mtime_ns for p in finished.rglob("[!.]*") if p.is_file()}

    before = stamps()
    assert train(smoke(f"run_dir={finished}"))["steps"] == 24
    with pytest.raises(RunError, match="other settings"):
        train(smoke(f"run_dir={finished}", "seed=1"))
    assert stamps() == before


def test_a_folder_in_use_or_of_other_files_is_refused(smoke, tmp_path):
    with locked(tmp_path / "run"), pytest.raises(RunError, match="another run"):
        train(smoke())
    (tmp_path / "run/config.yaml").write_text("mine: 1")
    with pytest.raises(RunError, match="holds other files"):
        train(smoke())
    assert (tmp_path / "run/config.yaml").read_text() == "mine: 1"


def test_a_run_of_a_later_format_is_left_alone(smoke, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/config.yaml").write_text(text := "# A chirogan run, format 2\nseed: 1\n")
    with pytest.raises(RunError, match="format 2, which needs a newer"):
        train(smoke())
    assert (tmp_path / "run/config.yaml").read_text() == text


def test_a_loss_that_is_not_finite_is_named_and_never_saved(smoke, at_step, monkeypatch, tmp_path):
    def spoil():
        monkeypatch.setattr(additions, "ink_entropy", lambda logits, x: logits.sum() * torch.nan)

    at_step("rnet", 3, spoil)
    with pytest.raises(RunError, match="G_R/ink became nan"):
        train(smoke("trainer.checkpoint_minutes=0"))
    assert checkpoint.read(tmp_path / "run/checkpoints/rnet.ckpt")["step"] == 3


def test_a_full_disk_leaves_the_last_checkpoint_whole(smoke, at_step, finished, tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    config = smoke("trainer.checkpoint_minutes=0")
    at_step("rnet", 3, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1])))
    try:
        with pytest.raises(ChiroganError, match=r"rnet\.ckpt: cannot be written.*unchanged"):
            train(config)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    (left,) = (tmp_path / "run/checkpoints").iterdir()
    assert checkpoint.read(left)["step"] == 3
    train(config)
    assert_same(config.run_dir, finished)


def test_a_time_budget_stands_in_for_the_steps(smoke, tmp_path):
    train(smoke("stages=rnet", "rnet.steps=1000000", "rnet.minutes=0.005"))
    state = checkpoint.read(tmp_path / "run/checkpoints/rnet.ckpt")
    assert state["finished"]
    assert state["seconds"] >= 0.3
    assert state["step"] < 1000000


def test_muon_without_critics_resumes_exactly(smoke, at_step):
    wide = "networks.rnet.widths=16,16", "networks.tnet.widths=16,16"
    plain = *wide, "stages=rnet", "rnet.adv=0", "rnet.cls=0", "calibrate_ink=false"
    whole, broken = (smoke(*plain, "rnet.muon=true", name=name) for name in ("whole", "broken"))
    train(whole)
    at_step("rnet", 3, stop)
    with pytest.raises(RunError, match="stopped"):
        train(broken)
    train(broken)
    assert_same(whole.run_dir, broken.run_dir)
    state = torch.load(f"{whole.run_dir}/checkpoints/rnet.ckpt")
    assert set(state["adam"]) == {"G_R", "registrar"}
    assert weights(whole.run_dir)["rnet.encoder.levels.0.second.weight"].any()  # it starts at zero
    assert any("momentum_buffer" in each for each in state["adam"]["G_R"].values())
