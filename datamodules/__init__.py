"""Glyphs and skeletons for training: cached on disk, and held on the training device."""

from chirogan.datamodules.datamodule import GlyphDataModule

__all__ = ["GlyphDataModule"]
