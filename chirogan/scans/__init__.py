"""Scans and photographs: file, then ink, then cutout, then a glyph at the scale of its set."""
