"""A stage's checkpoint: plain tensors and numbers, which load with `weights_only=True`.

Lightning's own holds only the first rank's pool, and its save can overwrite the last good one.
"""

import io
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from chirogan.errors import RunError
from chirogan.files import write_bytes
from chirogan.training.networks import Networks
from chirogan.training.stage import Stage

FORMAT_VERSION = 1
type Checkpoint = dict[str, Any]


def save(stage: Stage[Any], path: Path, provenance: Mapping[str, Any]) -> None:
    """Every rank calls this, and the first writes."""
    networks = stage.networks
    stage.loss_meter.means()  # raises if a loss was not finite
    for name in stage.adam:
        if not all(weights.isfinite().all() for weights in stage.nets[name].parameters()):
            raise RunError(
                f"the weights of {name} are not finite; the last good checkpoint is kept"
            )
    pools = {name: _joined(stage, columns) for name, columns in stage.pools.state_dict().items()}
    if not stage.trainer.is_global_zero:
        return
    state = {
        "format_version": FORMAT_VERSION,
        "stage": stage.name,
        "step": stage.step,
        "seconds": stage.seconds,
        "finished": stage.progress >= 1 or stage.trainer.should_stop,
        "run_steps": networks.steps,
        **provenance,
        "trained_chars": networks.model.settings.trained_chars,
        "networks": {name: stage.nets[name].state_dict() for name in sorted(networks.trained)},
        "adam": {name: adam.state_dict()["state"] for name, adam in stage.adam.items()},
        "pools": pools,
    }
    buffer = io.BytesIO()  # torch reports a full disk as a fault of its own
    torch.save(state, buffer)
    write_bytes(path, buffer.getvalue())


def _joined(stage: Stage[Any], columns: Tensor) -> Tensor:
    """All ranks' columns of a pool, interleaved as the ranks share out a batch."""
    if stage.ranks == 1:
        return columns
    gathered = stage.trainer.strategy.all_gather(columns.float())
    return gathered.movedim(0, 2).flatten(1, 2).to(columns.dtype)


def read(path: Path) -> Checkpoint:
    try:
        state: Checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        version = state["format_version"]
    except (OSError, EOFError, KeyError, TypeError, RuntimeError, pickle.UnpicklingError) as error:
        raise RunError(f"{path}: not a chirogan checkpoint, or a damaged one") from error
    if version != FORMAT_VERSION:
        raise RunError(f"{path}: has format {version}, which needs a newer chirogan")
    return state


def restore_networks(state: Checkpoint, networks: Networks, path: Path) -> None:
    """Take up the networks that had been trained. The others may have any settings."""
    model = networks.model
    if list(state["trained_chars"]) != model.styles:
        theirs, ours = (", ".join(styles) for styles in (state["trained_chars"], model.styles))
        raise RunError(f"{path}: has the styles {theirs}, but data.styles has {ours}")
    for name in state["networks"].keys() & networks.by_name.keys():
        if name in ("G_T", "D_T") and not model.settings.tnet.learns():
            continue  # a baseline takes only the run's RNet
        try:
            networks.by_name[name].load_state_dict(state["networks"][name])
        except RuntimeError as error:
            if name == "registrar" and state["finished"]:
                continue  # it has TNet's shape, and its work is done
            raise RunError(f"{path}: its {name} does not fit networks.* and data.size") from error
        networks.trained.add(name)
    networks.steps = state["run_steps"]
    trained = model.settings.trained_chars
    for style, chars in state["trained_chars"].items():
        trained[style] = "".join(dict.fromkeys(chars + trained[style]))


def resume(state: Checkpoint, stage: Stage[Any], rank: int) -> None:
    """Put an unfinished stage back where it stopped, on any number of ranks."""
    stage.step, stage.seconds, stage.saved_adam = state["step"], state["seconds"], state["adam"]
    stage.pools.load_state_dict({k: v[:, rank :: stage.ranks] for k, v in state["pools"].items()})
