"""What a model file says about its model, beside the weights."""

from dataclasses import asdict, dataclass, field
from typing import Any

from chirogan.glyphs.glyphset import Notice
from chirogan.limits import check_ranges, within
from chirogan.networks.settings import GeneratorSettings, check_generators

_OF_SAMPLES = ("notices", "tuned_on")  # which version 1 of the file does not have


@dataclass
class ModelSettings:
    styles: list[str]
    """Those that the model's own networks draw."""
    size: int = field(metadata=within(16, 256))
    """The side of a glyph in pixels."""
    rnet: GeneratorSettings
    tnet: GeneratorSettings
    trained_chars: dict[str, str]
    """For each style, the characters that it was trained on."""
    digests: dict[str, str] = field(default_factory=dict)
    """For each style, a hash of the font or the images that it was trained on."""
    base: "ModelSettings | None" = None
    """The model that these styles were added to, which draws the others."""
    notices: dict[str, Notice] = field(default_factory=dict)
    """For a style whose samples come from a font, that font's."""
    tuned_on: dict[str, list[str]] = field(default_factory=dict)
    """For a style from `like`, a hash of the base model and then each character's fingerprint."""

    def all_styles(self) -> list[str]:
        return list(dict.fromkeys((self.base.all_styles() if self.base else []) + self.styles))

    def header(self) -> dict[str, Any]:
        """The inverse of `parse`."""
        return asdict(
            self, dict_factory=lambda items: {k: v for k, v in items if v or k not in _OF_SAMPLES}
        )

    @classmethod
    def parse(cls, header: dict[str, Any]) -> "ModelSettings":
        settings = cls(**header)
        settings.rnet, settings.tnet = (GeneratorSettings(**header[n]) for n in ("rnet", "tnet"))
        settings.base = cls.parse(header["base"]) if settings.base else None
        settings.notices = {style: Notice(*each) for style, each in settings.notices.items()}
        check_ranges(settings)
        check_generators(settings.rnet, settings.tnet, settings.size)
        for style in settings.styles + (settings.base.styles if settings.base else []):
            if not isinstance(settings.trained_chars[style], str):
                raise TypeError("trained_chars holds text")
        return settings
