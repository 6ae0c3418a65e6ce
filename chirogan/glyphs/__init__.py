"""Fonts, glyph folders and character sets in; normalised glyphs out."""
