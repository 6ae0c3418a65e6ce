"""Glyphs and skeletons for training: cached on disk, and held on the training device."""
