"""Turn Chinese characters from one calligraphic style into another.

    model = chirogan.load("runs/quick")
    glyphs = model.translate("永和九年", style="brush")
    mine = chirogan.like("photos/").translate("永和九年", style="mine")
    skeletons = chirogan.skeletonize(glyphs.ink)

Each name is imported on first use, so `import chirogan` alone loads neither NumPy nor torch.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chirogan.errors import ChiroganError

if TYPE_CHECKING:
    from chirogan.few_shot import like
    from chirogan.fonts.making import make_font
    from chirogan.glyphs.glyphset import GlyphSet
    from chirogan.model import Model, load
    from chirogan.networks.enet import skeletonize
    from chirogan.sources import open_source

__version__ = "0.1.0"
__all__ = [
    "ChiroganError",
    "GlyphSet",
    "Model",
    "like",
    "load",
    "make_font",
    "open_source",
    "skeletonize",
]

# In a checkout the four experiment folders stand beside the package. The links to them in this
# folder are for editors and mypy, since a clone on Windows may hold plain files in their place.
if ((_checkout := Path(__file__).parents[1]) / "lightning_modules").is_dir():
    __path__.append(str(_checkout))

_HOMES = {
    "GlyphSet": "glyphs.glyphset",
    "Model": "model",
    "like": "few_shot",
    "load": "model",
    "make_font": "fonts.making",
    "open_source": "sources",
    "skeletonize": "networks.enet",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'chirogan' has no attribute {name!r}")
    return getattr(importlib.import_module(f"chirogan.{_HOMES[name]}"), name)
