"""From pixels to lines and quadratic Béziers, and from those to SVG and fonts. Needs no torch."""
