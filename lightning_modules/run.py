"""A whole run: the data, then each stage in turn, then the model file and its scores."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback
from lightning.pytorch.loggers import Logger

from chirogan.callbacks.base import record
from chirogan.callbacks.checkpoints import Checkpoints
from chirogan.callbacks.losses import LossLog
from chirogan.callbacks.progress import Progress
from chirogan.callbacks.samples import Review, write_sheet
from chirogan.configs.schema import STAGES, Config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.errors import RunError
from chirogan.experiments import adapting
from chirogan.experiments.calibration import calibrate_ink, fit_moments
from chirogan.experiments.run_folder import Provenance, RunFolder, portable_settings
from chirogan.files import write_output
from chirogan.lightning_modules.direct_translation import DirectTranslation
from chirogan.lightning_modules.joint_training import JointTraining
from chirogan.lightning_modules.rnet_finetuning import RNetFineTuning
from chirogan.lightning_modules.rnet_pretraining import RNetPretraining
from chirogan.lightning_modules.tnet_pretraining import TNetPretraining
from chirogan.metrics.evaluator import Evaluator
from chirogan.metrics.scores import logged
from chirogan.model import load
from chirogan.networks.moments import MomentTNet
from chirogan.training import checkpoint
from chirogan.training.checkpoint import Checkpoint
from chirogan.training.launch import build_trainer
from chirogan.training.logs import open_loggers, publish
from chirogan.training.networks import Networks
from chirogan.training.stage import Stage

log = logging.getLogger(__name__)

MODULES: dict[str, Callable[..., Stage[Any]]] = {
    "rnet": RNetPretraining,
    "tnet": TNetPretraining,
    "joint": JointTraining,
    "polish": RNetFineTuning,
}


def train(config: Config) -> dict[str, Any]:
    """Train, or resume what `config.run_dir` holds. The first rank returns its `metrics.json`."""
    folder, data = RunFolder(config.run_dir), GlyphDataModule(config.data)
    probe = build_trainer(config.trainer, [], [])
    leads = probe.is_global_zero
    origin = folder.latest() or _starting_point(config)
    with ExitStack() as stack:
        if leads:
            stack.enter_context(folder.claimed(config, data))
        if folder.metrics_file.exists():
            log.info(f"{folder.path} is finished already. For another run, name a new run_dir.")
            return folder.read_metrics()

        data.load(report=leads)
        notes = [
            f"{style}: {note}\n" for style, each in data.notes.items() for note in sorted(each)
        ]
        if leads and notes and not folder.report_file.exists():
            write_output(folder.report_file, "".join(notes).encode())
        evaluator = _validation(config, data, probe.strategy.root_device)
        networks = Networks(config, dict(data.trained_chars))
        networks.model.settings.digests = data.digests()
        if base := load(config.init) if config.init else None:
            evaluator.targets = adapting.new_styles(base, data, config)
            data.store.taught = torch.tensor(list(map(data.styles.index, evaluator.targets)))
            adapting.start_from(base, networks, data.store)
        state = _take_up(origin, folder, networks)
        loggers = stack.enter_context(open_loggers(config, folder.path)) if leads else []
        remaining = config.stages
        if state:
            remaining = remaining[remaining.index(state["stage"]) + state["finished"] :]
        for name in remaining:
            _fit(name, config, folder, data, evaluator, networks, loggers, state)
        if not leads:
            return {}
        networks.model.to(probe.strategy.root_device)
        if isinstance(networks.model.tnet, MomentTNet):
            fit_moments(networks.model.tnet, data.store, config.data.size)
        if config.calibrate_ink:
            calibrate_ink(networks.model, data.store)
        if base:
            networks.model = adapting.joined(base, networks.model, evaluator.targets)
        return _finish(config, folder, data, evaluator, networks, loggers)


def _provenance(config: Config, data: GlyphDataModule) -> Provenance:
    return Provenance(settings=portable_settings(config), data=data.identities())


def _validation(config: Config, data: GlyphDataModule, device: torch.device) -> Evaluator:
    if not config.judges.in_training:
        return Evaluator(data.held_out("val"), "judges.in_training is off; run `chirogan evaluate`")
    from chirogan.datamodules.judging import prepare_judges  # timm is slow to import

    return Evaluator(data.held_out("val"), prepare_judges(data, config.judges, device))


def _starting_point(config: Config) -> Path | None:
    if not config.start_from:
        return None
    path = Path(config.start_from).expanduser()
    earlier = (config.stages and STAGES[: STAGES.index(config.stages[0])]) or STAGES
    found = path if path.is_file() else RunFolder(config.start_from).latest(earlier)
    if not found:
        raise RunError(f"{path}: neither a checkpoint nor a run with one of {', '.join(earlier)}")
    return found


def _take_up(origin: Path | None, folder: RunFolder, networks: Networks) -> Checkpoint | None:
    """Load the networks from `origin`. Return the checkpoint if it is this run's own."""
    if not origin:
        return None
    state = checkpoint.read(origin)
    checkpoint.restore_networks(state, networks, origin)
    if origin != folder.latest():
        return None
    log.info(f"Resuming from {state['stage']} step {state['step']}.")
    return state


def _fit(
    name: str,
    config: Config,
    folder: RunFolder,
    data: GlyphDataModule,
    evaluator: Evaluator,
    networks: Networks,
    loggers: list[Logger],
    state: Checkpoint | None,
) -> None:
    # Checkpoints goes first, since it keeps the clock that the others read.
    callbacks: list[Callback] = [
        Checkpoints(folder.checkpoint(name), _provenance(config, data)),
        LossLog(),
        Review(evaluator, folder.samples_file),
    ]
    if config.log.progress:
        callbacks.append(Progress())
    trainer = build_trainer(config.trainer, callbacks, loggers)
    data.place(trainer.strategy.root_device)
    module = MODULES[name] if networks.model.uses_skeletons else DirectTranslation
    stage = module(config, networks, data.store)
    if state and state["stage"] == name:
        checkpoint.resume(state, stage, trainer.global_rank)
    try:
        trainer.fit(stage, datamodule=data)
    except RuntimeError as error:
        if not isinstance(error, torch.OutOfMemoryError) and "allocate memory" not in str(error):
            raise
        raise RunError(
            f"out of memory; lower {name}.batch_size, or the networks' widths"
        ) from error


def _finish(
    config: Config,
    folder: RunFolder,
    data: GlyphDataModule,
    evaluator: Evaluator,
    networks: Networks,
    loggers: list[Logger],
) -> dict[str, Any]:
    model = networks.model
    model.save(folder.model_file)
    write_sheet(model, evaluator, folder.samples_file)
    scores = evaluator.score(
        evaluator.by(model), evaluator.redraws(model) + evaluator.translations
    ).summary()
    record(loggers, networks.steps, logged(scores) | logged(scores, "final"))
    publish(loggers, networks.steps, scores, folder.model_file)
    folder.write_metrics(
        {
            "steps": networks.steps,
            "data": data.counts,
            "validation": scores,
            "provenance": _provenance(config, data),
        }
    )
    return folder.read_metrics()
