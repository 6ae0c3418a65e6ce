"""From outlines to a font file: new fonts, completed ones, and their proofs."""
