"""Export the package's model for onnxruntime, and round its convolutions to 8 bits.

    pip install onnx onnxscript && python scripts/export_graph.py

The weights keep 7 of those bits, since sums of 8 would overflow on a CPU without VNNI.
"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

import chirogan
from chirogan.glyphs.charsets import evenly, gb2312, split_of
from chirogan.networks.skeletons import Pixels, Skeletons, to_ink
from chirogan.packaged import GRAPH

NAMES = ("points", "code", "moved", "side")
CALIBRATED = 8  # training characters, from each style into each
# The first and last layers are cheap. The two of TNet have a few values a hundred times the rest.
EXACT = ("stem", "head", "F.levels.2.0.second", "F.ups.2")


class Drawing(nn.Module):
    """`Model.steps` for one skeleton. The length of `side` is that of the result's side."""

    def __init__(self, model: chirogan.Model) -> None:
        super().__init__()
        self.model = model

    def forward(self, points: Tensor, code: Tensor, moved: Tensor, side: Tensor) -> Tensor:
        model = self.model
        y = Skeletons.draw(points, model.settings.size)
        y_hat = y.warp(moved * model.tnet(y, code).flow)
        logits = model.rnet.logits(y_hat.image, code) + moved * (code @ model.ink_offset)
        return to_ink(model.rnet.enlarged(logits, side.shape[0]))


def examples(model: chirogan.Model) -> Iterator[tuple[Tensor, ...]]:
    text = evenly("".join(char for char in gb2312() if split_of(char) == "train"), CALIBRATED)
    for source in model.styles:
        for thin in chirogan.skeletonize(chirogan.open_source(source).glyphs(text).ink):
            points = Pixels.of(torch.from_numpy(thin[None])).coordinates[None].float()
            for code in torch.eye(len(model.styles))[:, None]:
                yield points, code, torch.ones(1), torch.zeros(200, dtype=torch.uint8)


class Examples(quantization.CalibrationDataReader):
    def __init__(self, model: chirogan.Model) -> None:
        self._left = examples(model)

    def get_next(self) -> dict[str, object] | None:
        return {n: t.numpy() for n, t in zip(NAMES, next(self._left, ()), strict=False)} or None


if __name__ == "__main__":
    model, free = chirogan.load(), torch.export.Dim.DYNAMIC
    with tempfile.TemporaryDirectory() as folder:
        torch.onnx.export(
            Drawing(model).eval(),
            next(examples(model)),
            plain := Path(folder, "plain.onnx"),
            input_names=NAMES,
            dynamic_shapes=({1: free}, None, None, {0: free}),
            external_data=False,
        )
        nodes = onnx.load(plain).graph.node
        quantization.quantize_static(
            plain,
            GRAPH,
            Examples(model),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv"],
            nodes_to_exclude=[n.name for n in nodes if any(e in str(n.input) for e in EXACT)],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )
    graph = onnx.load(GRAPH)
    for part in (
        graph.graph,
        *graph.graph.node,
        *graph.graph.input,
        *graph.graph.value_info,
        *graph.graph.initializer,
        *graph.graph.output,
    ):
        part.ClearField("metadata_props")  # stack traces, with the paths of whoever exported it
    about = {"settings": json.dumps(model.settings.header()), "weights": model.digest()}
    onnx.helper.set_model_props(graph, about)
    onnx.save(graph, GRAPH)
