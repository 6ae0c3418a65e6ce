"""PP-OCR's recogniser, as the package `rapidocr` carries it, for one glyph or one line."""

import os
from functools import cache
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from chirogan.errors import ModelError
from chirogan.glyphs.charsets import is_hanzi
from chirogan.glyphs.glyphset import Ink

HEIGHT = 48
MARGIN = 8  # of paper to the left and the right
BATCH = 32


@cache
def session(model: str) -> Any:
    """`det` is the network that finds lines of text, and `rec` the one that reads them."""
    package = find_spec("rapidocr")  # importing it would load OpenCV and much else
    if not package or not package.origin or not find_spec("onnxruntime"):
        raise ModelError("the OCR needs the packages rapidocr and onnxruntime")
    files = sorted(Path(package.origin).parent.glob(f"models/*_{model}*.onnx"))
    if not files:
        raise ModelError(f"this release of rapidocr carries no model `{model}`")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(4, os.cpu_count() or 1)
    options.enable_cpu_mem_arena = model == "rec"  # the detector's would keep a gigabyte
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch runs next
    return onnxruntime.InferenceSession(files[-1], options, ["CPUExecutionProvider"])


class Recogniser:
    def __init__(self) -> None:
        self._session = session("rec")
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

    def best(self, ink: Ink) -> tuple[str, float]:
        """The hanzi that one glyph most likely is, and how likely."""
        odds = self.odds(ink[None])[0] * self.hanzi
        return self.chars[odds.argmax()], float(odds.max())

    def along(self, line: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The odds of `chars` at even steps along an RGB picture of a line, HEIGHT pixels high."""
        x = line[None, ..., ::-1].transpose(0, 3, 1, 2) / np.float32(127.5) - 1
        return self._session.run(None, {"x": x})[0][0][:, self._classes]


@cache
def recogniser() -> Recogniser:
    return Recogniser()
