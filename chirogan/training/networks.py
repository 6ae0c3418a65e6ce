"""All the networks of a run, under the paper's names."""

import copy
from dataclasses import replace

import torch
from torch import nn

from chirogan import plugins
from chirogan.base_model import BaseModel, BaseModelSettings
from chirogan.configs.schema import Config
from chirogan.datamodules.cache import unpack_glyphs
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.store import Store
from chirogan.model import Model
from chirogan.model_settings import ModelSettings
from chirogan.networks.critic import Critic, SeparateCritics, StrokeClassifier, StyleCritic
from chirogan.networks.registrar import Registrar, RoteRegistrar

REFERENCES = 16  # from which a base model is validated


class Networks:
    """What the stages hand on to one another."""

    def __init__(self, config: Config, data: GlyphDataModule) -> None:
        settings, size, styles = config.networks, config.data.size, list(config.data.styles)
        plugins.import_classes(config.classes())
        torch.manual_seed(config.seed)
        learned = dict(data.trained_chars), data.digests()
        self.model = Model(ModelSettings(styles, size, settings.rnet, settings.tnet, *learned))
        torch.manual_seed(config.seed + 1)  # so that the critics do not depend on the size of TNet
        critic = Critic if settings.critic.kind == "paper" else plugins.maker(settings.critic.kind)
        self.by_name: dict[str, nn.Module] = {
            "G_R": self.model.rnet,
            "G_T": self.model.tnet,
            "D_R": critic(settings.critic, len(styles), size),
            "D_T": SeparateCritics(critic(settings.critic, len(styles), size) for _ in styles)
            if settings.tnet.separate
            else critic(settings.critic, len(styles), size),
        }
        self.base = self._add_base(config, data) if "base" in config.stages else None
        if config.rnet.foreign and config.init:
            self.by_name["registrar"] = RoteRegistrar(settings.tnet, len(styles), size)
        elif config.rnet.foreign and not self.base:
            self.by_name["registrar"] = Registrar(settings.tnet, size)
        if "back" in config.stages:
            self.by_name["teacher"] = copy.deepcopy(self.model.tnet)
        if "restyle" in config.stages:
            torch.manual_seed(config.seed + 3)
            self.by_name["D_S"] = StyleCritic(len(styles))
        if "polish" in config.stages:
            torch.manual_seed(config.seed + 2)
            self.by_name["classifier"] = StrokeClassifier(len(styles))
        if {"restyle", "polish"} & set(config.stages):
            self.by_name["anchor"] = copy.deepcopy(self.model.rnet)
        for network in self.by_name.values():
            network.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]
        self.trained: set[str] = set()
        """The networks that some stage has begun to train."""
        self.steps = 0
        """Taken over all stages: the axis of the logs."""

    def _add_base(self, config: Config, data: GlyphDataModule) -> BaseModel:
        """Its parts learn in the place of `model`'s."""
        nets, own, size = config.networks, config.base, config.data.size
        shapes = nets.rnet, nets.tnet, nets.critic, own.encoder_widths
        base = BaseModel(BaseModelSettings(size, own.code, *shapes))
        critic = Critic(nets.critic, len(data.fonts) + 1, size)
        critic.trunk = base.critic.trunk
        self.by_name = {"G_R": base.rnet, "G_T": base.tnet, "D_R": critic}
        self.by_name["registrar"] = Registrar(replace(nets.tnet, widths=own.registrar_widths), size)
        return base

    def lend_base(self, store: Store) -> None:
        """Make `model` what the base model makes of a few training glyphs of each style."""
        assert self.base
        shown = [unpack_glyphs(store.glyphs[each]) for each in store.spread(REFERENCES)]
        self.base.lend_to(self.model.to(next(self.base.parameters()).device), shown)
