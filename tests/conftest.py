import os

import pytest

from chirogan.configs import load_config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.lightning_modules.run import train

os.environ.update(WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")


@pytest.fixture(scope="session")
def quiet(tmp_path_factory):
    """Arguments that keep a run on the CPU, silent, and out of the user's cache."""
    return [
        f"data.cache_dir={tmp_path_factory.mktemp('cache')}",
        "log.wandb=disabled",
        "log.progress=false",
        "trainer.accelerator=cpu",
    ]


@pytest.fixture
def smoke(quiet, tmp_path):
    """Makes a `smoke` config whose run folder is `name` in the test's own folder."""

    def make(*arguments, name="run", preset="smoke"):
        return load_config(preset, *quiet, f"run_dir={tmp_path / name}", *arguments)

    return make


@pytest.fixture
def loaded():
    def load(config):
        data = GlyphDataModule(config.data)
        data.setup()
        return data

    return load


@pytest.fixture(scope="session")
def finished(quiet, tmp_path_factory):
    """The folder of an unbroken `smoke` run. Tests only read it."""
    folder = tmp_path_factory.mktemp("finished")
    train(load_config("smoke", *quiet, f"run_dir={folder}"))
    return folder


@pytest.fixture(autouse=True)
def no_download_from_torchvision(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError("tests do not fetch AlexNet")

    monkeypatch.setattr("torchvision.models.WeightsEnum.get_state_dict", refuse)
