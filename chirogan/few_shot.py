"""A style from its samples in seconds, with no training run. This is our addition.

The base model reads the style from the glyphs. Its generators are then tuned on them for a count of
steps that grows with the samples, up to a limit, and the labelled ones become donors.
"""

import logging
import os

from chirogan.base_model import load_base
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import evenly, is_hanzi, kind_of
from chirogan.glyphs.glyphset import SIZE, GlyphSet, count_of, named
from chirogan.model import Model, device_named
from chirogan.sources import SourceLike, open_source
from chirogan.tuning import tune

log = logging.getLogger(__name__)

STYLE = "mine"
TUNED = 400  # glyphs that the networks learn from, at most
AIMS = 16, 50, 200  # counts of samples at which a style gets plainly better


def like(
    source: SourceLike,
    *,
    style: str = STYLE,
    base: str | os.PathLike[str] | None = None,
    device: str = "cpu",
) -> Model:
    """A model of one style, that of some photos, images or a font. Labels are optional.

    Args:
        style: The name that it gets in the model.
        base: A base model's file or run folder. The default is the package's.
        device: One of torch's, or `auto` for a CUDA GPU where there is one.
    """
    opened, base_model = open_source(source), load_base(base).to(device_named(device))
    chars = "".join(char for char in opened.chars() if kind_of(char) == "hanzi")
    parts = opened.parts(evenly(chars, TUNED), base_model.settings.size, every=True)
    glyphs = GlyphSet.joined(list(parts))
    if not len(glyphs):
        why = "; ".join(named(glyphs.notes, 3)) or "it has no hanzi"
        raise SourceError(f"{opened.name}: shows no style to learn; {why}")
    log.info("\n  ".join([f"{opened.name}: {_advice(glyphs, chars)}", *named(glyphs.notes)]))
    model = base_model.model_of({style: glyphs}).to(device_named(device))
    tune(model, base_model.critic, glyphs)
    model.settings.digests[style] = opened.digest()
    if model.settings.size == SIZE and any(map(is_hanzi, chars)):
        from chirogan.components.collecting import collect  # OpenCV is slow to import

        if samples := collect(opened, chars, model.networks_of(style)):
            model.samples[style] = samples
    learned = [*glyphs.labels, *(sample.char for sample in model.samples.get(style, []))]
    model.settings.trained_chars[style] = "".join(dict.fromkeys(learned))
    return model


def _advice(glyphs: GlyphSet, chars: str) -> str:
    count, labelled = len(chars) if len(chars) > TUNED else len(glyphs), sum(map(is_hanzi, chars))
    said = f"learning from {count_of(count, 'glyph')}"
    if not labelled:
        return f"{said}. With labels, as 永.png has one, their own ink would be used too"
    if aim := next((aim for aim in AIMS if aim > labelled), 0):
        return f"{said}. {aim - labelled} more characters would help; see `chirogan template`"
    return said
