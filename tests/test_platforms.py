"""Slurm, Windows, Apple's GPUs and the Makefile, each simulated."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from chirogan.cli import main
from chirogan.configs import load_config
from chirogan.errors import ConfigError
from chirogan.lightning_modules.run import train
from chirogan.model import Model
from chirogan.training.launch import build_trainer
from chirogan.training.stage import Stage

ROOT = Path(__file__).parents[1]
SLURM = {"NTASKS": 1, "NTASKS_PER_NODE": 1, "PROCID": 0, "LOCALID": 0, "NODEID": 0, "JOB_NAME": "a"}
TORCHRUN = {"TORCHELASTIC_RUN_ID": 1, "WORLD_SIZE": 2, "RANK": 1, "LOCAL_RANK": 1, "GROUP_RANK": 0}


@pytest.fixture
def trainer_under(monkeypatch):
    def build(variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"SLURM_{name}" if name in SLURM else name, str(value))
        config = load_config("smoke", "trainer.devices=2", "trainer.accelerator=cpu")
        return build_trainer(config.trainer, [], [])

    return build


def test_torchrun_inside_a_slurm_job_gives_the_ranks(trainer_under):
    trainer = trainer_under(SLURM | TORCHRUN)
    assert (trainer.global_rank, trainer.world_size) == (1, 2)


def test_a_lone_slurm_task_starts_the_other_ranks_and_a_wrong_count_is_named(trainer_under):
    trainer = trainer_under(SLURM)
    assert trainer.world_size == 2
    assert not trainer.strategy.cluster_environment.creates_processes_externally
    with pytest.raises(ConfigError, match="is 2, but 3 processes were started"):
        trainer_under(SLURM | {"NTASKS": 3})


def python(*arguments, cwd, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, cwd=cwd, env=os.environ | variables)


def test_a_style_may_have_a_chinese_name_in_a_locale_without_hanzi(quiet, tmp_path):
    (tmp_path / "mine.yaml").write_text("data: {styles: {我的字: song}}", "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = "-m", "chirogan", "train", "smoke", "mine.yaml", "stages=rnet", "run_dir=run", *quiet
    python(*command, cwd=tmp_path, **ascii_only)
    assert "我的字" in (tmp_path / "run/logs/version_0/metrics.csv").read_text("utf-8")


def test_settings_that_are_shown_under_gbk_can_be_read_back(tmp_path):
    command = "-m", "chirogan", "train", "smoke", "data.styles.我的字=song", "--show"
    (tmp_path / "x.yaml").write_bytes(python(*command, cwd=tmp_path, PYTHONIOENCODING="gbk"))
    assert load_config(str(tmp_path / "x.yaml")) == load_config(*command[3:5])


def test_a_clone_without_symbolic_links_runs(tmp_path):
    for name in ("chirogan", "callbacks", "configs", "datamodules", "lightning_modules"):
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    for link in filter(Path.is_symlink, list((tmp_path / "chirogan").iterdir())):
        target = link.readlink()
        link.unlink()
        link.write_text(str(target))  # as git leaves it on Windows
    # With -S, our editable install is not there to supply the folders.
    path = os.pathsep.join(each for each in sys.path if "site-packages" in each)
    shutil.copy(ROOT / "train.py", tmp_path)
    assert b"run_dir: runs/smoke" in python(
        "-S", "train.py", "smoke", "--show", cwd=tmp_path, PYTHONPATH=path
    )


@pytest.mark.parametrize("present", [True, False])
def test_make_rebuilds_an_environment_of_another_python_or_says_what_to_install(tmp_path, present):
    version = "{}.{}".format(*sys.version_info) if present else "3.99"
    (tmp_path / ".python-version").write_text(version)
    stale = tmp_path / ".venv/bin/python"
    stale.parent.mkdir(parents=True)
    stale.write_text("#!/bin/sh\nexit 1\n")  # its answer when asked whether it is that version
    stale.chmod(0o755)
    command = [
        "make",
        "-n",
        "-f",
        ROOT / "Makefile",
        ".venv/bin/python",
        f"PYTHON={sys.executable}",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    if present:
        assert "-m venv --clear .venv" in result.stdout
    else:
        assert result.returncode and "Install Python 3.99" in result.stderr


def test_a_font_is_made_with_no_posix_signal_link_or_fork_and_no_hanzi_in_the_locale(tmp_path):
    (tmp_path / "book.txt").write_text("永和，九年", "utf-8")
    code = """
import os, signal, sys
from chirogan.cli import main
for name in ("fork", "symlink", "link", "getuid", "killpg", "setsid"):
    delattr(os, name)
del signal.SIGHUP, signal.SIGKILL
for out in ("a.ttf", "a.ufo"):
    main(["font", "--style=song", "--text=book.txt", "--out", out])
assert "torch" not in sys.modules
"""
    python("-c", code, cwd=tmp_path, LC_ALL="C", PYTHONCOERCECLOCALE="0", PYTHONUTF8="0")
    assert "永" in (tmp_path / "a.ttf.report.txt").read_text("utf-8")


def test_no_text_file_is_opened_in_the_locales_encoding(quiet, tmp_path):
    strict = "-X", "warn_default_encoding", "-m", "chirogan"
    commands = (
        ["train", "smoke", "stages=rnet", *quiet],
        ["glyphs", "--text=永", "--out=glyphs"],
        ["font", "--style=song", "--written=glyphs", "--text=永", "--out=a.ufo"],
    )
    for command in commands:
        result = subprocess.run(
            [sys.executable, *strict, *command], cwd=tmp_path, capture_output=True, check=True
        )
        warned = [line for line in result.stderr.splitlines() if b"EncodingWarning" in line]
        assert not [line for line in warned if b"site-packages" not in line and bytes(ROOT) in line]


def test_no_training_step_and_no_drawing_needs_the_doubles_that_apples_gpus_lack(
    smoke, monkeypatch
):
    class NoDoubles(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **kwargs or {})
            assert getattr(result, "dtype", None) != torch.float64, operation
            return result

    def checked(work):
        def run(*arguments, **options):
            with NoDoubles():
                return work(*arguments, **options)

        return run

    monkeypatch.setattr(Stage, "update", checked(Stage.update))
    monkeypatch.setattr(Model, "steps", checked(Model.steps))
    assert train(smoke())["steps"]
    with pytest.raises(AssertionError):
        checked(torch.ones(1).double)()


@pytest.mark.skipif(torch.mps.is_available(), reason="needs a machine without one")
def test_asking_for_an_apple_gpu_where_there_is_none_gets_a_line(smoke):
    with pytest.raises(ConfigError, match="Apple silicon"):
        train(smoke("trainer.accelerator=mps"))
    with pytest.raises(SystemExit, match="no device mps"):
        main(["translate", "--style=song", "--text=永", "--device=mps", "--out=a.png"])
