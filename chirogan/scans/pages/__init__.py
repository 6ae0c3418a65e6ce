"""A page of writing, or a filled template, cut into labelled glyphs. `page.py` is the way in."""
