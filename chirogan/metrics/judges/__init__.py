"""The paper's two judges on InceptionV3: of a glyph's style, and of a pair's content."""
