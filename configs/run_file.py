"""A run's `config.yaml`, whose paths mean the same from any working folder."""

import os
import re
from pathlib import Path
from typing import Any

from chirogan.errors import RunError
from chirogan.files import PACKAGED
from chirogan.glyphs.charsets import CHARSETS
from chirogan.sources import is_sample

NAME = "config.yaml"
FORMAT_VERSION = 1
HEADER = "# A chirogan run, format "
_PATHS = (
    "run_dir",
    "start_from",
    "init",
    "data.charset",
    "data.fonts",
    "data.cache_dir",
    "judges.weights",
    "judges.lpips",
)


def is_run_file(path: Path) -> bool:
    """Raises for a run of a later format, which is neither to be read nor replaced."""
    text = path.read_bytes() if path.name == NAME and path.is_file() else b""
    header = re.search(HEADER.encode() + rb"(\d+)", text)
    if header and (version := int(header[1])) != FORMAT_VERSION:
        raise RunError(f"{path.parent}: has format {version}, which needs a newer chirogan")
    return bool(header)


def as_seen_from_here(settings: dict[str, Any], path: Path) -> dict[str, Any]:
    """The settings of the run file `path`, whose `run_dir` tells where the run was started."""
    folder, given = path.parent.resolve(), Path(str(settings.get("run_dir", ""))).parts
    if not given or given[-1] != folder.name:  # it was edited to start another run
        return settings
    if folder.parts[-len(given) :] == given and len(given) < len(folder.parts):
        start = folder.parents[len(given) - 1]
        settings = settings if start == Path.cwd() else within(start, settings)
    if Path(settings["run_dir"]).expanduser().resolve() != folder:  # it was moved
        settings = settings | {"run_dir": str(path.parent)}
    return settings


def within(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """Each relative path among the dotted keys, as it is meant in `folder`."""

    def meant(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [meant(key, each) for each in value]
        if not isinstance(value, str) or value.startswith("~"):
            return value
        if _is_path(key, value):
            return os.path.normpath(folder / value)
        file, colon, rest = value.partition(".py:")
        return f"{folder / file}{colon}{rest}" if colon else value

    return {key: meant(key, value) for key, value in settings.items()}


def _is_path(key: str, value: str) -> bool:
    if key.startswith("data.styles."):
        return not is_sample(value)
    names = {"init": [PACKAGED], "data.charset": CHARSETS, "judges.lpips": ["alex", "vgg"]}.get(
        key, []
    )
    return key in _PATHS and value not in ("", "null", *names)
