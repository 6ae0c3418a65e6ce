"""The twelve masks of the paper's Fig. 3, which drive both forms of ENet.

The figure is not in the text that we have, so these are the textbook thinning masks with four
that fill one-pixel notches. Each changes only a pixel whose change keeps every component and hole.
"""

import numpy as np

INK, PAPER, ANY = 1, -1, 0  # the paper's coding of a mask (Eq. 4)


type Offset = tuple[int, int]
AROUND: list[Offset] = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


class Mask:
    """A 3x3 pattern, drawn row by row with `#` for ink, `.` for paper and `*` for either."""

    def __init__(self, picture: str, quarter_turns: int) -> None:
        codes = {"#": INK, ".": PAPER, "*": ANY}
        cells = np.array([[codes[cell] for cell in row] for row in picture.split()])
        self.cells = np.rot90(cells, -quarter_turns).copy()
        self.erodes = bool(self.cells[1, 1] == INK)
        self.ink = [(dy, dx) for dy, dx in AROUND if self.cells[dy + 1, dx + 1] == INK]
        self.paper = [(dy, dx) for dy, dx in AROUND if self.cells[dy + 1, dx + 1] == PAPER]


_EDGE = "... *#* ###"  # E1, E3, E5, E7
_NOTCH = "*.* #.# ###"  # D1, D2, D3, D4
_CORNER = "*.. ##. *#*"  # E2, E4, E6, E8

# Eq. 1: E1 D1 E2 E3 D2 E4 E5 D3 E6 E7 D4 E8, clockwise from the top edge.
MASKS = [Mask(picture, turns) for turns in range(4) for picture in (_EDGE, _NOTCH, _CORNER)]


def pass_limit(height: int, width: int) -> int:
    """Passes after which ENet stops, should a dilation and an erosion undo each other for ever."""
    return height + width
