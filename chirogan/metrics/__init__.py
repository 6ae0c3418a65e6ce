"""Scores of generated glyphs against real ones."""
