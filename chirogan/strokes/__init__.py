"""New styles of stroke from a statistical shape model (Xu and Dong), without torch.

samples = read_strokes(["kai", "song", "round", "brush"], "一")
model = StrokeModel.fit(find_landmarks(samples.contours).shapes())
shapes = styled(model, Style(weight=1, b=(2,)))
glyphs = Composer().glyphs("永和九年", Style.drawn(seed=3))
"""

from chirogan.strokes.composing import Composer
from chirogan.strokes.controls import Style, measure, styled
from chirogan.strokes.fonts import make_font
from chirogan.strokes.landmarks import Landmarks, find_landmarks
from chirogan.strokes.model import ShapeModel, StrokeModel
from chirogan.strokes.restoring import restore
from chirogan.strokes.sources import contour_of, read_strokes
from chirogan.strokes.storage import load_landmarks, load_model, save_landmarks, save_model

__all__ = [
    "Composer",
    "Landmarks",
    "ShapeModel",
    "StrokeModel",
    "Style",
    "contour_of",
    "find_landmarks",
    "load_landmarks",
    "load_model",
    "make_font",
    "measure",
    "read_strokes",
    "restore",
    "save_landmarks",
    "save_model",
    "styled",
]
