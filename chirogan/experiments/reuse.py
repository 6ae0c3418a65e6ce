"""Runs whose first stages are alike need to train those only once."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from chirogan.configs.loading import to_yaml
from chirogan.configs.schema import STAGES, Config
from chirogan.errors import RunError
from chirogan.experiments.run_folder import RunFolder, learned_settings
from chirogan.files import write_output


def train_apart(config: Config, finished: Sequence[Config]) -> None:
    """Train in a process of its own, with what the `finished` runs can supply."""
    file = Path(f"{config.run_dir}.yaml")
    write_output(file, to_yaml(reusing(config, finished)).encode())
    with subprocess.Popen([sys.executable, "-m", "chirogan", "train", str(file)]) as process:
        try:
            process.wait()
        except KeyboardInterrupt:
            process.terminate()  # it saves, and can be resumed
            process.wait()
            raise
    if process.returncode:
        raise RunError(f"it ended with status {process.returncode}")


def reusing(config: Config, finished: Sequence[Config]) -> Config:
    """`config` begun from the latest checkpoint of those runs that it would only make again."""
    most = len(config.stages) - (config.trainer.ranks() > 1)  # several ranks need a stage to run
    for done in range(most, 0, -1):
        stage = config.stages[done - 1]
        for other in finished:
            path = RunFolder(other.run_dir).checkpoint(stage)
            if (
                other.stages[:done] == config.stages[:done]
                and settings_up_to(other, stage) == settings_up_to(config, stage)
                and path.is_file()
            ):
                return replace(config, stages=config.stages[done:], start_from=str(path))
    return config


def settings_up_to(config: Config, stage: str = STAGES[-1]) -> dict[str, Any]:
    """The settings, `stages` aside, that shape the networks up to the end of `stage`."""
    later = ("stages", *(f"{name}." for name in STAGES[STAGES.index(stage) + 1 :]))
    if stage == "rnet" and not config.rnet.foreign:  # the registrar has TNet's shape
        later += ("networks.tnet.",)
    settings = learned_settings(config) | {"trainer.precision": config.trainer.precision}
    return {key: value for key, value in settings.items() if not key.startswith(later)}
