"""Classes of the user's own, each named in one line: `mine.py:Smoothness(weight=0.5)`.

Only `import_classes` imports anything, and only a config or an argument reaches it. So a model file
can name a class, but cannot make it run.
"""

import ast
import importlib
import inspect
import re
import runpy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from chirogan.errors import ConfigError, ModelError

_LINE = re.compile(r"(.+?):(\w+)(\(.*\))?", re.DOTALL)
_imported: dict[str, type] = {}


class ClassLine(NamedTuple):
    home: str
    """A file that ends in `.py`, or a module."""
    name: str
    options: dict[str, Any]

    @property
    def key(self) -> str:
        return without_folder(f"{self.home}:{self.name}")


def is_class(text: str) -> bool:
    return bool(_LINE.fullmatch(text))


def without_folder(text: str) -> str:
    """A class is known by this much, since its folder differs from machine to machine."""
    return re.sub(r"^.*?[/\\](?=[^/\\]*\.py:)", "", text)


def parse(text: str) -> ClassLine:
    try:
        match = _LINE.fullmatch(text)
        call = ast.parse(f"_{match[3] or '()'}", mode="eval").body if match else None
        if not match or not isinstance(call, ast.Call) or call.args:
            raise ValueError
        options = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise ConfigError(
            f"{text}: is not a class such as mine.py:Mine or a.module:Mine(weight=0.5)"
        ) from error
    return ClassLine(match[1], match[2], options)


def import_classes(lines: Iterable[str]) -> None:
    namespaces: dict[str, dict[str, Any]] = {}
    for line in map(parse, lines):
        if line.home not in namespaces:
            try:
                if line.home.endswith(".py"):
                    path = Path(line.home).expanduser()
                    namespaces[line.home] = runpy.run_path(str(path), run_name=path.stem)
                else:
                    namespaces[line.home] = vars(importlib.import_module(line.home))
            except (ImportError, OSError) as error:
                raise ConfigError(f"{line.home}: cannot be imported ({error})") from error
        if not isinstance(found := namespaces[line.home].get(line.name), type):
            raise ConfigError(f"{line.home}: has no class {line.name}")
        _imported[line.key] = found


def maker(text: str, base: type = object) -> Callable[..., Any]:
    """The imported class that `text` names, with its options filled in."""
    line = parse(text)
    if line.key not in _imported:
        raise ModelError(
            f"the model needs the class {line.key}, and no code is run unasked. If you trust it, "
            f"add `--import {line.key}`, with the path of your copy"
        )
    if not issubclass(found := _imported[line.key], base):
        raise ConfigError(f"{text}: must be a subclass of {base.__module__}.{base.__name__}")

    def make(*arguments: Any) -> Any:
        try:
            inspect.signature(found).bind(*arguments, **line.options)
        except TypeError as error:
            raise ConfigError(f"{text}: {error}") from error
        return found(*arguments, **line.options)

    return make
