"""The judges of a data set, trained once on its real training glyphs and kept in the cache."""

import hashlib
import json
import logging
from dataclasses import replace

import torch
from filelock import FileLock

from chirogan.configs.schema import JudgesConfig
from chirogan.datamodules.datamodule import GlyphDataModule
from chirogan.errors import SourceError
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.glyphset import GlyphSet
from chirogan.metrics.judges import pairs
from chirogan.metrics.judges.panel import VERSION, Judges
from chirogan.metrics.judges.trunk import Trunk
from chirogan.sources import SAMPLE
from chirogan.tensor_cache import read_entry, write_entry

log = logging.getLogger(__name__)


def prepare_judges(data: GlyphDataModule, config: JudgesConfig, device: torch.device) -> Judges:
    """Read them from the cache, training them first if need be. Other processes wait."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        return _cached(Judges(Trunk(config.weights).to(device), len(data.styles)), data, config)


def _cached(judges: Judges, data: GlyphDataModule, config: JudgesConfig) -> Judges:
    identity = [VERSION, judges.trunk.digest(), *data.cache_keys, config.glyphs, config.pairs]
    key = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    path = data.cache_folder / f"judges-{key[:32]}.safetensors"
    with FileLock(path.with_suffix(".lock")):
        if entry := read_entry(path):
            judges.load_state(entry[0])
        else:
            log.info("Training the judges. This takes some minutes, once for each data set.")
            judges.learn(*_lessons(data, config), config.pairs)
            write_entry(path, judges.state(), {})
    return judges


def _lessons(data: GlyphDataModule, config: JudgesConfig) -> tuple[list[GlyphSet], list[GlyphSet]]:
    """The styles' glyphs, and the other sample fonts' if the styles give too few pairs."""
    own, further = data.most_shared(config.glyphs), []
    used = [source.removeprefix(SAMPLE) for source in data.config.styles.values()]
    others = {name: SAMPLE + name for name in SAMPLE_FONTS if name not in used}
    if others and len(pairs.matched(own)) < config.pairs:
        samples = GlyphDataModule(replace(data.config, styles=others, charset=None, disjoint=False))
        samples.setup()
        further = samples.most_shared(config.glyphs)
    if len({char for glyphs in (*own, *further) for char in glyphs.chars}) < 2:
        raise SourceError("the judges need at least two training characters")
    return own, further
