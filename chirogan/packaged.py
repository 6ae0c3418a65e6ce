"""The package's model on onnxruntime, with its convolutions in 8-bit integers.

It starts in a fraction of the time that torch takes to import, and draws faster on a CPU.
`scripts/export_graph.py` makes the graph from the very modules that `Model` runs.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, override

import numpy as np
import onnxruntime

import chirogan
from chirogan.glyphs.glyphset import Ink
from chirogan.model_settings import ModelSettings
from chirogan.networks.enet import skeletonize
from chirogan.translating import Translator

if TYPE_CHECKING:
    from chirogan.components.drawing import StyleNetworks

GRAPH = Path(__file__).parent / "data" / "pretrained.onnx"


class PackagedModel(Translator):
    def __init__(self) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a glyph to each core wastes less than a shared one
        self._session = onnxruntime.InferenceSession(GRAPH, options, ["CPUExecutionProvider"])
        about = self._session.get_modelmeta().custom_metadata_map
        self.settings = ModelSettings.parse(json.loads(about["settings"]))
        self.weights = about["weights"]
        """The digest of the model that it was exported from."""
        self.samples, self._composers = {}, {}
        self._pool = ThreadPoolExecutor(os.cpu_count(), "graph")

    @property
    @override
    def batch_size(self) -> int:
        return 64

    @override
    def digest(self) -> str:
        return f"{self.weights} in 8 bits"

    @override
    def networks_of(self, style: str) -> "StyleNetworks":
        return chirogan.load().networks_of(style)

    @override
    def to_bytes(self) -> bytes:
        return chirogan.load().to_bytes()

    @override
    def draw_batch(
        self,
        ink: Ink,
        style: str,
        source_style: str | None,
        transform: bool,
        exact: bool,
        size: int,
    ) -> Ink:
        shared = {
            "code": np.float32([[each == style for each in self.styles]]),
            "moved": np.float32([transform]),
            "side": np.zeros(max(size, self.settings.size), np.uint8),
        }

        def draw(skeleton: Ink) -> Ink:
            points = np.argwhere(skeleton)[None, :, ::-1].astype(np.float32)
            return self._session.run(None, {"points": points} | shared)[0]

        return np.concatenate(list(self._pool.map(draw, skeletonize(ink))))
