"""PP-OCR's recogniser, as the package `rapidocr` carries it, for one glyph at a time."""

import os
from functools import cache
from importlib.util import find_spec
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.errors import ModelError
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.glyphset import Ink

HEIGHT = 48
MARGIN = 8  # of paper to the left and the right
BATCH = 32


class Recogniser:
    def __init__(self) -> None:
        package = find_spec("rapidocr")  # importing it would load OpenCV, which is of no use here
        if not package or not package.origin or not find_spec("onnxruntime"):
            raise ModelError("the OCR needs the packages rapidocr and onnxruntime")
        models = sorted(Path(package.origin).parent.glob("models/*_rec*.onnx"))
        if not models:
            raise ModelError("this release of rapidocr carries no recogniser")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(4, os.cpu_count() or 1)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch runs next
        self._session = onnxruntime.InferenceSession(models[-1], options, ["CPUExecutionProvider"])
        alphabet = self._session.get_modelmeta().custom_metadata_map["character"].split("\n")
        # Class 0 is CTC's blank.
        self._classes = [n for n, char in enumerate(alphabet, 1) if len(char) == 1]
        self.chars = "".join(alphabet[n - 1] for n in self._classes)
        """All that it knows."""
        self.hanzi = np.array(list(map(is_hanzi, self.chars)))
        """Which of `chars` are hanzi."""

    def odds(self, ink: Ink) -> NDArray[np.float32]:
        """For each glyph and each of `chars`, its highest probability anywhere along the glyph."""
        parts = [np.empty((0, len(self.chars)), np.float32)]
        for glyphs in batched(ink, BATCH):
            images = (Image.fromarray(1 - each / np.float32(127.5)) for each in glyphs)
            small = np.array([i.resize((HEIGHT,) * 2, Image.Resampling.BILINEAR) for i in images])
            x = np.pad(small, [(0, 0), (0, 0), (MARGIN, MARGIN)], constant_values=1)
            (odds,) = self._session.run(None, {"x": x[:, None].repeat(3, 1)})
            parts.append(odds.max(1)[:, self._classes])
        return np.concatenate(parts)


@cache
def recogniser() -> Recogniser:
    return Recogniser()
