"""Ranges for the fields of settings, stated beside each field and checked in one place."""

import math
from dataclasses import fields, is_dataclass
from typing import Any

from chirogan.errors import ConfigError


def within(low: float, high: float) -> dict[str, tuple[float, float]]:
    """Field metadata: the value, or each item of a list that is not empty, lies in this range."""
    return {"range": (low, high)}


def at_least(low: float) -> dict[str, tuple[float, float]]:
    return within(low, math.inf)


def check_ranges(settings: Any, prefix: str = "") -> None:
    """Raise ConfigError for the first field of a nested dataclass that is out of its range."""
    for spec in fields(settings):
        key, value = prefix + spec.name, getattr(settings, spec.name)
        if is_dataclass(value):
            check_ranges(value, f"{key}.")
        elif "range" in spec.metadata and value is not None:
            low, high = spec.metadata["range"]
            items = value if isinstance(value, list) else [value]
            if not items or not all(low <= v <= high and v != math.inf for v in items):
                allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                raise ConfigError(f"{key}={value} is out of range: it must be {allowed}")


def require_size(size: int | None) -> None:
    """Of a glyph that is written out."""
    if size is not None and not 16 <= size <= 1024:
        raise ConfigError(f"the size must be from 16 to 1024 pixels, not {size}")
