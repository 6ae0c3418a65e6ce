"""The manual's examples of extending, run from outside the package, and their guarantees."""

import csv
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from lightning import Trainer
from lightning.pytorch.callbacks import LambdaCallback, ModelCheckpoint
from test_runs import assert_same

import chirogan
from chirogan import plugins
from chirogan.cli import main
from chirogan.configs import load_config
from chirogan.lightning_modules.run import MODULES, train

PAGE = (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")
BARE = {"logger": False, "enable_progress_bar": False, "accelerator": "cpu", "max_epochs": 9}


@pytest.fixture(autouse=True)
def example(quiet, tmp_path, monkeypatch):
    """Runs a section's commands, each as if in a new process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plugins, "_imported", {})
    monkeypatch.delenv("WANDB_SERVICE", raising=False)  # an earlier test's, in another folder
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    for text, name in re.findall(r"```\w+\n(# (\S+)\n.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(text, "utf-8")
    few = [quiet[0], "data.max_glyphs=60"]
    smallest = {
        "train": quiet,
        "export": few,
        "evaluate": [*few, "judges.glyphs=8", "judges.pairs=8"],
    }

    def run(title):
        section = PAGE.split(f"## {title}\n")[1].split("\n## ")[0]
        code = "".join(re.findall(r"```(?:python|yaml)\n(.*?)```", section, re.DOTALL))
        assert code.count("\n") < 30
        for line in re.findall(r"^(?:chirogan|python) .*", section, re.MULTILINE):
            program, *words = shlex.split(line)
            plugins._imported.clear()
            if program == "python":
                subprocess.run([sys.executable, *words], check=True)
            else:
                main(words + smallest.get(words[0], []))

    return run


def column(file, name):
    with Path(file).open() as rows:
        return {int(row["step"]): float(row[name]) for row in csv.DictReader(rows) if row[name]}


def test_a_new_generator_learns_and_is_never_imported_unasked(example):
    example("A new generator")
    flows = chirogan.load("runs/warp").tnet.flows
    assert flows.shape == (3, 2, 6, 6) and flows.any() and Path("warp.png").exists()

    plugins._imported.clear()
    Path("fixed_warp.py").write_text("open('ran', 'w').close()")
    for command in (
        "translate --model runs/warp --style song --text 永 --out a.png",
        "evaluate runs/warp",
        "train init=runs/warp data.styles.mine=round",
    ):
        with pytest.raises(SystemExit, match=r"--import fixed_warp\.py:FixedWarp"):
            main(command.split())
    assert not Path("ran").exists()


def test_a_new_loss_term_is_logged_and_changes_what_is_learned(example, finished):
    example("A new loss term")
    assert list(column("runs/length/logs/version_0/metrics.csv", "G_T/KeepLength")) == [8, 10, 12]
    with pytest.raises(AssertionError):
        assert_same("runs/length", finished)


def test_a_stock_trainer_stops_early_keeps_the_best_and_feeds_both_loggers(example):
    example("Your own Trainer")
    ious = column("logs/lightning_logs/version_0/metrics.csv", "val_iou/redraw")
    assert list(ious)[:2] == [20, 40] and max(ious) < 200
    (best,) = Path("best").iterdir()
    assert torch.load(best)["global_step"] == max(ious, key=ious.get)
    assert b"G_R/ink" in next(Path("logs").rglob("*.wandb")).read_bytes()
    assert chirogan.load("mine.safetensors").translate("永", style="song").ink.any()


def test_another_method_is_scored_beside_ours(example):
    example("Scoring another method")
    results = json.loads(Path("runs/compared/metrics.json").read_bytes())
    _, copied, ours, theirs = (row["scores"]["tasks"] for row in results["rows"])
    assert results["tasks"] == ["kai/brush"]
    assert theirs["iou"]["glyphs"] == ours["iou"]["glyphs"] > 0
    assert theirs["ink"]["value"] > 1.2 * copied["ink"]["value"]


OWN = """
from lightning import Callback
from chirogan.networks.critic import Critic
from chirogan.networks.rnet import CompactRNet

class MyRNet(CompactRNet): ...
class MyCritic(Critic): ...
class Count(Callback):
    def __init__(self, file, mode):
        self.file, self.mode = file, mode
    def on_train_end(self, trainer, module):
        with open(self.file, self.mode) as file:
            print(module.name, trainer.global_step, file=file)
"""


def test_an_rnet_a_critic_a_callback_and_a_logger_are_one_line_each(smoke, finished):
    Path("own.py").write_text(OWN)
    train(
        smoke(
            "networks.rnet.kind=own.py:MyRNet",
            "networks.critic.kind=own.py:MyCritic",
            "trainer.callbacks=own.py:Count(file='steps', mode='a'),"
            "lightning.pytorch.callbacks:ModelCheckpoint(dirpath='theirs')",
            "log.loggers=lightning.pytorch.loggers:CSVLogger(save_dir='second')",
        )
    )
    assert_same("run", finished)
    assert Path("steps").read_text() == "rnet 6\ntnet 6\njoint 6\npolish 6\n"
    assert any(Path("theirs").glob("*.ckpt"))
    assert list(column("second/lightning_logs/version_0/metrics.csv", "G_R/ink")) == [2, 4, 6]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("networks.tnet.kind=mine", "must be compact, paper"),
        ("networks.tnet.kind=lost.py:Mine", "cannot be imported"),
        ("networks.tnet.kind=fixed_warp.py:Lost", "has no class Lost"),
        ("networks.tnet.kind=fixed_warp.py:FixedWarp(cells=2)", "unexpected keyword"),
        ("networks.tnet.kind=keep_length.py:KeepLength", "must be a subclass"),
        ("tnet.losses=keep_length.py:KeepLength(weight=exit())", "is not a class"),
    ],
)
def test_a_bad_line_is_named(smoke, setting, message):
    with pytest.raises(chirogan.ChiroganError, match=message):
        train(smoke(setting))


@pytest.mark.parametrize("name", load_config("smoke").stages)
def test_each_module_resumes_exactly_from_lightnings_own_checkpoint(smoke, loaded, name):
    config, steps = smoke(), []
    data = loaded(config)
    whole, resumed = (MODULES[name](config, data) for _ in range(2))
    saver = ModelCheckpoint("saved", "{step}", every_n_train_steps=3, save_top_k=-1)
    counter = LambdaCallback(on_train_batch_end=lambda t, *_: steps.append(t.global_step))
    Trainer(callbacks=[saver, counter], profiler="simple", **BARE).fit(whole, data)
    assert steps == [1, 2, 3, 4, 5, 6]
    first = "saved/step=3.ckpt"
    Trainer(enable_checkpointing=False, **BARE).fit(resumed, data, ckpt_path=first)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


DDP = """
import sys, torch
from lightning import Trainer
from chirogan.configs import load_config
from chirogan.datamodules import GlyphDataModule
from chirogan.lightning_modules import TNetPretraining

config = load_config("smoke", *sys.argv[1:])
data = GlyphDataModule(config.data)
module = TNetPretraining(config, data)
Trainer(accelerator="cpu", devices=2, strategy="ddp", max_epochs=1, logger=False).fit(module, data)
torch.save(module.model.state_dict(), f"{module.global_rank}.pt")
"""


def test_stock_ddp_learns_what_one_process_does_and_bf16_works(quiet, loaded):
    Path("ddp.py").write_text(DDP)
    subprocess.run([sys.executable, "ddp.py", *quiet], check=True, timeout=200)
    config = load_config("smoke", *quiet)
    alone, rough = (MODULES["tnet"](config, loaded(config)) for _ in range(2))
    Trainer(enable_checkpointing=False, **BARE).fit(alone, alone.data)
    Trainer(enable_checkpointing=False, precision="bf16-mixed", **BARE).fit(rough, rough.data)
    first, second = (torch.load(f"{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    torch.testing.assert_close(first, alone.model.state_dict(), rtol=0, atol=2e-4)
    assert (
        0 < max((rough.model.state_dict()[name] - first[name]).abs().max() for name in first) < 0.02
    )
