"""A sheet of boxes to fill in, whose marks and code tell a photo's reader all about it.

Lengths are in millimetres, from the upper left corner of a frame that fits A4 and Letter alike.
Sheets that were printed stay in use, so other lengths need another VERSION.
"""

import io
import zlib
from base64 import b32decode, b32encode
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.errors import ChiroganError, SourceError
from chirogan.files import require_replaceable, require_suffix, write_output
from chirogan.glyphs.charsets import code_point, is_hanzi, read_charset
from chirogan.glyphs.fonts import sample_font

VERSION = 1
WIDTH, HEIGHT = 190, 258
COLUMNS, ROWS, BOX = 11, 10, 15
PITCH, FIRST = 17.2 + 21j, 1.5 + 43j  # of the boxes' upper left corners
MARK, MARKS = 9, (0, 90, 181 + 249j, 90 + 249j, 249j)  # the side and the corner of each ArUco mark
CODE, CODE_AT = 36, 154 + 0j  # the QR code's
DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_50)
SIGNS = "".join(map(chr, range(0x21, 0x7F))) + "，。、；：？！“”‘’（）《》…"
PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}
_ORDERS = Path(__file__).parents[2] / "data" / "template"


def corner_of(number: int) -> complex:
    row, column = divmod(number, COLUMNS)
    return FIRST + complex(column * PITCH.real, row * PITCH.imag)


def encode(chars: str) -> str:
    """In digits and capitals, which a QR code packs tightly. The checksum guards each label."""
    data = bytes([VERSION]) + chars.encode("utf-16-be")
    return b32encode(data + zlib.crc32(data).to_bytes(4)).decode().rstrip("=")


def decode(code: str) -> str | None:
    try:
        data = b32decode(code + "=" * (-len(code) % 8))
    except ValueError:
        return None
    if len(data) < 5 or zlib.crc32(data[:-4]).to_bytes(4) != data[-4:]:
        return None
    if data[0] != VERSION:
        raise SourceError(f"is a template of format {data[0]}, which needs a newer chirogan")
    return data[1:-4].decode("utf-16-be")


def most_useful(charset: str, count: int, without: str = "") -> str:
    """The hanzi whose components serve the most others come first."""
    chars = dict.fromkeys(filter(is_hanzi, read_charset(charset)))
    names = ["big5", "gb2312"] if charset.startswith("big5") else ["gb2312", "big5"]
    order = "".join((_ORDERS / f"{name}.txt").read_text("utf-8") for name in names)
    gone = set(without)
    return "".join(c for c in dict.fromkeys([*order, *chars]) if c in chars and c not in gone)[
        :count
    ]


def write_template(
    out: Path, charset: str = "gb2312", count: int = 200, paper: str = "a4", without: str = ""
) -> list[str]:
    """Write the PDF and a `.txt` file beside it. Return each page's characters."""
    require_suffix(out, [".pdf"])
    require_replaceable(out, out.with_suffix(".txt"))
    pages = pages_of(charset, count, without)
    write_output(out, pdf_of(pages, paper))
    write_output(out.with_suffix(".txt"), "".join(f"{page}\n" for page in pages).encode())
    return pages


def pages_of(charset: str, count: int, without: str) -> list[str]:
    if count < 1:
        raise ChiroganError("--count must be at least 1")
    signs = "".join(sign for sign in SIGNS if sign not in without)
    hanzi = map("".join, batched(most_useful(charset, count, without), COLUMNS * ROWS))
    if not (pages := list(filter(None, [*hanzi, signs]))):
        raise ChiroganError("there is no character left to ask for")
    return pages


def pdf_of(pages: list[str], size: str) -> bytes:
    from reportlab.lib.units import mm
    from reportlab.lib.utils import ImageReader
    from reportlab.pdfgen.canvas import Canvas

    paper = PAPERS[size]
    canvas = Canvas(buffer := io.BytesIO(), (paper[0] * mm, paper[1] * mm), invariant=True)

    def squares(dark: NDArray[np.bool_], at: complex, side: float) -> None:
        step, path = side / len(dark), canvas.beginPath()
        for y, x in np.argwhere(dark).tolist():
            path.rect(at.real + x * step, -at.imag - y * step, step, -step)
        canvas.drawPath(path, stroke=0, fill=1)

    def printed(text: str, at: complex, side: float) -> None:
        glyphs = sample_font("kai").glyphs(text, 96)
        if not len(glyphs):
            return canvas.drawString(at.real, -at.imag - side * 0.8, code_point(text))
        strip = ImageReader(Image.fromarray(255 - np.hstack(list(glyphs.pick(text)))))
        canvas.drawImage(strip, at.real, -at.imag - side, side * len(text), side)

    for number, chars in enumerate(pages, 1):
        canvas.scale(mm, mm)
        canvas.translate((paper[0] - WIDTH) / 2, (paper[1] + HEIGHT) / 2)
        canvas.setFont("Helvetica", 3.2)
        for name, at in enumerate(MARKS):
            squares(DICTIONARY.generateImageMarker(name, 7) == 0, complex(at), MARK)
        squares(_qr_code(encode(chars)), CODE_AT, CODE)
        printed("每格写一个字，写错的打叉。拍照时拍下整页。", 13j, 5)
        for line, words in enumerate(_instructions(number, len(pages))):
            canvas.drawString(0, -23 - 4.5 * line, words)
        canvas.setLineWidth(0.2)
        for place, char in enumerate(chars):
            at = corner_of(place)
            printed(char, at + BOX / 2 - 2.2 - 5j, 4.4)
            canvas.setStrokeGray(0.5)
            canvas.rect(at.real, -at.imag, BOX, -BOX)
            for x in () if is_hanzi(char) else (at.real - 0.9, at.real + BOX):  # the baseline
                canvas.line(x, -at.imag - 0.75 * BOX, x + 0.9, -at.imag - 0.75 * BOX)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def _instructions(page: int, pages: int) -> Iterator[str]:
    yield "Write each character in the box below it, with a dark pen. Letters stand on the ticks."
    yield "Cross out a spoiled box from corner to corner. Photograph the whole page."
    yield f"chirogan, page {page} of {pages}"


def _qr_code(text: str) -> NDArray[np.bool_]:
    dark = cv2.QRCodeEncoder.create().encode(text) == 0
    return np.asarray(dark[np.ix_(dark.any(1), dark.any(0))])
