"""Presets, YAML files and `key=value` arguments, merged into one checked Config.

Every value arrives as text and takes its type from the schema.
"""

import difflib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import reduce
from pathlib import Path
from typing import Any, cast, get_type_hints

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from chirogan.configs import run_file
from chirogan.configs.checks import check
from chirogan.configs.schema import FIXED, PAPER_STAGES, RENAMED, Config
from chirogan.configs.yaml_files import parse_yaml, read_yaml
from chirogan.errors import ConfigError
from chirogan.glyphs.fonts import SAMPLE_FONTS
from chirogan.glyphs.glyphset import FONT_SUFFIXES, IMAGE_SUFFIXES
from chirogan.sources import as_sample

PRESETS, OVERLAYS, SWEEPS = (
    {path.stem: path for path in sorted((Path(__file__).parent / folder).glob("*.yaml"))}
    for folder in ("presets", "overlays", "sweeps")
)
_STYLES = "data.styles."
UNSET = "???"  # a style whose source the user has to give
_NONE = ("null", "None", "~", "")  # a W&B agent spells it as Python does


def load_config(*arguments: str, beneath: Mapping[str, Any] | None = None) -> Config:
    """Merge the arguments of `chirogan train`: presets, overlays and files, then `key=value` pairs.

    `beneath` holds dotted keys that lie over the presets, and under all else.
    """
    names = [arg for arg in arguments if "=" not in arg or Path(arg).is_file()]
    files = [OVERLAYS.get(name, Path(name)) for name in names if not _preset_named(name)]
    pairs = dict(_pairs(arg for arg in arguments if arg not in names))
    own = [dict(beneath or {}), *map(read_settings, files), pairs]
    bases = [layer.pop("extends") for layer in own[1:-1] if "extends" in layer]
    presets = [*filter(None, map(_preset_named, names)), *(b for b in bases if b in PRESETS)]
    presets = list(dict.fromkeys(presets or ([] if bases else [_default_preset(own)])))
    layers = list(map(_preset, presets))
    layers += [_fixed_by(_joined(layers + own).get("init"), _joined(layers)), *own]
    # Only what the user typed can mean a folder of theirs that has a sample font's name.
    typed = [
        pairs,
        *(layer for file, layer in zip(files, own[1:], strict=False) if _is_typed(file)),
    ]
    typed_sources = {(key, str(value)) for layer in typed for key, value in layer.items()}

    merged, defaults = OmegaConf.structured(Config), dict(flatten(asdict(Config())))
    styles: dict[str, str] = {}
    for layer in layers:
        named = {
            k.removeprefix(_STYLES): layer.pop(k) for k in list(layer) if k.startswith(_STYLES)
        }
        for name, source in named.items():
            if not name or not source or not isinstance(source, str):
                raise ConfigError(f"{_STYLES}{name} needs a name and one source")
        if any(styles.get(name) == UNSET for name in named):
            styles |= named
        else:
            styles = named or styles
        for key, value in layer.items():
            _assign(merged, defaults, RENAMED.get(key, key), value)
    try:
        config = cast(Config, OmegaConf.to_object(merged))
    except OmegaConfBaseException as error:
        raise ConfigError(f"{error.full_key}: {_first_line(error)}") from error

    if unset := [name for name, source in styles.items() if source == UNSET]:
        raise ConfigError(f"the style {unset[0]} needs its font: add {_STYLES}{unset[0]}=FILE")
    if len(styles) == 1 or (styles and config.init):
        styles = {"kai": "kai"} | styles
    config.data.styles = {
        name: source if (_STYLES + name, str(source)) in typed_sources else as_sample(source)
        for name, source in (styles or {name: name for name in SAMPLE_FONTS}).items()
    }
    config.run_dir = config.run_dir or "runs/" + "-".join([*presets, *(f.stem for f in files)])
    if "WANDB_SWEEP_ID" in os.environ and (trial := os.environ.get("WANDB_RUN_ID")):
        # Under `wandb agent`, each trial reports to the server and needs a folder of its own.
        config.log.wandb = "online"
        config.run_dir = f"{config.run_dir.removesuffix(f'-{trial}')}-{trial}"
    for key in set(FIXED).intersection(key for layer in typed for key in layer):
        if OmegaConf.select(merged, key) != defaults[key]:
            raise ConfigError(f"{key} is not a setting; it is always {defaults[key]}")
    check(config)
    return config


def _preset_named(argument: str) -> str | None:
    """A preset is known by its name, or by the path of its file."""
    paths = {str(path.resolve()): name for name, path in PRESETS.items()}
    return argument if argument in PRESETS else paths.get(os.path.realpath(argument))


def _preset(name: str) -> dict[str, Any]:
    settings = read_settings(PRESETS[name])
    base = settings.pop("extends")
    return (_preset(base) if base in PRESETS else {}) | settings


def _is_typed(file: Path) -> bool:
    return file not in OVERLAYS.values() and not run_file.is_run_file(file)


def _pairs(arguments: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """A W&B agent passes nested parameters as `tnet={'lr': 0.1}`."""
    for key, _, value in (each.partition("=") for each in arguments):
        if value.startswith("{") and value.endswith("}"):
            yield from flatten(parse_yaml(value, key), f"{key}.")
        else:
            yield key, value


def _joined(layers: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for layer in layers for key, value in layer.items()}


def _default_preset(layers: list[dict[str, Any]]) -> str:
    """A lone style is added to the package's model, unless it is to have networks of its own."""
    given = _joined(layers)
    if "init" in given:
        return "quick" if given["init"] in (None, *_NONE) else "adapt"
    lone = sum(key.startswith(_STYLES) for key in given) == 1
    own_networks = any(key.startswith(("networks.", "data.size", "start_from")) for key in given)
    return "adapt" if lone and not own_networks else "quick"


def _fixed_by(init: str | None, preset: dict[str, Any]) -> dict[str, Any]:
    """The settings that come with the model that a run starts from."""
    if init in (None, *_NONE):
        return {}
    from chirogan.model import load  # torch is slow to import

    model = asdict(load(init).settings)
    networks = {"networks": {name: model[name] for name in ("rnet", "tnet")}}
    stages = [name for name in preset.get("stages", PAPER_STAGES) if name != "polish"]
    return dict(flatten(networks)) | {"data.size": model["size"], "stages": stages}


def to_yaml(config: Config) -> str:
    """A file that `load_config` turns back into `config`."""
    return dotted_to_yaml(settings_of(config))


def settings_of(config: Config) -> dict[str, Any]:
    """Under dotted keys."""
    unset = {key: value for key, value in flatten(asdict(Config())) if key in FIXED}
    return {k: v for k, v in flatten(asdict(config)) if k not in unset or unset[k] != v}


def dotted_to_yaml(settings: Mapping[str, Any]) -> str:
    tree: dict[str, Any] = {}
    for key, value in settings.items():
        *sections, name = key.split(".", 2)  # a style's name may hold a dot
        reduce(lambda branch, each: branch.setdefault(each, {}), sections, tree)[name] = value
    return yaml.safe_dump(tree, sort_keys=False, allow_unicode=True)


def flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings, under dotted keys."""
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def read_settings(path: Path) -> dict[str, Any]:
    """A YAML file's dotted keys and their text."""
    if path.is_dir() or path.suffix.lower() in (*FONT_SUFFIXES, *IMAGE_SUFFIXES):
        raise ConfigError(f"{path}: is no config; to learn its style, give {_STYLES}mine={path}")
    if not path.is_file():
        known = ", ".join([*PRESETS, *OVERLAYS])
        raise ConfigError(f"{path}: not a preset or overlay ({known}), a file or key=value")
    settings = dict(flatten(read_yaml(path)))
    if (base := settings.get("extends", "null")) not in (*PRESETS, "null"):
        raise ConfigError(f"{path}: extends {base}, which is not a preset")
    return run_file.as_seen_from_here(settings, path) if run_file.is_run_file(path) else settings


def _assign(config: DictConfig, defaults: dict[str, Any], key: str, value: Any) -> None:
    if key not in defaults:
        close = difflib.get_close_matches(key, [*(defaults.keys() - FIXED), f"{_STYLES}NAME"], n=1)
        raise ConfigError(
            f"{key} is not a setting" + (f"; did you mean {close[0]}?" if close else "")
        )
    if isinstance(defaults[key], list) and isinstance(value, str):
        items = re.findall(
            r"(?:[^,(]|\(.*?\))+", value.strip("[]")
        )  # a class's options have commas
        value = [item.strip(" '\"") for item in items if item.strip()]
    elif value in _NONE and not isinstance(defaults[key], str):
        value = None
    elif isinstance(value, str) and _holds_int(key):
        value = value.removesuffix(".0")  # a sweep's quantised values come as 4.0
    try:
        OmegaConf.update(config, key, value, merge=False)
    except OmegaConfBaseException as error:
        raise ConfigError(f"{key}={value}: {_first_line(error)}") from error


def _holds_int(key: str) -> bool:
    kind: Any = Config
    for name in key.split("."):
        kind = get_type_hints(kind)[name]
    return kind in (int, int | None)


def _first_line(error: Exception) -> str:
    return str(error).splitlines()[0]
