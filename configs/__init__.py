"""The typed schema of a training run, its presets, and how arguments are merged into it."""

from chirogan.configs.loading import load_config
from chirogan.configs.schema import Config

__all__ = ["Config", "load_config"]
