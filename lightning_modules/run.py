"""A whole run: the data, then each stage in turn, then the model file and its scores."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback
from lightning.pytorch.loggers import Logger

from chirogan import plugins
from chirogan.base_model import BASE_FILE
from chirogan.callbacks.checkpoints import Checkpoints
from chirogan.callbacks.progress import Progress
from chirogan.callbacks.samples import SampleSheet, write_sheet
from chirogan.callbacks.validation import ValidationSchedule
from chirogan.configs.schema import STAGES, Config
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.errors import RunError
from chirogan.experiments import adapting
from chirogan.experiments.calibration import calibrate_ink, fit_moments
from chirogan.experiments.run_folder import Provenance, RunFolder, portable_settings
from chirogan.files import write_output
from chirogan.glyphs.glyphset import SIZE
from chirogan.lightning_modules.back_translation import BackTranslation
from chirogan.lightning_modules.base_pretraining import BasePretraining
from chirogan.lightning_modules.direct_translation import DirectTranslation
from chirogan.lightning_modules.joint_training import JointTraining
from chirogan.lightning_modules.restyling import Restyling
from chirogan.lightning_modules.rnet_finetuning import RNetFineTuning
from chirogan.lightning_modules.rnet_pretraining import RNetPretraining
from chirogan.lightning_modules.tnet_pretraining import TNetPretraining
from chirogan.model import PRETRAINED, Model, load, model_file
from chirogan.networks.moments import MomentTNet
from chirogan.networks.tnet import WarpTNet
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
    "back": BackTranslation,
    "restyle": Restyling,
    "joint": JointTraining,
    "polish": RNetFineTuning,
    "base": BasePretraining,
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

        plugins.import_classes(config.classes())
        data.setup(report=leads)
        notes = [
            f"{style}: {note}\n" for style, each in data.notes.items() for note in sorted(each)
        ]
        if leads and notes and not folder.report_file.exists():
            write_output(folder.report_file, "".join(notes).encode())
        evaluator, networks = data.evaluator, Networks(config, data)
        if config.judges.in_training:
            from chirogan.datamodules.judging import prepare_judges  # timm is slow to import

            evaluator.judges = prepare_judges(data, config.judges, probe.strategy.root_device)
        base = load(config.init) if config.init else None
        if base and networks.base:
            networks.base.start_from(base)
        elif base:
            evaluator.targets = adapting.new_styles(base, data, config)
            data.store.taught = torch.tensor(list(map(data.styles.index, evaluator.targets)))
            if model_file(config.init) == PRETRAINED:
                adapting.start_from_base_model(networks, data.store)
            else:
                adapting.start_from(base, networks, data.store)
        state = _take_up(origin, folder, networks)
        loggers = stack.enter_context(open_loggers(config, folder.path)) if leads else []
        loggers += [plugins.maker(each, Logger)() for each in config.log.loggers]
        remaining = config.stages
        if state:
            remaining = remaining[remaining.index(state["stage"]) + state["finished"] :]
        for name in remaining:
            _fit(name, config, folder, data, networks, loggers, state)
        if not leads:
            return {}
        if networks.base:
            networks.base.save(folder.path / BASE_FILE)
            networks.lend_base(data.store)
        networks.model.to(probe.strategy.root_device)
        if isinstance(networks.model.tnet, MomentTNet):
            fit_moments(networks.model.tnet, data.store, config.data.size)
        if config.calibrate_ink:
            calibrate_ink(networks.model, data.store)
        if base and not networks.base:
            networks.model = adapting.joined(base, networks.model, evaluator.targets)
        _collect_samples(networks.model, config, data)
        return _finish(config, folder, data, networks, loggers)


def _collect_samples(model: Model, config: Config, data: GlyphDataModule) -> None:
    """For each of the user's styles that was learned with labels, its training glyphs."""
    if config.data.pairs == "never" or config.data.size != SIZE:
        return
    for style, source in zip(data.styles, data.sources, strict=True):
        if (
            style in data.evaluator.targets
            and not source.is_sample
            and isinstance(model.tnet, WarpTNet)
        ):
            from chirogan.components.collecting import collect  # OpenCV is slow to import

            if samples := collect(source, data.trained_chars[style], model.networks_of(style)):
                model.keep_samples(style, samples, source)


def _provenance(config: Config, data: GlyphDataModule) -> Provenance:
    return Provenance(settings=portable_settings(config), data=data.identities())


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
    networks: Networks,
    loggers: list[Logger],
    state: Checkpoint | None,
) -> None:
    callbacks: list[Callback] = [
        Checkpoints(folder.checkpoint(name), _provenance(config, data)),
        ValidationSchedule(),
        SampleSheet(folder.samples_file),
        *(plugins.maker(each, Callback)() for each in config.trainer.callbacks),
    ]
    if config.log.progress:
        callbacks.append(Progress())
    options = {"log_every_n_steps": config.log.every, "default_root_dir": folder.path}
    trainer = build_trainer(config.trainer, callbacks, loggers, **options)
    data.place(trainer.strategy.root_device)
    module = MODULES[name] if networks.model.uses_skeletons else DirectTranslation
    stage = module(config, data, networks)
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
    networks: Networks,
    loggers: list[Logger],
) -> dict[str, Any]:
    model, evaluator = networks.model, data.evaluator
    model.save(folder.model_file)
    write_sheet(model, evaluator, folder.samples_file)
    scores = evaluator.score(
        evaluator.by(model), evaluator.redraws(model) + evaluator.translations
    ).summary()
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
