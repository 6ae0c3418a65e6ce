"""An independent reader of generated glyphs, which none of our networks has learned from."""

import torch
from torch import Tensor

from chirogan.glyphs.charsets import gb2312
from chirogan.glyphs.ocr import recogniser


class Reader:
    """Reads each glyph as one of GB2312's hanzi, or of `chars`."""

    def __init__(self, chars: str = "") -> None:
        self._ocr, allowed = recogniser(), set(gb2312() + chars)
        self._classes = [n for n, char in enumerate(self._ocr.chars) if char in allowed]
        self.known = torch.tensor([ord(self._ocr.chars[n]) for n in self._classes])
        """The code points that it can answer with."""

    def read(self, ink: Tensor) -> Tensor:
        """The code point of each glyph."""
        odds = (self._ocr.odds(part.numpy())[:, self._classes] for part in ink.split(256))
        return torch.cat([self.known[each.argmax(1)] for each in odds])
