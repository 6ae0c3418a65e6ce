"""New styles for a trained model. This is our addition.

A second pair of generators learns them. For the package's model that is the base model's, and for
another a copy of its own. The model itself goes on drawing the old styles, which are unharmed.
"""

import logging
from dataclasses import replace

import torch
from torch import Tensor, nn

from chirogan.base_model import REFERENCES, load_base
from chirogan.configs.schema import Config
from chirogan.datamodules.cache import unpack_glyphs
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.datamodules.store import Store
from chirogan.errors import ConfigError
from chirogan.losses.additions import ink_entropy
from chirogan.model import Model
from chirogan.networks.moments import moments
from chirogan.networks.registrar import RoteRegistrar
from chirogan.networks.skeletons import Skeletons, to_signed
from chirogan.networks.tnet import WarpTNet
from chirogan.networks.unet import with_rows
from chirogan.sources import SAMPLE
from chirogan.training.networks import Networks

log = logging.getLogger(__name__)

TRIALS = 16  # glyphs on which each old style is tried
MOMENT_SAMPLES = 128


def new_styles(base: Model, data: GlyphDataModule, config: Config) -> list[str]:
    """Those that `base` lacks, or learned from other glyphs. The rest serve as sources."""
    ours = config.data.size, config.networks.rnet, config.networks.tnet
    if ours != (base.settings.size, base.settings.rnet, base.settings.tnet):
        raise ConfigError("with init, data.size and the generators' settings are that model's")
    known, digests = base.settings.digests, data.digests()
    new = [
        style
        for style, source in config.data.styles.items()
        if style not in base.styles
        or (
            known[style] != digests[style]
            if style in known
            else source.removeprefix(SAMPLE) != style
        )
    ]
    if not new:
        raise ConfigError(f"{config.init} has all these styles; add one with data.styles.NAME=FILE")
    for style in (style for style in new if style in base.styles):
        log.info(f"{style}: learned anew, in place of the style of that name in {config.init}")
    return new


def start_from_base_model(networks: Networks, store: Store) -> None:
    """As `chirogan.like` starts."""
    glyphs = [unpack_glyphs(store.glyphs[each]) for each in store.spread(REFERENCES)]
    load_base().lend_to(networks.model, glyphs)
    if isinstance(registrar := networks.by_name.get("registrar"), RoteRegistrar):
        registrar.tnet.load_state_dict(networks.model.tnet.state_dict())


@torch.no_grad()
def start_from(base: Model, networks: Networks, store: Store) -> None:
    """Take up the weights of `base`, with the nearest old style's rows for each new one."""
    size, old = base.settings.size, torch.arange(len(base.settings.styles))

    def skeletons(index: Tensor) -> Skeletons:
        return Skeletons.draw(store.points(index), size)

    trials = store.spread(TRIALS)
    aims = torch.stack([moments(skeletons(i).image).mean(0) for i in store.spread(MOMENT_SAMPLES)])
    source = skeletons(trials[0])
    warped = (base.tnet(source, style.expand(TRIALS)).skeletons.image for style in old)
    reached = torch.stack([moments(images).mean(0) for images in warped])
    structures = torch.cdist(aims.flatten(1), reached.flatten(1)).argmin(1)

    strokes = torch.zeros_like(structures)
    for style in store.taught.tolist():
        y, x = skeletons(trials[style]), to_signed(unpack_glyphs(store.glyphs[trials[style]]))
        errors = [ink_entropy(base.rnet.logits(y.image, each.expand(TRIALS)), x) for each in old]
        strokes[style] = torch.stack(errors).argmin()
    networks.model.rnet.load_state_dict(with_rows(base.rnet, strokes))
    for module in nn.ModuleDict(networks.by_name).modules():
        if isinstance(module, WarpTNet):  # G_T, and the registrar's
            module.load_state_dict(with_rows(base.tnet, structures))


def joined(base: Model, model: Model, styles: list[str]) -> Model:
    """`base`, with those `styles` of `model` added."""
    old, new = base.settings, model.settings
    rows = torch.tensor(list(map(new.styles.index, styles)))
    result = Model(
        replace(
            new,
            styles=styles,
            trained_chars=old.trained_chars | {s: new.trained_chars[s] for s in styles},
            digests=old.digests | {s: new.digests[s] for s in styles},
            base=old,
            notices={s: own for s, own in old.notices.items() if s not in styles},
        )
    )
    result.base = base
    result.samples = {style: own for style, own in base.samples.items() if style not in styles}
    result.rnet.load_state_dict(with_rows(model.rnet, rows))
    result.tnet.load_state_dict(with_rows(model.tnet, rows))
    result.ink_offset.copy_(model.ink_offset[rows])
    return result.to(model.device)
