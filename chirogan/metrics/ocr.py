"""An independent reader: PP-OCR's recogniser, as the optional package `rapidocr` carries it."""

from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from chirogan.errors import ModelError
from chirogan.glyphs.charsets import gb2312
from chirogan.networks.skeletons import to_signed

HEIGHT = 48
MARGIN = 8  # of paper to the left and the right
BATCH = 32


class Reader:
    """Reads each glyph as one of GB2312's hanzi, or of `chars`."""

    def __init__(self, chars: str = "") -> None:
        package = find_spec("rapidocr")  # importing it would load OpenCV, which is of no use here
        if not package or not package.origin or not find_spec("onnxruntime"):
            raise ModelError("the OCR needs chirogan's extra `ocr`: rapidocr and onnxruntime")
        models = sorted(Path(package.origin).parent.glob("models/*_rec*.onnx"))
        if not models:
            raise ModelError("this release of rapidocr carries no recogniser")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # torch runs next
        self.name = models[-1].stem
        self._session = onnxruntime.InferenceSession(models[-1], options, ["CPUExecutionProvider"])
        alphabet = self._session.get_modelmeta().custom_metadata_map["character"].split("\n")
        allowed = set(gb2312() + chars)
        # Class 0 is CTC's blank.
        classes = {ord(char): n for n, char in enumerate(alphabet, 1) if char in allowed}
        self.known = torch.tensor(list(classes))
        """The code points that it can answer with."""
        self._classes = list(classes.values())

    def read(self, ink: Tensor) -> Tensor:
        """The code point that is likeliest anywhere along each glyph."""
        answers = []
        for part in ink.split(BATCH):
            images = F.interpolate(-to_signed(part), HEIGHT, mode="bilinear", antialias=True)
            images = F.pad(images, (MARGIN, MARGIN), value=1).repeat(1, 3, 1, 1)
            (odds,) = self._session.run(None, {"x": images.numpy()})
            answers += odds.max(1)[:, self._classes].argmax(1).tolist()
        return self.known[answers]
