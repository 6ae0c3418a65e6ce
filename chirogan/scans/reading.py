"""An image file of any common kind, as an upright RGB picture."""

from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from chirogan.errors import SourceError
from chirogan.glyphs.marks import KIND
from chirogan.scans.masks import blots_of

pi_heif.register_heif_opener()

FORMATS = ("PNG", "JPEG", "HEIF", "AVIF", "WEBP", "TIFF", "GIF", "BMP")
MAX_PIXELS = 85_000_000  # A3 at 600 dpi has 70 million
SMALLEST_PAGE, PAGE_BLOTS = 400, 18
SLIMMEST = 100  # times longer than wide


def read_picture(path: Path | BinaryIO, side: int) -> tuple[Image.Image, float]:
    """The picture, at most `side` pixels long, and by what factor it was shrunk for that.

    An error gives the cause without the file's name.
    """
    too_large = SourceError(f"has over {MAX_PIXELS // 10**6} million pixels")
    try:
        with Image.open(path, formats=FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise too_large
            if min(stored.size) * SLIMMEST < max(stored.size):
                raise SourceError(f"is only a strip, of {stored.width} x {stored.height} pixels")
            length = max(stored.size)
            stored.draft(None, (side, side))  # a JPEG then decodes at a fraction of its size
            image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
            deep = np.asarray(image, np.float32)
            image = Image.fromarray((deep * (255 / (deep.max() or 1))).astype(np.uint8))
        if image.has_transparency_data or image.mode != "L":
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.thumbnail((side, side))
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise SourceError(f"is none of {', '.join(FORMATS)}") from None
    except SourceError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        raise SourceError(f"is damaged or cannot be opened ({error})") from error
    picture = _on_paper(image) if image.mode == "RGBA" else image.convert("RGB")
    return picture, length / max(picture.size)


def is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def may_be_page(path: Path) -> bool:
    """A quick look, which spares pictures of one character the OCR: a page has many more blots."""
    if is_pdf(path):
        return True
    try:
        with Image.open(path, formats=FORMATS) as stored:
            if max(stored.size) < SMALLEST_PAGE or stored.info.get(KIND):
                return False
        grey = np.asarray(read_picture(path, 800)[0].convert("L"), np.float32)
    except Exception:  # reading it as a glyph will say why
        return False
    contrast = grey - cv2.blur(grey, (41, 41), borderType=cv2.BORDER_REFLECT)
    some = contrast[::2, ::2].ravel()
    skew = np.sign(some @ (some * some))  # the ink is the rarer shade
    _, areas = blots_of(
        contrast * skew > max(10, 0.4 * np.quantile(some * skew, 0.998)), corners=False
    )
    return bool(np.count_nonzero(areas[1:] >= 8) >= PAGE_BLOTS)


def as_ink(picture: Image.Image) -> Image.Image:
    """A clean picture of a glyph, made white on black if its corners show that it is not."""
    grey = picture.convert("L")
    corners = np.asarray(grey)[[0, 0, -1, -1], [0, -1, 0, -1]]
    return ImageOps.invert(grey) if corners.mean() > 127 else grey


def _on_paper(image: Image.Image) -> Image.Image:
    """What is opaque is either the ink, or a sheet with the ink on it."""
    if image.getchannel("A").getextrema()[0] == 255:
        return image.convert("RGB")
    pixels = np.asarray(image)[::2, ::2]
    solid = pixels[pixels[..., 3] > pixels[..., 3].max() // 2, :3]
    colour = np.median(solid, axis=0) if len(solid) else np.zeros(3)
    is_sheet = np.count_nonzero(np.abs((solid - colour).mean(1)) > 110) > 0.02 * len(solid)
    if not is_sheet:
        colour = np.full(3, 255 if colour.mean() < 160 else 0)
    paper = Image.new("RGB", image.size, tuple(map(int, colour)))
    paper.paste(image, mask=image)
    return paper
