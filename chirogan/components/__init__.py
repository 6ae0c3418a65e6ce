"""Characters drawn with a style's own components. This is our addition.

A component here is a run of strokes, in writing order, that comes away cleanly from the rest of its
character. Two runs are the same component if their medians in the stroke data have the same shape.

    structure   the stroke data: each character's medians, and its runs
    partition   which lines of a skeleton belong to a run
    samples     the user's glyphs, and their store
    cutting     a sample's donors, and how sure each cut is
    matching    the donors that can stand for a run
    placing     where a donor goes, and whether it fits there
    composing   the donors of one glyph
    weighting   RNet's strokes at the donors' weight
    squaring    and with their corners, in an angular style
    drawing     the finished glyph, with TNet's layout and RNet's strokes
    collecting  a source made into samples
"""
