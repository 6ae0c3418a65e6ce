"""A style from its samples in seconds, with no training run. This is our addition.

The base model reads the style from the glyphs. Its generators are then tuned on them for a count of
steps that grows with the samples, up to a limit, and the labelled ones become donors.
"""

import copy
import logging
import os

from chirogan.base_model import BaseModel, base_file, load_base
from chirogan.errors import SourceError
from chirogan.glyphs.charsets import evenly, is_hanzi, kind_of
from chirogan.glyphs.fonts import digest_of
from chirogan.glyphs.glyphset import SIZE, GlyphSet, Source, count_of, named
from chirogan.model import Model, device_named
from chirogan.sources import SourceLike, open_source
from chirogan.tuning import tune

log = logging.getLogger(__name__)

STYLE = "mine"
TUNED = 400  # glyphs that the networks learn from, at most
CHANGED = 0.15  # the share of the samples that may change before the networks learn anew
AIMS = 16, 50, 200  # counts of samples at which a style gets plainly better


def like(
    source: SourceLike,
    *,
    style: str = STYLE,
    base: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    earlier: Model | None = None,
) -> Model:
    """A model of one style, that of some photos, images or a font. Labels are optional.

    Args:
        style: The name that it gets in the model.
        base: A base model's file or run folder. The default is the package's.
        device: One of torch's, or `auto` for a CUDA GPU where there is one.
        earlier: What this gave before. If few of the samples have changed since, its networks are
            kept, and only those samples are read.
    """
    opened, device = open_source(source), device_named(device)
    prints = {c: own for c, own in opened.fingerprints().items() if kind_of(c) == "hanzi"}
    chars, tuned_on = "".join(prints), [digest_of(base_file(base).read_bytes()), *prints.values()]
    if earlier and _still_serves(earlier.settings.tuned_on.get(style, []), tuned_on):
        model = Model(copy.deepcopy(earlier.settings)).eval().to(device)
        model.load_state_dict(earlier.state_dict())
        samples = earlier.samples.get(style, [])
    else:
        model, samples = _tuned(opened, chars, style, load_base(base).to(device), device), []
        model.settings.tuned_on[style] = tuned_on
    model.settings.digests[style] = opened.digest()
    if model.settings.size == SIZE and any(map(is_hanzi, chars)):
        from chirogan.components.collecting import collect  # OpenCV is slow to import

        if samples := collect(opened, chars, model.networks_of(style), samples):
            model.keep_samples(style, samples, opened)
    learned = [*model.settings.trained_chars[style], *(s.char for s in samples if is_hanzi(s.char))]
    model.settings.trained_chars[style] = "".join(dict.fromkeys(learned))
    return model


def _still_serves(before: list[str], now: list[str]) -> bool:
    changed = max(len(set(before) - set(now)), len(set(now) - set(before)))
    return before[:1] == now[:1] and changed <= CHANGED * (len(before) - 1)


def sketch(source: Source) -> Model:
    """What the base model makes of a few of the samples, in a second, with no tuning."""
    base, chars = load_base(), "".join(c for c in source.chars() if kind_of(c) == "hanzi")
    return base.model_of({STYLE: _shown(source, evenly(chars, AIMS[0]), base.settings.size)})


def _shown(source: Source, chars: str, size: int) -> GlyphSet:
    parts = source.parts(chars, size, every=True)
    glyphs = GlyphSet.joined(list(parts))
    if not len(glyphs):
        why = "; ".join(named(glyphs.notes, 3)) or "it has no hanzi"
        raise SourceError(f"{source.name}: shows no style to learn; {why}")
    return glyphs


def _tuned(source: Source, chars: str, style: str, base: BaseModel, device: str) -> Model:
    glyphs = _shown(source, evenly(chars, TUNED), base.settings.size)
    log.info("\n  ".join([f"{source.name}: {_advice(glyphs, chars)}", *named(glyphs.notes)]))
    model = base.model_of({style: glyphs}).to(device)
    tune(model, base.critic, glyphs)
    return model


def _advice(glyphs: GlyphSet, chars: str) -> str:
    count, labelled = len(chars) if len(chars) > TUNED else len(glyphs), sum(map(is_hanzi, chars))
    said = f"learning from {count_of(count, 'glyph')}"
    if not labelled:
        return f"{said}. With labels, as 永.png has one, their own ink would be used too"
    if aim := next((aim for aim in AIMS if aim > labelled), 0):
        return f"{said}. {aim - labelled} more characters would help; see `chirogan template`"
    return said
