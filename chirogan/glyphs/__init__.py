"""Fonts, images and character sets in; normalised glyphs out."""
