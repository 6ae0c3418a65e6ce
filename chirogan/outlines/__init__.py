"""From pixels to lines and quadratic Béziers, and from those to SVG. Needs no torch."""
