"""What our PNG files say about themselves, in text chunks."""

from pathlib import Path

from PIL.PngImagePlugin import PngInfo

KIND, GLYPH = "chirogan", "glyph"
"""A picture of the kind `glyph` needs no cleaning. One of another kind is no glyph."""
_GENERATED = "chirogan-generated"
_HEAD = 256  # bytes, within which the marks stand


def marks(kind: str | None = None, *, generated: bool = False) -> PngInfo:
    info = PngInfo()
    if kind:
        info.add_text(KIND, kind)
    if generated:
        info.add_text(_GENERATED, "yes")
    return info


def is_generated(path: Path) -> bool:
    """Whether a model drew the picture, which is then nobody's handwriting."""
    if path.suffix.lower() != ".png" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return f"tEXt{_GENERATED}\0".encode() in file.read(_HEAD)
    except OSError:  # reading it as an image will say why
        return False
