"""YAML files, read as nested text. YAML's own guesses turn `0010` into 8 and `no` into False."""

from pathlib import Path
from typing import Any, override

import yaml

from chirogan.errors import ConfigError

LONGEST = 1_000_000  # bytes
MOST_VALUES = 20_000  # once aliases are written out, since a few lines can stand for billions


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > LONGEST:
        raise ConfigError(f"{path}: is over {LONGEST:,} bytes, and so no config")
    return parse_yaml(path.read_bytes(), str(path))


def parse_yaml(text: str | bytes, name: str) -> dict[str, Any]:
    try:
        tree = yaml.load(text, _TextLoader) or {}
    except yaml.reader.ReaderError as error:
        raise ConfigError(f"{name}: is not text in UTF-8; save it so") from error
    except yaml.YAMLError as error:
        raise ConfigError(f"{name}: not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError:
        raise ConfigError(f"{name}: is nested too deeply") from None
    if not isinstance(tree, dict):
        raise ConfigError(f"{name}: must hold `key: value` lines")
    values: list[Any] = [tree]
    for value in values:
        if not isinstance(value, str):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > MOST_VALUES:
            raise ConfigError(f"{name}: holds over {MOST_VALUES:,} values, with its aliases")
    return tree


class _TextLoader(yaml.BaseLoader):
    """Refuses a repeated key, which would hide the first."""

    @override
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in seen:
                    problem = f"{key.value} is repeated"
                    raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)
